"""A task's libraries. Python's are installed at once, and Java's when Spark starts."""

import os
import re
import sys
from pathlib import Path

from lakelet_host import HostError
from lakelet_host.order import Order
from lakelet_host.server import Server


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def add_to_path(folder: Path, position: int = 1) -> None:
    """For this process and its children, Spark's workers among them. The task's folder is at 0."""
    sys.path.insert(position, str(folder))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(folder), os.getenv("PYTHONPATH")]))


class Libraries:
    def __init__(self, server: Server, scratch: Path) -> None:
        self.server = server
        self.scratch = scratch
        self.delta = ""  # Maven coordinates, if a version is asked for
        self.pyspark = ""
        self.maven: list[tuple[str, str, list[str]]] = []  # coordinates, repository, exclusions
        self.jars: list[str] = []

    def install(self, order: Order) -> None:
        by_index: dict[str, list[str]] = {"": []}
        for library in order["libraries"]:
            match library:
                case {"pypi": {"package": str(package)} as pypi}:
                    by_index.setdefault(pypi.get("repo") or "", []).append(package)
                case {"whl": str(path)}:
                    by_index[""].append(path)
                case {"requirements": str(path)}:
                    by_index[""] += ["-r", path]
                case {"maven": {"coordinates": str(name)}} if name.startswith("io.delta:delta-"):
                    if not name.startswith("io.delta:delta-storage:"):
                        self.delta = name
                case {"maven": {"coordinates": str(name)} as maven}:
                    self.maven.append((name, maven.get("repo") or "", maven.get("exclusions", [])))
                case {"jar": str(path)}:
                    self.jars.append(self.local(path))
                case _:
                    kinds = "pypi, whl, requirements, maven or jar"
                    raise HostError(f"Lakelet cannot install the library {library}. Use {kinds}")
        self.jars += map(self.local, order["environment"].get("java_dependencies", []))
        for line in order["environment"].get("dependencies", []):
            by_index[""] += line.split(maxsplit=1) if line.startswith("-") else [line]
        for index, arguments in by_index.items():
            self.pip_install(arguments, ["--index-url", index] if index else [])

    def pip_install(self, arguments: list[str], options: list[str]) -> None:
        """`arguments` are as for `pip install`, and their files are a workspace's."""
        is_file = re.compile(r"/|dbfs:|file:|\.\.?/").match
        arguments = [self.local(each) if is_file(each) else each for each in arguments]
        # A wheel of the user's changes often, so only what it depends on is kept.
        wheels = [each for each in arguments if each.startswith("/") and each.endswith(".whl")]
        unpacked = dict(map(self.unpack, wheels))
        for requirements in unpacked.values():
            arguments += [each for each in requirements if self.name_of(each) not in unpacked]
        arguments = [each for each in arguments if each not in wheels and not self.is_spark(each)]
        if not arguments:
            return
        from lakelet_host import cache

        files = [Path(each) for each in arguments if each.startswith("/")]
        contents = [each.read_bytes() if each.is_file() else self.scratch for each in files]
        doing = f"Installing {' '.join(arguments)[:200]}"
        add_to_path(cache.packages(doing, [*options, *arguments], contents), 1 + len(wheels))

    def local(self, path: str) -> str:
        absolute = f"file:{Path(path).resolve()}" if path.startswith(".") else path
        return str(self.server.get("/lakelet/code-path", path=absolute)["path"])

    def unpack(self, wheel: str) -> tuple[str, list[str]]:
        """Returns its name, and what it requires without extras."""
        import importlib.metadata
        import tempfile
        import zipfile

        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        try:
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(folder)
            (package,) = importlib.metadata.distributions(path=[str(folder)])
        except (zipfile.BadZipFile, ValueError) as error:
            raise HostError(f"{Path(wheel).name} is not a wheel: {error}") from None
        add_to_path(folder)
        needs = [each for each in package.requires or [] if not re.search(r"\bextra *==", each)]
        return canonical(package.name), needs

    @staticmethod
    def name_of(requirement: str) -> str:
        return canonical(re.split(r"[^\w.-]", requirement)[0])

    def is_spark(self, requirement: str) -> bool:
        """Spark comes with its jars, so a requirement for it only chooses the version."""
        name = self.name_of(requirement)
        version = "".join(re.findall(r"==\s*(\d+\.\d+\.\d+)\s*$", requirement))
        if name == "pyspark" and version:
            self.pyspark = version
        elif name == "delta-spark" and version:
            self.delta = self.delta or f"io.delta:delta-spark_2.13:{version}"
        return name in ("pyspark", "delta-spark", "databricks-connect")
