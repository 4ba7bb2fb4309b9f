"""Ten times the input may take about ten times the CPU, and no more memory than the job needs.

Each case makes an input of a size, and yields commands. One that streams is marked as level.
"""

import json
import os
import shutil
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from costs import TRIES, cost
from delta_tables import NO_CHECK, commit_path

STRESS = bool(os.environ.get("LAKELET_STRESS"))
MB = 2**20


class Step(NamedTuple):
    arguments: list
    answer: object = None  # what its output must end with
    level: bool = False


def sql(text, answer=None, *, level=False, dialect="duckdb"):
    return Step(["sql", "--format", "csv", "--dialect", dialect, "-f", text], answer, level)


def spark(text, answer=None):
    return sql(text, answer, dialect="databricks")


def rows(_, n):
    yield Step(["generate", "1brc", "--rows", n, "--out", "m.csv"], level=True)
    yield sql("SELECT count(*) FROM 'm.csv'", n, level=True)
    yield sql("SELECT count(*) FROM (SELECT #1, avg(#2) FROM 'm.csv' GROUP BY 1)", level=True)
    yield sql("COPY (FROM 'm.csv') TO 'm.parquet'", level=True)
    yield Step(["load", "m.parquet", "--into", "./t"], level=True)
    yield sql("UPDATE delta.`t` SET temp = 0 WHERE temp > 30", level=True)
    yield spark("SELECT count(reverse(city)) FROM delta.`t`", n)._replace(level=True)


def files(folder, n):
    pq.write_table(pa.table({"a": [1]}), folder / "one.parquet")
    (folder / "in").mkdir()
    for i in range(n):
        shutil.copy(folder / "one.parquet", folder / f"in/{i}.parquet")
        (folder / f"in/{i}.csv").write_text(f"a,b\n1,x{i}\n")
    yield sql("SELECT sum(a) FROM 'in/*.csv'", n)
    yield sql("SELECT sum(a) FROM 'in/*.parquet'", n)
    yield Step(["inspect", "in/*.parquet"])
    yield Step(["check", "in/*.parquet", "--like", "one.parquet"])
    yield Step(["load", "in/*.parquet", "--into", "./t"])
    yield Step(["load", "in/*.parquet", "--into", "./t"])
    for i in range(n):
        (folder / f"in/{i}.csv").unlink()
    yield sql("CONVERT TO DELTA parquet.`in`")
    yield sql("SELECT sum(a) FROM delta.`in` WHERE a > 0", n)
    yield sql("CREATE TABLE c SHALLOW CLONE delta.`in`")
    yield Step(["doctor", "./in"])
    yield Step(["optimize", "./in"])
    yield sql("RESTORE delta.`in` VERSION AS OF 0; SELECT count(*) FROM delta.`in`", n)
    yield sql("UPDATE delta.`in` SET a = 2; SELECT sum(a) FROM delta.`in`", 2 * n)
    yield sql(NO_CHECK + "VACUUM delta.`in` RETAIN 0 HOURS")


def columns(folder, n):
    names = [f"c{i}" for i in range(n)]
    (folder / "w.csv").write_text(",".join(names) + "\n" + (",".join("1" * n) + "\n") * 3)
    pq.write_table(pa.table({name: [1, 2] for name in names}), folder / "w.parquet")
    properties = "".join(f"  - {{name: {name}, required: true}}\n" for name in names)
    head = "apiVersion: v3.1.0\nkind: DataContract\nschema:\n- properties:\n"
    (folder / "w.yaml").write_text(head + properties)
    yield sql("FROM 'w.csv'", 1)
    yield Step(["sql", "FROM 'w.csv'"])
    yield Step(["inspect", "w.parquet", "--columns"])
    yield Step(["check", "w.parquet", "--like", "w.parquet"])
    yield Step(["check", "w.parquet", "--contract", "w.yaml"])
    yield Step(["check", "w.csv", "--contract", "w.yaml"])
    yield sql("CREATE TABLE t AS FROM 'w.csv'")
    yield Step(["load", "w.parquet", "--into", "t"])
    yield sql("INSERT INTO t BY NAME FROM 'w.csv'")
    yield spark(f"INSERT INTO t ({', '.join(names)}) SELECT * FROM t")
    yield sql("UPDATE t SET c0 = 5 WHERE c1 = 2")
    merge = "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
    yield spark(f"MERGE INTO t USING (SELECT * FROM t LIMIT 1) s ON t.c0 = -s.c0 {merge}")
    yield Step(["optimize", "t"])
    yield spark(f"SELECT {', '.join(names)} FROM t WHERE c0 = 5", 2)
    yield sql("ALTER TABLE t ADD COLUMN `a b` INT; DESCRIBE t")


