"""Writes docs/databricks-functions.md from what the built program says of its functions."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

from project import PROGRAM, ROOT

PAGE = ROOT / "docs/databricks-functions.md"

INTRODUCTION = """# Functions of the `databricks` dialect

`tools/list_functions.py` writes this page. `DESCRIBE FUNCTION name` shows the same, and
[databricks-sql.md](databricks-sql.md#not-supported) names what is missing.

`=` gives a default, `?` marks an optional argument, and `...` any number of them. All that are `T`
become one type. `exact` is a decimal, `months` and `micros` are the two kinds of interval, and
`lambda2` is a lambda of two parameters. A result that is not shown depends on the arguments' types.
"""


def values_of(sql: str) -> list[str]:
    command: list[str | Path] = [
        PROGRAM,
        "sql",
        sql,
        "--dialect",
        "databricks",
        "--format",
        "jsonl",
    ]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    return [value for line in lines for value in json.loads(line).values()]


def signatures() -> list[tuple[str, str, str]]:
    """The name, the family and the signature of each form of each function."""
    names = values_of("SHOW SYSTEM FUNCTIONS")
    forms, name = [], ""
    for line in values_of(";".join(f"DESCRIBE FUNCTION `{each}`" for each in names)):
        label, _, text = line.partition(": ")
        if label == "Function":
            name = text
        else:
            forms.append((name, label, text))
    return forms


def page() -> str:
    families: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, family, signature in signatures():
        families[family][name].append(f"`{signature}`")
    text = INTRODUCTION
    for family in ["Scalar", "Aggregate", "Window", "Generator"]:
        text += f"\n## {family} functions\n\n| Name | Arguments and result |\n|---|---|\n"
        for name, forms in families[family].items():
            cell = name.replace("|", "\\|")
            text += f"| `{cell}` | {' or '.join(forms)} |\n"
    return text


if __name__ == "__main__":
    PAGE.write_text(page())
