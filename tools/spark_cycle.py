"""The cycle of Delta upkeep as notebooks written for minilake do it, for a test and a benchmark.

Spark does the Delta work, in one job for each step, and SQL only measures. The server needs
`--no-auth --ephemeral`.
"""

import base64
import json
import time
from typing import Any

import requests

DELTA = "io.delta:delta-spark_2.12:3.2.1"

SESSION = """
import json
from pyspark.sql import SparkSession, functions as F
spark = (
    SparkSession.builder.appName("cycle")
    .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
    .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
    .config("spark.databricks.delta.retentionDurationCheck.enabled", "false")
    .getOrCreate()
)
table = f"delta.`{path}`"
"""

APPEND = """
for first in range(0, 10_000, 200):
    spark.range(first, first + 200, numPartitions=1).selectExpr(
        "id", "array('north', 'east', 'south', 'west')[CAST(id % 4 AS INT)] AS region",
        "id * 7 % 997 AS customer", "id * 13 % 50000 / 100 AS amount",
    ).write.format("delta").mode("append").partitionBy("region").save(path)
answer = None
"""

OPTIMIZE = """
metrics = spark.sql(f"OPTIMIZE {table}").select("metrics.*").first()
versions = spark.sql(f"DESCRIBE HISTORY {table}").count()
first_rows = spark.read.format("delta").option("versionAsOf", 0).load(path).count()
answer = [metrics.numFilesRemoved, metrics.numFilesAdded, versions, first_rows]
"""

ZORDER = """
spark.sql(f"OPTIMIZE {table} WHERE region = 'west' ZORDER BY (customer, amount)")
answer = None
"""

VACUUM = """
answer = [spark.sql(f"VACUUM {table} RETAIN 0 HOURS DRY RUN").count()]
spark.sql(f"VACUUM {table} RETAIN 0 HOURS")
try:
    spark.read.format("delta").option("versionAsOf", 0).load(path).agg(F.sum("amount")).first()
except Exception:
    answer.append("version 0 is gone")
"""


class Cycle:
    def __init__(self, host: str, data_folder: str) -> None:
        from databricks.sdk import WorkspaceClient

        self.host = host
        self.path = f"{data_folder}/cycle/events"
        self.client = WorkspaceClient(host=host, token="any will do")
        self.call("GET", "/_minilake/health")
        self.call("POST", "/_minilake/reset")
        self.warehouse = self.call("POST", "/api/2.0/sql/warehouses", name="cycle")["id"]
        self.client.catalogs.create("lake")
        self.client.schemas.create("upkeep", "lake")
        names = {"catalog_name": "lake", "schema_name": "upkeep", "name": "events"}
        kind = {"table_type": "EXTERNAL", "data_source_format": "DELTA"}
        self.call(
            "POST", "/api/2.1/unity-catalog/tables", storage_location=self.path, **names, **kind
        )

    def call(self, method: str, route: str, **fields: object) -> Any:
        where = {"params" if method == "GET" else "json": fields}
        response = requests.request(method, self.host + route, timeout=60, **where)  # type: ignore[arg-type]
        if not response.ok:
            raise RuntimeError(response.text)
        return response.json()

    def row(self, sql: str) -> list[str]:
        reply = self.client.statement_execution.execute_statement(sql, self.warehouse)
        if not reply.result or not reply.result.data_array:
            raise RuntimeError(reply.status)
        return reply.result.data_array[0]

    def spark(self, name: str, code: str) -> Any:
        script = f"path = {self.path!r}\n{SESSION}{code}print('answer', json.dumps(answer))\n"
        file, content = f"/Shared/notebook/{name}.py", base64.b64encode(script.encode()).decode()
        source = {"format": "SOURCE", "language": "PYTHON", "overwrite": True}
        self.call("POST", "/api/2.0/workspace/import", path=file, content=content, **source)
        libraries = [{"maven": {"coordinates": DELTA}}]
        task = {
            "task_key": name,
            "spark_python_task": {"python_file": file},
            "libraries": libraries,
        }
        job = self.call("POST", "/api/2.2/jobs/create", name=name, tasks=[task])
        run = {"run_id": self.call("POST", "/api/2.2/jobs/run-now", **job)["run_id"]}
        while (state := self.call("GET", "/api/2.2/jobs/runs/get", **run)["state"])[
            "life_cycle_state"
        ] != "TERMINATED":
            time.sleep(0.1)
        logs = self.call("GET", "/api/2.2/jobs/runs/get-output", **run)["logs"]
        if state["result_state"] != "SUCCESS":
            raise RuntimeError(logs)
        return json.loads(logs.rpartition("answer ")[2].splitlines()[0])

    def measure(self) -> list[object]:
        """Files on disk, live files, commits, and the sum of the amounts."""
        log = f"read_json('{self.path}/_delta_log/*.json', filename=true, union_by_name=true)"
        (on_disk,) = self.row(f"SELECT count(*) FROM glob('{self.path}/**/part-*.parquet')")
        adds, commits = self.row(f"SELECT count(add), count(DISTINCT filename) FROM {log}")
        live = adds
        if int(commits) > 50:
            gone = f"add.path IN (SELECT remove.path FROM {log} WHERE remove IS NOT NULL)"
            live, _ = self.row(
                f"SELECT count(add) FILTER (WHERE NOT {gone}), sum(add.size) FROM {log}"
            )
        (amount,) = self.row("SELECT round(sum(amount), 2) FROM lake.upkeep.events")
        return [int(on_disk), int(live), int(commits), float(amount)]

    def run(self) -> dict[str, tuple[Any, list[object]]]:
        """For each step, what Spark said and what SQL then found."""
        steps = {"append": APPEND, "optimize": OPTIMIZE, "zorder": ZORDER, "vacuum": VACUUM}
        return {name: (self.spark(name, code), self.measure()) for name, code in steps.items()}