def commits(folder, n):
    yield sql("CREATE TABLE delta.`t` AS SELECT 1 AS a")
    (data,) = folder.glob("t/*.parquet")
    for version in range(1, n):
        os.link(data, folder / f"t/{version}.parquet")
        add = {"path": f"{version}.parquet", "size": data.stat().st_size, "dataChange": True}
        lines = [{"commitInfo": {"operation": "WRITE"}}, {"add": add | {"partitionValues": {}}}]
        commit_path(folder / "t", version).write_text("\n".join(map(json.dumps, lines)))
    yield sql("SELECT sum(a) FROM delta.`t`", n)
    yield sql(f"SELECT sum(a) FROM delta.`t` VERSION AS OF {n // 2 - 1}", n // 2)
    yield Step(["history", "./t", "--format", "csv"])
    yield Step(["doctor", "./t"])
    yield sql("INSERT INTO delta.`t` VALUES (1);" * 10)
    yield sql("DELETE FROM delta.`t`;" + NO_CHECK + "VACUUM delta.`t` RETAIN 0 HOURS")


def partitions(_, n):
    source = f"SELECT i % {n} AS p, i AS a FROM range({4 * n}) r(i)"
    yield sql(f"CREATE TABLE t USING DELTA PARTITIONED BY (p) AS {source}")
    yield sql(f"INSERT INTO t {source}")
    yield sql("SELECT count(*) FROM t WHERE p = 7", 8)
    yield Step(["optimize", "t"])
    yield sql(f"DELETE FROM t WHERE a < {n}; SELECT count(*) FROM t", 6 * n)
    yield sql(NO_CHECK + "VACUUM t RETAIN 0 HOURS")


def tables(_, n):
    yield sql("CREATE SCHEMA s;" + "".join(f"CREATE TABLE s.t{i} (a INT);" for i in range(n)))
    yield sql("".join(f"CREATE VIEW s.v{i} AS SELECT {i} AS a;" for i in range(n)))
    yield sql("SELECT count(*) FROM s.t7", 0, level=True)
    yield spark("SHOW TABLES IN s")
    yield sql("SELECT count(*) FROM information_schema.columns WHERE table_schema = 's'", 2 * n)
    yield sql("VACUUM s.t7")
    yield sql("".join(f"DROP TABLE s.t{i};" for i in range(n // 2)))
    yield sql("DROP SCHEMA s CASCADE")


def statements(_, n):
    for dialect in ["duckdb", "databricks"]:
        values = ", ".join(f"({i}, 'x')" for i in range(n))
        listed = ", ".join(map(str, range(n)))
        yield sql(f"CREATE TABLE {dialect} (a INT, b TEXT)")
        yield sql(f"INSERT INTO {dialect} VALUES {values}", dialect=dialect)
        yield sql(f"SELECT count(*) FROM (VALUES {values}) t", n, dialect=dialect)
        yield sql(f"SELECT count(*) FROM {dialect} WHERE a IN ({listed})", n, dialect=dialect)
        yield sql("SELECT 1;\n" * (n // 10), 1, dialect=dialect)


# The usual size of each, which is tried with ten times that, and the size for a short run.
SIZES = {
    rows: (3_000_000, 500_000),
    files: (1000, 100),
    columns: (1000, 200),
    commits: (2000, 200),
    partitions: (1000, 50),
    tables: (500, 30),
    statements: (10_000, 1000),
}


def measure(lakelet, case, n):
    for folder in [lakelet.folder, lakelet.home]:
        shutil.rmtree(folder, ignore_errors=True)
    lakelet.folder.mkdir()
    for step in case(lakelet.folder, n):
        arguments = list(step.arguments)
        name = repr(arguments[-1] if "-f" in arguments else arguments)[:70]
        if "-f" in arguments:
            (lakelet.folder / "script.sql").write_text(arguments[-1])
            arguments[-1] = "script.sql"
        used = cost(lakelet, *arguments)
        assert used.status == 0, (name, used.stderr)
        assert step.answer is None or used.stdout.endswith(f"{step.answer}\n".encode()), name
        yield name, step.level, used


@pytest.mark.parametrize("case", SIZES)
def test_ten_times_the(lakelet, case):
    n = SIZES[case][0 if STRESS else 1]
    idle = cost(lakelet, "sql", "SELECT 1")
    small = list(measure(lakelet, case, n))
    too_slow = set(range(len(small)))
    for _ in range(TRIES):
        large = measure(lakelet, case, 10 * n)
        for step, ((name, level, one), (_, _, ten)) in enumerate(zip(small, large, strict=True)):
            line = f"{one.seconds:6.2f} {ten.seconds:6.2f} s"
            line += f"{one.peak // MB:6}{ten.peak // MB:6} MB  {name}"
            print(line)
            grown = max(one.peak - idle.peak, 0)
            most_memory = max(one.peak, idle.peak) + (grown if level else 12 * grown) + 48 * MB
            assert ten.peak <= most_memory, line
            if ten.seconds <= 16 * max(one.seconds, idle.seconds):
                too_slow.discard(step)
        if not too_slow:
            return
    pytest.fail(f"Too steep: {[small[step][0] for step in sorted(too_slow)]}")
