"""Choosing, computing and converting columns."""

from __future__ import annotations

from lakelet._table.base import TableBase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Literal

    from lakelet._table import SimpleTable
    from lakelet._types import Names


class Columns(TableBase):
    def round(
        self,
        columns: Names,
        decimals: int = 0,
        *,
        method: Literal["round", "ceiling", "floor"] = "round",
    ) -> SimpleTable:
        """Rounds numbers: to the nearest, with halves away from zero, or up or down."""
        return self._change("round", locals())

    def select_columns(self, columns: Names) -> SimpleTable:
        """Keeps only these columns, in this order."""
        return self._change("select_columns", locals())

    def remove_columns(self, columns: Names) -> SimpleTable:
        """Removes these columns."""
        return self._change("remove_columns", locals())

    def rename_columns(self, names: Mapping[str, str]) -> SimpleTable:
        """Renames columns, from each key to its value."""
        return self._change("rename_columns", locals())

    def clean_column_names(self) -> SimpleTable:
        """Makes every name camel case, of letters and digits: "First Name" becomes "firstName"."""
        return self._change("clean_column_names", {})

    def add_column(self, new_column: str, type: str, definition: str) -> SimpleTable:
        """Adds a column of this type, computed by SQL."""
        return self._change("add_column", locals())

    def update_column(self, column: str, definition: str) -> SimpleTable:
        """Computes a column anew by SQL. It keeps its type, unless that would round the values."""
        return self._change("update_column", locals())

    def add_row_number(self, new_column: str, *, categories: Names | None = None) -> SimpleTable:
        """Numbers the rows from 0, within each category."""
        return self._change("add_row_number", locals())

    def clone_column(self, column: str, new_column: str) -> SimpleTable:
        """Copies a column."""
        return self._change("clone_column", locals())

    def clone_column_with_offset(
        self,
        column: str,
        new_column: str,
        *,
        offset: int | None = None,
        categories: Names | None = None,
    ) -> SimpleTable:
        """Copies a column from `offset` rows earlier, 1 by default, or later if that is
        negative.
        """
        return self._change("clone_column_with_offset", locals())

    def convert(
        self, types: Mapping[str, str], *, try_: bool = False, datetime_format: str | None = None
    ) -> SimpleTable:
        """Changes the types of columns. A value that does not convert is an error, or NULL with
        `try_`.
        """
        return self._change("convert", locals())

    def replace_nulls(self, columns: Names, value: object) -> SimpleTable:
        """Puts a value in place of NULL, in these columns or in "all" that can hold it."""
        return self._change("replace_nulls", locals())

    def fill(
        self,
        columns: Names,
        *,
        categories: Names | None = None,
        interpolate: bool = False,
        interpolate_by: str | None = None,
    ) -> SimpleTable:
        """Puts the last value above in place of NULL, or one on the line between its neighbours."""
        return self._change("fill", locals())
