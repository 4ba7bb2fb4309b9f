"""Jobs on a running server, through raw requests."""

import base64
import textwrap
import time
import uuid

JOBS = "/api/2.1/jobs"


class Jobs:
    def __init__(self, server, patience=60):
        self.server = server
        self.patience = patience

    def post(self, route, status=200, **body):
        return self.server.call("POST", f"{JOBS}/{route}", body, status)

    def get(self, route, status=200, **query):
        return self.server.call("GET", f"{JOBS}/{route}", status=status, params=query)

    def upload(self, text, path=None, kind="RAW", language="PYTHON"):
        path = path or f"/Shared/{uuid.uuid4().hex}"
        data = text if isinstance(text, bytes) else textwrap.dedent(text).encode()
        body = {"path": path, "format": kind, "language": language, "overwrite": True}
        content = base64.b64encode(data).decode()
        self.server.call("POST", "/api/2.0/workspace/import", body | {"content": content})
        return path

    # Each of these gives a task. `after` names its dependencies, as `a` or `a:true`.

    def task(self, key, after="", **fields):
        names = ["task_key", "outcome"]
        depends_on = [dict(zip(names, each.split(":"), strict=False)) for each in after.split()]
        return {"task_key": key, "depends_on": depends_on, **fields}

    def sql(self, key, text="SELECT 1", parameters=None, **fields):
        work = {"file": {"path": self.upload(text)}, "warehouse_id": self.server.warehouse}
        return self.task(key, sql_task=work | {"parameters": parameters or {}}, **fields)

    def failing(self, key, **fields):
        return self.sql(key, "SELECT raise_error('on purpose')", **fields)

    def python(self, key, code, *parameters, **fields):
        work = {"python_file": self.upload(code), "parameters": parameters}
        return self.task(key, spark_python_task=work, **fields)

    def notebook(self, key, *cells, language="PYTHON", path=None, parameters=None, **fields):
        mark = "--" if language == "SQL" else "#"
        cells = [textwrap.dedent(cell).strip() for cell in cells]
        cells = [textwrap.indent(c, f"{mark} MAGIC ") if c[0] == "%" else c for c in cells]
        source = f"{mark} Databricks notebook source\n"
        source += f"\n\n{mark} COMMAND ----------\n\n".join(cells)
        path = self.upload(source, path, "SOURCE", language)
        work = {"notebook_path": path, "base_parameters": parameters or {}}
        return self.task(key, notebook_task=work, **fields)

    def create(self, *tasks, **settings):
        return self.post("create", tasks=tasks, **settings)["job_id"]

    def start(self, job_id, **fields):
        return self.post("run-now", job_id=job_id, **fields)["run_id"]

    def submit(self, *tasks, **settings):
        return self.post("runs/submit", tasks=tasks, **settings)["run_id"]

    def look(self, run_id, **query):
        return self.get("runs/get", run_id=run_id, **query)

    def wait(self, run_id):
        deadline = time.monotonic() + self.patience
        pause = 0.005
        while not (run := self.look(run_id, include_resolved_values=True))["end_time"]:
            assert time.monotonic() < deadline, run
            time.sleep(pause := min(pause * 1.2, 0.3))
        return run

    def run(self, *tasks, **settings):
        return self.wait(self.submit(*tasks, **settings))

    def output(self, run, key=None):
        """Of the latest attempt at a task, or at the only one."""
        tasks = [each for each in run["tasks"] if key in (None, each["task_key"])]
        return self.get("runs/get-output", run_id=tasks[-1]["run_id"])

    def succeed(self, task, **settings):
        run = self.run(task, **settings)
        output = self.output(run)
        assert result(run) == "SUCCESS", output["error"] + "\n" + output["logs"][-6000:]
        return output

    def fail(self, task, **settings):
        run = self.run(task, **settings)
        assert result(run) == "FAILED", self.output(run)["logs"]
        return self.output(run)


def result(run):
    return run["state"].get("result_state") or run["state"]["life_cycle_state"]


def results(run):
    return {task["task_key"]: result(task) for task in run["tasks"]}
