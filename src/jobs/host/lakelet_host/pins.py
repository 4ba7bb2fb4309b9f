"""The version of everything that is fetched on first use."""

DELTA = "io.delta:delta-spark_4.2_2.13:4.4.1"

# The PySpark for each line of Spark.
PYSPARK = {"3.5": "3.5.3", "4.0": "4.0.1", "4.1": "4.1.1", "4.2": "4.2.0"}

# The line of Spark that each line of Delta is built for, unless its artifact's name says another.
SPARK_OF_DELTA = {
    "3.0": "3.5",
    "3.1": "3.5",
    "3.2": "3.5",
    "3.3": "3.5",
    "4.0": "4.0",
    "4.1": "4.1",
    "4.2": "4.1",
    "4.3": "4.1",
    "4.4": "4.2",
}

# The Delta for a task that names only a PySpark of an older line.
DELTA_OF_SPARK = {"3.5": "3.3.2", "4.0": "4.0.1", "4.1": "4.1.0"}

# What the Python package delta-spark needs beside PySpark.
WITH_DELTA = ["importlib-metadata==8.7.0", "zipp==3.23.0"]

# The same as the extra `lab` in pyproject.toml.
LAB = [
    "databricks-sdk==0.180.0",
    "ipykernel==7.4.0",
    "jupyterlab==4.7.0",
    "matplotlib==3.11.2; python_version >= '3.11'",
    "matplotlib==3.10.9; python_version < '3.11'",
]
