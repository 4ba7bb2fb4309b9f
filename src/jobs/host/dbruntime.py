"""Where `databricks.sdk.runtime` looks for `spark`, `dbutils` and the rest."""

from typing import Any

from lakelet_host import task


class UserNamespaceInitializer:
    @classmethod
    def getOrCreate(cls) -> "UserNamespaceInitializer":
        return cls()

    def get_namespace_globals(self) -> dict[str, Any]:
        return task.GLOBALS
