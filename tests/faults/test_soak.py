"""64 clients, some rude, on one server. `make stress` also runs it under ThreadSanitizer."""

import http.client
import json
import os
import random
import socket
import statistics
import struct
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from job_runs import JOBS, Jobs
from running_server import STATEMENTS, until

CLIENTS = 64
TABLES = 8
FILES = "/api/2.0/fs/files/Volumes/main/default/v"
SLOW = "SELECT sum(a % 7) FROM range(30000000) AS t(a)"
LARGE = "SELECT id, repeat('x', 2000) FROM range(3000)"


class Client:
    """Each public method is one thing that it does, and checks."""

    def __init__(self, server, number, jobs):
        self.server, self.number, self.jobs = server, number, jobs
        self.dice = random.Random(number)
        self.headers = {"Authorization": f"Bearer {server.token}"}
        self.connection, self.last_used = self._connect(), time.monotonic()
        self.table = f"t{number % TABLES}"

    def _connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.server.port, timeout=300)

    def _send(self, method, path, body=None, connection=None):
        data = json.dumps(body) if isinstance(body, dict) else body
        (connection or self.connection).request(method, path, data, self.headers)

    def _call(self, method, path, body=None):
        if time.monotonic() - self.last_used > 60:
            self.connection.close()  # before the server does, so that this opens another
        self._send(method, path, body)
        response = self.connection.getresponse()
        self.last_used = time.monotonic()
        data = response.read()
        assert response.status < 300, (path, response.status, data)
        return json.loads(data) if data.startswith(b"{") else data

    def _statement(self, sql, **fields):
        return {
            "warehouse_id": self.server.warehouse,
            "statement": sql,
            "wait_timeout": "50s",
            **fields,
        }

    def _run(self, sql, **fields):
        reply = self._call("POST", STATEMENTS, self._statement(sql, **fields))
        while reply["status"]["state"] in ("PENDING", "RUNNING"):
            time.sleep(0.1)
            reply = self._call("GET", f"{STATEMENTS}/{reply['statement_id']}")
        assert reply["status"] == {"state": "SUCCEEDED"}, (sql, reply)
        return reply["result"]

    def _rows(self, sql, **fields):
        return self._run(sql, **fields).get("data_array")

    def _hang_up(self, connection):
        connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        connection.close()

    def select(self):
        n = self.dice.randrange(10**6)
        assert self._rows(f"SELECT {n} + 1") == [[str(n + 1)]]

    def fail(self):
        reply = self._call("POST", STATEMENTS, self._statement("SELECT * FROM nothing"))
        assert reply["status"]["state"] != "SUCCEEDED"

    def read(self):
        assert self._rows(f"SELECT sum(n) FROM {self.table}") == [["0"]]
        self._call("GET", f"/api/2.1/unity-catalog/tables/main.default.{self.table}")

    def write(self):
        """Tables keep their size, and a total of 0."""
        a, b = self.dice.sample(range(10), 2)
        self._run(f"UPDATE {self.table} SET n = n + if(id = {a}, 1, -1) WHERE id IN ({a}, {b})")

    def name(self):
        self._run(f"CREATE VIEW v{self.number} AS SELECT * FROM {self.table}")
        assert self._rows(f"SELECT count(*) FROM v{self.number}") == [["10"]]
        self._run(f"DROP VIEW v{self.number}")

    def use_session(self):
        session = self._call(
            "POST", "/api/2.0/sql/sessions", {"warehouse_id": self.server.warehouse}
        )
        self._run(f"CREATE TEMP VIEW mine AS SELECT {self.number}", **session)
        assert self._rows("SELECT * FROM mine", **session) == [[str(self.number)]]
        self._call("POST", STATEMENTS, self._statement(SLOW, wait_timeout="0s", **session))
        self._call("DELETE", f"/api/2.0/sql/sessions/{session['session_id']}")

    def cancel(self):
        reply = self._call("POST", STATEMENTS, self._statement(SLOW, wait_timeout="0s"))
        time.sleep(self.dice.random() / 100)
        self._call("POST", f"{STATEMENTS}/{reply['statement_id']}/cancel")

    def upload(self):
        path, rows = f"{FILES}/{self.number}.csv", self.dice.randrange(1, 3000)
        self._call("PUT", f"{path}?overwrite=true", data := b"a,b\n" + b"1,x\n" * rows)
        assert self._call("GET", path) == data
        assert self._rows(f"SELECT sum(a) FROM '{path.removeprefix('/api/2.0/fs/files')}'") == [
            [str(rows)]
        ]

    def keep_secret(self):
        secret = {"scope": "s", "key": str(self.number), "string_value": f"secret {self.number}"}
        self._call("POST", "/api/2.0/secrets/put", secret)
        self._call("GET", "/api/2.0/sql/history/queries?max_results=5")

    def leave_in_mid_request(self):
        rude = self._connect()
        rude.request("PUT", f"{FILES}/never", b"half", self.headers | {"Content-Length": "99999"})
        self._hang_up(rude)

    def leave_before_reply(self):
        self._send(
            "POST", STATEMENTS, self._statement(f"{LARGE} LIMIT 200"), rude := self._connect()
        )
        if self.dice.random() < 0.5:
            rude.sock.recv(100)
        self._hang_up(rude)

    def read_slowly(self):
        result = self._run(LARGE, disposition="EXTERNAL_LINKS", format="ARROW_STREAM")
        link = result["external_links"][0]
        self._send("GET", "{0.path}?{0.query}".format(urlsplit(link["external_link"])))
        response, size = self.connection.getresponse(), 0
        while piece := response.read(1 << 19):
            size += len(piece)
            time.sleep(0.1)
        assert (response.status, size) == (200, link["byte_count"])

    def run_job(self):
        run = self._call("POST", f"{JOBS}/run-now", {"job_id": self.dice.choice(self.jobs)})
        if is_cancelled := self.dice.random() < 0.5:
            time.sleep(self.dice.random() / 20)
            self._call("POST", f"{JOBS}/runs/cancel", run)
        while not (seen := self._call("GET", f"{JOBS}/runs/get?run_id={run['run_id']}"))[
            "end_time"
        ]:
            time.sleep(0.1)
        assert is_cancelled or seen["state"]["result_state"] == "SUCCESS", seen
        self._call("GET", f"{JOBS}/runs/get-output?run_id={seen['tasks'][0]['run_id']}")
        self._call("POST", f"{JOBS}/runs/delete", run)


