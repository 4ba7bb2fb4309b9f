"""A pytest fixture that stands in for a Databricks workspace. It needs `databricks-sdk`."""

import os
import subprocess
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from lakelet import PROGRAM

if TYPE_CHECKING:
    from databricks.sdk import WorkspaceClient


@pytest.fixture(scope="session")
def lakelet_server() -> Iterator[tuple[str, str]]:
    """The address and the token of a server whose home is temporary."""
    command = [PROGRAM, "serve", "--ephemeral", "--port", "0"]
    variables = {"LAKELET_PYTHON": sys.executable, **os.environ}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables) as process:
        try:
            lines = [process.stdout.readline() for _ in range(3)] if process.stdout else [""]
            if not lines[-1]:
                pytest.fail("lakelet serve did not start")
            host, token = (line.partition("=")[2].strip() for line in lines[1:])
            yield host, token
        finally:
            process.terminate()


@pytest.fixture
def lakelet_workspace(lakelet_server: tuple[str, str]) -> "WorkspaceClient":
    """A client of a workspace that has been emptied for this test."""
    from databricks.sdk import WorkspaceClient

    host, token = lakelet_server
    client = WorkspaceClient(host=host, token=token, auth_type="pat")
    client.api_client.do("POST", "/_lakelet/reset")
    return client
