"""Names for annotations.

Only a type checker imports this, or `typing`, which takes a third as long to load as the engine.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol

File = str | os.PathLike[str]
Names = str | Sequence[str]
Row = dict[str, Any]
Similarity = Literal["ratio", "partial_ratio", "token_sort_ratio", "token_set_ratio"]
CsvOptions = Mapping[str, str | int | bool]
Parameters = Sequence[object] | Mapping[str, object]
Description = tuple[str, str, None, None, None, None, None]


class Frame(Protocol):
    """A table from pyarrow, pandas, Polars or anything else that speaks Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...
