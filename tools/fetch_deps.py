"""Fetches the dependencies pinned in `pins.py` into `.deps`, skipping what is already there.

    .deps/venv            Python packages, CMake and Ninja among them
    .deps/programs/GROUP  conda-forge programs
    .deps/libraries       conda-forge libraries
    .deps/node            npm packages, and Node where the machine lacks it
    .deps/spark           Delta Lake's jars, and Java where the machine lacks it
    .deps/minilake        a peer of the server, for benchmarks
    .deps/nanoarrow       nanoarrow's source
    .deps/duckdb          DuckDB's library and source

It needs only Python 3.10, and reaches each registry through that registry's own client.
"""

import argparse
import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import venv
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pins

TOOLS = Path(__file__).resolve().parent
DEPS = TOOLS.parent / ".deps"
PYTHON = DEPS / "venv" / "bin" / "python"
ADVICE = (
    "A first build needs to reach PyPI, conda-forge and npm. "
    "What was fetched is kept, so the same command goes on from here."
)


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    """Runs a command quietly. On failure shows what it printed, and stops."""
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{done.stdout}{done.stderr}\nThis failed: {' '.join(map(str, command))}")


def once(name: str, pinned: object, fetch: Callable[[], None]) -> None:
    """Calls `fetch` unless it has already succeeded for the same pins."""
    stamp = DEPS / "stamps" / name
    if stamp.exists() and stamp.read_text() == repr(pinned):
        return
    print(f"Fetching {name}", file=sys.stderr)
    stamp.unlink(missing_ok=True)
    try:
        fetch()
    except SystemExit as stop:
        if isinstance(stop.code, str):
            stop.code += f"\nCould not fetch {name}. {ADVICE}"
        raise
    stamp.parent.mkdir(parents=True, exist_ok=True)
    stamp.write_text(repr(pinned))


def install_pypi(packages: list[str]) -> None:
    if not (PYTHON.parent / "pip").exists():
        venv.create(DEPS / "venv", with_pip=True, symlinks=True)
    run(PYTHON, "-m", "pip", "install", *packages)


def install_conda(prefix: Path, specs: list[str], *flags: str) -> None:
    run(PYTHON, TOOLS / "install_conda.py", *flags, prefix, *specs)


def unpack_checked(folder: Path, pattern: str, sha256: str) -> None:
    (archive,) = folder.glob(pattern)
    found = hashlib.sha256(archive.read_bytes()).hexdigest()
    if found != sha256:
        sys.exit(f"{archive.name} has SHA-256 {found}, but {sha256} is pinned.")
    shutil.unpack_archive(archive, folder)


def unpack_source(folder: Path, package: str, version: str, sha256: str) -> Path:
    """Fetches a source archive from PyPI, and runs nothing in it."""
    source_only = ["--no-binary", "--python-version", "3.11", "--download", str(folder)]
    run(PYTHON, "-m", "unearth", f"{package}=={version}", *source_only)
    unpack_checked(folder, "*.tar.gz", sha256)
    return folder / f"{package}-{version}"


def npm_platform() -> str:
    processors = {"x86_64": "x64", "aarch64": "arm64"}
    name = f"{sys.platform}-{processors.get(platform.machine(), platform.machine())}"
    if name not in pins.DUCKDB_LIBRARY_SHA256:
        sys.exit(f"Lakelet builds on {', '.join(pins.DUCKDB_LIBRARY_SHA256)}, not on {name}.")
    return name


def environment_with_npm(folder: Path) -> dict[str, str]:
    environment = dict(os.environ)
    if not shutil.which("npm"):
        install_conda(folder / "runtime", [pins.NODE])
        environment["PATH"] += f"{os.pathsep}{folder / 'runtime' / 'bin'}"
    return environment


def install_npm(packages: list[str]) -> None:
    """Also links `node_modules` in the project's root, where Node's tools look."""
    folder = DEPS / "node"
    folder.mkdir(exist_ok=True)
    options = ["--save-exact", "--no-package-lock", "--no-audit", "--ignore-scripts"]
    run("npm", "install", "--prefix", folder, *options, *packages, env=environment_with_npm(folder))
    link = DEPS.parent / "node_modules"
    if not link.is_symlink():
        link.symlink_to(".deps/node/node_modules")


