"""Names, paths and values come back as they were given, and are never run."""

import csv
import io
import json
from xml.etree import ElementTree

import pyarrow.parquet as pq
import pytest
from awkward import JOINED_NAMES, NAMES, TEXTS, is_inert, sql_name, sql_text
from delta_tables import NO_CHECK, added, data_files

DIALECTS = pytest.mark.parametrize("dialect", ["duckdb", "databricks"])


@pytest.fixture(autouse=True)
def _nothing_escapes(lakelet):
    yield
    assert not [*lakelet.folder.glob("pwned*"), *lakelet.folder.parent.glob("pwned*")]


def results(lakelet, dialect, *statements):
    """The rows of each statement that has any."""
    script = ";\n".join(statements)
    output = lakelet.run("sql", "--dialect", dialect, "--format", "json", stdin=script).stdout
    found, decoder = [], json.JSONDecoder()
    while output := output.lstrip():
        rows, end = decoder.raw_decode(output)
        found.append(rows)
        output = output[end:]
    return found


def values(rows):
    return [each for row in rows for each in row.values()]


@DIALECTS
@pytest.mark.parametrize("name", JOINED_NAMES)
def test_names_in_the_catalog(lakelet, dialect, name):
    n, text = sql_name(name, dialect), sql_text(name, dialect)
    view, path = sql_name(name + "v", dialect), sql_text(f"/Volumes/{name}/{name}/{name}", dialect)
    found = results(
        lakelet,
        dialect,
        f"CREATE CATALOG {n}; CREATE SCHEMA {n}.{n}; CREATE VOLUME {n}.{n}.{n}",
        f"CREATE TABLE {n}.{n}.t ({n} STRING, x INT); ALTER TABLE {n}.{n}.t RENAME TO {n}.{n}.{n}",
        f"INSERT INTO {n}.{n}.{n} VALUES ({text}, 1); COMMENT ON TABLE {n}.{n}.{n} IS {text}",
        f"USE {n}.{n}; CREATE VIEW {view} AS SELECT {n}.{n} FROM {n}",
        f"GRANT SELECT ON TABLE {n} TO {n}; DROP TABLE {n}; UNDROP TABLE {n}; LIST {path}",
        f"SHOW CATALOGS; SHOW SCHEMAS; SHOW TABLES; SHOW VOLUMES; SHOW GRANTS ON TABLE {n}",
        f"DESCRIBE {n}; DESCRIBE DETAIL {n}",
    )
    assert all(name in values(rows) for rows in found[-7:])
    # In another process, and in the other dialect.
    other = "duckdb" if dialect == "databricks" else "databricks"
    n, view = sql_name(name, other), sql_name(name + "v", other)
    read = results(lakelet, other, f"SELECT * FROM {n}.{n}.{view}", f"DROP CATALOG {n} CASCADE")
    assert read == [[{name: name}]]


def test_commands_take_names(lakelet):
    (lakelet.folder / "a.csv").write_text("a\n1\n")
    for name in NAMES[2:5]:
        lakelet.run("load", "a.csv", "--into", name)
        assert len(lakelet.json("history", f"main.default.{name}")) == 1
        for command in ["optimize", "vacuum", "doctor"]:
            lakelet.run(command, name)
    assert {row[-1] for row in lakelet.rows("SHOW TABLES")} == set(NAMES[2:5])


@pytest.mark.parametrize("name", [text for text in TEXTS if "/" in text or "." in text] + ["a\nb"])
def test_other_names_are_refused(lakelet, name):
    for kind, rest in [("SCHEMA", ""), ("VOLUME", ""), ("TABLE", "(a INT)")]:
        error = lakelet.error(f"CREATE {kind} {sql_name(name)} {rest}")
        assert "INVALID_SCHEMA_OR_RELATION_NAME" in error


