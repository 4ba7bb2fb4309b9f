"""Calls to the server that started this task."""

import json
import os
from typing import Any

from lakelet_host import HostError


class Server:
    def __init__(self, task_run_id: int) -> None:
        # The task's own code may point these elsewhere.
        self.url = os.environ["DATABRICKS_HOST"]
        self.token = os.environ["DATABRICKS_TOKEN"]
        self.task_run_id = task_run_id

    def get(self, route: str, **query: object) -> Any:
        from urllib.parse import urlencode

        return self._call("GET", f"{route}?{urlencode(query)}", None)

    def tell(self, call: str, **body: object) -> Any:
        """One of the calls in task_calls.cc."""
        route = f"/lakelet/tasks/{self.task_run_id}/{call}"
        return self._call("POST", route, json.dumps(body, allow_nan=False))

    def _call(self, method: str, route: str, body: str | None) -> Any:
        from contextlib import closing
        from http.client import HTTPConnection

        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        with closing(HTTPConnection(self.url.removeprefix("http://"))) as connection:
            connection.request(method, "/api/2.1" + route, body, headers)
            response = connection.getresponse()
            reply = json.load(response)
        if response.status != 200:
            raise HostError(reply["message"])
        return reply
