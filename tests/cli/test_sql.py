def test_answers_a_query(lakelet):
    assert lakelet.rows("SELECT 1 + 1, 'a', NULL") == [(2, "a", None)]


def test_each_statement_with_rows_prints_them(lakelet):
    script = "CREATE TEMP TABLE t AS SELECT 1 a; FROM t; INSERT INTO t VALUES (2); FROM t"
    assert lakelet.run("sql", script, "--format", "csv").stdout == "a\n1\na\n1\n2\n"
