"""A task that uses the catalog from Spark in every way, beside Lakelet's own engine."""

import json
import os
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from delta import DeltaTable, configure_spark_with_delta_pip
from pyspark.sql import SparkSession

warehouse, folder = sys.argv[1:]
unsafe = SparkSession.builder.config("spark.delta.logStore.class", "io.delta.storage.LocalLogStore")
spark = configure_spark_with_delta_pip(unsafe.master("local[2]")).getOrCreate()


def lakelet(statement):
    request = urllib.request.Request(
        os.environ["DATABRICKS_HOST"] + "/api/2.0/sql/statements",
        json.dumps({"statement": statement, "warehouse_id": warehouse}).encode(),
        {"Authorization": "Bearer " + os.environ["DATABRICKS_TOKEN"], "Content-Type": "text/json"},
    )
    reply = json.load(urllib.request.urlopen(request))
    assert reply["status"]["state"] == "SUCCEEDED", reply
    return [row[0] for row in reply["result"].get("data_array", [])]


def firsts(frame):
    return sorted(row[0] for row in frame.collect())


def error_of(work):
    try:
        work()
    except Exception as error:
        return str(error)
    raise AssertionError("It should have failed")


# Names that Lakelet makes in mid-job.
lakelet("CREATE CATALOG shop")
lakelet("CREATE TABLE shop.default.orders AS SELECT id FROM range(3)")
assert firsts(spark.table("shop.default.orders")) == [0, 1, 2]
lakelet("INSERT INTO shop.default.orders VALUES (3)")
lakelet("CREATE VIEW shop.default.odd AS SELECT id FROM shop.default.orders WHERE id % 2 = 1")
assert firsts(spark.sql("SELECT id FROM shop.default.odd")) == [1, 3]
assert firsts(spark.sql("SELECT id FROM shop.default.orders VERSION AS OF 0")) == [0, 1, 2]
assert "TABLE_OR_VIEW_NOT_FOUND" in error_of(lambda: spark.table("main.default.nothing"))

# And that Spark makes.
spark.range(2).write.saveAsTable("plain")
with ThreadPoolExecutor() as threads:
    threads.submit(spark.range(5, 7).write.mode("append").saveAsTable, "plain").result()
assert lakelet("SELECT id FROM plain ORDER BY 1") == ["0", "1", "5", "6"]
assert "ALREADY_EXISTS" in error_of(lambda: spark.range(1).write.saveAsTable("plain"))
spark.range(8, 9).write.mode("overwrite").saveAsTable("main.default.plain")
merge = (
    DeltaTable.forName(spark, "plain")
    .alias("t")
    .merge(spark.range(8, 10).alias("s"), "t.id = s.id")
)
merge.whenNotMatchedInsertAll().execute()
assert lakelet("SELECT id FROM plain ORDER BY 1") == ["8", "9"]
assert "not parquet" in error_of(lambda: spark.range(1).write.format("parquet").saveAsTable("p"))
broken = "CREATE TABLE broken AS SELECT id, assert_true(id < 1) IS NULL AS ok FROM range(2)"
assert "is not true" in error_of(lambda: spark.sql(broken))

spark.sql("CREATE CATALOG IF NOT EXISTS other")
spark.sql("USE CATALOG other")
spark.sql("CREATE SCHEMA `é x` COMMENT 'made by Spark'")
spark.sql("USE SCHEMA `é x`")
spark.sql(f"CREATE TABLE first (id BIGINT, day DATE) PARTITIONED BY (day) LOCATION '{folder}/a b'")
spark.sql("ALTER TABLE first ADD COLUMN note STRING")
spark.sql("ALTER TABLE first RENAME TO second")
lakelet("INSERT INTO other.`é x`.second (id, note) VALUES (1, 'n')")
assert firsts(spark.sql(f"SELECT note FROM delta.`{folder}/a b`")) == ["n"]
assert spark.sql("DESCRIBE HISTORY second").count() == 3
assert [row.tableName for row in spark.sql("SHOW TABLES").collect()] == ["second"]
spark.sql("DROP TABLE second")
assert not spark.catalog.tableExists("second")

# Volumes and DBFS, with a stream's checkpoint in one.
spark.sql("CREATE VOLUME main.default.v")
volume = "/Volumes/main/default/v"
spark.range(2).selectExpr("id", "id AS part").write.partitionBy("part").csv(
    f"{volume}/csv", header=True
)
assert lakelet(f"SELECT count(*) FROM read_csv('{volume}/csv/*/*.csv')") == ["2"]
for scheme in ("", "dbfs:"):
    files = spark.read.csv(f"{scheme}{volume}/csv", header=True)
    assert firsts(files.select("part")) == [0, 1]
spark.range(4).write.save("dbfs:/by/path")
assert lakelet("SELECT count(*) FROM delta.`dbfs:/by/path`") == ["4"]
stream = spark.readStream.table("shop.default.orders").writeStream.trigger(availableNow=True)
stream.option("checkpointLocation", f"{volume}/checkpoint").toTable(
    "main.default.copy"
).awaitTermination()
assert lakelet("SELECT count(*) FROM main.default.copy") == ["4"]
assert not Path("/Volumes/main").exists()

# In a statement that Lakelet runs for Spark, None is NULL, and so no name.
create = "CREATE VOLUME IDENTIFIER(:name)"
spark.sql(create, args={"name": "main.default.named"})
error_of(lambda: spark.sql(create, args={"name": None}))
assert firsts(spark.sql("SHOW VOLUMES IN main.default").select("volume_name")) == ["named", "v"]

print("Spark", spark.version)
