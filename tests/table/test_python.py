"""What only Python has: DB-API, frames, notebooks, threads and signals."""

import copy
import datetime
import os
import resource
import signal
import subprocess
import sys
import threading
import uuid
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import lakelet

ENDLESS = "SELECT count(*) FROM range(10000000000000) WHERE hash(range) = 1"


@pytest.fixture
def connection():
    with lakelet.connect(threads=2) as opened:
        yield opened


@pytest.mark.parametrize(
    "value",
    [
        *(None, True, -(2**63), 2**100, 0.1, float("inf"), "é\0'語", b"\xff\0", uuid.UUID(int=7)),
        *(Decimal("-0.050"), Decimal(10**37), datetime.date.min, datetime.time(1, 2, 3, 4)),
        *(datetime.datetime(1969, 12, 31, 23, 59, 59, 5), datetime.timedelta(-3, 7, 1)),
        datetime.datetime(2024, 1, 1, tzinfo=datetime.timezone(datetime.timedelta(hours=2))),
        *([1, None], [], {"a": [{"b": 1.5}], "c": None}, {1: "x"}),
    ],
    ids=repr,
)
def test_a_parameter_comes_back_as_it_went(connection, value):
    (found,) = connection.execute("SELECT ?", [value]).fetchone()
    assert (found, type(found)) == (value, type(value))


def test_a_cursor(connection):
    cursor = connection.cursor()
    assert (cursor.description, cursor.rowcount) == (None, -1)
    cursor.execute("SELECT range AS n, $word AS s FROM range($rows)", {"rows": 50000, "word": "w"})
    assert [each[:2] for each in cursor.description] == [
        ("n", lakelet.NUMBER),
        ("s", lakelet.STRING),
    ]
    assert (cursor.fetchone(), cursor.fetchmany(), len(cursor.fetchmany(20000))) == (
        (0, "w"),
        [(1, "w")],
        20000,
    )
    # Another statement takes the session, and the rest of these rows wait.
    assert connection.execute("SELECT 1; SELECT 2").fetchall() == [(2,)]
    assert [n for n, _ in cursor] == list(range(20002, 50000))
    assert (cursor.fetchone(), cursor.fetchall()) == (None, [])
    connection.close()
    with pytest.raises(lakelet.InterfaceError):
        cursor.fetchall()


def test_writes_and_transactions(connection):
    connection.execute("CREATE TABLE t (n INT NOT NULL)")
    assert connection.executemany("INSERT INTO t VALUES (?)", [[1], [2]]).rowcount == 2
    connection.commit()
    connection.execute("CREATE TEMP TABLE u AS FROM t; BEGIN; DELETE FROM u")
    connection.rollback()
    assert connection.execute("SELECT sum(n) FROM u").fetchall() == [(3,)]
    for sql, parameters, error in [
        ("INSERT INTO t VALUES (NULL)", None, lakelet.IntegrityError),
        ("SELECT 'x'::INT", None, lakelet.DataError),
        ("SELEC", None, lakelet.ProgrammingError),
        ("FROM absent", None, lakelet.ProgrammingError),
        ("SELECT ?, ?", [1], lakelet.ProgrammingError),
        ("SELECT ?", "x", TypeError),
        ("SELECT ?", [object()], TypeError),
        ("FROM 'absent.csv'", None, FileNotFoundError),
    ]:
        with pytest.raises(error):
            connection.execute(sql, parameters)


def test_many_rows_are_the_same_in_every_form(connection, sdb):
    """Texts and days repeat, across the batches in which they are made."""
    sql = """SELECT i::SMALLINT AS n, 'é' || i % 50 AS few,
        if(i % 3 = 0, NULL, md5(i::TEXT)) AS many,
        DATE '1969-01-01' + (i * 4096 % 9000)::INT AS day, (i / 4)::FLOAT AS x, i % 2 = 0 AS even,
        (i / 8)::DECIMAL(9, 3) AS d, if(i % 5 = 0, NULL, [[i], NULL, range(i % 3)]) AS l,
        make_timestamp(i * 1001) AS t, (['a', 'b'][1 + i % 2])::ENUM('a', 'b') AS e
        FROM range(20000) r(i)"""
    expected = connection.sql(sql).to_arrow().to_pylist()
    assert connection.sql(sql).fetchall() == [tuple(row.values()) for row in expected]
    assert sdb.custom_query(sql, return_data_from="query") == expected
    assert sdb.new_table().load_array(expected).get_data() == expected
    assert sdb.new_table().load_array(tuple(expected)).get_data() == expected
    endless = "SELECT 'infinity'::DATE, '-infinity'::TIMESTAMP"
    assert connection.sql(endless).fetchone() == ("infinity", "-infinity")


