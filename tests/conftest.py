"""Fixtures for tests that run the built program."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from project import PROGRAM


class Lakelet:
    """Runs the program in the test's own folder, with a home and a temp folder of its own."""

    def __init__(self, folder, private):
        self.program = PROGRAM
        self.folder = folder
        self.home = private / "home"
        self.temp = private / "temp"
        self.temp.mkdir()
        self.env = os.environ | {"LAKELET_HOME": str(self.home), "TMPDIR": str(self.temp)}

    def start(self, *arguments, **options):
        """Starts the program and returns at once. `options` go to `Popen`."""
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        options = pipes | {"cwd": self.folder, "env": self.env} | options
        return subprocess.Popen([self.program, *map(str, arguments)], **options)

    def run(self, *arguments, status=0, stdin=b"", timeout=120):
        """Runs the program and checks its exit status. Line ends in its output are kept."""
        with self.start(*arguments) as process:
            try:
                data = stdin.encode() if isinstance(stdin, str) else stdin
                stdout, stderr = (each.decode() for each in process.communicate(data, timeout))
            finally:
                process.kill()
        assert process.returncode == status, stderr
        return subprocess.CompletedProcess(arguments, status, stdout, stderr)

    def json(self, *arguments, **options):
        """The rows that a command prints, as dictionaries."""
        return json.loads(self.run(*arguments, "--format", "json", **options).stdout)

    def rows(self, sql, *arguments, **options):
        """The rows of a query, as tuples."""
        return [tuple(row.values()) for row in self.json("sql", sql, *arguments, **options)]

    def error(self, sql, *arguments, **options):
        """The message of SQL that must fail."""
        return self.run("sql", sql, *arguments, status=1, **options).stderr


@pytest.fixture
def lakelet(tmp_path, tmp_path_factory):
    """The program, with `tmp_path` as its working folder."""
    return Lakelet(tmp_path, tmp_path_factory.mktemp("private"))


@pytest.fixture(scope="session")
def corpus():
    """The folder of public test files."""
    folder = os.environ.get("LAKELET_CORPUS")
    if not folder or not Path(folder).is_dir():
        pytest.skip("LAKELET_CORPUS does not name the folder of public test files")
    return Path(folder).resolve()


@pytest.fixture
def start(tmp_path):
    """Starts servers of the test's own, whose home is `home` in its folder."""
    from running_server import RunningServer  # which needs the SDK

    servers = []

    def starting(*arguments):
        servers.append(RunningServer(tmp_path, *arguments))
        return servers[-1]

    yield starting
    for each in servers:
        each.kill()
