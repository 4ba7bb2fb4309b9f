"""Starts Spark with Delta Lake on this machine, for tests and benchmarks."""

import os
import sys
from pathlib import Path
from typing import Any

JARS = Path(__file__).resolve().parent.parent / ".deps/spark"


def start_spark(scratch: Path) -> Any:
    """A session tuned for a few cores. `fetch_deps.py spark` installs what it needs."""
    from pyspark.sql import SparkSession

    if (JARS / "java").exists():
        os.environ["JAVA_HOME"] = str(JARS / "java/lib/jvm")
    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    cores = str(os.cpu_count())
    settings = {
        "spark.driver.extraClassPath": os.pathsep.join(map(str, JARS.glob("*.jar"))),
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.databricks.delta.snapshotPartitions": cores,
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": cores,
        "spark.sql.sources.parallelPartitionDiscovery.parallelism": cores,
        "spark.sql.warehouse.dir": str(scratch),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    return spark
