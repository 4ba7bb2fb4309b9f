"""OPTIMIZE through the program: the whole cycle, file sizes, skipping, memory and races."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pyarrow.parquet
import pytest
from delta_tables import NO_CHECK, actions, added, commits, contents, cycle_appends, data_files

T = "delta.`t`"
DIGEST = f"SELECT count(*), sum(hash(t)) FROM {T} t"


def last_adds(table):
    return actions(commits(table)[-1], "add")


def skipped_share(bounds, points):
    misses = [not low <= point <= high for low, high in bounds for point in points]
    return sum(misses) / len(misses)


def test_the_cycle(lakelet):
    table = lakelet.folder / "t"

    def state():
        (live,) = lakelet.rows(f"SELECT numFiles FROM (DESCRIBE DETAIL {T})")[0]
        assert lakelet.rows(f"SELECT count(*), sum(id) FROM {T}") == [(10_000, 49_995_000)]
        return live, len(data_files(table))

    lakelet.run("sql", cycle_appends(T))
    assert state() == (200, 200)
    (preview,) = lakelet.json("sql", f"OPTIMIZE {T} DRY RUN")
    assert sorted(preview["files"]) == sorted(map(str, data_files(table)))
    size = sum(file.stat().st_size for file in data_files(table))
    assert preview["metrics"]["filesRemoved"]["totalSize"] == size
    assert "Would rewrite 200 files" in lakelet.run("optimize", "t", "--dry-run").stdout
    assert state() == (200, 200)

    (done,) = lakelet.json("optimize", "./t")
    assert (done["metrics"]["numFilesAdded"], done["metrics"]["numFilesRemoved"]) == (4, 200)
    assert not any(add["dataChange"] for add in last_adds(table))
    assert state() == (4, 204)
    assert lakelet.rows(f"SELECT sum(id) FROM {T} VERSION AS OF 0") == [(19_900,)]
    assert "Nothing to do" in lakelet.run("optimize", "t").stdout

    said = lakelet.run("optimize", "t", "--where", "region = 'r1'", "--zorder-by", "customer,id")
    assert "Rewrote 1 file" in said.stdout
    assert state() == (4, 205)
    assert len(lakelet.rows(f"{NO_CHECK} VACUUM {T} RETAIN 0 HOURS DRY RUN")) == 201
    assert state() == (4, 205)
    assert lakelet.rows(f"{NO_CHECK} VACUUM 't' RETAIN 0 HOURS") == [(str(table),)]
    assert state() == (4, 4)

    refusal = lakelet.error(f"SELECT count(*) FROM {T} VERSION AS OF 0")
    assert "vacuumed" in refusal
    assert "The oldest version that still reads is 51" in refusal
    assert lakelet.rows(f"SELECT sum(id) FROM {T} VERSION AS OF 51") == [(49_995_000,)]
    end, start, zorder, optimize = lakelet.json("history", "t", "--limit", 4)
    assert (end["operation"], end["operationMetrics"]["numDeletedFiles"]) == ("VACUUM END", "201")
    assert start["operationMetrics"]["numFilesToDelete"] == "201"
    assert zorder["operationParameters"]["zOrderBy"] == '["customer","id"]'
    assert optimize["operationMetrics"]["numRemovedBytes"] == str(size)


def test_files_reach_the_target_size_in_order_and_then_rest(lakelet):
    """Among the inputs are tiny files, and one of several row groups."""
    ends = [*range(0, 100_000, 2500), 100_000, 300_000, 301_000]
    rows = "SELECT i, hash(i) >> 1 FROM range({}, {}) r(i) ORDER BY i;".format
    lakelet.run(
        "sql",
        f"CREATE TABLE {T} (i INT, x BIGINT) TBLPROPERTIES (delta.enableDeletionVectors = true);"
        + "".join(f"INSERT INTO {T} {rows(a, b)}" for a, b in pairwise(ends))
        + f"DELETE FROM {T} WHERE i >= 100000 AND i % 10 = 0;"
        + f"ALTER TABLE {T} SET TBLPROPERTIES (delta.targetFileSize = '512kb')",
    )
    assert "without 20,100 deleted rows" in lakelet.run("optimize", "t").stdout
    table = lakelet.folder / "t"
    *full, last = (add["size"] for add in last_adds(table))
    assert len(full) >= 4
    assert all(256 << 10 < size < 560 << 10 for size in full)
    assert last < 560 << 10
    files = added(table, len(commits(table)) - 1)
    stored = [i for file in files for i in pyarrow.parquet.read_table(file)["i"].to_pylist()]
    assert stored == [i for i in range(301_000) if i < 100_000 or i % 10]
    assert "Nothing to do" in lakelet.run("optimize", "t").stdout


@pytest.mark.parametrize(
    "a",
    ["hash(i) % 100000", "'https://example.org/customers/' || hash(i) % 5000", "hash(i) % 7", "i"],
)
def test_zorder_skips_files_by_both_columns(lakelet, a):
    lakelet.run(
        "sql",
        f"""CREATE TABLE {T} AS SELECT {a} AS a, exp((hash(i, 1) % 9999) / 500) AS b,
        hash(i, 2) AS c FROM range(100000) r(i);
        ALTER TABLE {T} SET TBLPROPERTIES (delta.targetFileSize = '120kb')""",
    )
    before = lakelet.rows(DIGEST)
    points = lakelet.rows(f"SELECT a, b FROM {T} ORDER BY c LIMIT 200")
    lakelet.run("optimize", "t", "--zorder-by", "a,b")
    assert lakelet.rows(DIGEST) == before
    table = lakelet.folder / "t"
    files = [pyarrow.parquet.read_table(file) for file in added(table, 2)]
    assert len(files) >= 8
    assert max(map(len, files)) < 1.2 * min(map(len, files))
    for index, column in enumerate("ab"):
        bounds = [(min(values := file[column].to_pylist()), max(values)) for file in files]
        assert skipped_share(bounds, [point[index] for point in points]) > 0.5

    # Neither statement undoes or repeats the work.
    lakelet.run("sql", f"OPTIMIZE {T}; OPTIMIZE {T} ZORDER BY (a, b)")
    assert len(commits(table)) == 3


def test_zorder_of_more_than_memory_orders_row_groups_too(lakelet):
    lakelet.run(
        "sql",
        f"""CREATE TABLE {T} AS SELECT hash(i) % 1000000 // 1000 AS a, hash(i, 1) % 1000 AS b,
        repeat('x', 100) || i % 10 AS pad FROM range(1500000) r(i);
        ALTER TABLE {T} SET TBLPROPERTIES (delta.targetFileSize = '1gb')""",
    )
    before = lakelet.rows(DIGEST)
    lakelet.run("optimize", "t", "--zorder-by", "a,b", "--memory-limit", "128MB")
    assert lakelet.rows(DIGEST) == before
    assert list(lakelet.temp.iterdir()) == []
    (file,) = added(lakelet.folder / "t", 2)
    footer = pyarrow.parquet.read_metadata(file)
    for column in (0, 1):
        stats = [
            footer.row_group(i).column(column).statistics for i in range(footer.num_row_groups)
        ]
        bounds = [(int(each.min), int(each.max)) for each in stats]
        assert skipped_share(bounds, range(0, 1000, 7)) > 0.6


def test_zorder_of_wide_rows_in_little_memory(lakelet):
    columns = "hash(i) % 1000 AS a, hash(i, 1) % 1000 AS b, repeat(i::TEXT || '-', 300) AS s"
    lakelet.run("sql", f"CREATE TABLE {T} AS SELECT {columns} FROM range(250000) r(i)")
    before = lakelet.rows(DIGEST)
    lakelet.run("optimize", "t", "--zorder-by", "a,b", "--memory-limit", "256MB")
    assert lakelet.rows(DIGEST) == before


def test_appends_and_deletes_that_land_meanwhile_survive(lakelet):
    lakelet.run(
        "sql",
        f"""CREATE TABLE {T} (id BIGINT GENERATED ALWAYS AS IDENTITY, n INT);
        INSERT INTO {T} (n) FROM range(50000)""",
    )
    scripts = [
        "".join(f"INSERT INTO {T} (n) VALUES ({-n});" for n in range(1, 31)),
        "".join(f"DELETE FROM {T} WHERE n = {n};" for n in range(5)),
        f"OPTIMIZE {T}; OPTIMIZE {T} ZORDER BY (n);" * 4,
    ]
    with ThreadPoolExecutor(len(scripts)) as pool:
        list(pool.map(lambda script: lakelet.run("sql", script), scripts))
    expected = [*range(-30, 0), *range(5, 50000)]
    assert lakelet.rows(f"SELECT count(DISTINCT id), list(n ORDER BY n) FROM {T}") == [
        (len(expected), expected)
    ]


def test_a_file_that_lost_rows_is_not_compacted_away(lakelet):
    lakelet.run("sql", f"CREATE TABLE {T} AS FROM range(9); INSERT INTO {T} FROM range(5)")
    table = lakelet.folder / "t"
    added(table, 0)[0].write_bytes(added(table, 1)[0].read_bytes())
    before = contents(table)
    assert "has 5 rows, but the log says 9" in lakelet.error(f"OPTIMIZE {T}")
    assert contents(table) == before


def test_names_stay_text(lakelet):
    name = 'it\'s "a" `t`; %20'
    quoted = '"' + name.replace('"', '""') + '"'
    lakelet.run("sql", f"CREATE TABLE delta.{quoted} AS SELECT -i AS {quoted} FROM range(3) r(i)")
    lakelet.run("optimize", name, "--zorder-by", "`" + name.replace("`", "``") + "`")
    (add,) = last_adds(lakelet.folder / name)
    assert json.loads(add["tags"]["ZCUBE_ZORDER_BY"]) == [name]


def test_the_statements_in_the_databricks_dialect(lakelet):
    def rows(sql):
        return lakelet.rows(sql, "--dialect", "databricks")

    insert = 'INSERT INTO t VALUES (2, "a"), (1, "b");'
    lakelet.run(
        "sql",
        f"CREATE TABLE t (n INT, p STRING) PARTITIONED BY (p); {insert * 2}",
        "--dialect",
        "databricks",
    )
    ((_, metrics),) = rows('OPTIMIZE default.t WHERE `p` RLIKE "^a" ZORDER BY (`n`)')
    assert (metrics["numFilesRemoved"], metrics["zOrderStats"]["numOutputCubes"]) == (2, 1)
    assert rows("REORG TABLE t APPLY (PURGE)")[0][1]["numFilesRemoved"] == 0
    assert "TOO_SHORT" in lakelet.error("VACUUM t RETAIN 0 HOURS", "--dialect", "databricks")
    lakelet.run("sql", f"{NO_CHECK} VACUUM t RETAIN 0 HOURS", "--dialect", "databricks")
    assert rows("SELECT count(*) FROM delta_files('t') WHERE kind = \"data\"") == [(3,)]