@DIALECTS
def test_columns_and_fields(lakelet, dialect):
    for number, name in enumerate(TEXTS):
        t, n, text = f"t{number}", sql_name(name, dialect), sql_text(name, dialect)
        struct = f"STRUCT({n} INT)" if dialect == "duckdb" else f"STRUCT<{n}: INT>"
        field = f"{{{text}: 7}}" if dialect == "duckdb" else f"named_struct({text}, 7)"
        merge = "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
        found = results(
            lakelet,
            dialect,
            f"CREATE TABLE {t} ({n} INT NOT NULL, s {struct}, g INT GENERATED ALWAYS AS ({n} + 1), "
            f"d STRING DEFAULT {text} COMMENT {text}) TBLPROPERTIES ({text} = {text})",
            f"ALTER TABLE {t} ADD CONSTRAINT c CHECK ({n} > 0 AND d = {text})",
            f"INSERT INTO {t} ({n}, s) VALUES (1, {field}); INSERT INTO {t} ({n}) VALUES (2), (9)",
            f"UPDATE {t} SET {n} = {n} + 2 WHERE s.{n} = 7; DELETE FROM {t} WHERE {n} = 9",
            f"MERGE INTO {t} USING (SELECT * FROM {t}) AS o ON {t}.{n} = o.{n} {merge}",
            f"OPTIMIZE {t} ZORDER BY ({n}); SHOW TBLPROPERTIES {t}",
            f"SELECT * FROM {t} WHERE {n} > 2",
        )
        assert {"key": name, "value": name} in found[-2]
        assert found[-1] == [{name: 3, "s": {name: 7}, "g": 4, "d": name}]


@DIALECTS
def test_keywords_name_columns(lakelet, dialect):
    names = ["null", "default", "unique", "references", "collate", "check", "primary", "from"]
    create = f"CREATE TABLE t ({', '.join(f'{name} INT' for name in names)})"
    described = results(lakelet, dialect, create, "DESCRIBE t")[0]
    assert [values([row])[0] for row in described] == names


def test_show_create_table_makes_the_same_table(lakelet):
    d = "databricks"
    columns = [
        f"{sql_name(t, d)} STRING DEFAULT {sql_text(t, d)} COMMENT {sql_text(t, d)}" for t in TEXTS
    ]
    name, text = sql_name(NAMES[2], d), sql_text("".join(TEXTS), d)
    create = (
        f"CREATE TABLE {name} ({', '.join(columns)}) PARTITIONED BY ({name}) COMMENT {text} "
        f"TBLPROPERTIES ({text} = {text})"
    )
    show = [f"SHOW CREATE TABLE {name}", f"DESCRIBE {name}", f"DROP TABLE {name}"]
    first = results(lakelet, d, create, *show)
    assert results(lakelet, d, values(first[0])[0], *show) == first


@DIALECTS
def test_partition_values_and_names(lakelet, dialect):
    table = lakelet.folder / "deep/down/t"
    t, p = f"delta.`{table}`", sql_name("../p=%2F", dialect)
    rows = ", ".join(f"({i}, {sql_text(text, dialect)})" for i, text in enumerate(TEXTS))
    results(
        lakelet,
        dialect,
        f"CREATE TABLE {t} (i INT, {p} STRING) PARTITIONED BY ({p}) "
        "TBLPROPERTIES ('delta.columnMapping.mode' = 'none', 'delta.checkpointInterval' = '2')",
        *[f"INSERT INTO {t} VALUES {rows}"] * 2,
        f"OPTIMIZE {t}; {NO_CHECK} VACUUM {t} RETAIN 0 HOURS",
    )
    assert sorted(added(table, 3)) == data_files(table) == data_files(lakelet.folder)
    assert {path.parent.parent for path in data_files(table)} == {table}
    found = results(
        lakelet,
        dialect,
        *[f"SELECT DISTINCT * FROM {t} WHERE {p} = {sql_text(text, dialect)}" for text in TEXTS],
    )
    assert [values(rows) for rows in found] == [[i, text] for i, text in enumerate(TEXTS)]


@pytest.mark.parametrize("name", [*JOINED_NAMES, "*[a]?", "a.b\n\r\t\x01\x1b[31m\u202e"])
def test_paths(lakelet, name):
    folder = lakelet.folder / name
    folder.mkdir()
    lakelet.env["LAKELET_HOME"] = str(folder / "home")
    text, parquet, table = (f"./{name}/{name}{end}" for end in [".csv", ".parquet", ""])
    # What the name would match as a pattern.
    (lakelet.folder / "xax").mkdir()
    (lakelet.folder / "xax/xax.csv").write_text("v\n100\n")
    t = "delta." + sql_name(table, "databricks")
    lakelet.run("sql", "".join(f"COPY (SELECT 1 AS v) TO {sql_text(p)};" for p in [text, parquet]))
    assert pq.read_table((lakelet.folder / parquet).open("rb")).to_pydict() == {"v": [1]}
    assert lakelet.json("inspect", parquet)[0]["path"] == parquet
    assert lakelet.json("summarize", text, "--summaries", "sum")[0]["sum"] == 1
    shown = [
        lakelet.run("check", text, parquet, "--like", parquet),
        lakelet.run("load", text, parquet, "--into", table),
        lakelet.run("doctor", t),
        lakelet.run("vacuum", table),
        lakelet.run("inspect", text, parquet, f"{table}.missing", status=1),
        lakelet.run("history", f"{table}.missing", status=1),
    ]
    assert all(is_inert(each.stdout + each.stderr) for each in shown)
    for dialect in ["duckdb", "databricks"]:
        sources = [t, dialect, *[sql_text(path, dialect) for path in [text, parquet]]]
        found = results(
            lakelet,
            dialect,
            f"CREATE TABLE {dialect} SHALLOW CLONE {t}",
            *[f"SELECT sum(v) FROM {source}" for source in sources],
        )
        assert [values(rows) for rows in found[-4:]] == [[2], [2], [1], [1]]


