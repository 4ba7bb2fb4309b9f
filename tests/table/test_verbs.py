"""Runs each case of the folder `cases` through Python, Node and Deno."""

import json
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from awkward import TEXTS

import lakelet
from cases import CASES, DATA, OTHERS
from script import Fails, Prints, Table, for_javascript, plain, run_in_python, snake_case


def create(name, columns, empty=False):
    def literal(value):
        return "NULL" if value is None else "'" + str(value).replace("'", "''") + "'"

    parts = []
    for key, values in columns.items():
        column, _, kind = key.replace('"', '""').rpartition(" ")
        parts.append(f'unnest([{", ".join(map(literal, values))}])::{kind} AS "{column}"')
    return f"CREATE TABLE {name} AS SELECT {', '.join(parts)}{' LIMIT 0' if empty else ''};"


def runs():
    """Each case with its rows and, unless it says otherwise, with none."""
    for name, case in CASES.items():
        expected, empty = case.expected, case.empty
        if isinstance(expected, dict) and ... in expected:
            before = {key.rpartition(" ")[0]: each for key, each in DATA[case.data].items()}
            expected = before | {key: each for key, each in expected.items() if key is not ...}
        yield name, (case, False, expected)
        if empty is None or isinstance(expected, Fails):
            continue
        if empty is ...:
            empty = {key: [] for key in expected}
        elif isinstance(empty, tuple):
            empty = empty[1]
        yield f"{name}-empty", (case, True, expected if empty == "same" else empty)


def with_awkward_names(case, expected):
    """The same case with other names for its columns. Nothing if SQL or other text has them."""
    suffix = "".join(TEXTS)
    names = {key.rpartition(" ")[0] for key in DATA[case.data]}
    if not isinstance(expected, dict) or case.files:
        return None

    def renamed(value):
        if isinstance(value, Table):
            raise LookupError
        if isinstance(value, dict):
            return type(value)({renamed(key): renamed(each) for key, each in value.items()})
        if isinstance(value, list | tuple):
            return type(value)(map(renamed, value))
        if not isinstance(value, str):
            return value
        if value not in names and names & set(re.findall(r"\w[a-z]*", value.lower())):
            raise LookupError
        return value + suffix if value in names else value

    try:
        steps = [(step[0], *renamed(step[1:])) for step in case.steps]
        first = ("renameColumns", {name: name + suffix for name in names})
        return replace(case, steps=[first, *steps]), False, renamed(expected)
    except LookupError:
        return None


RUNS = dict(runs())
# The results of these have names that are made from a column's, or happen to equal one.
NAMING = {"proportionsHorizontal", "correlations", "linearRegressions"}
RUNS |= {
    f"{name}-awkward": run
    for name in CASES
    if name not in NAMING and (run := with_awkward_names(CASES[name], RUNS[name][2]))
}


def prepare(name, folder):
    case, empty, _ = RUNS[name]
    folder.mkdir()
    for path, text in case.files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    others = "".join(create(*each) for each in OTHERS.items())
    return create("t", DATA[case.data], empty) + others, case.steps


def close(found, expected):
    if isinstance(expected, dict):
        return list(found) == list(expected) and close([*found.values()], [*expected.values()])
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(close, found, expected))
    return found == (pytest.approx(expected) if isinstance(expected, float) else expected)


def check(outcome, expected, spell=lambda word: word):
    if isinstance(expected, Fails):
        words = re.sub(r"\b[a-z]+[A-Z]\w+", lambda word: spell(word[0]), expected.words)
        assert outcome.get("error") == expected.kind, outcome
        assert re.search(words, outcome["message"], re.DOTALL), outcome["message"]
        return
    assert "error" not in outcome, outcome["message"]
    found = outcome.get("value")
    if "rows" in outcome:
        assert all(list(row) == outcome["columns"] for row in outcome["rows"])
        found = {name: [row[name] for row in outcome["rows"]] for name in outcome["columns"]}
    if isinstance(expected, Prints):
        assert expected in found
    else:
        assert close(found, plain(expected)), found


@pytest.mark.parametrize("name", RUNS)
def test_python(name, tmp_path, monkeypatch):
    setup, steps = prepare(name, tmp_path / "case")
    monkeypatch.chdir(tmp_path / "case")
    check(run_in_python(setup, steps), RUNS[name][2], snake_case)


def run_in_javascript(command, folder, names):
    cases = {}
    for number, name in enumerate(names):
        setup, steps = prepare(name, folder / str(number))
        steps = for_javascript(steps)
        cases[name] = {"setup": setup, "steps": steps, "folder": str(folder / str(number))}
    (folder / "in.json").write_text(json.dumps(cases))
    script = Path(__file__).with_name("run_cases.mjs")
    subprocess.run([*command, script, "in.json", folder / "out.json"], cwd=folder, check=True)
    return json.loads((folder / "out.json").read_text())


@pytest.fixture(scope="module")
def from_node(tmp_path_factory):
    return run_in_javascript(["node"], tmp_path_factory.mktemp("node"), RUNS)


@pytest.fixture(scope="module")
def from_deno(tmp_path_factory, deno):
    return run_in_javascript(deno, tmp_path_factory.mktemp("deno"), CASES)


@pytest.mark.xdist_group("node")
@pytest.mark.parametrize("name", RUNS)
def test_node(name, from_node):
    check(from_node[name], RUNS[name][2])


@pytest.mark.xdist_group("deno")
@pytest.mark.parametrize("name", CASES)
def test_deno(name, from_deno):
    check(from_deno[name], RUNS[name][2])


def test_every_method_has_a_case():
    used = {snake_case(step[0].removeprefix("db.")) for it in CASES.values() for step in it.steps}
    methods = {name for each in (lakelet.SimpleTable, lakelet.SimpleDB) for name in dir(each)}
    # These take or give what only one language has, and have tests of their own.
    apart = {"cache", "update_with_python", "load_frame", "new_table", "get_tables"}
    assert {name for name in methods - used if not name.startswith(("_", "to_"))} == apart
