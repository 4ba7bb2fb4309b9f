"""How a table's methods reach the engine, which does all the work and all the checking."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from lakelet._database import SimpleDB
    from lakelet._native import Reply
    from lakelet._table import SimpleTable


class TableBase:
    def __init__(self, name: str, sdb: SimpleDB) -> None:
        self.name = name
        self.sdb = sdb

    def _call(self, verb: str, variables: Mapping[str, Any], frame: object = None) -> Reply:
        """`variables` is the method's `locals()`."""
        return self.sdb._call(verb, variables, self.name, frame)

    def _change(self, verb: str, variables: Mapping[str, Any], frame: object = None) -> SimpleTable:
        """Returns the table that has the result: this one, unless there is an `output_table`."""
        name: str = self._call(verb, variables, frame).value
        return self._itself() if name == self.name else self.sdb._table(name)

    def _itself(self) -> SimpleTable:
        return self  # type: ignore[return-value]
