"""`lakelet serve` as a process, with raw requests beside the SDK's, which hides wrong values."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import requests
from databricks.sdk import WorkspaceClient

from project import PROGRAM, ROOT

STATEMENTS = "/api/2.0/sql/statements"
ENDLESS = "SELECT sum(a % 7) FROM range(1000000000000000) AS t(a)"

# Of the servers that were started.
PORTS = set()


def until(condition, seconds=60):
    """Waits for a true value, and returns it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


class RunningServer:
    def __init__(self, folder, *arguments):
        self.temp = folder / "temp"
        self.temp.mkdir(exist_ok=True)
        self.log = folder / "server.log"
        env = os.environ | {"LAKELET_HOME": str(folder / "home"), "TMPDIR": str(self.temp)}
        env.setdefault("LAKELET_PYTHON", sys.executable)
        env.setdefault("LAKELET_CACHE", str(ROOT / ".deps/cache"))
        command = [PROGRAM, "serve", "--port", "0", *arguments]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=log, text=True
            )
        self.banner = "".join(self.process.stdout.readline() for _ in range(3))
        assert self.banner, self.log.read_text()
        variables = dict(re.findall(r"export (\w+)=(.*)", self.banner))
        self.url, self.token = variables["DATABRICKS_HOST"], variables["DATABRICKS_TOKEN"]
        if "--token" in arguments:
            self.token = arguments[arguments.index("--token") + 1]
        self.port = int(self.url.rpartition(":")[2])
        self.home = Path(until(lambda: re.search("home is '(.*)'", self.log.read_text()))[1])
        PORTS.add(self.port)
        self.http = requests.Session()
        self.http.headers["Authorization"] = f"Bearer {self.token}"
        self._warehouse = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
        self.http.close()

    def client(self, token=None):
        return WorkspaceClient(host=self.url, token=token or self.token, auth_type="pat")

    def call(self, method, path, body=None, status=200, **options):
        """The JSON of a reply, which must have `status`."""
        response = self.http.request(method, self.url + path, json=body, timeout=60, **options)
        assert response.status_code == status, response.text
        return response.json() if response.content else None

    def reset(self):
        self.call("POST", "/_lakelet/reset")
        self._warehouse = None

    @property
    def warehouse(self):
        if not self._warehouse:
            self._warehouse = self.call("POST", "/api/2.0/sql/warehouses", {"name": "w"})["id"]
        return self._warehouse

    def submit(self, sql, status=200, **fields):
        body = {"warehouse_id": self.warehouse, "statement": sql, "wait_timeout": "50s"}
        return self.call("POST", STATEMENTS, body | fields, status)

    def state(self, statement):
        return self.call("GET", f"{STATEMENTS}/{statement['statement_id']}")["status"]["state"]

    def rows(self, sql, **fields):
        reply = self.submit(sql, **fields)
        assert reply["status"] == {"state": "SUCCEEDED"}, reply
        return reply["result"].get("data_array", [])

    def error(self, sql, **fields):
        status = self.submit(sql, **fields)["status"]
        assert status["state"] == "FAILED", status
        return status["error"]["message"]
