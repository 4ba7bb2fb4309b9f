"""Jobs, from `run-now` until the run is seen to be over, and the notebook of Delta's upkeep."""

import base64
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from harness import (
    LAKELET,
    PROGRAM,
    ROOT,
    Case,
    Contender,
    Data,
    Measurement,
    Rows,
    in_new_process,
    run_process,
)
from suites.server import Server, contenders

JOBS = "/api/2.2/jobs"
SCRIPT = "print(sum(range(1000)))"
CACHE = {"LAKELET_PYTHON": sys.executable, "LAKELET_CACHE": str(ROOT / ".deps/cache")}


def upload(server: Server, path: str, text: str) -> str:
    body = {"path": path, "content": base64.b64encode(text.encode()).decode()}
    source = {"format": "SOURCE", "language": "PYTHON", "overwrite": True}
    server.connection.call("POST", "/api/2.0/workspace/import", body | source)
    return path


def run_job(server: Server, tasks: list[dict[str, Any]]) -> tuple[float, dict[str, Any]]:
    """The first run of a new job on a new server."""
    job = server.connection.call("POST", f"{JOBS}/create", {"name": "j", "tasks": tasks})
    start = time.perf_counter()
    run_id = server.connection.call("POST", f"{JOBS}/run-now", job)["run_id"]
    while True:
        run = server.connection.call("GET", f"{JOBS}/runs/get?run_id={run_id}")
        if run["state"]["life_cycle_state"] == "TERMINATED":
            return time.perf_counter() - start, run
        time.sleep(0.001 if len(tasks) == 1 else 0.02)


def sql_tasks(count: int, server: Server) -> tuple[float, Rows]:
    """Each task after the first ten depends on two others."""
    path = upload(server, "/Shared/q.sql", "SELECT 1")
    work = {"sql_task": {"file": {"path": path}, "warehouse_id": server.warehouse}}
    after = [[{"task_key": f"t{n - back}"} for back in (7, 10) if n >= 10] for n in range(count)]
    seconds, run = run_job(
        server, [{"task_key": f"t{n}", "depends_on": after[n], **work} for n in range(count)]
    )
    return seconds, [[run["state"]["result_state"]]]


def python_task(server: Server) -> tuple[float, Rows]:
    work = {"python_file": upload(server, "/Shared/a.py", SCRIPT)}
    seconds, run = run_job(server, [{"task_key": "a", "spark_python_task": work}])
    output = server.connection.call("GET", f"{JOBS}/runs/get-output?run_id={run['run_id']}")
    return seconds, [[output["logs"].strip()]]


def python_contenders() -> dict[str, Contender]:
    alone = partial(
        run_process, [sys.executable, "-c", SCRIPT], lambda out: [[out.read_text().strip()]]
    )
    return {**contenders(python_task), "no job": alone}


@contextmanager
def ephemeral_server() -> Iterator[str]:
    command = [str(PROGRAM), "serve", "--port", "0", "--no-auth", "--ephemeral"]
    with subprocess.Popen(
        command,
        env=CACHE | os.environ,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        try:
            yield next(iter(process.stdout or [])).split()[-1]
        finally:
            process.terminate()


def setup(*arguments: str) -> str:
    command = [str(PROGRAM), "setup", *arguments]
    return subprocess.check_output(
        command, env=CACHE | os.environ, stderr=subprocess.STDOUT, text=True
    )


def files_in_notebook(output: Path) -> Rows:
    """On disk and live, from the last table of steps that it shows."""
    steps = dict(re.findall(r"<tr><td>([\w ]+)</td><td>(\d+</td><td>\d+)", output.read_text()))
    names = ["50 appends", "OPTIMIZE", "ZORDER BY", "VACUUM"]
    return [list(map(int, steps[name].split("</td><td>"))) for name in names]


def notebook(jupyter: Path) -> Measurement:
    command = [str(jupyter), "nbconvert", "--execute", "--to", "notebook", "--stdout"]
    with ephemeral_server() as host:
        variables = {"DATABRICKS_HOST": host, "DATABRICKS_TOKEN": "any"}
        path = ROOT / "notebooks/delta_maintenance.ipynb"
        return run_process([*command, path], files_in_notebook, variables=variables)


def spark_cycle() -> Measurement:
    """Without a kernel or a chart. Its memory, which is in JVMs, is not measured."""
    from spark_cycle import Cycle

    with ephemeral_server() as host, tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        steps = Cycle(host, folder).run()
        return Measurement(
            time.perf_counter() - start, 0, [found[:2] for _, found in steps.values()]
        )


def notebook_contenders() -> dict[str, Contender]:
    sys.path.append(str(ROOT / "tools"))
    from spark_cycle import DELTA

    setup("spark", "--delta", DELTA)
    jupyter = Path(setup("lab").partition("for the Python ")[2].strip()).with_name("jupyter")
    return {LAKELET: partial(notebook, jupyter), "Spark": partial(in_new_process, spark_cycle)}


def cases(data: Data) -> Iterator[Case]:
    yield Case("sql-task", partial(contenders, partial(sql_tasks, 1)))
    yield Case("200-sql-tasks", partial(contenders, partial(sql_tasks, data.rows(200))))
    yield Case("python-task", python_contenders)
    yield Case("upkeep-notebook", notebook_contenders, target=10, on_request=True)
