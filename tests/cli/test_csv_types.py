"""Types hold for the whole file, wherever the value that decides them stands."""

import gzip

import pytest

USUAL_ROWS = 100_000

# The usual value, the odd one, the type, and the odd value as SQL prints it.
LATE = {
    "leading zero": ("10001", "02134", "VARCHAR", "02134"),
    "fraction": ("7", "2.6", "DOUBLE", "2.6"),
    "exponent": ("4", "3E-5", "DOUBLE", "3e-05"),
    "letter": ("7", "B12", "VARCHAR", "B12"),
    "time of day": ("2024-05-06", "2024-05-07 18:30:00", "TIMESTAMP", "2024-05-07 18:30:00"),
    "NA among booleans": ("true", "NA", "VARCHAR", "NA"),
    "long id": ("7", "89014103211118510721", "DECIMAL(38,0)", "89014103211118510721"),
    "long decimal": ("1.5", "12345678901234567.89", "DECIMAL(38,2)", "12345678901234567.89"),
    "more decimals": ("1.5", "0.123456", "DOUBLE", "0.123456"),
    "quote": ("Ann", '"Lee, Bo"', "VARCHAR", "Lee, Bo"),
    "quoted number": ("7", '"8"', "BIGINT", "8"),
    "first value": ("", "7", "BIGINT", "7"),
    "deciding date": ("03/04/2024", "03/25/2024", "DATE", "2024-03-25"),
}


def with_odd_row(usual, odd, at=51_234):
    """The default place is one that no sample reaches."""
    return "id,v\n" + f"1,{usual}\n" * at + f"2,{odd}\n" + f"1,{usual}\n" * (USUAL_ROWS - at)


@pytest.fixture
def late_fraction(tmp_path):
    (tmp_path / "a.csv").write_text(with_odd_row("7", "2.5"))


@pytest.mark.parametrize("at", [0, 51_234, USUAL_ROWS])
@pytest.mark.parametrize("case", LATE)
def test_one_odd_value_decides_the_type(lakelet, tmp_path, case, at):
    usual, odd, sql_type, shown = LATE[case]
    (tmp_path / "a.csv").write_text(with_odd_row(usual, odd, at))
    sql = "CREATE TEMP TABLE t AS FROM 'a.csv'; SELECT typeof(v), v::VARCHAR FROM t WHERE id = 2"
    assert lakelet.rows(sql) == [(sql_type, shown)]


@pytest.mark.parametrize(
    ("sql", "answer"),
    [
        ("SELECT min(v), sum(v) FROM 'a.csv'", [(2.5, 700_002.5)]),
        ("SELECT v, count(*) FROM 'a.csv' GROUP BY v ORDER BY v", [(2.5, 1), (7, USUAL_ROWS)]),
        ("SELECT max(v)::VARCHAR FROM 'a.csv' WHERE id = 1", [("7.0",)]),
        ("SELECT id FROM 'a.csv' WHERE v * 2 = 5", [(2,)]),
        ("SELECT id FROM (FROM 'a.csv') WHERE v * 2 = 5 OR id = 9", [(2,)]),
        ("SELECT typeof(v) FROM 'a.csv' LIMIT 1", [("DOUBLE",)]),
        ("SELECT DISTINCT typeof(v) FROM (FROM 'a.csv')", [("DOUBLE",)]),
        ("SELECT id FROM 'a.csv' WHERE v = '6.6' LIMIT 1", []),
        ("CREATE TEMP SEQUENCE s; SELECT min(nextval('s')), min(v) FROM 'a.csv'", [(1, 2.5)]),
        (
            "CREATE TEMP TABLE t AS FROM 'a.csv' LIMIT 9; SELECT typeof(min(v)) FROM t",
            [("DOUBLE",)],
        ),
        ("SELECT column_type FROM (DESCRIBE SELECT v FROM 'a.csv')", [("DOUBLE",)]),
        ("SELECT count(*) FROM 'a.csv' a JOIN (SELECT 2.5 AS v) USING (v)", [(1,)]),
        (
            "CREATE TEMP TABLE t AS FROM 'a.csv'; SELECT count(*), min(v) FROM t",
            [(USUAL_ROWS + 1, 2.5)],
        ),
        (
            "CREATE TEMP TABLE t AS FROM 'a.csv' LIMIT 0; SELECT typeof(min(v)) FROM t",
            [("DOUBLE",)],
        ),
        ("CREATE TEMP VIEW t AS FROM 'a.csv'; SELECT min(v) FROM t", [(2.5,)]),
        ("PREPARE p AS SELECT min(v) FROM 'a.csv' WHERE id > $1; EXECUTE p(0)", [(2.5,)]),
        ("BEGIN; CREATE TEMP TABLE t AS FROM 'a.csv'; COMMIT; SELECT min(v) FROM t", [(2.5,)]),
        (
            "COPY (FROM 'a.csv') TO 'b.parquet'; SELECT count(*), min(v) FROM 'b.parquet'",
            [(USUAL_ROWS + 1, 2.5)],
        ),
        (
            "COPY (FROM 'a.csv') TO 'p' (FORMAT parquet, PARTITION_BY id);"
            "SELECT count(*), min(v) FROM 'p/*/*.parquet'",
            [(USUAL_ROWS + 1, 2.5)],
        ),
    ],
)
def test_every_kind_of_statement_sees_a_late_fraction(lakelet, late_fraction, sql, answer):
    assert lakelet.rows(sql) == answer


