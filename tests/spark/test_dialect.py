"""The `databricks` dialect gives Spark's answer or an error, and never another answer.

LAKELET_SEED and LAKELET_CALLS choose other generated calls, and more of them.
"""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import expressions
import pytest
from differential import (
    REFUSAL,
    ROOT,
    documented_examples,
    our_answers,
    read_statements,
    spark_answers,
    verdict,
)

from list_functions import signatures

SILENT = {"accepted", "types", "values"}

# Random, of the clock, of the machine, or reflection on the JVM.
UNREPEATABLE = re.compile(
    r"\b(rand|randn|random|uuid|shuffle|now|curdate|localtimestamp|current_(date|time|timestamp|"
    r"user|catalog)|session_user|user|version|reflect|try_reflect|java_method)\b|"
    r"unix_timestamp\(\)|mode\(col, false\)|"
    r"aes_encrypt\((?!.*(ECB|unhex))"  # draws its initial vector
)


@pytest.fixture
def session(spark):
    """With settings and views of its own, and quick on tiny data."""
    own = spark.newSession()
    own.conf.set("spark.sql.codegen.wholeStage", "false")
    own.conf.set("spark.sql.adaptive.enabled", "false")
    # How sums round would otherwise depend on the number of cores.
    own.conf.set("spark.sql.leafNodeDefaultParallelism", "1")
    spark.sparkContext.setLogLevel("OFF")
    return own


def compare(session, statements, folder, zone="UTC", in_order=False):
    """Each statement with its verdict, our answer and Spark's."""
    session.conf.set("spark.sql.session.timeZone", zone)
    theirs = spark_answers(session, statements, in_order)
    answers = zip(statements, our_answers(statements, folder, zone), theirs, strict=True)
    results = [(sql, verdict(sql, ours, other), ours, other) for sql, ours, other in answers]
    print(Counter(result[1] for result in results))
    return results


def share(results, *verdicts):
    return sum(result[1] in verdicts for result in results) / len(results)


def test_documented_examples(session, tmp_path):
    examples = dict.fromkeys(sql for _, sql in documented_examples(session))
    results = compare(session, [sql for sql in examples if not UNREPEATABLE.search(sql)], tmp_path)
    assert len(results) > 1000
    assert [result for result in results if result[1] in SILENT] == []
    assert share(results, "agree") >= 0.9


def test_a_function_of_sparks_is_never_left_to_duckdb(session, tmp_path):
    ours = {name for name, _, _ in signatures()}
    syntax = {"cast", "when", "grouping", "grouping_id", "window", "range", "table_changes"}
    theirs = {name for (name,) in session.sql("SHOW FUNCTIONS").collect() if name[0].isalpha()}
    missing = sorted(theirs - ours - syntax)
    answers = our_answers([f"SELECT `{name}`(1)" for name in missing], tmp_path)
    assert {answer.get("error") for answer in answers} == {REFUSAL, "UNSUPPORTED_TIME_TYPE"}


def test_generated_calls(session, tmp_path):
    seed, each = int(os.environ.get("LAKELET_SEED", "1")), int(os.environ.get("LAKELET_CALLS", "1"))
    statements = expressions.generate(signatures(), seed, each)
    results = compare(session, statements, tmp_path, "America/Los_Angeles")
    assert [result for result in results if result[1] in SILENT] == []
    assert share(results, "agree") >= 0.95


def test_statements(session, tmp_path):
    statements = read_statements(Path(__file__).with_name("statements.sql"))
    results = compare(session, statements, tmp_path, in_order=True)
    assert [result for result in results if result[1] != "agree"] == []


def test_tpch(session, tmp_path):
    generator = Path(sys.executable).with_name("tpchgen-cli")
    subprocess.run([generator, "parquet", "-s", "0.01", "--output-dir", tmp_path], check=True)
    views = [
        f"CREATE TEMP VIEW {file.stem} AS SELECT * FROM parquet.`{file}`"
        for file in tmp_path.glob("*.parquet")
    ]
    folder = ROOT / ".deps/duckdb/source/extension/tpch/dbgen/queries"
    queries = [file.read_text().strip().removesuffix(";") for file in sorted(folder.glob("q*.sql"))]
    assert len(queries) == 22
    spark_answers(session, views, in_order=True)
    theirs = spark_answers(session, queries)
    ours = our_answers(views + queries, tmp_path)[len(views) :]
    assert all("rows" in answer for answer in theirs)
    assert list(map(verdict, queries, ours, theirs)) == ["agree"] * 22
