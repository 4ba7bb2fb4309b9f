"""Where `lakelet sql` gets its statements, and how it ends."""

from pathlib import Path

import pytest


def test_each_statement_with_rows_prints_them(lakelet):
    script = "CREATE TEMP TABLE t AS SELECT 1 a; FROM t; INSERT INTO t VALUES (2); FROM t"
    done = lakelet.run("sql", script, "--format", "csv")
    assert (done.stdout, done.stderr) == ("a\n1\na\n1\n2\n", "")


@pytest.mark.parametrize("arguments", [[], ["-f", "-"]])
def test_reads_standard_input(lakelet, arguments):
    assert lakelet.json("sql", *arguments, stdin="SELECT ';' AS a; -- end") == [{"a": ";"}]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_reads_a_file_as_any_editor_saves_it(lakelet, tmp_path, mark, line_end):
    lines = [mark + "-- a comment", "SELECT\u00a0'é' AS a", ";", ""]
    (tmp_path / "q.sql").write_bytes(line_end.join(lines).encode())
    assert lakelet.json("sql", "-f", "q.sql") == [{"a": "é"}]


@pytest.mark.parametrize(("encoding", "line"), [("utf-16", 1), ("latin-1", 2)])
def test_a_file_in_another_encoding_is_refused(lakelet, tmp_path, encoding, line):
    (tmp_path / "q.sql").write_text("SELECT\n'é'", encoding=encoding)
    message = lakelet.run("sql", "-f", "q.sql", status=1).stderr
    assert f"'q.sql', line {line}: this is not UTF-8" in message


def test_a_script_that_cannot_be_read_is_named(lakelet):
    assert "'absent.sql': No such file" in lakelet.run("sql", "-f", "absent.sql", status=1).stderr
    assert "'.': Is a directory" in lakelet.run("sql", "-f", ".", status=1).stderr


def test_an_argument_may_start_with_a_comment(lakelet):
    assert lakelet.rows("-- a comment\nSELECT 1") == [(1,)]


def test_an_empty_script_does_nothing(lakelet):
    assert lakelet.run("sql", " ; ").stdout == ""


def test_a_script_stops_at_its_first_error_and_points_at_it(lakelet):
    script = "SELECT 1 a;\n\nSELECT nope FROM range(1);\nSELECT 3 c"
    done = lakelet.run("sql", script, "--format", "csv", status=1)
    assert done.stdout == "a\n1\n"
    assert "LINE 1: SELECT nope FROM range(1);\n               ^^^^" in done.stderr
    assert done.stderr.endswith("starts on line 3\n")


def test_a_late_error_leaves_json_unfinished(lakelet):
    sql = "SELECT if(i < 3000000, i, error('late')) FROM range(4000000) t(i)"
    done = lakelet.run("sql", sql, "--format", "json", status=1)
    assert "late" in done.stderr
    assert not done.stdout.rstrip().endswith("]")


def test_a_plan_is_printed_as_drawn(lakelet):
    assert lakelet.run("sql", "EXPLAIN SELECT 1").stdout.startswith("╭─ Projection")


def test_an_attached_database_is_closed_properly(lakelet, tmp_path):
    lakelet.run("sql", "ATTACH 'other.duckdb'; CREATE TABLE other.t AS SELECT 7")
    assert [path.name for path in tmp_path.iterdir()] == ["other.duckdb"]
    assert lakelet.rows("ATTACH 'other.duckdb'; FROM other.t") == [(7,)]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "A command is needed"),
        (["generate"], "lakelet generate --help"),
        (["sqll", "SELECT 1"], "There is no command 'sqll'. The choices are: sql, "),
        (["generate", "--rows", "10"], "The choices are: 1brc"),
        (["sql", "SELECT 1", "--out", "a.csv"], "COPY (query) TO"),
        (["sql", "SELECT 1", "--format", "xml"], "'xml' is not one of table|csv"),
        (["sql", "SELECT 1", "--threads", "0"], "at least 1"),
        (["sql", "SELECT 1", "--threads", "two"], "'two' is not a whole number"),
        (["sql", "SELECT 1", "--memory-limit", "lots"], "such as 500MB"),
        (["sql", "SELECT 1", "-f", "q.sql"], "excludes"),
        (["sql", "SELECT", "1"], "put it in double quotes"),
    ],
)
def test_wrong_usage(lakelet, arguments, complaint):
    done = lakelet.run(*arguments, status=2)
    assert complaint in done.stderr
    assert done.stdout == ""


def test_help_is_also_a_word(lakelet):
    assert lakelet.run("help").stdout == lakelet.run("--help").stdout


def test_a_file_given_for_sql_is_told_apart(lakelet, tmp_path):
    (tmp_path / "q.sql").write_text("SELECT 1")
    assert "pass -f q.sql" in lakelet.run("sql", "q.sql", status=2).stderr


@pytest.mark.parametrize(
    ("sql", "way_out", "misleading"),
    [
        ("SELECT nvl(NULL, 1)", "--dialect databricks", "ntile"),
        ("FROM t", "SHOW TABLES lists", "pg_"),
        ("CREATE TEMP TABLE orders (a INT); FROM ordrs", 'Did you mean "', "SHOW TABLES"),
        ("""FROM (SELECT 'a' AS region) WHERE region = "west\"""", "single quotes", "Spark"),
        ("FROM 's3://bucket/a.parquet'", "local files", "INSTALL"),
        ("COPY (SELECT 1) TO 'a.xlsx'", "--format spreadsheet", "INSTALL"),
    ],
)
def test_a_newcomers_mistake_gets_the_way_out(lakelet, sql, way_out, misleading):
    message = lakelet.error(sql)
    assert way_out in message
    assert misleading not in message


def test_a_txt_file_is_read_as_csv(lakelet, tmp_path):
    (tmp_path / "a.txt").write_text("n\tname\n1\tx\n")
    assert lakelet.rows("FROM 'a.txt'") == [(1, "x")]


def test_common_options_go_before_the_command_or_after(lakelet):
    sql = "SELECT current_setting('threads') t, current_setting('memory_limit') m"
    rows = lakelet.json("--threads", 3, "sql", sql, "--memory-limit", "1GiB")
    assert rows == [{"t": 3, "m": "1.0 GiB"}]


@pytest.mark.parametrize("command", ["", "sql", "summarize", "generate 1brc", "demo"])
def test_help_has_examples(lakelet, command):
    text = lakelet.run(*command.split(), "--help").stdout
    assert f"Examples:\n  lakelet {command}" in text


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("form", ["table", "csv"])
def test_a_full_disk_is_an_error(lakelet, form):
    with Path("/dev/full").open("wb") as full:
        process = lakelet.start("sql", "FROM range(1000000)", "--format", form, stdout=full)
        assert b"No space left" in process.communicate(timeout=60)[1]
    assert process.returncode == 1


def test_demo_answers_and_leaves_nothing(lakelet, tmp_path):
    rows = lakelet.json("demo", "--rows", "1e5")
    assert len(rows) == 10
    assert rows[0]["city"] == "Aberdeen"
    assert rows[0]["min_temp"] < 0 < rows[0]["mean_temp"] < 20 < rows[0]["max_temp"]
    assert [*tmp_path.iterdir(), *lakelet.temp.iterdir()] == []
    assert not lakelet.home.exists()
