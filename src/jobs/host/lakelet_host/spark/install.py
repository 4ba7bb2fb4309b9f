"""Fetches PySpark and Delta's jars by name, and compiles our plugin for that pair."""

import importlib.metadata
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from lakelet_host import CARRIED, HostError, cache, pins

GET_JAVA = (
    "Install Java 17 (openjdk-17-jre-headless on Debian and Ubuntu, openjdk@17 in Homebrew, or "
    "openjdk=17 from conda-forge), and put it on the PATH or set JAVA_HOME"
)


class Spark(NamedTuple):
    version: str
    delta: str  # Maven coordinates
    home: Path  # the package pyspark
    python_folders: list[Path]
    jars: list[Path]


def line_of(version: str) -> str:
    return ".".join(version.split(".")[:2])


def choose(delta: str, pyspark: str) -> tuple[str, str]:
    """The Delta and the PySpark that go together. Either may be empty."""
    if not delta and line_of(pyspark) in pins.DELTA_OF_SPARK:
        delta = f"io.delta:delta-spark_2.13:{pins.DELTA_OF_SPARK[line_of(pyspark)]}"
    named = re.fullmatch(
        r"io\.delta:delta-spark(?:_(\d\.\d))?_2\.1[23]:(\d+\.\d+\.\d+)", delta or pins.DELTA
    )
    line = named and (named[1] or pins.SPARK_OF_DELTA.get(line_of(named[2])))
    if not named or line not in pins.PYSPARK:
        known = f"Delta 3.0 to {max(pins.SPARK_OF_DELTA)}, such as {pins.DELTA}"
        raise HostError(f"Lakelet knows no Spark for {delta}. It runs {known}")
    if pyspark and line_of(pyspark) != line:
        raise HostError(f"{named[0]} is for Spark {line}, and not for pyspark=={pyspark}")
    # PyPI's Spark 3 is built for Scala 2.12 alone.
    delta = named[0].replace("_2.13:", "_2.12:") if line == "3.5" else named[0]
    return delta, pyspark or pins.PYSPARK[line]


def java() -> str:
    home = os.environ.get("JAVA_HOME")
    found = shutil.which(f"{home}/bin/java" if home else "java")
    if not found:
        raise HostError(
            f"Spark needs Java, and there is none{f' in {home}' if home else ''}. {GET_JAVA}"
        )
    return found


def check_java() -> None:
    said = cache.run(f"{GET_JAVA}. java -version", java(), "-version")
    version = re.search(r'version "(\d+)', said)
    if version and int(version[1]) < 17:
        raise HostError(f"Spark needs Java 17 or later, and {java()} is older. {GET_JAVA}")


def install(delta: str, pyspark: str = "") -> Spark:
    delta, version = choose(delta, pyspark)
    java()
    python_folders = []
    own = next(iter(importlib.metadata.distributions(name="pyspark")), None)
    if own is not None and own.version == version:
        home = Path(str(own.locate_file("pyspark")))
    else:
        python_folders.append(
            cache.packages(f"Installing PySpark {version}", [f"pyspark=={version}"])
        )
        home = python_folders[0] / "pyspark"

    delta_version = delta.rpartition(":")[2]
    bindings = ["--no-deps", f"delta-spark=={delta_version}", *pins.WITH_DELTA]
    python_folders.append(cache.packages(f"Installing delta-spark {delta_version}", bindings))
    jars = maven(home, [delta, f"io.delta:delta-storage:{delta_version}"], alone=True)
    return Spark(version, delta, home, python_folders, [*jars, plugin(home, version, jars)])


def maven(
    home: Path,
    coordinates: list[str],
    repository: str = "",
    exclusions: tuple[str, ...] = (),
    alone: bool = False,
) -> list[Path]:
    """Jars from Maven Central or `repository`, through the Ivy that Spark has.

    Unless `alone`, what they depend on comes too, except for what is part of Spark.
    """
    for each in coordinates:
        if not re.fullmatch(r"[\w.-]+:[\w.-]+:[\w.+-]+", each):
            raise HostError(f"The Maven library '{each}' is not written group:artifact:version")

    def make(folder: Path) -> None:
        check_java()
        settings = ElementTree.Element("ivysettings")
        ElementTree.SubElement(settings, "settings", defaultResolver="all")
        chain = ElementTree.SubElement(
            ElementTree.SubElement(settings, "resolvers"), "chain", name="all"
        )
        # The variable is Spark's own, for a mirror of Maven Central.
        roots = [*filter(None, [repository]), os.environ.get("DEFAULT_ARTIFACT_REPOSITORY")]
        for number, root in enumerate(roots):
            place = {"root": root} if root else {}
            ElementTree.SubElement(chain, "ibiblio", place, name=f"r{number}", m2compatible="true")

        module = ElementTree.Element("ivy-module", version="2.0")
        ElementTree.SubElement(module, "info", organisation="lakelet", module="task")
        needs = ElementTree.SubElement(module, "dependencies")
        for each in coordinates:
            names = dict(zip(["org", "name", "rev"], each.split(":"), strict=True))
            transitive = str(not alone).lower()
            ElementTree.SubElement(
                needs, "dependency", names, conf="default", transitive=transitive
            )
        for each in ["org.scala-lang:scala-library", "org.apache.spark:spark-core_*", *exclusions]:
            group, _, artifact = each.partition(":")
            names = {"org": group, "module": artifact.replace("*", ".*") or ".*"}
            ElementTree.SubElement(needs, "exclude", names, matcher="regexp")

        with tempfile.TemporaryDirectory(dir=folder) as work:
            ElementTree.ElementTree(settings).write(f"{work}/settings.xml")
            ElementTree.ElementTree(module).write(f"{work}/ivy.xml")
            cache.run(
                f"Fetching {' and '.join(coordinates)} from Maven",
                *(java(), "-jar", next((home / "jars").glob("ivy-*.jar"))),
                *("-settings", f"{work}/settings.xml", "-ivy", f"{work}/ivy.xml", "-cache", work),
                *(
                    "-retrieve",
                    f"{folder}/[organisation].[artifact]-[revision](-[classifier]).[ext]",
                ),
                is_shown=lambda line: "[SUCCESSFUL" in line,
            )

    key = cache.digest(coordinates, repository, exclusions, alone)
    return sorted(cache.once(f"jars/{key}", f"Fetching {coordinates[0]}", make).glob("*.jar"))


def plugin(home: Path, version: str, delta_jars: list[Path]) -> Path:
    """Spark comes with Scala's compiler, so this needs no JDK, and fits each version."""
    sources = sorted((CARRIED / "spark").glob("*.scala"))

    def make(folder: Path) -> None:
        classes = os.pathsep.join([f"{home}/jars/*", *map(str, delta_jars)])
        warnings = cache.run(
            "Compiling Lakelet's plugin for Spark",
            *(java(), "-XX:TieredStopAtLevel=1", "-cp", classes, "scala.tools.nsc.Main"),
            *("-usejavacp", "-Xlint", "-Wconf:cat=deprecation:s", "-d", folder / "lakelet.jar"),
            *sources,
        )
        (folder / "warnings.txt").write_text(warnings)

    key = cache.digest(version, [jar.name for jar in delta_jars], [x.read_bytes() for x in sources])
    return cache.once(f"plugins/{key}", "Compiling the plugin for Spark", make) / "lakelet.jar"
