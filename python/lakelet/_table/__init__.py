"""`SimpleTable`, whose methods are grouped in the other files of this folder."""

from __future__ import annotations

from lakelet._engine import native
from lakelet._table.analysis import Analysis
from lakelet._table.columns import Columns
from lakelet._table.loading import Loading
from lakelet._table.printing import Printing
from lakelet._table.reading import Reading
from lakelet._table.rows import Rows
from lakelet._table.text import Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_UNSUPPORTED = {name.lower() for name in native.unsupported_methods()}


class SimpleTable(Loading, Rows, Columns, Text, Analysis, Reading, Printing):
    """A table of a `SimpleDB`.

    A method that changes the table does so in place, and returns it. With `output_table`, a name or
    True, the result goes to another table, which is returned. Work waits until rows are needed.
    """

    def __repr__(self) -> str:
        return f"<SimpleTable {self.name!r}>"

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Callable[..., object]:
            if name.replace("_", "") not in _UNSUPPORTED:
                raise AttributeError(
                    f"'SimpleTable' object has no attribute {name!r}", name=name, obj=self
                )
            return lambda *arguments, **options: self._call(name, {})
