"""How the shell reads its own commands."""

from terminal import Terminal
from test_shell import answer, wait_for_prompt


def test_a_command_is_its_whole_word_with_or_without_a_semicolon(lakelet):
    with Terminal(lakelet, "sql") as shell:
        wait_for_prompt(shell)
        assert "Not understood: .noexit" in answer(shell, ".noexit\r")
        answer(shell, ".format csv;\r")
        assert "a,b\r\n1,2" in answer(shell, "SELECT 1 AS a, 2 AS b;\r")
        shell.type("exit;\r")
        assert shell.process.wait(60) == 0