def test_rows_may_differ_in_their_keys_and_numbers(sdb):
    table = sdb.new_table().load_array([{"a": 1}, {"b": "x", "a": 2.5}, {}, {"c": None}])
    assert table.get_types() == {"a": "DOUBLE", "b": "VARCHAR", "c": "VARCHAR"}
    assert (table.get_values("a"), table.get_values("b")) == (
        [1, 2.5, None, None],
        [None, "x", None, None],
    )
    with pytest.raises(TypeError, match="would lose digits"):
        table.load_array([{"a": 2**53 + 1}, {"a": 0.5}])


def test_executemany_inserts_in_one_commit(connection):
    def reusing_one_list():
        row = []
        for n in range(5000):
            row[:] = [n, None, str(n), Decimal(n) / 8]
            yield row

    connection.execute("CREATE TABLE t (n INT, s TEXT, x DOUBLE, d DECIMAL(9, 3))")
    sql = "INSERT INTO t VALUES (?, ?, ?, ?)"
    assert connection.executemany(sql, reusing_one_list()).rowcount == 5000
    assert connection.executemany(sql, []).rowcount == 0
    assert len(connection.execute("DESCRIBE HISTORY t").fetchall()) == 2
    found = connection.execute("FROM t ORDER BY n").fetchall()
    assert found == [(n, None, n, Decimal(n) / 8) for n in range(5000)]


def test_executemany_means_what_single_statements_do(connection):
    connection.execute("CREATE TEMP TABLE t (n INT PRIMARY KEY, s TEXT, z INT DEFAULT 9)")
    named = "INSERT INTO t (s, n) VALUES ($s, $n)"
    connection.executemany(named, [{"n": 1, "s": "a"}, {"s": "b", "n": 2}])
    connection.executemany("INSERT INTO t (s, n) VALUES ($2, $1)", [(3, 1), (4, 2.5)])
    connection.executemany("INSERT OR REPLACE INTO t VALUES (?, ?, 0)", [(5, "x"), (5, "y")])
    for sets in ([{"n": 6, "s": ""}, {"n": 7}], [{"n": 6, "t": ""}], [()], ["ns"]):
        with pytest.raises(lakelet.ProgrammingError):
            connection.executemany(named, sets)
    with pytest.raises(lakelet.IntegrityError):
        connection.executemany(named, [{"n": 6, "s": ""}, {"n": 1, "s": ""}])
    found = connection.execute("FROM t ORDER BY n").fetchall()
    assert found == [(1, "a", 9), (2, "b", 9), (3, "1", 9), (4, "2.5", 9), (5, "y", 0)]


def test_a_function_leaves_months_and_nanoseconds_as_they_were(sdb):
    spans = ["1 month", "30 days", "-1 year 3 days 00:00:01"]
    times = [f"2024-01-0{n} 00:00:00.00000000{n}" for n in (1, 2, 3)]
    sdb.custom_query(
        f"""CREATE TABLE t AS SELECT unnest({spans})::INTERVAL AS span, [INTERVAL 2 MONTH] AS spans,
        unnest({times})::TIMESTAMP_NS AS time"""
    )
    table = sdb.get_table("t")
    assert table.get_values("span")[:2] == [datetime.timedelta(30)] * 2
    table.update_with_python(lambda rows: copy.deepcopy(rows[::-1]))
    table.convert(dict.fromkeys(table.get_columns(), "string"))
    assert [list(row.values()) for row in table.get_data()[::-1]] == [
        [span, "[2 months]", time] for span, time in zip(spans, times, strict=True)
    ]
    sdb.custom_query("CREATE TABLE u AS SELECT make_timestamp_ns(range + 1) AS time FROM range(2)")
    with pytest.raises(lakelet.DataError, match='"time" has values that the function cannot tell'):
        sdb.get_table("u").update_with_python(lambda rows: rows)


