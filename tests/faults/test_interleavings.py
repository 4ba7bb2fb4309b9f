"""Holds one process at a chosen step while others run, for races that chance would seldom find."""

import fcntl
import os

import pytest
from delta_tables import NO_CHECK, actions, add_commit, added, age, commits, data_files
from stepper import run_stepwise

T = "delta.`t`"
VACUUM = f"{NO_CHECK} VACUUM {T} RETAIN 0 HOURS"


@pytest.fixture
def table(lakelet):
    lakelet.run("sql", f"CREATE TABLE {T} AS SELECT 0 AS n; INSERT OVERWRITE {T} VALUES (1)")
    return lakelet.folder / "t"


def held(lakelet, sql, kind, suffix, meanwhile):
    """Runs `sql`, and calls `meanwhile` just before its first step of a kind on such a file."""
    waiting = [meanwhile]

    def on_step(step):
        if waiting and step.kind == kind and step.path.name.endswith(suffix):
            waiting.pop()()

    run = run_stepwise(lakelet, lakelet.folder, ["sql", sql], on_step)
    assert not waiting
    return run


def before_commit(lakelet, sql, other):
    return held(lakelet, sql, "link", ".json", lambda: lakelet.run("sql", other))


def rows(lakelet):
    return [n for (n,) in lakelet.rows(f"SELECT n FROM {T} ORDER BY n")]


def test_a_restore_that_commits_first_is_spared(lakelet, table):
    # It lands after the vacuum has made its plan, and changes no property.
    assert before_commit(lakelet, VACUUM, f"RESTORE {T} VERSION AS OF 0").returncode == 0
    assert rows(lakelet) == [0]


def test_a_restore_that_commits_second_fails(lakelet, table):
    run = before_commit(lakelet, f"RESTORE {T} VERSION AS OF 0", VACUUM)
    assert "DELTA_RESTORE_MISSING_FILES" in run.stderr
    assert rows(lakelet) == [1]


def test_a_restore_during_the_deleting_is_refused(lakelet, table):
    def restore():
        assert "are being vacuumed" in lakelet.error(f"RESTORE {T} VERSION AS OF 0")
        lakelet.run("sql", f"INSERT INTO {T} VALUES (2); RESTORE {T} VERSION AS OF 1")

    assert held(lakelet, VACUUM, "delete", ".parquet", restore).returncode == 0
    assert rows(lakelet) == [1]


@pytest.mark.parametrize("retention", ["7 days", "0 seconds"])
def test_a_vacuum_does_not_cost_a_slow_writer_its_rows(lakelet, table, retention):
    setting = f"delta.deletedFileRetentionDuration = '{retention}'"
    lakelet.run("sql", f"ALTER TABLE {T} SET TBLPROPERTIES ({setting})")
    assert before_commit(lakelet, f"INSERT INTO {T} VALUES (2)", VACUUM).returncode == 0
    assert rows(lakelet) == [1, 2]


def test_an_orphan_that_is_committed_after_the_plan_is_spared(lakelet, table):
    lakelet.run("sql", f"INSERT INTO {T} VALUES (2)")
    age(*added(table, 2), days=8)
    commit = commits(table)[-1]
    aside = commit.rename(lakelet.folder / "aside")
    assert held(lakelet, VACUUM, "link", ".json", lambda: aside.rename(commit)).returncode == 0
    assert rows(lakelet) == [1, 2]


@pytest.mark.parametrize(
    ("other", "expected", "files"),
    [
        (f"INSERT INTO {T} VALUES (3)", [1, 2, 3], 2),
        (f"DELETE FROM {T} WHERE n = 1", [2], 1),
        (f"UPDATE {T} SET n = -n", [-2, -1], 1),
        (f"OPTIMIZE {T}", [1, 2], 1),
    ],
)
def test_optimize_neither_hides_nor_repeats_what_lands_meanwhile(
    lakelet, table, other, expected, files
):
    lakelet.run("sql", f"INSERT INTO {T} VALUES (2)")
    assert before_commit(lakelet, f"OPTIMIZE {T}", other).returncode == 0
    assert rows(lakelet) == expected
    lakelet.run("sql", VACUUM)
    assert len(data_files(table)) == files


def test_a_writer_whose_files_were_vacuumed_under_it_starts_again(lakelet, table):
    def replace():
        lakelet.run("sql", f"INSERT OVERWRITE {T} VALUES (5); {VACUUM}")

    assert held(lakelet, f"UPDATE {T} SET n = n + 1", "open", ".parquet", replace).returncode == 0
    assert rows(lakelet) == [6]


def test_a_writer_that_slept_through_a_log_cleanup_is_not_lost(lakelet, table):
    def months_pass():
        lakelet.run("sql", f"INSERT INTO {T} VALUES (1);" * 10)
        age(*commits(table), days=31)
        lakelet.run("sql", f"INSERT INTO {T} VALUES (1);" * 10)

    run = held(lakelet, f"INSERT INTO {T} VALUES (2)", "sync", ".parquet", months_pass)
    assert (run.returncode, commits(table)[0].stem) == (0, f"{10:020}")
    assert rows(lakelet) == [1] * 21 + [2]


def is_locked(folder):
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(handle)
    return False


def test_a_slow_statement_is_not_starved_by_quick_ones(lakelet, table):
    appends = []

    def on_step(step):
        if step.kind == "link":
            appends.append(lakelet.start("sql", f"INSERT INTO {T} VALUES (1)"))
            if not is_locked(table / "_delta_log"):
                appends[-1].wait(120)

    run = run_stepwise(lakelet, lakelet.folder, ["sql", f"UPDATE {T} SET n = 2"], on_step)
    assert run.returncode == 0, run.stderr
    assert [each.communicate(timeout=120) for each in appends] == [(b"", b"")] * 3
    assert rows(lakelet) == [1, 2, 2, 2]


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        ("CONCURRENT_APPEND", "add"),
        ("METADATA_CHANGED", "metaData"),
        ("PROTOCOL_CHANGED", "protocol"),
    ],
)
def test_a_statement_that_another_engine_always_beats_fails_by_class(lakelet, table, error, kind):
    (action,) = actions(commits(table)[1 if kind == "add" else 0], kind)
    files = data_files(table)

    def on_step(step):
        if step.kind == "link":
            add_commit(table, {kind: action})

    run = run_stepwise(lakelet, lakelet.folder, ["sql", f"UPDATE {T} SET n = 2"], on_step)
    assert f"[DELTA_{error}]" in run.stderr
    assert (rows(lakelet), data_files(table)) == ([1], files)
