"""Rows and figures out."""

from __future__ import annotations

from lakelet._shared import ArrowSource
from lakelet._table.base import TableBase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lakelet._types import Names, Row


class Reading(TableBase, ArrowSource):
    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._call("to_arrow", {}).value

    def get_row(self, conditions: str, *, no_check: bool = False) -> Row | None:
        """The one row for which this SQL is true. With `no_check`, the first if there is any."""
        return next(iter(self._call("get_row", locals()).objects()), None)

    def get_extent(self, column: str) -> list[Any]:
        """The least and the greatest value."""
        return self._call("get_extent", locals()).values()

    def get_data(self, *, columns: Names | None = None, conditions: str | None = None) -> list[Row]:
        """Every row, or those for which `conditions` is true."""
        return self._call("get_data", locals()).objects()

    def get_data_as_csv(
        self, *, columns: Names | None = None, conditions: str | None = None
    ) -> str:
        """The same as CSV, with a header."""
        return str(self._call("get_data_as_csv", locals()).value)

    def get_top(self, count: int, *, conditions: str | None = None) -> list[Row]:
        """The first rows."""
        return self._call("get_top", locals()).objects()

    def get_bottom(
        self, count: int, *, original_order: bool = False, conditions: str | None = None
    ) -> list[Row]:
        """The last rows, the very last first unless `original_order` is set."""
        return self._call("get_bottom", locals()).objects()

    def get_first_row(self, *, conditions: str | None = None) -> Row | None:
        """The first row, if there is one."""
        return next(iter(self._call("get_first_row", locals()).objects()), None)

    def get_last_row(self, *, conditions: str | None = None) -> Row | None:
        """The last row, if there is one."""
        return next(iter(self._call("get_last_row", locals()).objects()), None)

    def get_values(self, column: str) -> list[Any]:
        """A column's values, in order."""
        return self._call("get_values", locals()).values()

    def get_uniques(self, column: str) -> list[Any]:
        """A column's distinct values, sorted."""
        return self._call("get_uniques", locals()).values()

    def get_nb_rows(self, *, conditions: str | None = None) -> int:
        """The number of rows."""
        return int(self._call("get_nb_rows", locals()).value)

    def get_nb_columns(self) -> int:
        """The number of columns."""
        return int(self._call("get_nb_columns", {}).value)

    def get_nb_values(self) -> int:
        """The number of rows times the number of columns."""
        return int(self._call("get_nb_values", {}).value)

    def get_nb_characters(self, column: str) -> Any:
        """The characters in all of a column's texts."""
        return self._call("get_nb_characters", locals()).values()[0]

    def get_columns(self) -> list[str]:
        """The names of the columns."""
        return list(self._call("get_columns", {}).value)

    def has_column(self, column: str) -> bool:
        """Whether there is such a column. Case is ignored."""
        return bool(self._call("has_column", locals()).value)

    def get_types(self) -> dict[str, str]:
        """The SQL type of each column."""
        return dict(self._call("get_types", {}).value)

    def get_schema(self) -> list[Row]:
        """A row for each column, as SQL's DESCRIBE gives it."""
        return self._call("get_schema", {}).objects()

    def get_description(self) -> list[Row]:
        """A row for each column, with its `type` and its counts: `count`, `unique` and `null`."""
        return self._call("get_description", {}).objects()

    def get_min(self, column: str) -> Any:
        """The least value."""
        return self._call("get_min", locals()).values()[0]

    def get_max(self, column: str) -> Any:
        """The greatest value."""
        return self._call("get_max", locals()).values()[0]

    def get_sum(self, column: str, *, decimals: int | None = None) -> Any:
        """The sum, or NULL if there are no values."""
        return self._call("get_sum", locals()).values()[0]

    def get_mean(self, column: str, *, decimals: int | None = None) -> Any:
        """The mean."""
        return self._call("get_mean", locals()).values()[0]

    def get_median(self, column: str, *, decimals: int | None = None) -> Any:
        """The median."""
        return self._call("get_median", locals()).values()[0]

    def get_quantile(self, column: str, quantile: float, *, decimals: int | None = None) -> Any:
        """The value at a share of the rows from 0 to 1, interpolated."""
        return self._call("get_quantile", locals()).values()[0]

    def get_std_dev(self, column: str, *, decimals: int | None = None) -> Any:
        """The sample standard deviation."""
        return self._call("get_std_dev", locals()).values()[0]

    def get_var(self, column: str, *, decimals: int | None = None) -> Any:
        """The sample variance."""
        return self._call("get_var", locals()).values()[0]

    def get_skew(self, column: str, *, decimals: int | None = None) -> Any:
        """The sample skewness."""
        return self._call("get_skew", locals()).values()[0]