@pytest.mark.parametrize(
    "condition", ["v = 'B12'", "lower(v) = 'b12'", "v LIKE 'B%'", "v IN ('B12', 'C')"]
)
def test_text_functions_work_on_a_column_whose_letter_comes_late(lakelet, tmp_path, condition):
    (tmp_path / "a.csv").write_text(with_odd_row("7", "B12"))
    assert lakelet.rows(f"SELECT id FROM 'a.csv' WHERE {condition}") == [(2,)]


def test_no_row_is_printed_under_the_wrong_type(lakelet, late_fraction):
    lines = lakelet.run("sql", "SELECT v FROM 'a.csv'", "--format", "csv").stdout.splitlines()
    assert (len(lines), set(lines)) == (USUAL_ROWS + 2, {"v", "7.0", "2.5"})


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_pipe_is_read_again_from_its_spool(lakelet, pack):
    data = pack(b"v\n" + b"1234567\n" * 1_000_000 + b"2.6\n")
    assert lakelet.rows("SELECT count(*), min(v) FROM read_csv('/dev/stdin')", stdin=data) == [
        (1_000_001, 2.6)
    ]
    assert list(lakelet.temp.iterdir()) == []


def test_a_file_that_no_sample_reaches_decides_the_type(lakelet, tmp_path):
    for number in range(40):
        (tmp_path / f"{number:02}.csv").write_text("v\n2.6\n" if number == 1 else "v\n7\n")
    assert lakelet.rows("SELECT count(*), min(v) FROM '*.csv'") == [(40, 2.6)]


def test_quoted_line_breaks_that_look_like_rows(lakelet, tmp_path):
    (tmp_path / "a.csv").write_text("id,note\n" + '1,"top\n2,low"\n' * 800_000)
    sql = "SELECT id, note, count(*) FROM read_csv('a.csv', null_padding=true) GROUP BY ALL"
    assert lakelet.rows(sql, "--threads", 4) == [(1, "top\n2,low", 800_000)]


# Each is decoded by another kernel, or changes from one to another along the file.
WRITTEN_AS = {
    "BIGINT": [
        "i % 999 - 500",
        "i * i % 99999989",
        "i * i * i * 7",
        "if(i % 97 = 0, i ** 2, i % 9)::BIGINT",
    ],
    "DOUBLE": ["(i % 1999 - 999) / 10", "(i * 37 % 100000) / 100", "hash(i) / 1e19", "-i / 7"],
    "DATE": ["DATE '1899-12-25' + i::INT"],
    "TIMESTAMP": ["TIMESTAMP '1969-12-01' + to_milliseconds(i * 987654)"],
}


@pytest.mark.parametrize("null_share", [0, 3, 95])
def test_values_read_back_as_they_were_written(lakelet, null_share):
    values = [value for of_type in WRITTEN_AS.values() for value in of_type]
    columns = [
        f"if(hash(i, {n}) % 100 < {null_share}, NULL, {v}) AS c{n}" for n, v in enumerate(values)
    ]
    rows = f"(SELECT i, {', '.join(columns)} FROM range(90000) t(i))"
    lakelet.run("sql", f"COPY {rows} TO 'a.csv'")
    types = [row[1] for row in lakelet.rows("DESCRIBE 'a.csv'")[1:]]
    assert types == [name for name, of_type in WRITTEN_AS.items() for _ in of_type]
    assert lakelet.rows(f"FROM 'a.csv' EXCEPT ALL FROM {rows}") == []
    totals = "count(COLUMNS(*)), min(COLUMNS(*)), max(COLUMNS(*)), sum(COLUMNS('c[0-3]'))"
    for grouping in ["", "GROUP BY i % 3 ORDER BY min(i)"]:
        query = f"SELECT {totals} FROM {{}} {grouping}"
        assert lakelet.rows(query.format("'a.csv'")) == lakelet.rows(query.format(rows))
