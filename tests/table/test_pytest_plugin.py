"""The fixture that the Python package gives its users' tests."""

import subprocess
import sys
from pathlib import Path

USERS_TESTS = """
import pytest

@pytest.mark.parametrize("turn", [1, 2])
def test_each_has_an_empty_workspace(lakelet_workspace, turn):
    lakelet_workspace.catalogs.create("shop")
    warehouse = lakelet_workspace.warehouses.create(name="w").id
    reply = lakelet_workspace.statement_execution.execute_statement("SHOW CATALOGS", warehouse)
    assert reply.result.data_array == [["main"], ["shop"]]
"""


def test_the_workspace_fixture():
    Path("test_users.py").write_text(USERS_TESTS)
    command = [sys.executable, "-m", "pytest", "-p", "lakelet.pytest_plugin", "test_users.py"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "2 passed" in done.stdout, done.stdout + done.stderr
