"""Fixtures for the bindings, which `make bindings` builds."""

import os
from pathlib import Path

import pytest

import lakelet
from project import ROOT


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LAKELET_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("PYTHONPATH", str(Path(lakelet.__file__).parents[1]))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def sdb():
    with lakelet.SimpleDB(threads=2, temp_directory=Path("temp").resolve()) as database:
        yield database


@pytest.fixture(scope="session")
def deno():
    """The command that runs a script."""
    os.environ["DENO_NO_UPDATE_CHECK"] = "1"
    return [ROOT / ".deps/programs/deno/bin/deno", "run", "--allow-all", "--no-lock"]
