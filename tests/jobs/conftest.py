"""Tests that fetch Spark or JupyterLab as a user's first run does, into .deps/cache."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from job_runs import Jobs
from running_server import PROGRAM, ROOT


@pytest.fixture(scope="session")
def setup():
    """Runs `lakelet setup`, and returns what it says."""

    def running(*arguments):
        variables = {"LAKELET_PYTHON": sys.executable, "LAKELET_CACHE": str(ROOT / ".deps/cache")}
        command = [PROGRAM, "setup", *arguments]
        done = subprocess.run(
            command, env=variables | os.environ, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stderr

    return running


@pytest.fixture(scope="session")
def lab_python(setup):
    return Path(re.search("for the Python (.*)", setup("lab"))[1])


@pytest.fixture
def jobs(start):
    return Jobs(start(), patience=400)
