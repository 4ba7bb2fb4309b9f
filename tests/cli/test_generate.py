"""`lakelet generate 1brc`."""

import csv
import io
import re
import signal
import statistics
import time
from collections import Counter

import pytest


def generate(lakelet, *options, **more):
    return lakelet.run("generate", "1brc", *options, **more).stdout


def parse(text, separator=";"):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def test_follows_the_rules_of_the_contest(lakelet):
    header, *lines = generate(lakelet, "--rows", "2.5e+04").splitlines()
    assert (header, len(lines)) == ("city;temp", 25000)
    assert all(re.fullmatch(r'[^;"]{1,100};(?!-0\.0)-?[1-9]?\d\.\d', line) for line in lines)


def test_the_bytes_depend_on_the_seed_alone(lakelet, tmp_path):
    expected = generate(lakelet, "--rows", "500_000", "--seed", 7, "--threads", 1)
    generate(lakelet, "--rows", "5e5", "--seed", 7, "--threads", 5, "--out", "m.csv")
    assert (tmp_path / "m.csv").read_text() == expected
    assert not expected.startswith(generate(lakelet, "--rows", 5, "--seed", 8))


def test_stations_are_uniform_and_temperatures_normal(lakelet):
    text = generate(lakelet, "--rows", "4e5", "--stations", "-", stdin="A;-12.5\nB;95\n")
    rows = parse(text)[1:]
    first = [float(temp) for name, temp in rows if name == "A"]
    assert len(first) == pytest.approx(200000, rel=0.01)
    assert statistics.fmean(first) == pytest.approx(-12.5, abs=0.1)
    assert statistics.stdev(first) == pytest.approx(10, abs=0.1)
    assert statistics.fmean(temp > 7.5 for temp in first) == pytest.approx(0.0225, abs=0.002)
    assert max(float(temp) for _, temp in rows) == 99.9


def test_made_up_stations_are_all_different(lakelet):
    names = Counter(name for name, _ in parse(generate(lakelet, "--stations", 10000))[1:])
    assert len(names) == 10000
    assert max(len(name.encode()) for name in names) <= 100


def test_numbered_stations(lakelet):
    text = generate(lakelet, "--rows", 99, "--stations", 2, "--prefix", "c_", "--no-header")
    assert {name for name, _ in parse(text)} == {"c_000000", "c_000001"}


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ([], r"Portland, Maine;-?\d+\.\d\n"),
        (["--separator", ","], r'"Portland, Maine",-?\d+\.\d\n'),
        (["--separator", "tab", "--crlf"], r"Portland, Maine\t-?\d+\.\d\r\n"),
        (["--quote-all", "--decimals", 2], r'"Portland, Maine";-?\d+\.\d\d\n'),
    ],
)
def test_layouts(lakelet, options, line):
    options = ["--rows", 200, "--stations", "-", "--no-header", *options]
    assert re.fullmatch(f"({line}){{200}}", generate(lakelet, *options, stdin="Portland, Maine;8"))


def test_a_station_file_as_people_save_it(lakelet):
    saved = '\ufeff# note\r\nname;mean\r\n\r\n"A ""x"";y";1\r\n Bé ; 2.5 \r\nBé;3\r\n;\r\n'
    text = generate(lakelet, "--rows", 99, "--stations", "-", "--no-header", stdin=saved)
    assert {name for name, _ in parse(text)} == {'A "x";y', "Bé"}


@pytest.mark.parametrize("saved", ["A, b\t1", '"A, b",1', "A, b;1;"])
def test_a_station_file_with_other_separators(lakelet, saved):
    assert generate(lakelet, "--rows", 1, "--stations", "-", stdin=saved).count("\nA, b;") == 1


def test_a_bad_first_station_is_not_taken_for_a_header(lakelet):
    done = lakelet.run("generate", "1brc", "--stations", "-", stdin="A;n/a\nB;1", status=1)
    assert "line 1: expected a name" in done.stderr


@pytest.mark.parametrize("bad", ["B,2", "B;2,5", "B;nan", "B;100", ";2", "B"])
def test_a_bad_station_is_named(lakelet, tmp_path, bad):
    (tmp_path / "s.txt").write_text(f"A;1\n{bad}\n")
    (tmp_path / "m.csv").write_text("kept")
    done = lakelet.run("generate", "1brc", "--stations", "s.txt", "--out", "m.csv", status=1)
    assert "'s.txt', line 2: expected a name" in done.stderr
    assert (tmp_path / "m.csv").read_text() == "kept"


def test_the_contests_station_lists(lakelet, corpus):
    text = generate(lakelet, "--rows", "1e5", "--stations", corpus / "1brc/stations-413.txt")
    assert len({name for name, _ in parse(text)[1:]}) == 413
    text = generate(lakelet, "--stations", corpus / "1brc/weather_stations.csv")
    assert len({name for name, _ in parse(text)[1:]}) == 41343


@pytest.mark.parametrize(
    "options",
    ["--rows 1.5", "--rows 1e30", "--rows=-1", "--stations 0", "--separator .", "--prefix a"],
)
def test_wrong_usage(lakelet, options):
    assert generate(lakelet, *options.split(), status=2) == ""


def test_an_interrupted_file_is_removed(lakelet, tmp_path):
    with lakelet.start("generate", "1brc", "--rows", "1e9", "--out", "m.csv") as process:
        while process.poll() is None and not any(p.stat().st_size for p in tmp_path.iterdir()):
            time.sleep(0.005)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == -signal.SIGINT
    assert list(tmp_path.iterdir()) == []