def test_habits_from_other_libraries(sdb):
    Path("file").touch()
    for home in ("file", "new.duckdb", ":memory:"):
        with pytest.raises(ValueError, match="home is a folder"):
            lakelet.connect(home)
    with pytest.raises(TypeError, match="such as '4GB'"):
        lakelet.connect(memory_limit=4)
    table = sdb.new_table().load_array([{"region": "west"}])
    with pytest.raises(TypeError, match="Conditions are SQL"):
        table.filter(lambda row: True)
    with pytest.raises(TypeError, match="a direction for each column"):
        table.sort("region")
    with pytest.raises(ValueError, match="'west' in the column \"region\" to INTEGER"):
        table.convert({"region": "integer"}).get_data()


@pytest.mark.parametrize("make", [pa.table, pd.DataFrame, pl.DataFrame])
def test_frames_in_and_out(connection, sdb, make):
    columns = {"n": [2**60 + 1, 2, 3], "s": ["a", None, "long enough not to be inlined"]}
    connection.register("my `frame`", make(columns))
    connection.execute('CREATE TABLE delta.`./d` AS FROM "my `frame`"')
    twice = 'SELECT count(*) FROM "my `frame`" a JOIN "my `frame`" b USING (n)'
    assert connection.execute(twice).fetchall() == [(3,)]
    connection.unregister("my `frame`")
    with pytest.raises(lakelet.ProgrammingError):
        connection.execute(twice)
    first, second = (connection.execute("FROM delta.`./d` ORDER BY n DESC") for _ in range(2))
    assert (
        first.to_polars()["n"].to_list() == pa.table(second)["n"].to_pylist() == [2**60 + 1, 3, 2]
    )

    table = sdb.new_table().load_frame(make(columns)).write_delta("named")
    assert table.to_arrow().to_pydict() == table.to_polars().to_dict(as_series=False) == columns
    table.load_data("named").sort().insert_rows([{"s": "x"}])
    assert table.to_pandas()["n"].tolist() == [2, 3, 2**60 + 1, pd.NA]


@pytest.mark.parametrize("make", [lambda table: table, pl.DataFrame])
def test_a_long_frame_is_read_by_parts(connection, make):
    sql = """SELECT i, if(i % 7 = 0, NULL, 's' || i) AS s, if(i % 5 = 0, NULL, i % 3 = 0) AS b,
        {'l': [i, NULL]} AS o, (['a', 'b', NULL][1 + i % 3])::ENUM('a', 'b') AS e
        FROM range(300001) r(i)"""
    connection.register("f", make(connection.sql(sql).to_arrow().combine_chunks().slice(3)))
    connection.execute(f"CREATE TEMP TABLE t AS FROM ({sql}) OFFSET 3")
    for query in [
        "SELECT count(*) FROM {}",
        "SELECT e::TEXT, o, b, s FROM {} WHERE i % 1001 = 0",
        "SELECT s FROM {} LIMIT 2 OFFSET 250000",
    ]:
        ours, stored = (connection.sql(query.format(name)).fetchall() for name in "ft")
        assert ours == stored


def test_a_repeated_statement_follows_changes(connection):
    def answer():
        return connection.execute("SELECT 7 / ? FROM t", [2]).fetchall()

    connection.execute("CREATE TEMP TABLE t AS SELECT 1 AS n")
    assert answer() == answer() == [(3.5,)]
    connection.execute("INSERT INTO t VALUES (2)")
    assert answer() == [(3.5,)] * 2
    connection.execute("SET integer_division = true")
    assert answer() == [(3,)] * 2
    connection.execute("SELECT 1; SET dialect = 'databricks'")
    assert answer() == [(3.5,)] * 2


