"""A damaged table gives all its rows from what is sound, or an error that names the file."""

import json
import random
import shutil

import pyarrow
import pyarrow.parquet
import pytest
from delta_tables import NO_CHECK, add_commit, added, commit_path, contents
from running_server import RunningServer

T = "delta.`t`"
ROWS = f"SELECT * FROM {T} ORDER BY n"
VACUUM = f"{NO_CHECK} VACUUM {T} RETAIN 0 HOURS"


@pytest.fixture
def table(lakelet):
    """Version 3 has a checkpoint. Version 4 adds two files, and version 5 a deletion vector."""
    rows = "SELECT n, 'row ' || n AS text, n % 2 AS p FROM range({}, {}) r(n)".format
    lakelet.run(
        "sql",
        f"""CREATE TABLE {T} PARTITIONED BY (p) TBLPROPERTIES (delta.enableDeletionVectors = true,
          delta.checkpointInterval = 3) AS {rows(0, 4)};
        INSERT OVERWRITE {T} {rows(0, 6)}; INSERT INTO {T} {rows(6, 10)};
        INSERT INTO {T} {rows(10, 14)}; INSERT INTO {T} {rows(14, 24)};
        DELETE FROM {T} WHERE n = 16""",
    )
    return lakelet.folder / "t"


def flip(path, at, bit=0):
    data = bytearray(path.read_bytes())
    data[at] ^= 1 << bit
    path.write_bytes(data)


def drop_a_row(path):
    rows = pyarrow.parquet.read_table(path)
    last_file = max(i for i, add in enumerate(rows["add"].to_pylist()) if add)
    pyarrow.parquet.write_table(rows.take([i for i in range(len(rows)) if i != last_file]), path)


HARMS = {
    "missing": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-9]),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "cut at a line": lambda path: path.write_text("".join(path.read_text().splitlines(True)[:-1])),
    "flipped": lambda path: flip(path, 30),
    "short of a row": drop_a_row,
    "without actions": lambda path: pyarrow.parquet.write_table(pyarrow.table({"a": [1]}), path),
    "swapped": lambda path: shutil.copy(added(path.parents[1], 1)[0], path),
}
BROKEN = ["missing", "empty", "cut", "zeroed"]
CHECKPOINT = f"_delta_log/{3:020}.checkpoint.parquet"
CHECKPOINT_HARMS = [*BROKEN[1:], "flipped", "short of a row", "without actions"]
FILES = {
    "commit": lambda table: commit_path(table, 4),
    "last commit": lambda table: commit_path(table, 5),
    "data": lambda table: added(table, 4)[0],
    "vector": lambda table: next(table.glob("*.bin")),
    "only checkpoint": lambda table: table / CHECKPOINT,
}
CASES = [
    *(("commit", harm) for harm in [*BROKEN, "cut at a line"]),
    *(("last commit", harm) for harm in ["cut", "cut at a line"]),
    *(("data", harm) for harm in [*BROKEN, "swapped"]),
    *(("vector", harm) for harm in [*BROKEN, "flipped"]),
    *(("only checkpoint", harm) for harm in CHECKPOINT_HARMS),
]
STATEMENTS = [
    f"UPDATE {T} SET text = text || '!'",
    f"OPTIMIZE {T}",
    f"OPTIMIZE {T} ZORDER BY (n)",
    f"CREATE TABLE delta.`copy` AS FROM {T}",
]


@pytest.mark.parametrize(("kind", "harm"), CASES)
def test_nothing_is_read_rewritten_or_deleted(lakelet, table, kind, harm, sample):
    file = FILES[kind](table)
    if kind == "only checkpoint":
        for version in range(3):
            commit_path(table, version).unlink()
    HARMS[harm](file)
    before = contents(lakelet.folder)
    for sql in [ROWS, VACUUM, *sample(STATEMENTS, 1)]:
        assert file.name in lakelet.error(sql), sql
    report = lakelet.run("doctor", "t", status=1)
    assert file.name in report.stdout + report.stderr
    assert "rm " not in report.stdout
    assert contents(lakelet.folder) == before


def test_a_deletion_vector_that_differs_only_by_its_checksum(lakelet, table):
    file = FILES["vector"](table)
    flip(file, -6)  # the number of the deleted row
    assert "DELTA_DELETION_VECTOR_CHECKSUM_MISMATCH" in lakelet.error(ROWS)


