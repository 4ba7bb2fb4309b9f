"""How a table's methods reach the engine, which does all the work and all the checking."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from lakelet._shared import Row

if TYPE_CHECKING:
    from lakelet._database import SimpleDB
    from lakelet._table import SimpleTable


class Reply(NamedTuple):
    value: Any
    columns: list[str]
    rows: list[tuple[Any, ...]]

    def objects(self) -> list[Row]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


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
        return cast("SimpleTable", self)