def test_a_query_as_a_frame(connection):
    query = connection.sql("SELECT range AS n FROM range(?)", [300_000])
    assert (
        query.to_arrow()["n"].to_pylist() == query.to_polars()["n"].to_list() == [*range(300_000)]
    )
    assert connection.sql("SELECT 1 AS n LIMIT 0").to_arrow().schema.names == ["n"]
    assert connection.sql("EXPLAIN SELECT 1").to_arrow().num_rows == 1
    with pytest.raises(lakelet.DataError):
        connection.sql("SELECT 'x'::INT").to_arrow()
    assert connection.execute("SELECT 1").fetchall() == [(1,)]


def test_arrow_is_what_duckdb_makes(connection):
    sql = """SELECT i, if(i % 9 = 0, NULL, i)::INT AS n, if(i = 69999, NULL, i / 3) AS x, 7 AS same,
        NULL::TEXT AS none, if(i % 4 = 0, NULL, repeat('é', i % 15)) AS s, i % 3 = 0 AS b,
        DATE '2000-01-01' + i::INT AS day, make_timestamp(i) AS t, {'l': [s]} AS o, to_json(i) AS j
        FROM range(70000) r(i) WHERE i % 11 > 0"""
    theirs = duckdb.sql(sql).to_arrow_table()
    for ours in (connection.sql(sql).to_arrow(), connection.execute(sql).to_arrow()):
        ours.validate(full=True)
        assert ours.equals(theirs)
    assert connection.sql(sql).to_polars().equals(pl.DataFrame(theirs))
    rare = connection.sql("SELECT 5::BIGNUM, '01'::BIT, 'x'::BLOB, 'a'::ENUM('a'), 1.5, 'text'")
    assert rare.to_polars().rows() == pl.DataFrame(rare).rows()


def test_wrong_frames(connection, sdb):
    def batches():
        raise ValueError("the source broke")
        yield

    broken = pa.RecordBatchReader.from_batches(pa.schema({"n": pa.int8()}), batches())
    for frame, words in [
        ([1], "not a frame"),
        (pa.chunked_array([[1]]), "single column"),
        (broken, "source broke"),
    ]:
        with pytest.raises(lakelet.Error, match=words):
            sdb.new_table().load_frame(frame)
    cursor = connection.execute("SELECT 1")
    cursor.to_arrow()
    with pytest.raises(lakelet.ProgrammingError, match="again"):
        cursor.to_arrow()


def test_inspect_and_check():
    pq.write_table(pa.table({"n": [1, 2]}), "a.parquet")
    pq.write_table(pa.table({"n": ["x"]}), "b.parquet")
    found, missing = lakelet.inspect([Path("a.parquet"), "c.parquet"])
    assert (found["rows"], found["fields"][0]["type"], list(missing)) == (
        2,
        "int64",
        ["path", "error"],
    )
    assert [each["verdict"] for each in lakelet.check("*.parquet", like="a.parquet")] == [
        "pass",
        "fail",
    ]
    Path("a.csv").write_text("1\n2\n")
    assert lakelet.check("a.csv", min_rows=2, csv={"header": False})[0]["verdict"] == "pass"
    with pytest.raises(ValueError, match=r"check\(\): Say what to check"):
        lakelet.check("a.parquet")


def test_notebooks(sdb):
    table = sdb.new_table("<t>").load_array([{"<k>": "<script>&", "n": 1}] * 11)
    html = table._repr_html_()
    assert html.count("&#60;script&#62;&#38;") == 10 and "11 rows in total" in html
    assert not any(each in html for each in ("<script>", "<k>", "<t>"))
    picture = table.get_bar_chart("<k>", "n", file="out/a.svg")
    assert picture._repr_svg_() == Path("out/a.svg").read_text()


