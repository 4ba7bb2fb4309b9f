"""Statistics."""

from __future__ import annotations

from lakelet._table.base import TableBase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Literal

    from lakelet._table import SimpleTable
    from lakelet._types import Names


class Analysis(TableBase):
    def summarize(
        self,
        *,
        values: Names | None = None,
        categories: Names | None = None,
        summaries: Names | Mapping[str, str] | None = None,
        decimals: int | None = None,
        to_ms: bool = False,
        no_column_value: bool = False,
        output_table: str | bool = False,
    ) -> SimpleTable:
        """Gives a sorted row of statistics for each value column and category. Without `values`,
        counts rows.
        """
        return self._change("summarize", locals())

    def ranks(
        self,
        values: str,
        new_column: str,
        *,
        order: Literal["asc", "desc"] = "asc",
        categories: Names | None = None,
        no_gaps: bool = False,
    ) -> SimpleTable:
        """Ranks the rows from 1. Ties share a rank, and NULLs come last."""
        return self._change("ranks", locals())

    def quantiles(
        self, values: str, nb_quantiles: int, new_column: str, *, categories: Names | None = None
    ) -> SimpleTable:
        """Numbers equal shares of the rows from 1, by rising value."""
        return self._change("quantiles", locals())

    def bins(
        self, values: str, interval: float, new_column: str, *, start_value: float | None = None
    ) -> SimpleTable:
        """Labels each value with its interval, such as "[10-19]", from `start_value` or the
        least value.
        """
        return self._change("bins", locals())

    def accumulate(
        self, column: str, new_column: str, *, categories: Names | None = None
    ) -> SimpleTable:
        """Adds the running sum."""
        return self._change("accumulate", locals())

    def rolling(
        self,
        column: str,
        new_column: str,
        summary: Literal["min", "max", "mean", "median", "sum"],
        preceding: int,
        following: int,
        *,
        categories: Names | None = None,
        decimals: int | None = None,
    ) -> SimpleTable:
        """Summarizes each row with those around it. It is NULL unless all of them have a value."""
        return self._change("rolling", locals())

    def proportions_horizontal(
        self, columns: Sequence[str], *, suffix: str | None = None, decimals: int | None = None
    ) -> SimpleTable:
        """Adds each column's share of their sum, under its name and the suffix "Perc"."""
        return self._change("proportions_horizontal", locals())

    def proportions_vertical(
        self,
        column: str,
        new_column: str,
        *,
        categories: Names | None = None,
        decimals: int | None = None,
    ) -> SimpleTable:
        """Adds each value's share of the column's sum."""
        return self._change("proportions_vertical", locals())

    def z_score(
        self,
        column: str,
        new_column: str,
        *,
        categories: Names | None = None,
        decimals: int | None = None,
    ) -> SimpleTable:
        """Adds each value's distance from the mean, in population standard deviations."""
        return self._change("z_score", locals())

    def normalize(
        self,
        column: str,
        new_column: str,
        *,
        categories: Names | None = None,
        decimals: int | None = None,
    ) -> SimpleTable:
        """Adds each value's place between the least, 0, and the greatest, 1."""
        return self._change("normalize", locals())

    def outliers_iqr(
        self, column: str, new_column: str, *, categories: Names | None = None
    ) -> SimpleTable:
        """Marks the values that lie over 1.5 interquartile ranges outside the quartiles."""
        return self._change("outliers_iqr", locals())

    def correlations(
        self,
        *,
        x: str | None = None,
        y: str | None = None,
        categories: Names | None = None,
        decimals: int | None = None,
        output_table: str | bool = False,
    ) -> SimpleTable:
        """Gives `corr` for each pair of numeric columns, or for those named."""
        return self._change("correlations", locals())

    def linear_regressions(
        self,
        *,
        x: str | None = None,
        y: str | None = None,
        categories: Names | None = None,
        decimals: int | None = None,
        output_table: str | bool = False,
    ) -> SimpleTable:
        """Gives `slope`, `yIntercept` and `r2` for each ordered pair of numeric columns, or for
        those named.
        """
        return self._change("linear_regressions", locals())
