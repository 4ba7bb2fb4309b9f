"""Follows a page's examples as a reader would. docs/testing.md has the conventions."""

import difflib
import os
import re
import shlex
import shutil
import subprocess
import sys

from pages import examples

from project import ROOT

# The file that a block is saved as, and what runs it.
PROGRAMS = {
    "sh": ("example.sh", "bash -euo pipefail"),
    "sql": ("example.sql", "lakelet sql -f"),
    "python": ("example.py", f"{shlex.quote(sys.executable)} -u"),
    "ts": ("example.mjs", "node"),
}
PYTEST = f"{shlex.quote(sys.executable)} -m pytest -p lakelet.pytest_plugin"


def trimmed(text):
    return "".join(f"{line.rstrip()}\n" for line in text.strip("\n").splitlines())


def compare(shown, printed):
    shown, printed = trimmed(shown), trimmed(printed)
    pattern = "".join(
        r"(?:.*\n)*" if line == "…\n" else ".*".join(map(re.escape, line.split("…")))
        for line in shown.splitlines(keepends=True)
    )
    if not re.fullmatch(pattern, printed):
        lines = (text.splitlines(keepends=True) for text in (shown, printed))
        raise AssertionError("".join(difflib.unified_diff(*lines, "shown", "printed")))


def link_package(folder):
    (folder / "node_modules").mkdir()
    (folder / "node_modules/lakelet").symlink_to(ROOT / "typescript")


class Reader:
    """Works in a copy of the samples, with the program on the PATH and both packages installed."""

    def __init__(self, lakelet):
        self.folder = lakelet.folder
        self.servers = []
        shutil.copytree(ROOT / "docs/samples", self.folder, dirs_exist_ok=True)
        link_package(self.folder)
        programs = lakelet.temp / "bin"
        programs.mkdir()
        (programs / "lakelet").symlink_to(lakelet.program)
        # No example may find a real workspace, by a variable or by a profile.
        self.env = {key: value for key, value in lakelet.env.items() if "DATABRICKS" not in key} | {
            "DATABRICKS_AUTH_TYPE": "pat",
            "DATABRICKS_CONFIG_FILE": os.devnull,
            "LAKELET_PYTHON": sys.executable,
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(ROOT / "build/packages"),
            "NO_COLOR": "1",
            "no_proxy": "127.0.0.1",
        }

    def close(self):
        for server in self.servers:
            server.terminate()
            server.communicate()

    def follow(self, text, name):
        """Stops at the first example that fails, since later ones build on it."""
        for example in examples(text):
            try:
                if example.runs:
                    self.run_example(example)
            except AssertionError as error:
                raise AssertionError(f"{name}, line {example.line}:\n{error}") from None

    def run_example(self, example):
        if example.language == "console":
            assert example.code.startswith("$ "), "A console block starts with a command"
            for step in re.split(r"^\$ ", example.code, flags=re.MULTILINE)[1:]:
                command, _, shown = step.partition("\n")
                self.run_command(command, shown)
            return
        assert example.language in PROGRAMS, f"Nothing runs a block of '{example.language}'"
        file, program = PROGRAMS[example.language]
        (self.folder / file).write_text(example.code)
        printed = self.shell(f"{PYTEST if 'def test_' in example.code else program} {file}")
        if example.output is not None:
            compare(example.output, printed)

    def run_command(self, command, shown):
        if command.startswith("lakelet serve"):
            compare(shown, self.serve(command))
        else:
            status = re.search(r"# exits with (\d+)$", command)
            compare(shown, self.shell(command, int(status[1]) if status else 0))

    def shell(self, command, status=0):
        """What a terminal would show of both outputs."""
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
            check=False,
        )
        assert done.returncode == status, f"{command} exited with {done.returncode}\n{done.stdout}"
        return done.stdout

    def serve(self, command):
        """Starts a server on a free port, and gives its banner as if that were the default one."""
        server = subprocess.Popen(
            [*shlex.split(command), "--port", "0"],
            cwd=self.folder,
            env=self.env,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.servers.append(server)
        banner = "".join(server.stdout.readline() for _ in range(3))
        self.env |= dict(re.findall(r"export (\w+)=(.*)", banner))
        return re.sub(r":\d+$", ":8000", banner, flags=re.MULTILINE)
