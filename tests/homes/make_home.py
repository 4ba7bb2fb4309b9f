"""Makes a small home with one of each thing that is stored: `make_home.py format-N`.

Run it once, in the commit that fixes a new format. test_stored_homes.py opens them all.
"""

import shutil
import sys
import tempfile
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[2] / each) for each in ("tests/support", "tools")]
from job_runs import Jobs
from running_server import RunningServer

SQL = """
CREATE CATALOG shop COMMENT 'the shop'
CREATE SCHEMA shop.`café` COMMENT 'a schema'
CREATE TABLE shop.`café`.orders (id BIGINT CHECK (id >= 0), region STRING, price DECIMAL(6, 2)) \
PARTITIONED BY (region) COMMENT 'a table' TBLPROPERTIES ('delta.enableDeletionVectors' = 'true', \
'delta.enableChangeDataFeed' = 'true', 'delta.checkpointInterval' = '2')
INSERT INTO shop.`café`.orders VALUES (1, 'east', 1.5), (2, 'east', 2.5), (3, 'a b', NULL)
DELETE FROM shop.`café`.orders WHERE id = 2
INSERT INTO shop.`café`.orders VALUES (4, 'east', 4)
CREATE VIEW priced AS SELECT id FROM shop.`café`.orders WHERE price IS NOT NULL
CREATE FUNCTION twice(n INT) RETURNS INT RETURN n * 2
CREATE VOLUME landing
COPY (SELECT 7 AS n) TO '/Volumes/main/default/landing/seven.csv'
GRANT SELECT ON TABLE shop.`café`.orders TO analysts
"""


def fill(server):
    for statement in SQL.strip().splitlines():
        server.rows(statement)
    w, jobs = server.client(), Jobs(server)
    server.call("POST", "/api/2.0/dbfs/put", {"path": "/note.txt", "contents": "aGk="})
    w.secrets.create_scope("vault")
    w.secrets.put_secret("vault", "word", string_value="open sesame")
    greet = "print('hello'); dbutils.jobs.taskValues.set('n', [1, 2]); dbutils.notebook.exit('bye')"
    check = jobs.notebook(
        "check",
        "SELECT assert_true(:n <> :bad)",
        language="SQL",
        path="/Shared/check",
        parameters={"n": "{{input}}"},
    )
    job = jobs.create(
        jobs.notebook("greet", greet, path="/Shared/greet"),
        jobs.task(
            "each", "greet", for_each_task={"inputs": "{{tasks.greet.values.n}}", "task": check}
        ),
        name="nightly",
        parameters=[{"name": "bad", "default": "2"}],
    )
    jobs.wait(jobs.start(job, idempotency_token="first"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with RunningServer(Path(folder), "--token", "not kept") as running:
            fill(running)
            running.process.terminate()
            running.process.wait()
        shutil.copytree(running.home, Path(__file__).with_name(sys.argv[1]))
