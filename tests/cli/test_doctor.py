"""lakelet doctor, and the table functions behind it."""

import shlex
import shutil

import pytest
from delta_tables import add_commit, added, age, age_removals, commit_path, contents

T = "delta.`my t`"


@pytest.fixture
def table(lakelet):
    lakelet.run(
        "sql",
        f"""CREATE TABLE {T} TBLPROPERTIES (delta.enableDeletionVectors = true)
        AS FROM range(5) r(n);
        INSERT OVERWRITE {T} FROM range(10); INSERT INTO {T} FROM range(10, 20);
        DELETE FROM {T} WHERE n < 5""",
    )
    return lakelet.folder / "my t"


def examine(lakelet, status=0):
    before = contents(lakelet.folder)
    (report,) = lakelet.json("doctor", "my t", status=status)
    assert contents(lakelet.folder) == before
    return report


def follow(lakelet, command):
    program, *arguments = shlex.split(command)
    assert program == "lakelet"
    lakelet.run(*arguments, *(["--yes"] if arguments[0] == "vacuum" else []))


def test_it_counts_each_kind_of_file_and_its_advice_works(lakelet, table):
    (removed,) = added(table, 0)
    shutil.copy(removed, table / "part-orphan.parquet")
    age(table / "part-orphan.parquet", days=8)
    age_removals(table, 1, days=8)
    (table / "notes.txt").write_text("mine")
    states = (
        "SELECT state, kind, count(*) FROM delta_files('delta.`my t`') GROUP BY ALL ORDER BY ALL"
    )
    assert lakelet.rows(states) == [
        ("foreign", "other", 1),
        ("live", "data", 2),
        ("live", "deletion_vector", 1),
        ("orphan", "data", 1),
        ("tombstoned", "data", 1),
    ]
    report = examine(lakelet)
    size = removed.stat().st_size
    expected = {"version": 3, "oldest_readable_version": 0, "live_files": 2, "disk_files": 4}
    expected |= {"tombstoned_bytes": size, "orphan_bytes": size, "vacuumable_files": 2}
    expected |= {"rows": 15, "deleted_rows": 5, "commits_since_checkpoint": 4, "damage": []}
    assert report.items() >= expected.items()
    assert lakelet.json("sql", f"FROM delta_doctor('{T}')")[0].items() >= expected.items()
    assert [each["files"] for each in report["file_sizes"]] == [2, 0, 0, 0, 0, 0]
    text = lakelet.run("doctor", "my t").stdout
    assert "5 of 20 stored (25.0%)" in text
    assert text.endswith("lakelet vacuum 'my t'\n")

    for command in report["commands"]:
        follow(lakelet, command)
    expected = {"live_files": 1, "orphan_files": 0, "deleted_rows": 0, "oldest_readable_version": 1}
    assert examine(lakelet).items() >= expected.items()


@pytest.mark.parametrize(("remedy", "rows"), [("RESTORE", 10), ("FSCK", 5)])
def test_a_missing_file_and_the_ways_out(lakelet, table, remedy, rows):
    (file,) = added(table, 2)
    file.unlink()
    report = examine(lakelet, status=1)
    assert report["damage"] == [f"'{file}' is missing"]
    follow(lakelet, next(command for command in report["commands"] if remedy in command))
    assert examine(lakelet)["rows"] == rows


@pytest.mark.parametrize("harm", ["cut", "swapped", "vector", "commit"])
def test_damage_is_named(lakelet, table, harm):
    file = {"vector": next(table.glob("*.bin")), "commit": commit_path(table, 2)}.get(
        harm, added(table, 2)[0]
    )
    whole = file.read_bytes()
    file.write_bytes(
        added(table, 0)[0].read_bytes() if harm == "swapped" else whole[:-9] + b"?" * 5
    )
    (problem,) = examine(lakelet, status=1)["damage"]
    assert file.name in problem
    assert file.name in lakelet.run("doctor", "my t", status=1).stdout


def test_checkpoints_that_are_overdue_or_damaged(lakelet, table):
    lakelet.run("sql", f"OPTIMIZE {T}")
    for _ in range(11):
        add_commit(table, {"commitInfo": {}})
    (command,) = examine(lakelet)["commands"]
    follow(lakelet, command)
    assert examine(lakelet)["commits_since_checkpoint"] == 0
    checkpoint = table / f"_delta_log/{15:020}.checkpoint.parquet"
    checkpoint.write_text("damaged")
    assert examine(lakelet, status=1)["commands"] == [f"rm '{checkpoint}'"]
