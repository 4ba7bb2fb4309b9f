"""The queries and the calls on which the dialect is compared with Spark."""

import re
import runpy
from collections import defaultdict
from pathlib import Path

SHORT_RUNS = 3000

TESTS = Path(__file__).resolve().parents[2]


def signatures():
    page = (TESTS.parent / "docs/databricks-functions.md").read_text()
    for family, table in re.findall(r"## (\w+) functions\n([^#]*)", page):
        for name, forms in re.findall(r"^\| `(.+?)` \| (.*) \|$", table, re.MULTILINE):
            for signature in re.findall(r"`(.+?)`", forms):
                yield name.replace("\\", ""), family, signature


def seeds():
    generate = runpy.run_path(str(TESTS / "spark/expressions.py"))["generate"]
    # Several of each function, since many are refused. A NULL would not reach the function's code.
    by_function = defaultdict(list)
    for statement in generate(signatures(), seed=1, each=10):
        call = re.sub(r"^SELECT (.*?)( AS x)? FROM VALUES \(1\)$", r"\1", statement)
        if "if(false" not in call:
            by_function[call.partition("(")[0][:12]].append(call)
    calls = [
        call for name, some in by_function.items() for call in some[: 200 if "CAST" in name else 7]
    ]
    statements = (TESTS / "spark/statements.sql").read_text().splitlines()
    queries = [line for line in statements if re.match(r"SELECT|WITH|FROM|VALUES|TABLE|\(", line)]
    return [text.encode() for text in calls + queries]
