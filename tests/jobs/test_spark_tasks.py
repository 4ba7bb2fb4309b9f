"""Tasks on real Spark, which shares the catalog and cannot overwrite a commit."""

import contextlib
import os
import random
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from job_runs import Jobs, result
from running_server import ROOT, until

from spark_cycle import DELTA, Cycle


@pytest.mark.parametrize(("delta", "version"), [(None, "4.2.0"), (DELTA, "3.5.3")])
def test_spark_shares_the_catalog(jobs, tmp_path, delta, version):
    code = Path(__file__).with_name("catalog_task.py").read_text()
    libraries = [{"maven": {"coordinates": delta}}] if delta else []
    task = jobs.python("a", code, jobs.server.warehouse, str(tmp_path), libraries=libraries)
    assert f"Spark {version}\n" in jobs.succeed(task)["logs"]
    tables = jobs.server.call("GET", "/api/2.1/unity-catalog/table-summaries?catalog_name=main")
    assert tables["tables"] == [
        {"full_name": f"main.default.{name}", "table_type": "MANAGED"} for name in ("copy", "plain")
    ]
    # With those of shop.default.orders, and none of the table whose query failed.
    assert len(list((jobs.server.home / "tables").iterdir())) == 3
    # The compiler is the plugin's linter.
    warnings = [each.read_text() for each in ROOT.glob(".deps/cache/plugins/*/warnings.txt")]
    assert set(warnings) == {""}


def test_a_notebook_goes_from_lakelet_to_spark_with_its_libraries(jobs):
    libraries = [
        {"pypi": {"package": "inflection==0.5.1"}},
        {"maven": {"coordinates": "com.googlecode.java-diff-utils:diffutils:1.3.0"}},
    ]
    cells = [
        "%sql\nCREATE SCHEMA s; USE SCHEMA s; CREATE TABLE t AS SELECT 'mouse' AS word",
        "%sql\nCREATE TEMP VIEW early AS SELECT * FROM t",
        "%pip install -q humanize==4.12.3",
        """
        import humanize, inflection
        from pyspark.sql import SparkSession, functions as F
        plural = F.udf(lambda word: inflection.pluralize(word))(F.col("word")).alias("words")
        spark.table("early").select(plural).createOrReplaceTempView("late")
        assert isinstance(spark, SparkSession)
        assert spark._jvm.difflib.Patch().getDeltas().size() == 0
        display(spark.sql("SHOW CATALOGS"))
        """,
        "%sql\nINSERT INTO t SELECT concat(words, :suffix) FROM late",
        "dbutils.notebook.exit(humanize.ordinal(spark.table('t').count()))",
    ]
    output = jobs.succeed(
        jobs.notebook("a", *cells, parameters={"suffix": "!"}, libraries=libraries)
    )
    assert output["notebook_output"]["result"] == "2nd"
    assert "|main   |" in output["logs"]
    assert jobs.server.rows("SELECT word FROM s.t ORDER BY 1") == [["mice!"], ["mouse"]]
    missing = [{"pypi": {"package": "inflection==99"}}]
    assert "inflection==99" in jobs.fail(jobs.python("a", "", libraries=missing))["error"]


# Writes 300 commit files through the log store that Delta has chosen.
COMMITS = """
    import os, sys
    folder, jvm = sys.argv[1], spark._jvm
    log = jvm.org.apache.spark.sql.delta.DeltaLog.forTable(spark._jsparkSession, folder)
    for number in range(300):
        lines = jvm.PythonUtils.toSeq(["Spark"]).iterator()
        try:
            path = jvm.org.apache.hadoop.fs.Path(f"file:{folder}/{number}")
            log.store().write(path, lines, False, log.newDeltaHadoopConf())
            print("won", number)
        except Exception as error:
            assert "FileAlreadyExistsException" in str(error), error
"""


