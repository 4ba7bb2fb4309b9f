"""What Lakelet writes as CSV reads back the same, and what it writes for a spreadsheet is inert."""

import csv
import io

import pytest

TABLES = {
    "text": """(1, NULL), (2, ''), (3, 'a,"b"'), (NULL, NULL), (4, ' pad '), (5, E'x\\r\\ny'),
               (6, '=1+1'), (7, '#red'), (8, '02134'), (9, 'NULL'), (NULL, NULL)""",
    "one column": "('a;b'), (NULL), (''), ('c'), ('e,f'), (NULL)",
    "numbers": "(1.5::DOUBLE, DATE '2024-05-06'), (NULL, NULL), (1.234, NULL), (-1e300, NULL)",
    "only NULLs": "(NULL::TEXT, NULL::TEXT)",
}


@pytest.mark.parametrize("by_copy", [False, True])
@pytest.mark.parametrize("name", TABLES)
def test_reads_back_the_same(lakelet, tmp_path, name, by_copy):
    sql = f"FROM (VALUES {TABLES[name]})"
    if by_copy:
        lakelet.run("sql", f"COPY ({sql}) TO 'a.csv'")
    else:
        (tmp_path / "a.csv").write_bytes(lakelet.run("sql", sql, "--format", "csv").stdout.encode())
    assert lakelet.json("sql", "FROM 'a.csv'") == lakelet.json("sql", sql)


@pytest.mark.parametrize("values", ["('''a'''), ('''b''')", "('a;b'), ('c;d')"])
def test_text_that_looks_like_another_dialect_reads_back(lakelet, tmp_path, values):
    sql = f"FROM (VALUES {values})"
    (tmp_path / "a.csv").write_text(lakelet.run("sql", sql, "--format", "csv").stdout)
    assert lakelet.json("sql", "FROM 'a.csv'") == lakelet.json("sql", sql)


def test_a_spreadsheet_runs_no_text_and_a_program_gets_it_unchanged(lakelet):
    texts = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1", "\uff1d1"]
    values = ", ".join(f"('{text}', -1.5)" for text in [*texts, "a=b"])
    sql = f'FROM (VALUES {values}) t("=name", n)'

    def rows(name):
        text = lakelet.run("sql", sql, "--format", name).stdout
        return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""))), text

    assert rows("csv")[0] == [["=name", "n"], *([text, "-1.5"] for text in [*texts, "a=b"])]
    guarded, text = rows("spreadsheet")
    assert guarded == [["'=name", "n"], *([f"'{each}", "-1.5"] for each in texts), ["a=b", "-1.5"]]
    assert text.startswith("\ufeff")
