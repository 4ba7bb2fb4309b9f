"""Helpers for every part of the package."""

from __future__ import annotations

import sys

from lakelet.errors import ArgumentTypeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from lakelet._types import Frame


def stream_of(frame: Frame, method: str) -> object:
    if not hasattr(frame, "__arrow_c_stream__"):
        raise ArgumentTypeError(
            f"{method}(): a {type(frame).__name__} is not a frame: it has no __arrow_c_stream__"
        )
    return frame.__arrow_c_stream__()


def given(variables: Mapping[str, object]) -> dict[str, object]:
    """A method's arguments, from its `locals()`."""
    return {name: value for name, value in variables.items() if name != "self"}


def tell(notices: Iterable[str]) -> None:
    for notice in notices:
        print(notice, file=sys.stderr)


class ArrowSource:
    """Gives its rows to other libraries, none of which is imported until it is asked for."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        raise NotImplementedError

    def to_arrow(self) -> Any:
        """The rows as a `pyarrow.Table`."""
        import pyarrow

        return pyarrow.RecordBatchReader.from_stream(self).read_all()

    def to_pandas(self) -> Any:
        """The rows as a `pandas.DataFrame`. It needs pyarrow too."""
        import pandas

        table = self.to_arrow()
        frame = table.to_pandas(date_as_object=False)
        # As floats, which is how pandas would hold them, large integers would lose digits.
        for place, column in enumerate(table.columns):
            if column.null_count and str(column.type) in ("int64", "uint64"):
                exact = pandas.Int64Dtype() if str(column.type) == "int64" else pandas.UInt64Dtype()
                frame.isetitem(place, exact.__from_arrow__(column))
        return frame

    def to_polars(self) -> Any:
        """The rows as a `polars.DataFrame`."""
        import polars

        return polars.DataFrame(self)
