"""The examples of the README and the manual run, and print what they show."""

import re
import subprocess
from collections import Counter
from contextlib import closing

import pytest
from pages import MANUAL, examples, name
from reader import Reader, link_package

from project import ROOT

LEFT_OUT = {"README.md": 1, "docs/README.md": 1, "docs/libraries.md": 2, "docs/spark.md": 2}


@pytest.fixture
def reader(lakelet):
    with closing(Reader(lakelet)) as each:
        yield each


def has_examples(page):
    return any(example.runs for example in examples(page.read_text()))


@pytest.mark.parametrize("page", list(filter(has_examples, MANUAL)), ids=name)
def test_examples(reader, page):
    reader.follow(page.read_text(), name(page))


def test_the_examples_that_are_not_run_are_counted():
    blocks = [(name(page), each) for page in MANUAL for each in examples(page.read_text())]
    assert Counter(page for page, each in blocks if each.is_left_out) == LEFT_OUT


def test_typescript_examples_have_the_right_types(tmp_path):
    link_package(tmp_path)
    for page in MANUAL:
        for example in examples(page.read_text()):
            if example.language == "ts":
                (tmp_path / f"{page.stem}-{example.line}.mts").write_text(example.code)
    options = ["--strict", "--noEmit", "--skipLibCheck", "--module", "nodenext"]
    files = [file.name for file in tmp_path.glob("*.mts")]
    assert files
    subprocess.run([ROOT / "node_modules/.bin/tsc", *options, *files], cwd=tmp_path, check=True)


def test_the_manual_names_every_command_and_option(lakelet):
    manual = "".join(page.read_text() for page in MANUAL)
    listed = lakelet.run("--help").stdout.partition("Commands:")[2].partition("Examples:")[0]
    commands = re.findall(r"^  (\w+)", listed, re.MULTILINE)
    assert "sql" in commands
    for command in [*commands, "generate 1brc"]:
        assert f"`{command}`" in manual or f"lakelet {command}" in manual
        usage = lakelet.run(*command.split(), "--help").stdout
        for option in re.findall(r"^  (?:-\w,)?(--[\w-]+)", usage, re.MULTILINE):
            assert re.search(rf"{option}(?![\w-])", manual), f"{option} of lakelet {command}"


@pytest.mark.parametrize(
    ("blocks", "complaint"),
    [
        ([("console", "$ lakelet sql --format csv 'SELECT 1 a'\na\n2")], "-2\n+1"),
        ([("console", "$ printf 'a\\nb\\n'\na")], "+b"),
        ([("console", "$ printf 'a\\nb\\n'\na…")], "+b"),
        ([("console", "$ echo a notice >&2")], "+a notice"),
        ([("console", "$ lakelet inspect none.csv\n…")], "exited with 1"),
        ([("console", "$ true    # exits with 1")], "exited with 0"),
        ([("sh", "false\ntrue")], "exited with 1"),
        ([("sql", "SELECT none FROM 'orders.csv'")], "exited with 1"),
        ([("python", "print(1)"), ("text", "2")], "-2\n+1"),
        ([("python", "def test_it():\n    assert False")], "1 failed"),
        ([("ts", "throw new Error('wrong')")], "exited with 1"),
        ([("text", "An output of nothing")], "Nothing runs"),
        ([("bash", "true")], "Nothing runs"),
    ],
)
def test_a_wrong_example_fails(reader, blocks, complaint):
    text = "".join(f"```{language}\n{code}\n```\n" for language, code in blocks)
    with pytest.raises(AssertionError, match=f"(?s)^page, line 1:.*{re.escape(complaint)}"):
        reader.follow(text, "page")