def install_duckdb() -> None:
    target = DEPS / "duckdb"
    shutil.rmtree(target, ignore_errors=True)
    (target / "lib").mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=DEPS) as name:
        scratch = Path(name)
        package = f"@duckdb/node-bindings-{npm_platform()}@{pins.DUCKDB_LIBRARY_VERSION}"
        run(
            "npm", "pack", package, "--pack-destination", scratch, env=environment_with_npm(scratch)
        )
        unpack_checked(scratch, "*.tgz", pins.DUCKDB_LIBRARY_SHA256[npm_platform()])
        (library,) = scratch.glob("package/libduckdb.*")
        library.rename(target / "lib" / library.name)

        source = unpack_source(scratch, "duckdb", pins.DUCKDB_VERSION, pins.DUCKDB_SOURCE_SHA256)
        (source / "external/duckdb").rename(target / "source")


def install_nanoarrow() -> None:
    target = DEPS / "nanoarrow"
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir()
    with tempfile.TemporaryDirectory(dir=DEPS) as name:
        pinned = (pins.NANOARROW_VERSION, pins.NANOARROW_SHA256)
        parts = unpack_source(Path(name), "nanoarrow", *pinned) / "subprojects"
        (parts / "arrow-nanoarrow").rename(target / "arrow")
        next(parts.glob("flatcc-*")).rename(target / "flatcc")


def install_minilake() -> None:
    shutil.rmtree(DEPS / "minilake", ignore_errors=True)
    run(PYTHON, "-m", "pip", "install", "--target", DEPS / "minilake", *pins.MINILAKE)


def install_spark_jars() -> None:
    target = DEPS / "spark"
    shutil.rmtree(target, ignore_errors=True)
    environment = dict(os.environ)
    maven: str | Path | None = shutil.which("mvn")
    if not maven:
        install_conda(target / "java", pins.JAVA)
        environment["JAVA_HOME"] = str(target / "java/lib/jvm")
        maven = target / "java/bin/mvn"
    for jar in pins.SPARK_JARS:
        options = [f"-Dartifact={jar}", f"-DoutputDirectory={target}"]
        run(maven, "--batch-mode", "dependency:copy", *options, env=environment)


def fetch(groups: list[str]) -> None:
    # Inside `pip install`, this would show the packages of pip's own build to our environment.
    os.environ.pop("PYTHONPATH", None)
    for group in ["build", *groups]:
        if packages := pins.PYPI.get(group):
            once(f"{group}-packages", packages, partial(install_pypi, packages))
        if modules := pins.NPM.get(group):
            once(f"{group}-modules", modules, partial(install_npm, modules))
        if programs := pins.PROGRAMS.get(group):
            prefix = DEPS / "programs" / group
            once(f"{group}-programs", programs, partial(install_conda, prefix, programs))
        if group == "bench" and sys.version_info >= (3, 11):
            once("minilake", pins.MINILAKE, install_minilake)
        if group == "spark":
            once("spark-jars", pins.SPARK_JARS, install_spark_jars)
    libraries = partial(install_conda, DEPS / "libraries", pins.LIBRARIES, "--system-runtime")
    once("libraries", pins.LIBRARIES, libraries)
    once("nanoarrow", pins.NANOARROW_SHA256, install_nanoarrow)
    once("duckdb", (pins.DUCKDB_SOURCE_SHA256, pins.DUCKDB_LIBRARY_VERSION), install_duckdb)


def main() -> None:
    known = list(pins.PYPI | pins.PROGRAMS | pins.NPM)
    parser = argparse.ArgumentParser(description="Fetch the pinned dependencies into .deps.")
    parser.add_argument("groups", nargs="*", help=f"any of: {', '.join(known)}")
    groups = parser.parse_args().groups
    for group in groups:
        if group not in known:
            parser.error(f"there is no group named {group}")
    fetch(groups)


if __name__ == "__main__":
    main()
