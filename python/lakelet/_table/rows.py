"""Choosing, ordering, reshaping and joining rows."""

from __future__ import annotations

from lakelet._table.base import TableBase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Literal

    from lakelet._table import SimpleTable
    from lakelet._types import Names, Similarity


class Rows(TableBase):
    def sort(
        self,
        order: Mapping[str, Literal["asc", "desc"]] | None = None,
        *,
        lang: Mapping[str, str] | None = None,
    ) -> SimpleTable:
        """Sorts by these columns, or by all. Ties keep their order, and NULLs come last."""
        return self._change("sort", locals())

    def filter(self, conditions: str) -> SimpleTable:
        """Keeps the rows for which this SQL is true. `&&`, `||`, `===` and `!==` work too."""
        return self._change("filter", locals())

    def remove_rows(self, conditions: str) -> SimpleTable:
        """Removes the rows for which this SQL is true."""
        return self._change("remove_rows", locals())

    def keep(self, columns_and_values: Mapping[str, object]) -> SimpleTable:
        """Keeps the rows that have one of these values in each of these columns."""
        return self._change("keep", locals())

    def remove(self, columns_and_values: Mapping[str, object]) -> SimpleTable:
        """Removes the rows that `keep` would keep."""
        return self._change("remove", locals())

    def select_rows(
        self, count: int | str, *, offset: int | None = None, output_table: str | bool = False
    ) -> SimpleTable:
        """Keeps the first `count` rows, after skipping `offset`."""
        return self._change("select_rows", locals())

    def skip(self, count: int) -> SimpleTable:
        """Removes the first rows."""
        return self._change("skip", locals())

    def sample(self, quantity: int | str, *, seed: int | None = None) -> SimpleTable:
        """Keeps a number of random rows, or a share such as "10%", in their order."""
        return self._change("sample", locals())

    def remove_duplicates(self, *, on: Names | None = None) -> SimpleTable:
        """Keeps the first of the rows that are alike in every column, or in those of `on`."""
        return self._change("remove_duplicates", locals())

    def remove_missing(
        self,
        *,
        columns: Names | None = None,
        missing_values: Sequence[object] | None = None,
        invert: bool = False,
    ) -> SimpleTable:
        """Removes rows with NULL or one of `missing_values`: by default "", "NULL", "null",
        "NaN" and "undefined".
        """
        return self._change("remove_missing", locals())

    def longer(self, columns: Sequence[str], columns_to: str, values_to: str) -> SimpleTable:
        """Turns each of these columns into a row, with its name and its value."""
        return self._change("longer", locals())

    def wider(self, columns_from: str, values_from: str) -> SimpleTable:
        """Makes a column of each value in `columns_from`. Two values for one cell are an error."""
        return self._change("wider", locals())

    def nest(self, column: str, separator: str, categories: Names) -> SimpleTable:
        """Gives a row for each category, with the column's values joined in order."""
        return self._change("nest", locals())

    def unnest(self, column: str, separator: str) -> SimpleTable:
        """Splits a text, and gives a row for each part."""
        return self._change("unnest", locals())

    def repeat_rows(self, column: str, *, index: str | None = None) -> SimpleTable:
        """Repeats each row as often as the column says. `index` names a column that numbers the
        copies.
        """
        return self._change("repeat_rows", locals())

    def join(
        self,
        right_table: SimpleTable | str,
        *,
        common_column: Names | None = None,
        type: Literal["left", "inner", "right", "full"] = "left",
        output_table: str | bool = False,
    ) -> SimpleTable:
        """Joins on `common_column`, or on the one column that the tables share. The rows come in
        no set order.
        """
        return self._change("join", locals())

    def cross_join(
        self, right_table: SimpleTable | str, *, output_table: str | bool = False
    ) -> SimpleTable:
        """Pairs every row with every row of the other table."""
        return self._change("cross_join", locals())

    def fuzzy_join(
        self,
        right_table: SimpleTable | str,
        left_column: str,
        right_column: str,
        threshold: float,
        *,
        method: Similarity = "ratio",
        similarity_column: str | None = None,
        pre_filter_prefix_len: int | None = None,
        output_table: str | bool = False,
    ) -> SimpleTable:
        """A left join on texts whose similarity, from 0 to 100, reaches the threshold."""
        return self._change("fuzzy_join", locals())
