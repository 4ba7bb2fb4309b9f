"""Runs a script, a wheel's entry point or a notebook, and reports how it ended in report.json."""

import json
import os
import re
import sys
import time
import types
from pathlib import Path
from typing import Any

from lakelet_host import CARRIED, HostError, write_whole
from lakelet_host.dbutils import DBUtils, NotebookExit
from lakelet_host.libraries import Libraries, add_to_path
from lakelet_host.order import Order
from lakelet_host.server import Server
from lakelet_host.spark.lazy import LazySpark

# What code on Databricks has without an import.
GLOBALS: dict[str, Any] = {}


def run(scratch: Path) -> None:
    order: Order = json.loads((scratch / "order.json").read_bytes())
    process = os.getpid()
    try:
        Task(order, scratch).run()
        return
    except NotebookExit as done:
        report = {"result": done.value}
    except BaseException as error:
        if os.getpid() != process or (isinstance(error, SystemExit) and error.code in (0, None)):
            raise
        report = describe(error)
        print(report["trace"] or report["error"], file=sys.stderr)
    # Text that is not Unicode, such as a file's name, is not JSON either.
    report = {name: text.encode(errors="replace").decode() for name, text in report.items()}
    write_whole(scratch / "report.json", json.dumps(report))
    if "error" in report:
        sys.stdout.flush()
        os._exit(1)  # without waiting for threads that the code has left


def describe(error: BaseException) -> dict[str, str]:
    import traceback

    described = traceback.TracebackException.from_exception(error)
    described.stack[:] = [each for each in described.stack if str(CARRIED) not in each.filename]
    is_ours = isinstance(error, HostError)
    return {
        "error": str(error) if is_ours else f"{type(error).__name__}: {error}".strip(),
        "trace": "".join(described.format()).strip() if described.stack or not is_ours else "",
    }


def display(value: Any, *_: object, **__: object) -> None:
    """A task has no page to draw on, so this prints."""
    if type(value).__module__.startswith("pyspark.") and hasattr(value, "show"):
        value.show(1000, truncate=False)
    else:
        print(value)


class Task:
    def __init__(self, order: Order, scratch: Path) -> None:
        self.order = order
        self.scratch = scratch
        self.server = Server(order["task_run_id"])
        self.dbutils = DBUtils(order, self.server)
        self.libraries = Libraries(self.server, scratch)

    def run(self) -> None:
        order = self.order
        folder = Path(order["file"]).parent if "file" in order else self.scratch
        os.chdir(folder)
        add_to_path(folder, 0)
        os.environ["TZ"] = "UTC"
        os.environ.update(self.with_secrets("spark_env_vars"))
        time.tzset()
        if order["libraries"] or order["environment"]:
            self.report_installs()
            self.libraries.install(order)

        spark = LazySpark(self)
        GLOBALS.update(spark.names(), dbutils=self.dbutils, display=display, displayHTML=print)
        GLOBALS["getArgument"] = self.dbutils.widgets.getArgument
        main = types.ModuleType("__main__")
        vars(main).update(GLOBALS)
        self.own_main, sys.modules["__main__"] = sys.modules["__main__"], main
        sys.dont_write_bytecode = True  # which would show up in the workspace

        if order["type"] == "notebook_task":
            from lakelet_host.notebook import Notebook

            sys.argv = [order["file"]]
            Notebook(self, spark, vars(main)).run()
        elif order["type"] == "python_wheel_task":
            self.run_wheel()
        else:
            main.__file__ = order["file"]
            sys.argv = [order["file"], *order["work"].get("parameters", [])]
            source = Path(order["file"]).read_bytes()
            exec(compile(source, order["file"], "exec"), vars(main))

    def run_wheel(self) -> None:
        import importlib.metadata

        work = self.order["work"]
        package, name = work["package_name"], work["entry_point"]
        named = [f"--{key}={value}" for key, value in work.get("named_parameters", {}).items()]
        sys.argv = [name, *work.get("parameters", []), *named]
        for installed in importlib.metadata.distributions(name=package):
            for entry_point in installed.entry_points.select(name=name):
                entry_point.load()()
                return
        getattr(importlib.import_module(package), name)()

    def with_secrets(self, name: str) -> dict[str, str]:
        """A map of the cluster's, in which a value can be {{secrets/scope/key}}."""
        return {
            key: re.sub(
                r"\{\{secrets/([^/]+)/([^/]+)\}\}",
                lambda found: self.dbutils.secrets.get(found[1], found[2]),
                str(value),
            )
            for key, value in self.order["cluster"].get(name, {}).items()
        }

    def report_installs(self) -> None:
        """Makes what is being fetched the task's state_message."""
        from lakelet_host import cache

        cache.LISTENERS[:] = [lambda doing: self.server.tell("report", message=doing)]
