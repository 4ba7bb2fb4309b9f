"""The configuration of a task's Spark, whoever builds the session."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from lakelet_host import CARRIED
from lakelet_host.spark import install

if TYPE_CHECKING:
    from lakelet_host.task import Task

PLUGIN = "org.apache.spark.sql.lakelet"
DRIVER_GIGABYTES = 4


def gigabytes_of_memory() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 30


def defaults(task: "Task", master: str) -> dict[str, str]:
    """As on Databricks, and sized for one machine."""
    settings = {
        "spark.app.name": task.order["task_key"],
        "spark.driver.memory": f"{max(1, min(DRIVER_GIGABYTES, gigabytes_of_memory() // 4))}g",
        "spark.sql.defaultCatalog": "main",
        # With this, a Python function of a column from Parquet hangs Spark 4.2.0.
        "spark.sql.execution.arrow.pythonUDF.columnarInput.enabled": "false",
        # Delta's parser loses the parameters that Spark 4.1 and later would hand to it.
        "spark.sql.legacy.parameterSubstitution.constantsOnly": "true",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.sources.default": "delta",
        "spark.sql.warehouse.dir": str(task.scratch / "warehouse"),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    if re.match(r"local|spark://(127\.|localhost:)", master):
        cores = str(os.cpu_count())
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        settings |= {
            "spark.databricks.delta.snapshotPartitions": cores,
            "spark.driver.host": "127.0.0.1",
            "spark.sql.shuffle.partitions": cores,
            "spark.sql.sources.parallelPartitionDiscovery.parallelism": cores,
        }
    if master.startswith("local"):
        # Without a secret, any user of the machine could talk to the driver's ports.
        settings |= {"spark.authenticate": "true", "spark.local.dir": str(task.scratch)}
    return settings


def jars_of(task: "Task", spark: install.Spark, packages: str) -> list[Path]:
    named: list[tuple[str, str, list[str]]] = [
        (each.strip(), "", []) for each in packages.split(",") if each.strip()
    ]
    jars = [*spark.jars, *map(Path, task.libraries.jars)]
    for coordinates, repository, exclusions in [*task.libraries.maven, *named]:
        if not re.match(r"io\.delta:delta-(spark_|core_|storage:)", coordinates):
            jars += install.maven(spark.home, [coordinates], repository, tuple(exclusions))
    return jars


def settings_for(task: "Task", spark: install.Spark, given: dict[str, str]) -> dict[str, str]:
    """`given` is what the code asks for. It cannot take away the catalog or the log store."""
    given = task.with_secrets("spark_conf") | given
    asked = given.get("spark.master", "")
    master = task.order["spark_master"] or (asked if asked.startswith("local") else "local[*]")
    settings = defaults(task, master) | given
    for name in ("spark.delta.logStore.class", "delta.logStore.class", "spark.remote"):
        settings.pop(name, None)

    def extend(name: str, separator: str, items: list[str]) -> None:
        own = filter(None, map(str.strip, settings.get(name, "").split(separator)))
        settings[name] = separator.join(dict.fromkeys([*items, *own]))

    jars = [str(jar) for jar in jars_of(task, spark, settings.pop("spark.jars.packages", ""))]
    extend("spark.driver.extraClassPath", os.pathsep, [*jars, str(CARRIED / "spark")])
    extensions = ["io.delta.sql.DeltaSparkSessionExtension", f"{PLUGIN}.Extensions"]
    extend("spark.sql.extensions", ",", extensions)
    if not master.startswith("local"):
        extend("spark.jars", ",", [Path(jar).as_uri() for jar in jars])
        extend("spark.executor.extraClassPath", os.pathsep, jars)
        settings.setdefault("spark.executorEnv.PYTHONPATH", os.environ["PYTHONPATH"])
    options = settings.get("spark.driver.extraJavaOptions", "")
    return settings | {
        "spark.master": master,
        "spark.driver.extraJavaOptions": f'"-Djava.io.tmpdir={task.scratch}" {options}',
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.catalog.main": f"{PLUGIN}.Catalog",
        "spark.delta.logStore.file.impl": f"{PLUGIN}.LinkingLogStore",
        "spark.delta.logStore.dbfs.impl": f"{PLUGIN}.LinkingLogStore",
        "spark.hadoop.fs.file.impl": f"{PLUGIN}.LocalFiles",
        "spark.hadoop.fs.dbfs.impl": f"{PLUGIN}.Dbfs",
    }
