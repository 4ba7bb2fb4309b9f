"""Installs conda-forge packages into a prefix. Run by `fetch_deps.py`, inside its environment."""

import argparse
import asyncio
import os

import rattler

# Lakelet runs on the system's C++ runtime, which a host process such as Python has already loaded.
COMPILER_RUNTIMES = {"libcxx", "libgcc", "libgomp", "libstdcxx", "_openmp_mutex"}


async def install(prefix: str, specs: list[str], system_runtime: bool) -> None:
    records = await rattler.solve(
        ["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect()
    )
    if system_runtime:
        records = [each for each in records if each.name.normalized not in COMPILER_RUNTIMES]
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix")
    parser.add_argument("specs", nargs="+")
    parser.add_argument("--system-runtime", action="store_true")
    arguments = parser.parse_args()
    asyncio.run(install(arguments.prefix, arguments.specs, arguments.system_runtime))
    # Now and then one of rattler's threads crashes an interpreter that is shutting down.
    os._exit(0)
