"""Puts the same statements to real Spark and to the `databricks` dialect, and compares answers.

An answer is `{"names", "types", "rows"}`, with each value as Spark writes it, or
`{"error": CLASS}`.
"""

import json
import math
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("LAKELET_PROGRAM", ROOT / "build/lakelet"))

# What Lakelet says of something that it knows Spark to have, and does not do.
REFUSAL = "LAKELET_UNSUPPORTED"


def error_class(message):
    found = re.search(r"\[([A-Z][A-Z_0-9]+)[A-Z_0-9.]*\]", message)
    return found.group(1) if found else ""


def bytes_text(value):
    plain = set(range(32, 127)) - set(b"\\'\"")
    return "".join(chr(byte) if byte in plain else f"\\x{byte:02X}" for byte in value)


def ask_spark(spark, sql):
    try:
        frame = spark.sql(sql)
        fields = frame.schema.fields
        types = [field.dataType.simpleString() for field in fields]
        columns = [f"c{i}" for i in range(len(fields))]
        forms = {"binary": "{}", "variant": "to_json({})"}
        texts = [
            forms.get(kind, "CAST({} AS STRING)").format(column)
            for column, kind in zip(columns, types, strict=True)
        ]
        rows = frame.toDF(*columns).selectExpr(*texts).collect() if fields else []
    except Exception as error:
        return {"error": error_class(str(error)[:300]), "message": str(error)[:300]}
    return {
        "names": [field.name for field in fields],
        "types": types,
        "rows": [
            [v if v is None or isinstance(v, str) else bytes_text(v) for v in r] for r in rows
        ],
    }


def spark_answers(spark, statements, in_order=False):
    """Statements that do not depend on each other are put two at a time."""
    with ThreadPoolExecutor(1 if in_order else 2) as pool:
        return list(pool.map(lambda sql: ask_spark(spark, sql), statements))


def our_answers(statements, folder, zone="UTC"):
    """All in one session, whose home is in `folder`."""
    lines = "".join(json.dumps(sql) + "\n" for sql in [f"SET TIME ZONE '{zone}'", *statements])
    done = subprocess.run(
        [PROGRAM.with_name("dialect_answers"), folder / "home"],
        input=lines.encode(),
        stdout=subprocess.PIPE,
        timeout=600,
        check=False,
    )
    answers = [json.loads(line) for line in done.stdout.splitlines()[1:]]
    assert len(answers) == len(statements), f"died on {statements[len(answers)]}"
    for answer in answers:
        if "message" in answer:
            answer["error"] = error_class(answer["message"])
    return answers


def type_key(name):
    return re.sub(r"[ `]", "", name.lower()).replace("interval", "")


def same_value(ours, theirs, kind):
    """Doubles may differ in their last bits: Java's mathematics and its order of adding do too."""
    if ours == theirs:
        return True
    if kind != "double" or ours is None or theirs is None:
        return False
    differ = float(ours) != float(theirs) or len(theirs) > len(ours) > 15  # Java 17 adds digits
    return differ and math.isclose(float(ours), float(theirs), rel_tol=1e-14)


def same_rows(sql, ours, theirs):
    order = list if re.search(r"ORDER BY[^()]*$", sql) else lambda rows: sorted(rows, key=repr)
    return len(ours["rows"]) == len(theirs["rows"]) and all(
        same_value(*each)
        for pair in zip(order(ours["rows"]), order(theirs["rows"]), strict=True)
        for each in zip(*pair, theirs["types"], strict=True)
    )


def verdict(sql, ours, theirs):
    """`agree`, one of the errors `refused` and `other error`, or how the answer differs."""
    if "error" in ours:
        if "error" not in theirs:
            return "refused"
        # An error that has no class in Spark, or only a numbered one, is matched by any error.
        unnamed = theirs["error"] in ("", "INTERNAL_ERROR")
        return "agree" if unnamed or ours["error"] == theirs["error"] else "other error"
    if "error" in theirs:
        return "accepted"
    if list(map(type_key, ours["types"])) != list(map(type_key, theirs["types"])):
        return "types"
    if not same_rows(sql, ours, theirs):
        return "values"
    return "agree" if ours["names"] == theirs["names"] else "names"


def documented_examples(spark):
    """Each function's name, with each query that its help shows."""
    for (name,) in spark.sql("SHOW FUNCTIONS").collect():
        lines = spark.sql(f"DESCRIBE FUNCTION EXTENDED `{name}`").collect()
        for sql in queries_in("\n".join(line for (line,) in lines)):
            yield name, sql


def queries_in(help_text):
    return re.findall(r"^\s*> (SELECT.*?);\s*$", help_text, re.MULTILINE | re.DOTALL)


def read_statements(path):
    lines = Path(path).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("--")]
