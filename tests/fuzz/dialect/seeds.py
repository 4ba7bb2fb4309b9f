"""The queries and the calls on which the dialect is compared with Spark."""

import re
import runpy
from pathlib import Path

SHORT_RUNS = 5000

TESTS = Path(__file__).resolve().parents[2]


def signatures():
    page = (TESTS.parent / "docs/databricks-functions.md").read_text()
    for family, table in re.findall(r"## (\w+) functions\n([^#]*)", page):
        for name, forms in re.findall(r"^\| `(.+?)` \| (.*) \|$", table, re.MULTILINE):
            for signature in re.findall(r"`(.+?)`", forms):
                yield name.replace("\\", ""), family, signature


def seeds():
    generate = runpy.run_path(str(TESTS / "spark/expressions.py"))["generate"]
    calls = [
        re.sub(r"^SELECT (.*?)( AS x)? FROM VALUES \(1\)$", r"\1", call)
        for call in generate(signatures(), seed=1, each=2)
    ]
    statements = (TESTS / "spark/statements.sql").read_text().splitlines()
    queries = [line for line in statements if re.match(r"SELECT|WITH|FROM|VALUES|TABLE|\(", line)]
    return [text.encode() for text in calls + queries]