@pytest.mark.parametrize("harm", ["missing", *CHECKPOINT_HARMS])
def test_a_bad_checkpoint_is_passed_over(lakelet, table, harm):
    rows = lakelet.rows(ROWS)
    HARMS[harm](table / CHECKPOINT)
    assert lakelet.rows(ROWS) == rows
    lakelet.run("sql", VACUUM)
    assert lakelet.rows(ROWS) == rows


def test_a_commit_of_sparks_is_held_against_its_checksum_file(lakelet, table):
    add_commit(table, {"commitInfo": {"txnId": "this one"}})
    checksum = commit_path(table, 6).with_suffix(".crc")
    checksum.write_text(json.dumps({"numFiles": 8, "txnId": "this one"}))
    assert len(lakelet.rows(ROWS)) == 23
    checksum.write_text(json.dumps({"numFiles": 9, "txnId": "an earlier one"}))
    assert len(lakelet.rows(ROWS)) == 23
    checksum.write_text(json.dumps({"numFiles": 9, "txnId": "this one"}))
    assert commit_path(table, 6).name in lakelet.error(ROWS)


def test_a_long_lived_process_notices_a_gap_in_the_log(lakelet, table):
    with RunningServer(lakelet.folder) as server:
        server.rows(ROWS)
        lakelet.run("sql", f"INSERT INTO {T} VALUES (30, '', 0); DELETE FROM {T} WHERE n = 0")
        for gone in table.glob(f"_delta_log/{6:020}.*"):
            gone.unlink()
        for sql in [ROWS, f"INSERT INTO {T} VALUES (31, '', 0)"]:
            assert commit_path(table, 6).name in server.error(sql)


@pytest.mark.parametrize("codec", ["snappy", "uncompressed"])
def test_no_changed_bit_of_a_data_file_gives_a_wrong_answer(lakelet, codec, stress):
    lakelet.run(
        "sql",
        f"""CREATE TABLE {T} TBLPROPERTIES (delta.parquet.compression.codec = '{codec}') AS
        SELECT n, 'kind ' || n % 3 AS kind, [n, NULL] AS list FROM range(40) r(n)""",
    )
    (file,) = added(lakelet.folder / "t", 0)
    query = f"SELECT * FROM {T} WHERE n > 3 ORDER BY n"
    dice = random.Random(1)
    with RunningServer(lakelet.folder) as server:
        rows = server.rows(query)
        for at in range(0, file.stat().st_size, 1 if stress else 7):
            flip(file, at, bit := dice.randrange(8))
            reply = server.submit(query)
            flip(file, at, bit)
            if reply["status"]["state"] == "FAILED":
                assert file.name in reply["status"]["error"]["message"], at
            else:
                assert reply["result"].get("data_array") == rows, at


@pytest.mark.parametrize("prefetch", [True, False])
def test_the_checksums_of_other_writers_are_checked_too(lakelet, prefetch):
    file = lakelet.folder / "a.parquet"
    pyarrow.parquet.write_table(
        pyarrow.table({"n": range(100_000)}),
        file,
        compression="none",
        use_dictionary=False,
        write_page_checksum=True,
        data_page_size=10_000,
    )
    total = f"SET disable_parquet_prefetching = {not prefetch}; SELECT sum(n) FROM 'a.parquet'"
    assert lakelet.rows(total) == [(sum(range(100_000)),)]
    flip(file, 400_000)
    assert "'a.parquet' is damaged: the page at byte" in lakelet.error(total)
    assert lakelet.rows(f"SET verify_checksums = false; {total}") != [(sum(range(100_000)),)]


def test_the_originals_are_kept_while_their_rewrite_is_damaged(lakelet, table):
    rows = lakelet.rows(ROWS)
    lakelet.run("sql", f"OPTIMIZE {T}")
    flip(file := added(table, 6)[0], 30)
    before = contents(table)
    assert file.name in lakelet.error(VACUUM)
    assert contents(table) == before
    (report,) = lakelet.json("doctor", "t", status=1)
    assert [file.name in each for each in report["damage"]] == [True]
    assert "VERSION AS OF 5" in report["commands"][0]
    assert lakelet.rows(f"SELECT * FROM {T} VERSION AS OF 5 ORDER BY n") == rows
