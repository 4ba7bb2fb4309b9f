"""A real server process, and clients that can reach nothing else."""

import os
import re
import socket

import pytest
from job_runs import Jobs
from running_server import PORTS, RunningServer


@pytest.fixture(autouse=True)
def only_our_servers(monkeypatch):
    for name in list(os.environ):
        if re.match(r"DATABRICKS_|UNITY_|AWS_|AZURE_|.*_PROXY$", name, re.IGNORECASE):
            monkeypatch.delenv(name)
    connect = socket.socket.connect

    def guarded(self, address):
        if address[0] != "127.0.0.1" or address[1] not in PORTS:
            pytest.fail(f"A client tried to reach {address}")
        connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", guarded)


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    with RunningServer(tmp_path_factory.mktemp("server"), "--ephemeral") as server:
        yield server


@pytest.fixture
def server(shared_server):
    """An empty workspace."""
    shared_server.reset()
    return shared_server


@pytest.fixture
def w(server):
    return server.client()


@pytest.fixture
def jobs(server):
    return Jobs(server)
