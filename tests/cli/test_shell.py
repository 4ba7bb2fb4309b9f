"""The interactive shell."""

import stat

import pytest

from terminal import Terminal

PROMPT = "lakelet> "


def wait_for_prompt(terminal, prompt=PROMPT):
    shown = terminal.read_until(prompt)
    terminal.wait_for_editor()
    return shown


def answer(terminal, keys):
    terminal.type(keys)
    return wait_for_prompt(terminal)


@pytest.fixture
def shell(lakelet):
    with Terminal(lakelet, "sql", "--format", "jsonl") as terminal:
        wait_for_prompt(terminal)
        yield terminal


@pytest.mark.parametrize(
    ("first", "rest", "expected"),
    [
        ("SELECT 'é;", "' AS a;", r'{"a":"é;\n"}'),
        ("SELECT 1 -- ;", "+ 1 AS a; -- done", '{"a":2}'),
        ("SELECT 1 /* ;", "*/ AS a;", '{"a":1}'),
        ("SELECT $$;", "$$ AS a;", r'{"a":";\n"}'),
    ],
)
def test_a_statement_ends_only_at_a_real_semicolon(shell, first, rest, expected):
    shell.type(f"{first}\r")
    wait_for_prompt(shell, "... ")
    assert expected in answer(shell, f"{rest}\r")


def test_survives_errors_and_ctrl_c(shell):
    assert "1 row" in answer(shell, "CREATE TEMP TABLE t AS SELECT 5 AS a;\r")
    assert "syntax error" in answer(shell, "SELEC 1;\r")
    shell.type("SELECT sum(hash(i)) FROM range(100000000000000) t(i);\r")
    shell.read_until("%")
    assert "Interrupted" in answer(shell, "\x03")
    shell.type("SELECT unfinished\r")
    wait_for_prompt(shell, "... ")
    answer(shell, "\x03")
    assert '{"a":5}' in answer(shell, "FROM t;\r")
    shell.type("\x04")
    assert shell.process.wait(20) == 0


def test_tab_completes_keywords_and_names(shell):
    answer(shell, "CREATE TEMP TABLE temperatures AS SELECT 5 AS a;\r")
    assert '{"a":5}' in answer(shell, "SELE\t * FROM temperat\t;\r")


def test_history_is_private_and_outlasts_the_shell(lakelet, shell, tmp_path):
    answer(shell, "SELECT 6 * 7 AS é;\r")
    assert stat.S_IMODE((tmp_path / "state/lakelet/history").stat().st_mode) == 0o600
    assert not lakelet.home.exists()
    with Terminal(lakelet, "sql", "--format", "jsonl") as second:
        wait_for_prompt(second)
        assert '{"é":42}' in answer(second, "\x10\r")


def test_dot_commands(shell, tmp_path):
    (tmp_path / "q.sql").write_text("SELECT 1 AS a, 2 AS b")
    answer(shell, ".format csv\r")
    assert "a,b\r\n1,2" in answer(shell, ".read q.sql\r")
    assert "Not understood: .format xml" in answer(shell, ".format xml\r")
    shell.type(".quit\r")
    assert shell.process.wait(20) == 0