def test_spark_never_overwrites_a_commit(jobs, tmp_path):
    (folder := tmp_path / "racing").mkdir()
    (ours := tmp_path / "ours").write_text("Lakelet\n")
    run_id = jobs.submit(jobs.python("a", COMMITS, str(folder)))
    while not any(folder.iterdir()) and not jobs.look(run_id)["end_time"]:
        time.sleep(0.02)
    # Spark's temporary file shows which commit it is about to make. We try for that very one, a
    # little later each time, so as to come between its last look and its rename.
    chance, won = random.Random(1), set()
    deadline = time.monotonic() + 120
    while not (folder / "299").exists() and time.monotonic() < deadline:
        for temporary in folder.glob(".*.tmp"):
            number = int(temporary.name.split(".")[1])
            time.sleep(chance.random() / 500)
            with contextlib.suppress(FileExistsError):
                os.link(ours, folder / str(number))
                won.add(number)
    run = jobs.wait(run_id)
    theirs = set(map(int, re.findall(r"won (\d+)", jobs.output(run)["logs"])))
    assert result(run) == "SUCCESS", jobs.output(run)["logs"]
    assert won, "there was no race"
    assert sorted([*won, *theirs]) == list(range(300))
    assert {(folder / str(number)).read_text() for number in won} == {"Lakelet\n"}


def test_the_cycle_in_minilakes_manner(start):
    server = start("--no-auth", "--ephemeral")
    cycle = Cycle(server.url, str(server.home / "data"))
    amount = sum(i * 13 % 50000 for i in range(10_000)) / 100
    assert cycle.run() == {
        "append": (None, [200, 200, 50, amount]),
        "optimize": ([200, 4, 51, 200], [204, 4, 51, amount]),
        "zorder": (None, [205, 4, 52, amount]),
        "vacuum": ([201, "version 0 is gone"], [4, 4, 54, amount]),
    }
    columns = cycle.client.tables.get("lake.upkeep.events").columns
    assert [column.name for column in columns] == ["id", "region", "customer", "amount"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def cluster(setup, tmp_path):
    """A standalone master with two workers of one core each."""
    home = Path(re.search(r"is ready, with .*, in (.*)", setup("spark"))[1])
    port = free_port()
    master = f"spark://127.0.0.1:{port}"
    variables = {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
    }
    processes = []

    def launch(name, role, *arguments):
        command = [
            home / "bin/spark-class",
            f"org.apache.spark.deploy.{role}",
            "--host",
            "127.0.0.1",
        ]
        with (tmp_path / f"{name}.log").open("w") as log:
            command += ["--webui-port", "0", *arguments]
            processes.append(
                subprocess.Popen(command, env=os.environ | variables, stdout=log, stderr=log)
            )

    try:
        launch("master", "master.Master", "--port", str(port))
        until(lambda: "ALIVE" in (tmp_path / "master.log").read_text())
        for name in ("one", "two"):
            launch(name, "worker.Worker", "--cores", "1", "--work-dir", tmp_path / name, master)
        until(lambda: (tmp_path / "master.log").read_text().count("Registering worker") == 2)
        yield master
    finally:
        for process in processes:
            process.terminate()
        for process in processes:
            process.wait()


def test_tasks_go_to_a_cluster(cluster, start):
    jobs = Jobs(start("--spark-master", cluster), patience=900)
    jobs.server.rows("CREATE TABLE numbers AS SELECT id FROM range(100)")
    jobs.server.rows("CREATE VOLUME v")
    code = """
        import os
        from pyspark import BarrierTaskContext
        from pyspark.sql import SparkSession
        spark = SparkSession.builder.master("local[1]").getOrCreate()
        spark.sql("SELECT id * 2 AS id FROM main.default.numbers").write.saveAsTable("doubled")
        spark.range(3).write.parquet("/Volumes/main/default/v/out")

        def worker(_):
            BarrierTaskContext.get().barrier()
            return [os.getcwd().split("/")[-3]]

        pair = spark.sparkContext.parallelize([0, 1], 2).barrier().mapPartitions(worker)
        print(spark.sparkContext.master, sorted(pair.collect()))
    """
    assert f"{cluster} ['one', 'two']" in jobs.succeed(jobs.python("a", code))["logs"]
    assert jobs.server.rows("SELECT sum(id) FROM doubled") == [["9900"]]
    assert jobs.server.rows("SELECT count(*) FROM '/Volumes/main/default/v/out/*.parquet'") == [
        ["3"]
    ]