def test_functions_as_arguments(sdb, capsys):
    day = datetime.date(2024, 1, 1)
    table = sdb.new_table().load_array(
        [{"day": day + datetime.timedelta(n), "n": n} for n in range(9)]
    )
    table.update_with_python(lambda rows: [row | {"n": row["n"] * 2.0} for row in rows])
    assert (table.get_types(), table.get_max("n")) == ({"day": "DATE", "n": "BIGINT"}, 16)
    table.log_line_chart("day", "n", format_x=lambda x: f"{x:%b %d}", format_y=lambda y: f"{y:g}°")
    table.log_histogram("n", bins=2, format_labels=lambda low, high: f"{low:g} to {high:g}")
    printed = capsys.readouterr().out
    assert all(label in printed for label in ("Jan 02", "15°", "8 to 16"))


def test_values_that_cannot_be_passed(sdb):
    loop = []
    loop.append(loop)
    table = sdb.new_table()
    with pytest.raises(ValueError, match=r"load_array\(\).*nested"):
        table.load_array(loop)
    with pytest.raises(TypeError, match=r"load_data_from_directory\(\).*no option colums"):
        table.load_data_from_directory(".", colums="a")
    with lakelet.SimpleDB() as other, pytest.raises(ValueError, match="another database"):
        table.join(other.new_table())


def test_other_threads_run_during_a_query(connection):
    failures = []

    def query():
        with pytest.raises(lakelet.OperationalError) as caught:
            connection.execute(ENDLESS).fetchall()
        failures.append(caught.value)

    thread = threading.Thread(target=query)
    thread.start()
    while thread.is_alive():
        thread.join(0.05)
        connection.interrupt()
    assert len(failures) == 1


def test_ctrl_c_stops_a_query_and_no_more(connection, sdb):
    # A shell starts a job in the background with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for run in (lambda sql: connection.execute(sql).fetchall(), sdb.custom_query):
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            run(ENDLESS)
        run("SELECT 1")


@pytest.mark.parametrize(
    "order", ["lakelet, duckdb, pyarrow, sqlite3, ssl", "ssl, sqlite3, pyarrow, duckdb, lakelet"]
)
def test_beside_other_engines(order):
    program = f"""import {order}
ours = lakelet.connect().execute("CREATE TABLE t AS SELECT 20 AS n; FROM t").to_arrow()
theirs = duckdb.sql("SELECT n + 1 AS n FROM ours").to_arrow_table()
print(lakelet.SimpleDB().new_table().load_frame(theirs).get_sum("n"))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "21\n"


def test_a_child_of_a_fork_can_connect():
    program = """import os, lakelet
def answer():
    with lakelet.connect() as connection:
        return connection.execute("SELECT 7").fetchone()[0]
answer()
if os.fork() == 0:
    raise SystemExit(answer())
print(os.waitstatus_to_exitcode(os.wait()[1]))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True, timeout=60) == "7\n"


def test_nothing_else_is_imported_and_the_exit_is_clean():
    program = """import sys, lakelet
sdb = lakelet.SimpleDB()
sdb.new_table().load_array([{"a": 1}])
cursor = lakelet.connect().execute("FROM range(1000000000)")
cursor.fetchone()
print(sorted({"pyarrow", "pandas", "polars", "numpy", "lakelet._types"} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_the_databricks_dialect():
    with lakelet.connect(dialect="databricks") as connection:
        connection.register("f", pa.table({"n": [1, 2]}))
        cursor = connection.execute('SELECT "x" AS s, n + :more AS n FROM f', {"more": 1})
        assert cursor.fetchall() == [("x", 2), ("x", 3)]
        assert [each[1] for each in cursor.description] == [lakelet.STRING, lakelet.NUMBER]
        connection.unregister("f")
        connection.commit()


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.parquet", "a.db", "a.sqlite", "a.svg"])
def test_a_file_that_does_not_fit_leaves_the_old_one_whole(sdb, name):
    table = sdb.new_table().load_array([{"n": n, "text": f"row {n}"} for n in range(2000)])
    Path(name).write_text("precious")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))  # Python ignores the signal
    try:
        with pytest.raises(lakelet.Error):
            table.get_histogram("n", file=name) if name == "a.svg" else table.write_data(name)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {each.name: each.read_text() for each in Path().iterdir()} == {name: "precious"}
    assert table.get_nb_rows() == 2000
