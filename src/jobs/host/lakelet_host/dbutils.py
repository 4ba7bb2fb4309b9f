"""Databricks' `dbutils`, whose names these are."""

import os
import time
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from lakelet_host import HostError
from lakelet_host.order import Order
from lakelet_host.server import Server

if TYPE_CHECKING:
    from lakelet_host.files import Files


class InputWidgetNotDefined(Exception):
    pass


class WorkflowException(Exception):
    pass


class NotebookExit(BaseException):
    def __init__(self, value: str) -> None:
        self.value = value


class Widgets:
    def __init__(self, given: dict[str, str]) -> None:
        self.values = dict(given)
        self.defaults: dict[str, str] = {}

    def text(self, name: str, defaultValue: str, label: str | None = None) -> None:
        self.defaults[name] = defaultValue

    def dropdown(
        self, name: str, defaultValue: str, choices: list[str], label: str | None = None
    ) -> None:
        self.defaults[name] = defaultValue

    combobox = multiselect = dropdown

    def getAll(self) -> dict[str, str]:
        return self.defaults | self.values

    def get(self, name: str) -> str:
        if name not in self.getAll():
            raise InputWidgetNotDefined(
                f"InputWidgetNotDefined: No input widget named {name} is defined"
            )
        return self.getAll()[name]

    def getArgument(self, name: str, defaultValue: str | None = None) -> str:
        return self.get(name) if defaultValue is None else self.getAll().get(name, defaultValue)

    def remove(self, name: str) -> None:
        self.defaults.pop(name, None)

    def removeAll(self) -> None:
        self.defaults.clear()


class SecretMetadata(NamedTuple):
    key: str


class SecretScope(NamedTuple):
    name: str

    def getName(self) -> str:
        return self.name


class Secrets:
    def __init__(self, server: Server) -> None:
        self.server = server

    def getBytes(self, scope: str, key: str) -> bytes:
        import base64

        value = base64.b64decode(self.server.get("/secrets/get", scope=scope, key=key)["value"])
        # Also as a list or an exception would print it.
        text = value.decode(errors="replace")
        for form in {text, repr(text)[1:-1], repr(value)[2:-1]}:
            self.server.tell("hide", secret=form)
        return value

    def get(self, scope: str, key: str) -> str:
        return self.getBytes(scope, key).decode()

    def listScopes(self) -> list[SecretScope]:
        scopes = self.server.get("/secrets/scopes/list").get("scopes", [])
        return [SecretScope(each["name"]) for each in scopes]

    def list(self, scope: str) -> list[SecretMetadata]:
        secrets = self.server.get("/secrets/list", scope=scope).get("secrets", [])
        return [SecretMetadata(each["key"]) for each in secrets]


class TaskValues:
    def __init__(self, server: Server) -> None:
        self.server = server

    def set(self, key: str, value: object) -> None:
        self.server.tell("set-value", key=key, value=value)

    def get(self, taskKey: str, key: str, default: Any = None, debugValue: Any = None) -> Any:
        try:
            values = self.server.tell("get-values", task_key=taskKey)
        except HostError as error:
            raise ValueError(str(error)) from None
        if key not in values and default is None:
            raise ValueError(f"The task '{taskKey}' has set no value named '{key}'")
        return values.get(key, default)


class Notebooks:
    def __init__(self, order: Order, server: Server) -> None:
        self.order = order
        self.server = server
        self.path = order["work"].get("notebook_path", "/")

    def exit(self, value: object = "") -> NoReturn:
        raise NotebookExit(str(value))

    def run(
        self, path: str, timeout_seconds: int = 0, arguments: dict[str, str] | None = None
    ) -> str | None:
        path = os.path.normpath(f"{self.path}/../{path}" if path[:1] != "/" else path)
        task = {
            "task_key": self.order["task_key"],
            "notebook_task": {"notebook_path": path, "base_parameters": arguments},
            "timeout_seconds": timeout_seconds,
            "libraries": self.order["libraries"],
            "new_cluster": self.order["cluster"],
            "environment_key": "callers",
        }
        environments = [{"environment_key": "callers", "spec": self.order["environment"]}]
        run = self.server.tell(
            "call-notebook", run_name=path, tasks=[task], environments=environments
        )
        pause = 0.005
        while not self.server.get("/jobs/runs/get", **run)["end_time"]:
            time.sleep(pause := min(pause * 1.3, 0.25))
        output = self.server.get("/jobs/runs/get-output", **run)
        print(output["logs"], end="")
        if "error" in output:
            state = output["metadata"]["tasks"][0]["state"]["result_state"]
            raise WorkflowException(f"{path} ended as {state}: {output['error']}")
        result: str | None = output["notebook_output"].get("result")
        return result

    def getContext(self) -> SimpleNamespace:
        """Each member is a function that gives Scala's Option."""

        def member(value: object) -> Any:
            return lambda: SimpleNamespace(get=lambda: value, getOrElse=lambda _: value)

        return SimpleNamespace(
            notebookPath=member(self.path),
            apiUrl=member(self.server.url),
            apiToken=member(self.server.token),
            jobId=member(str(self.order["job_id"])),
            jobRunId=member(str(self.order["run_id"])),
        )

    @property
    def entry_point(self) -> SimpleNamespace:
        return SimpleNamespace(getDbutils=lambda: SimpleNamespace(notebook=lambda: self))


class DBUtils:
    def __init__(self, order: Order, server: Server) -> None:
        self._order = order
        self._server = server
        self.widgets = Widgets(order["work"].get("base_parameters", {}))
        self.secrets = Secrets(server)
        self.notebook = Notebooks(order, server)
        self.jobs = SimpleNamespace(taskValues=TaskValues(server))
        # What %pip installs can be imported at once.
        self.library = SimpleNamespace(restartPython=lambda: None)

    @cached_property
    def fs(self) -> "Files":
        from lakelet_host.files import Files

        return Files(self._server, self._order["workspace_folder"])