@pytest.mark.parametrize(
    "root", ["/Volumes/main/default/v", "dbfs:", "dbfs:/Volumes/main/default/v"]
)
def test_no_path_leaves_its_volume(lakelet, root):
    lakelet.run("sql", f"CREATE VOLUME v; COPY (SELECT 1 AS a) TO '{root}/a..b/c.csv'")
    before = set(lakelet.home.rglob("*"))
    for statement in [
        f"COPY (SELECT 1) TO '{root}/../pwned.csv'",
        f"CREATE TABLE delta.`{root}/a..b/../../pwned` AS SELECT 1 AS a",
        f"CREATE EXTERNAL VOLUME w LOCATION '{root}/..'",
        f"FROM read_blob('{root}/../*')",
        f"FROM read_csv('{root}/../../catalog.sqlite')",
        f"LIST '{root}/..'",
    ]:
        assert "cannot have '..'" in lakelet.error(statement)
    assert set(lakelet.home.rglob("*")) == before


ONE_ROW = "SELECT " + ", ".join(f"{sql_text(text)} AS {sql_name(text)}" for text in TEXTS)


def test_formats_for_programs(lakelet):
    def output(kind):
        return lakelet.run("sql", ONE_ROW, "--format", kind).stdout

    row = dict(zip(TEXTS, TEXTS, strict=True))
    assert json.loads(output("json")) == [row] == [json.loads(output("jsonl"))]
    assert list(csv.reader(io.StringIO(output("csv"), newline=""))) == [TEXTS, TEXTS]


def test_formats_for_people(lakelet):
    column = sql_name("".join(TEXTS))
    labels = f'SELECT unnest([{", ".join(map(sql_text, TEXTS))}]) AS {column}, 1 AS {column[:-1]}2"'
    for options in [["--format", "table"], ["--format", "markdown"], ["--chart", "bar"]]:
        output = lakelet.run("sql", labels, *options).stdout
        assert is_inert(output)
        assert "\nbreak" not in output
    assert " <img" not in lakelet.run("sql", labels, "--format", "markdown").stdout
    svg = lakelet.run("sql", labels, "--chart", "bar", "--svg").stdout
    tags = {each.tag.split("}")[1] for each in ElementTree.fromstring(svg).iter()}
    assert tags <= {"svg", "style", "title", "g", "rect", "line", "path", "text"}


def test_messages_and_reports_are_inert(lakelet):
    name = "".join(TEXTS)
    n, text = sql_name(name), sql_text(name)
    lakelet.run(
        "sql", f"COPY (SELECT {text} AS {n}) TO 'a.parquet'; COPY (FROM 'a.parquet') TO 'a.csv'"
    )
    contract = lakelet.run("inspect", "a.parquet", "--contract").stdout
    (lakelet.folder / "c.yaml").write_text(contract)
    shown = [
        lakelet.run("check", "a.parquet", "--contract", "c.yaml"),
        lakelet.run("inspect", "a.parquet", "--columns"),
        lakelet.run("inspect", "a.csv"),
        lakelet.run("summarize", "a.parquet", "--by", name),
        lakelet.run("sql", f"SELECT {n}", status=1),
        lakelet.run(
            "sql",
            f"SELECT int({sql_text(name, 'databricks')})",
            "--dialect",
            "databricks",
            status=1,
        ),
        lakelet.run(name, status=2),
        lakelet.run("sql", "--format", name, status=2),
    ]
    assert [each.args for each in shown if not is_inert(each.stdout + each.stderr)] == []