ACTIONS = [name for name in vars(Client) if not name.startswith("_")]


def usage(server):
    """Megabytes, descriptors and threads."""
    process = Path(f"/proc/{server.process.pid}")
    pages = int((process / "statm").read_text().split()[1])
    counts = (len(list((process / folder).iterdir())) for folder in ("fd", "task"))
    return pages * os.sysconf("SC_PAGE_SIZE") >> 20, *counts


def prepare(server):
    """Returns the ids of jobs."""
    for number in range(TABLES):
        server.rows(f"CREATE TABLE t{number} AS SELECT id, 0 AS n FROM range(10)")
    server.rows("CREATE VOLUME v")
    server.call("POST", "/api/2.0/secrets/scopes/create", {"scope": "s"})
    jobs = Jobs(server)
    each = {"inputs": "[1, 2, 3]", "concurrency": 2, "task": jobs.sql("one")}
    graph = [jobs.sql("a"), jobs.sql("b"), jobs.task("c", "b", for_each_task=each)]
    script = jobs.python("a", "print(1)", timeout_seconds=600)
    queued = {"max_concurrent_runs": 3, "queue": {"enabled": True}}
    return [jobs.create(*graph, **queued)] * 4 + [jobs.create(script, **queued)]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_server_stays_level_under_64_clients(start, stress, monkeypatch):
    # Without the first, each memcpy inside DuckDB would be reported.
    known = Path(__file__).with_name("duckdb_races.txt")
    monkeypatch.setenv("TSAN_OPTIONS", f"ignore_noninstrumented_modules=1 suppressions={known}")
    server = start("--keep-results", "120")
    jobs = prepare(server)
    idle = usage(server)
    seconds = float(os.environ.get("LAKELET_SOAK_SECONDS", "1200" if stress else "6"))
    pause = float(os.environ.get("LAKELET_SOAK_PAUSE", "1"))
    stop, done = threading.Event(), [Counter() for _ in range(CLIENTS)]

    def work(number):
        client = Client(server, number, jobs)
        try:
            while not stop.wait(client.dice.random() * pause):
                getattr(client, action := client.dice.choice(ACTIONS))()
                done[number][action] += 1
        finally:
            stop.set()
            client.connection.close()

    samples = []
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(work, number) for number in range(CLIENTS)]
        while len(samples) < 100 and not stop.wait(seconds / 100):
            samples.append(usage(server))
        stop.set()
    for client in clients:
        client.result()
    total = sum(done, Counter())
    assert sorted(total) == sorted(ACTIONS)

    # All that the clients held is given back. Threads for statements stay for a minute.
    until(lambda: usage(server)[1] <= idle[1] + 2)
    until(lambda: usage(server)[2] <= idle[2] + 64 + 2, seconds=10)
    early, late = (
        [statistics.median(x) for x in zip(*part, strict=True)]
        for part in (samples[25:50], samples[75:])
    )
    print(f"{total.total()} actions. MB, descriptors and threads: {early}, and later {late}")
    if stress:
        assert all(after <= before * 1.2 + 10 for before, after in zip(early, late, strict=True))
    assert not list(server.home.rglob("never"))
    server.process.terminate()
    assert server.process.wait() == 0
    assert "Sanitizer" not in server.log.read_text(), server.log.read_text()[:20_000]
