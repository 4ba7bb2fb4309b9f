"""Files that are damaged, compressed, endless or changing, and the public samples."""

import csv
import gzip
import io
import json
import os
import threading
from fractions import Fraction
from math import floor

import pytest

ROWS = b"".join(b"%d,row\n" % number for number in range(300_000))


def test_a_late_bad_line_gives_no_partial_answer(lakelet, tmp_path):
    (tmp_path / "a.csv").write_bytes(b"n,t\n" + ROWS + b"1,too,long\n" + ROWS)
    done = lakelet.run("sql", "SELECT t, count(*) FROM 'a.csv' GROUP BY t", status=1)
    assert done.stdout == ""
    assert "'a.csv', line 300002, column 3" in done.stderr


def test_gzip_of_several_members(lakelet, tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(
        gzip.compress(b"n,t\n" + ROWS) + gzip.compress(ROWS) + b"\0" * 9
    )
    assert lakelet.rows("SELECT count(*) FROM 'a.csv.gz'") == [(600_000,)]


@pytest.mark.parametrize("suffix", ["gz", "zst"])
@pytest.mark.parametrize("lost_bytes", [1, 5000])
def test_a_compressed_file_that_is_cut_off(lakelet, tmp_path, suffix, lost_bytes):
    path = tmp_path / f"a.csv.{suffix}"
    lakelet.run("sql", f"COPY (SELECT range, hash(range) % 99 FROM range(200000)) TO '{path.name}'")
    path.write_bytes(path.read_bytes()[:-lost_bytes])
    message = lakelet.error(f"SELECT count(*) FROM '{path.name}'")
    assert path.name in message
    assert "cut off" in message


def test_a_wrong_gzip_checksum(lakelet, tmp_path):
    packed = bytearray(gzip.compress(b"n,t\n" + ROWS))
    packed[-6] ^= 1
    (tmp_path / "a.csv.gz").write_bytes(packed)
    assert "damaged" in lakelet.error("SELECT count(*) FROM 'a.csv.gz'")


def test_a_named_pipe(lakelet, tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    writer = threading.Thread(
        target=(tmp_path / "pipe.csv").write_bytes, args=[b"n,t\n" + ROWS], daemon=True
    )
    writer.start()
    assert lakelet.rows("SELECT count(*), max(n) FROM 'pipe.csv'") == [(300_000, 299_999)]


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT n FROM 'pipe.csv' UNION ALL SELECT 3 ORDER BY n", [(1,), (2,), (3,)]),
        ("SELECT * FROM 'pipe.csv' PIVOT (sum(n) FOR t IN ('a', 'b'))", [(1, 2)]),
    ],
)
def test_a_named_pipe_is_opened_once_however_often_it_is_bound(lakelet, tmp_path, sql, expected):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    threading.Thread(target=pipe.write_text, args=["n,t\n1,a\n2,b\n"], daemon=True).start()
    assert lakelet.rows(sql, "--dialect", "databricks", timeout=30) == expected


def test_declared_types_stream_before_the_pipe_ends(lakelet):
    sql = "FROM read_csv('/dev/stdin', columns={'n': 'BIGINT', 't': 'VARCHAR'})"
    with lakelet.start("sql", sql, "--format", "csv") as process:
        seen = threading.Event()

        def feed():
            for _ in range(200):
                if not seen.is_set():
                    process.stdin.write(ROWS)
            process.stdin.close()

        feeder = threading.Thread(target=feed)
        feeder.start()
        first = [process.stdout.readline(), process.stdout.readline()]
        still_feeding = feeder.is_alive()
        seen.set()
        process.stdout.read()
        feeder.join()
    assert (first, still_feeding, process.returncode) == ([b"n,t\n", b"0,row\n"], True, 0)


def test_a_file_that_shrinks_in_mid_scan_is_an_error(lakelet, tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(b"n,t\n" + ROWS * 40)
    with lakelet.start(
        "sql", "FROM read_csv('a.csv', all_varchar=true)", "--format", "csv"
    ) as process:
        process.stdout.readline()  # the scan now waits for its rows to be read
        os.truncate(path, 1000)
        _, message = process.communicate()
    assert process.returncode == 1
    assert b"'a.csv' changed while it was being read" in message


def test_the_challenge_samples_give_their_published_answers(lakelet, corpus):
    samples = sorted((corpus / "1brc/samples").glob("*.txt"))
    assert samples
    for sample in samples:
        rows = lakelet.rows(
            "SELECT column0, min(column1), sum(column1), count(*), max(column1) "
            f"FROM read_csv('{sample}') GROUP BY 1 ORDER BY 1"
        )
        answers = []
        for name, low, total, count, high in rows:
            # The challenge rounds ties upwards, and SQL away from zero.
            tenths = floor(Fraction(str(total)) * 10 / count + Fraction(1, 2))
            answers.append(f"{name}={low + 0.0:.1f}/{tenths / 10:.1f}/{high + 0.0:.1f}")
        assert "{" + ", ".join(answers) + "}\n" == sample.with_suffix(".out").read_text(), (
            sample.name
        )


def test_csv_spectrum(lakelet, corpus):
    samples = sorted((corpus / "csv/csv-spectrum").glob("*.csv"))
    assert samples
    for sample in samples:
        rows = lakelet.json("sql", f"FROM read_csv('{sample}', all_varchar=true)")
        assert rows == json.loads(sample.with_suffix(".json").read_text()), sample.name


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_reads_what_python_writes(lakelet, tmp_path, quoting, line_end):
    words = [
        "plain",
        "a,b",
        'say "hi"',
        "two\nlines",
        "é€😀",
        '"',
        " pad ",
        "x" * 100,
        "thirteen char",
    ]
    rows = [(n, words[n % 9], f"{words[n % 7]}{n}") for n in range(30_000)]
    text = io.StringIO()
    csv.writer(text, quoting=quoting, lineterminator=line_end).writerows(
        [("n", "few", "many"), *rows]
    )
    (tmp_path / "a.csv").write_bytes(text.getvalue().encode())
    assert lakelet.rows("FROM 'a.csv'") == rows
    assert lakelet.rows("FROM read_csv('a.csv', buffer_size=999)", "--threads", 3) == rows
