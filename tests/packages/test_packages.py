"""Installs each package outside the checkout, and runs the One Billion Row Challenge's query.

Little is compiled, because ccache has the objects of `build`. The loader is asked what each
installed binary loads, so that none can lean on the checkout unnoticed.
"""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from project import ROOT

QUERY = "SELECT city, min(temp), max(temp) FROM 'm.csv' GROUP BY city ORDER BY city"

PYTHON = """
import json, lakelet
with lakelet.SimpleDB() as sdb:
    table = sdb.new_table().load_data("m.csv")
    table.summarize(values="temp", categories="city", summaries=["min", "max"])
    print(json.dumps(table.remove_columns("value").get_data()))
"""

TYPESCRIPT = """
import { SimpleDB } from "lakelet";
const sdb = new SimpleDB();
const table = sdb.newTable();
await table.loadData("m.csv");
await table.summarize({ values: "temp", categories: "city", summaries: ["min", "max"] });
await table.removeColumns("value");
console.log(JSON.stringify(await table.getData()));
await sdb.done();
"""


def run(*command, cwd, **variables):
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    done = subprocess.run(
        command, cwd=cwd, env=environment | variables, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def answer(*command, cwd):
    return [list(row.values()) for row in json.loads(run(*command, cwd=cwd))]


def assert_stands_alone(folder):
    """No binary under the folder loads anything but from there and from the system."""
    for path in folder.rglob("*"):
        if sys.platform == "linux" and path.is_file() and path.open("rb").read(4) == b"\x7fELF":
            for library in re.findall(r"=> (\S+)", run("ldd", path, cwd=folder)):
                assert library.startswith(("/lib", "/usr/lib", str(folder))), (path, library)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    run(ROOT / "build/lakelet", "generate", "1brc", "--rows", "1e6", "--out", "m.csv", cwd=folder)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def expected(work):
    rows = answer(ROOT / "build/lakelet", "sql", QUERY, "--format", "json", cwd=work)
    assert len(rows) > 100
    return rows


@pytest.fixture(scope="module")
def flags():
    """The same as the checkout's build has, or else ccache would miss."""
    cache = (ROOT / "build/CMakeCache.txt").read_text()
    return {"CMAKE_ARGS": "-DLAKELET_WERROR=" + re.search(r"LAKELET_WERROR:\w+=(\w+)", cache)[1]}


def check_python(work, expected, name, requirement, **variables):
    run(sys.executable, "-m", "venv", "--without-pip", name, cwd=work)
    python = work / name / "bin/python"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        requirement,
        cwd=work,
        **variables,
    )
    assert answer(python, "-c", PYTHON, cwd=work) == expected
    assert (
        answer(python.with_name("lakelet"), "sql", QUERY, "--format", "json", cwd=work) == expected
    )
    assert_stands_alone(work / name / "lib")


@pytest.mark.xdist_group("checkout")
def test_a_wheel(work, expected, flags):
    run(sys.executable, "-m", "pip", "wheel", "--wheel-dir", work, ".", cwd=ROOT, **flags)
    (wheel,) = work.glob("lakelet-*.whl")
    check_python(work, expected, "from-wheel", wheel)


def test_a_git_url(work, expected, flags):
    """This installs the last commit, and fetches the dependencies anew."""
    check_python(work, expected, "from-git", f"git+{ROOT.as_uri()}", **flags)


@pytest.mark.xdist_group("checkout")
def test_an_npm_tarball(work, expected):
    run("npm", "pack", "--pack-destination", work, cwd=ROOT / "typescript")
    (tarball,) = work.glob("lakelet-*.tgz")
    (work / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--no-audit", "--offline", tarball, cwd=work)
    assert_stands_alone(work / "node_modules")
    (work / "main.ts").write_text(TYPESCRIPT)
    options = ["--strict", "--module", "nodenext", "--target", "es2022"]
    run(ROOT / "node_modules/.bin/tsc", *options, "main.ts", cwd=work)
    assert answer("node", "main.js", cwd=work) == expected
    deno = ROOT / ".deps/programs/deno/bin/deno"
    assert answer(deno, "run", "--allow-ffi", "--allow-read", "main.ts", cwd=work) == expected


@pytest.mark.xdist_group("checkout")
def test_cmake_install(work, expected):
    run(ROOT / ".deps/venv/bin/cmake", "--install", "build", "--prefix", work / "first", cwd=ROOT)
    prefix = (work / "first").rename(work / "moved")
    assert answer(prefix / "bin/lakelet", "sql", QUERY, "--format", "json", cwd=work) == expected
    assert_stands_alone(prefix)
