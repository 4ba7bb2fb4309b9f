"""Delta tables through the program: racing processes, failures, time, load and history."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

import pyarrow
import pyarrow.parquet
import pytest


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def at_once(lakelet, commands):
    with ThreadPoolExecutor(len(commands)) as pool:
        return list(pool.map(lambda command: lakelet.run(*command), commands))


def test_eight_processes_lose_and_repeat_nothing(lakelet):
    create = "CREATE TABLE IF NOT EXISTS t (writer INT, n INT) PARTITIONED BY (n);"
    scripts = [
        create + "".join(f"INSERT INTO t VALUES ({w}, {n});" for n in range(10)) for w in range(8)
    ]
    at_once(lakelet, [("sql", script) for script in scripts])
    assert lakelet.rows("FROM t ORDER BY ALL") == [(w, n) for w in range(8) for n in range(10)]
    assert len(list((lakelet.home / "tables").iterdir())) == 1


def test_racing_updates_all_count(lakelet):
    lakelet.run("sql", "CREATE TABLE delta.`t` AS SELECT 0 AS n")
    at_once(lakelet, [("sql", "UPDATE delta.`t` SET n = n + 1;" * 5)] * 4)
    assert lakelet.rows("FROM delta.`t`") == [(20,)]


def test_racing_loads_load_a_file_once(lakelet):
    (lakelet.folder / "a.csv").write_text("n\n1\n")
    at_once(lakelet, [("load", "a.csv", "--into", "./t")] * 4)
    assert lakelet.rows("FROM delta.`t`") == [(1,)]


def test_a_failed_statement_leaves_the_table_as_it_was(lakelet):
    lakelet.run("sql", "CREATE TABLE delta.`t` (n BIGINT CHECK (n < 400000))")
    before = files_in(lakelet.folder)
    assert "n = 400000" in lakelet.error("INSERT INTO delta.`t` FROM range(400001)")
    assert files_in(lakelet.folder) == before


def test_a_late_value_of_another_type_is_loaded_once(lakelet):
    lines = [f"{n}\n" for n in range(1_000_000)]
    lines[654_321] = "0.5\n"
    (lakelet.folder / "a.csv").write_text("n\n" + "".join(lines))
    lakelet.run("sql", "CREATE TABLE delta.`t` AS FROM 'a.csv'")
    assert lakelet.rows("SELECT count(n), count_if(n = 0.5)::INT FROM delta.`t`") == [
        (1_000_000, 1)
    ]
    assert len(list(lakelet.folder.glob("t/*.parquet"))) == 1


@pytest.mark.parametrize("late", ["1", "0.5"])
def test_a_statement_that_reports_on_a_large_csv_file_commits_once(lakelet, late):
    (lakelet.folder / "a.csv").write_text("n\n" + "1\n" * 2_000_000 + late + "\n1" * 1_300_000)
    lakelet.run("load", "a.csv", "--into", "./t", "--force")
    merge = (
        "MERGE INTO delta.`t` USING (SELECT * FROM 'a.csv') ON false WHEN NOT MATCHED THEN INSERT *"
    )
    lakelet.run("sql", merge, "--dialect", "databricks")
    total = 2 * (3_300_000 + float(late))
    assert lakelet.rows("SELECT sum(n)::DOUBLE FROM delta.`t`") == [(total,)]


def test_files_and_paths_need_no_home(lakelet):
    lakelet.run("sql", "CREATE TABLE delta.`t` AS SELECT 1; FROM delta.`t`; SHOW TABLES")
    assert not lakelet.home.exists()


def test_a_query_over_files_does_not_open_the_catalog(lakelet):
    lakelet.home.mkdir()
    (lakelet.home / "catalog.sqlite").write_text("not a catalog" * 100)
    (lakelet.folder / "a.csv").write_text("n\n1\n")
    assert lakelet.rows("WITH a AS (FROM 'a.csv') SELECT round(mean(n)) FROM a") == [(1,)]
    assert "catalog.sqlite" in lakelet.error("FROM orders")


def test_time_travel_by_milliseconds(lakelet):
    lakelet.run(
        "sql", "CREATE TABLE delta.`t` AS SELECT 0 n;" + "UPDATE delta.`t` SET n = n + 1;" * 2
    )
    for version, milliseconds in enumerate([100, 200, 200]):
        time = (1_600_000_000_000 + milliseconds) * 1_000_000
        os.utime(lakelet.folder / f"t/_delta_log/{version:020}.json", ns=(time, time))
    query = "FROM delta.`t` TIMESTAMP AS OF '2020-09-13 12:26:40.{}+00'".format
    assert [lakelet.rows(query(each)) for each in (199, 200, 201)] == [[(0,)], [(1,)], [(2,)]]
    assert "before the oldest version" in lakelet.error(query("099"))
    assert "after the newest version" in lakelet.error(query(202))
    history = lakelet.json("history", "./t", "--limit", 2)
    assert [(each["version"], each["operation"]) for each in history] == [
        (2, "UPDATE"),
        (1, "UPDATE"),
    ]


def test_a_missing_file_is_an_error_and_not_fewer_rows(lakelet):
    lakelet.run(
        "sql", "CREATE TABLE delta.`t` AS SELECT 0 n; INSERT OVERWRITE delta.`t` VALUES (1)"
    )
    first = (lakelet.folder / f"t/_delta_log/{0:020}.json").read_text().splitlines()[-1]
    (lakelet.folder / "t" / json.loads(first)["add"]["path"]).unlink()
    assert "vacuumed" in lakelet.error("FROM delta.`t` VERSION AS OF 0")
    assert "vacuumed" in lakelet.error("RESTORE delta.`t` VERSION AS OF 0")


def test_load_checks_first_and_skips_what_it_has(lakelet):
    def land(name, values, kind="int32"):
        pyarrow.parquet.write_table(
            pyarrow.table({"qty": pyarrow.array(values, kind)}), lakelet.folder / name
        )

    load = ("load", "*.parquet", "--into", "sales")
    land("a.parquet", [1, 2])
    land("b's [1].parquet", [2.5], "double")
    assert "b's [1].parquet" in lakelet.run(*load, "--like", "a.parquet", status=1).stderr
    assert not lakelet.home.exists()

    lakelet.run("load", "a.parquet", "--into", "sales")
    refusal = lakelet.run(*load, status=1).stderr
    assert "b's [1].parquet" in refusal
    assert "'qty'" in refusal

    land("b's [1].parquet", ["3"], "string")
    assert "'qty' is VARCHAR" in lakelet.run(*load, status=1).stderr
    (lakelet.folder / "empty.csv").touch()
    assert "is empty" in lakelet.run("load", "empty.csv", "--into", "sales", status=1).stderr

    land("b's [1].parquet", [3], "int64")
    (lakelet.folder / "a.parquet").touch()
    assert lakelet.json(*load) == [{"rows": 1, "loaded_files": 1, "skipped_files": 1}]
    assert "skipped 2 files" in lakelet.run(*load).stdout

    land("a.parquet", [4])
    assert "--force" in lakelet.run(*load, status=1).stderr
    lakelet.run("load", "a.parquet", "--into", "sales", "--force")
    assert lakelet.rows("FROM sales ORDER BY 1") == [(1,), (2,), (3,), (4,)]


def test_load_takes_int96_for_an_instant(lakelet):
    rows = pyarrow.table({"s": [{"at": datetime(2020, 1, 1, tzinfo=timezone.utc)}]})
    pyarrow.parquet.write_table(
        rows, lakelet.folder / "a.parquet", use_deprecated_int96_timestamps=True
    )
    assert lakelet.rows("""SET TimeZone = 'Asia/Tokyo'; CREATE TABLE t (s STRUCT("at" TIMESTAMPTZ));
        COPY INTO t FROM 'a.parquet' FILEFORMAT = PARQUET""") == [(1, 1, 1, 0)]
    assert lakelet.rows("SELECT epoch(s.at) FROM t") == [(1577836800,)]


def test_statistics_cover_every_row_group(lakelet):
    lakelet.run(
        "sql",
        """CREATE TABLE delta.`t` AS SELECT
        (150000 - i)::DECIMAL(30,2) AS d, (150000 - i)::DECIMAL(9,1) AS e, 'é' || i AS s,
        [[], NULL, [NULL], [i]][i % 4 + 1] AS l, CASE WHEN i % 3 > 0 THEN {a: nullif(i, 1)} END AS n
        FROM range(300000) r(i)""",
    )
    add = (lakelet.folder / f"t/_delta_log/{0:020}.json").read_text().splitlines()[-1]
    assert json.loads(json.loads(add)["add"]["stats"]) == {
        "numRecords": 300000,
        "minValues": {"d": -149999, "e": -149999, "s": "é0", "n": {"a": 2}},
        "maxValues": {"d": 150000, "e": 150000, "s": "é99999", "n": {"a": 299999}},
        "nullCount": {"d": 0, "e": 0, "s": 0, "l": 75000, "n": {"a": 100001}},
    }


def test_more_partitions_than_open_files_in_little_memory(lakelet):
    rows = "SELECT i, 'row ' || i AS s, [i] AS l, i % 500 AS p FROM range(300000) r(i)"
    lakelet.run("sql", f"CREATE TABLE t PARTITIONED BY (p) AS {rows}", "--memory-limit", "100MB")
    assert lakelet.rows(f"({rows}) EXCEPT ALL FROM t") == []
    assert lakelet.rows("SELECT numFiles FROM (DESCRIBE DETAIL t)") == [(500,)]


def test_filters_and_joins_open_only_the_files_that_they_need(lakelet):
    lakelet.run(
        "sql",
        "CREATE TABLE delta.`t` PARTITIONED BY (p) AS SELECT i, i // 10 p FROM range(30) r(i)",
    )
    for file in lakelet.folder.glob("t/p=[02]/*"):
        file.unlink()
    for rest in [
        "WHERE p = 1 AND i = 12",
        "WHERE i IN (12, 40)",
        "JOIN (VALUES (12), (12)) v(i) USING (i)",
    ]:
        assert lakelet.rows(f"SELECT DISTINCT i FROM delta.`t` {rest}") == [(12,)]


def test_a_checkpoint_matches_its_pointer_and_keeps_null_partitions(lakelet):
    create = "CREATE TABLE delta.`t` (n INT, p TEXT) PARTITIONED BY (p);"
    lakelet.run("sql", create + "INSERT OVERWRITE delta.`t` VALUES (1, NULL);" * 10)
    log = lakelet.folder / "t/_delta_log"
    actions = pyarrow.parquet.read_table(log / f"{10:020}.checkpoint.parquet").to_pylist()
    assert json.loads((log / "_last_checkpoint").read_text())["size"] == len(actions) == 12
    assert all(sum(part is not None for part in row.values()) == 1 for row in actions)
    assert actions[-1]["add"]["partitionValues"] == [("p", None)]


def test_a_large_catalog_lists_the_latest_columns(lakelet):
    """Past 64 tables, the logs are searched from their ends and not replayed."""
    script = [f"CREATE TABLE t{n} (a INT)" for n in range(66)]
    script += [
        "ALTER TABLE t1 ADD COLUMN b INT",
        "INSERT INTO t1 VALUES (1, 2)",
        "ALTER TABLE t2 SET TBLPROPERTIES (delta.checkpointInterval = 2)",
        "ALTER TABLE t2 ADD COLUMN c INT",
        "INSERT INTO t2 VALUES (1, 2)",
        f"CREATE TABLE gone (z INT) LOCATION '{lakelet.folder}/gone'",
    ]
    lakelet.run("sql", ";".join(script))
    (lakelet.folder / f"gone/_delta_log/{0:020}.json").write_text("")
    columns = "SELECT column_name, count(*) FROM information_schema.columns GROUP BY 1 ORDER BY 1"
    assert lakelet.rows(columns) == [("a", 66), ("b", 1), ("c", 1)]
