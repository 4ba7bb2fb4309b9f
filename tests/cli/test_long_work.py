"""Stopping, progress, memory and spilling."""

import re
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

from terminal import Terminal

ENDLESS = "SELECT sum(hash(i)) FROM range(100000000000000) t(i)"
SPILLS = "CREATE TEMP TABLE big AS SELECT hash(i) a, hash(-i) b FROM range(6000000) t(i)"
SMALL_MEMORY = ["--memory-limit", "40MB", "--threads", "2"]
# Generous, so that a busy machine passes. Without the stop these would never end.
PATIENCE = 20


def start_after_one_row(lakelet, sql, *options):
    process = lakelet.start("sql", f"SELECT 1 AS a; {sql}", "--format", "jsonl", *options)
    assert process.stdout.readline() == b'{"a":1}\n'
    return process


def assert_ends_quietly(process, by):
    try:
        assert process.wait(PATIENCE) == -by
        assert process.stderr.read() == b""
    finally:
        process.kill()


@pytest.mark.parametrize(
    "sql",
    [ENDLESS, "FROM range(100000000000000)", "FROM read_json('/dev/stdin')"],
    ids=["computing", "blocked-writing", "blocked-reading"],
)
def test_ctrl_c_stops_a_query(lakelet, sql):
    with start_after_one_row(lakelet, sql) as process:
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        assert_ends_quietly(process, signal.SIGINT)


def test_a_closed_pipe_ends_quietly(lakelet):
    with start_after_one_row(lakelet, "FROM range(100000000000000)") as process:
        process.stdout.close()
        assert_ends_quietly(process, signal.SIGPIPE)


def test_progress_is_shown_on_a_terminal_and_erased(lakelet):
    with Terminal(lakelet, "sql", ENDLESS) as terminal:
        terminal.read_until("0% ░░░")
        terminal.type("\x03")
        assert terminal.read_to_end().endswith("\r\x1b[K")
        assert terminal.process.returncode == -signal.SIGINT


def test_work_larger_than_memory_spills_and_leaves_nothing(lakelet, tmp_path):
    spilled = "SELECT count(*), (SELECT count(*) > 0 FROM duckdb_temporary_files()) FROM big"
    assert lakelet.rows(f"{SPILLS}; {spilled}", *SMALL_MEMORY) == [(6000000, True)]
    assert [*tmp_path.iterdir(), *lakelet.temp.iterdir()] == []


def test_a_held_result_larger_than_memory_spills(lakelet):
    held = "PREPARE q AS SELECT i, repeat('x', 100) || i FROM range(1000000) t(i); EXECUTE q"
    assert lakelet.run("sql", held, *SMALL_MEMORY).stdout.endswith("1,000,000 rows (1,000 shown)\n")
    assert "spill" in lakelet.error(held, *SMALL_MEMORY, "--temp-dir", "/dev/null/spill")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("then", [ENDLESS, "FROM range(100000000000000)"], ids=["busy", "blocked"])
def test_spill_files_are_private_and_go_at_a_signal(lakelet, tmp_path, stop, then):
    options = [*SMALL_MEMORY, "--temp-dir", "new/spill"]
    with start_after_one_row(lakelet, f"{SPILLS}; SELECT 2; {then}", *options) as process:
        process.stdout.readline()
        modes = [stat.S_IMODE(each.stat().st_mode) for each in (tmp_path / "new/spill").iterdir()]
        time.sleep(0.2)
        process.send_signal(stop)
        assert_ends_quietly(process, stop)
    assert modes == [0o700]
    assert list((tmp_path / "new/spill").iterdir()) == []


def test_an_unusable_temp_dir_matters_only_when_spilling(lakelet, tmp_path):
    (tmp_path / "file").touch()
    options = [*SMALL_MEMORY, "--temp-dir", "file/spill"]
    assert lakelet.rows("SELECT 1", *options) == [(1,)]
    assert "Choose another folder with --temp-dir" in lakelet.error(SPILLS, *options)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("form", ["table", "csv", "json", "markdown"])
def test_printing_takes_bounded_memory(lakelet, form):
    if "sanitize" in str(lakelet.program):
        pytest.skip("the sanitizer holds on to freed memory")
    gigabyte = "SELECT i, repeat('x', 200) FROM range(5000000) t(i)"
    options = ["--format", form, "--threads", 2]
    process = lakelet.start("sql", gigabyte, *options, stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            peak = int(found[1])
        time.sleep(0.01)
    assert process.returncode == 0
    assert 0 < peak < 250_000  # kB
