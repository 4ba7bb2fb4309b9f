"""Makes PySpark behave as on a cluster that is already there, whichever way the code reaches it."""

import fcntl
import functools
import inspect
import os
import sys
import time
from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any

from lakelet_host import HostError
from lakelet_host.libraries import add_to_path
from lakelet_host.spark import install, settings, statements

if TYPE_CHECKING:
    from lakelet_host.spark.lazy import LazySpark
    from lakelet_host.task import Task


def install_for(task: "Task") -> install.Spark:
    task.report_installs()
    spark = install.install(task.libraries.delta, task.libraries.pyspark)
    sys.path[1:1] = map(str, spark.python_folders)
    add_to_path(spark.python_folders[-1])  # workers bring their own PySpark, but not `delta`
    os.environ["SPARK_HOME"] = str(spark.home)
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    # For the plugin, whatever the task's code does to DATABRICKS_HOST.
    os.environ.update(plugin_variables(task))
    return spark


def plugin_variables(task: "Task") -> dict[str, str]:
    return {
        "LAKELET_TASK_URL": task.server.url,
        "LAKELET_TASK_TOKEN": task.server.token,
        "LAKELET_TASK_ID": str(task.server.task_run_id),
    }


def wait_for_memory(task: "Task") -> None:
    """Takes one of the server's places for a JVM, which this process then keeps."""
    places = max(2, settings.gigabytes_of_memory() // settings.DRIVER_GIGABYTES)
    files = [
        os.open(task.scratch.parent / f"spark-{place}.lock", os.O_CREAT | os.O_RDWR)
        for place in range(places)
    ]
    for tries in range(sys.maxsize):
        for file in files:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            if tries:
                task.server.tell("report", message="")
            return
        if not tries:
            task.server.tell("report", message=f"Waiting for one of {places} Sparks to end")
        time.sleep(0.2)


def adapt_pyspark(pyspark: Any, lazy: "LazySpark") -> None:
    task, context, session = lazy.task, pyspark.SparkContext, pyspark.sql.SparkSession
    make_context, make_session, sql = context.__init__, session.__init__, session.sql
    active_session = session.getActiveSession

    @functools.wraps(make_context)
    def with_our_settings(*arguments: Any, **options: Any) -> None:
        call = inspect.signature(make_context).bind(*arguments, **options).arguments
        given = dict(call["conf"].getAll()) if call.get("conf") else {}
        if master := call.pop("master", None):
            given["spark.master"] = master
        if lazy.installed is None:
            raise HostError("PySpark was imported from elsewhere")
        chosen = settings.settings_for(task, lazy.installed, given)
        if not lazy.has_started and not task.order["is_called"]:
            wait_for_memory(task)
        lazy.has_started = True
        # Anyone can read the JVM's arguments, so it starts with only those that it needs.
        early = [pair for pair in chosen.items() if pair[0].startswith("spark.driver.")]
        context._ensure_initialized(conf=pyspark.SparkConf().setAll(early))
        call["conf"] = pyspark.SparkConf().setAll(list(chosen.items()))
        call["conf"].setExecutorEnv(pairs=list(plugin_variables(task).items()))
        make_context(**call)

    @functools.wraps(make_session)
    def catching_up(self: Any, *arguments: Any, **options: Any) -> None:
        make_session(self, *arguments, **options)
        replay, lazy.replay = lazy.replay, []
        for statement, values in replay:
            try:
                self.sql(statement, args=values or None)
            except pyspark.errors.PySparkException as error:
                raise HostError(
                    f"Spark cannot repeat an earlier %sql:\n{statement}\n{error}"
                ) from None

    @functools.wraps(sql)
    def with_our_statements(self: Any, sqlQuery: str, args: Any = None, **options: Any) -> Any:
        in_spark = functools.partial(sql, self, args=args, **options)
        return statements.run(task.server, self, sqlQuery, args, in_spark)

    context.__init__, session.__init__ = with_our_settings, catching_up
    session.sql = with_our_statements
    session.getActiveSession = staticmethod(starting(active_session, lazy))
    pyspark.sql.DataFrame.display = lambda self: self.show(1000, truncate=False)
    pyspark.dbutils = sys.modules["pyspark.dbutils"] = ModuleType("pyspark.dbutils")
    pyspark.dbutils.DBUtils = lambda spark=None: task.dbutils


def starting(function: Callable[..., Any], lazy: "LazySpark") -> Callable[..., Any]:
    @functools.wraps(function)
    def started(*arguments: Any, **options: Any) -> Any:
        if not lazy.has_started:
            lazy.session()
        return function(*arguments, **options)

    return started


def adapt_utils(utils: Any, lazy: "LazySpark") -> None:
    """`col("x")` and a Window need a running Spark. Each has one of these decorators."""
    for name in ("try_remote_functions", "try_remote_window", "dispatch_window_method"):
        if decorator := getattr(utils, name, None):
            setattr(utils, name, lambda f, decorator=decorator: starting(decorator(f), lazy))


def adapt_delta(tables: Any, lazy: "LazySpark") -> None:
    """Delta looks for a name in Spark's own catalog, and not in the current one."""

    def in_current_catalog(sparkSession: Any, tableOrViewName: str) -> Any:
        from urllib.parse import quote

        sparkSession.table(tableOrViewName)  # for Spark's own error, if there is none
        parser = sparkSession._jsparkSession.sessionState().sqlParser()
        parts = parser.parseMultipartIdentifier(tableOrViewName).mkString("\0").split("\0")
        if parts[0].lower() == "delta" and len(parts) == 2:
            return tables.DeltaTable.forPath(sparkSession, parts[1])
        name = ".".join([*statements.current_names(sparkSession)[: 3 - len(parts)], *parts])
        table = lazy.task.server.get(f"/unity-catalog/tables/{quote(name, safe='')}")
        if "storage_location" not in table:
            raise ValueError(f"{name} is a view, and not a Delta table")
        return tables.DeltaTable.forPath(sparkSession, table["storage_location"]).alias(parts[-1])

    tables.DeltaTable.forName = staticmethod(in_current_catalog)


AFTER_IMPORT: dict[str, Callable[[Any, "LazySpark"], None]] = {
    "pyspark": adapt_pyspark,
    "pyspark.sql.utils": adapt_utils,
    "delta.tables": adapt_delta,
}
