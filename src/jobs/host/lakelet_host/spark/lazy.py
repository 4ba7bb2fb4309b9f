"""Waits for a task's code to import PySpark or to touch `spark`."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lakelet_host.spark.install import Spark
    from lakelet_host.task import Task


class StandIn:
    """An object that is made when it is first used."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self.__make = make

    def __getattr__(self, name: str) -> Any:
        # Tools that look through a module's names ask for these, and must not start Spark.
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.__make(), name)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return type(self.__make()) if "pyspark" in sys.modules else StandIn

    def __reduce__(self) -> Any:
        raise TypeError("Spark's session cannot be sent to its workers")


class LazySpark:
    """Also a finder of modules, which fetches PySpark and adapts it as it is imported."""

    def __init__(self, task: "Task") -> None:
        self.task = task
        self.installed: Spark | None = None
        self.has_started = False
        # Statements that have changed the task's SQL session, which Spark's must catch up with.
        self.replay: list[tuple[str, dict[str, str]]] = []
        sys.meta_path.insert(0, self)

    def session(self) -> Any:
        from pyspark.sql import SparkSession

        session = SparkSession._instantiatedSession
        return session or SparkSession.builder.getOrCreate()

    def names(self) -> dict[str, Any]:
        def udf(*arguments: Any, **options: Any) -> Any:
            from pyspark.sql import functions

            return functions.udf(*arguments, **options)

        return {
            "spark": StandIn(self.session),
            "sqlContext": StandIn(self.session),
            "sc": StandIn(lambda: self.session().sparkContext),
            "sql": lambda *arguments, **options: self.session().sql(*arguments, **options),
            "table": lambda name: self.session().table(name),
            "udf": udf,
        }

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in ("pyspark", "pyspark.sql.utils", "py4j", "delta", "delta.tables"):
            return None
        own = PathFinder.find_spec(name, sys.path[:1]) if path is None else None
        if own is not None and own.loader is not None:
            return None  # a module of the task's own
        from lakelet_host.spark import adapt

        if self.installed is None:
            self.installed = adapt.install_for(self.task)
        spec = PathFinder.find_spec(name, path)
        if spec is not None and spec.loader is not None and name in adapt.AFTER_IMPORT:
            execute = spec.loader.exec_module

            def execute_and_adapt(module: ModuleType) -> None:
                execute(module)
                adapt.AFTER_IMPORT[name](module, self)

            spec.loader.exec_module = execute_and_adapt  # type: ignore[method-assign]
        return spec
