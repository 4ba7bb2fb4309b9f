"""A value of SQL's that Python has no class for."""

from __future__ import annotations

from datetime import timedelta


class Interval(timedelta):
    """A duration that counts each of its months as 30 days, but goes back into SQL with them.

    Arithmetic on it gives a plain `timedelta`.
    """

    months: int

    def __new__(cls, days: int, seconds: int, microseconds: int, months: int) -> Interval:
        interval = super().__new__(cls, days, seconds, microseconds)
        interval.months = months
        return interval

    def __reduce__(self) -> tuple[type[Interval], tuple[int, int, int, int]]:
        return Interval, (self.days, self.seconds, self.microseconds, self.months)

    def __repr__(self) -> str:
        return f"Interval{self.__reduce__()[1]}"
