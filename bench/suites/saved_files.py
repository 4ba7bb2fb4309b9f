"""What it costs to read files as people save them: beside a clean twin, and beside the peers."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path

from datasets import measurements
from harness import LAKELET, Case, Contender, Data, Rows, in_new_process, lakelet_sql, peer
from peers import duckdb_sql, quoted

BY_CITY = "SELECT city, min(temp), max(temp), count(*) FROM {} GROUP BY city ORDER BY city"
TWIN = "clean twin"


def with_title_and_commas(data: Data) -> dict[str, Contender]:
    clean = measurements(data, 30_000_000, "--stations", "413")

    def save(path: Path) -> None:
        with clean.open("rb") as source, path.open("wb") as target:
            target.write(b"Temperatures by station\n\n")
            while block := source.read(1 << 24):
                target.write(block.replace(b".", b","))
            target.write(b"\nSource: made up\n")

    saved = quoted(data.cached(f"saved-{clean.name}", save))
    told = "skip=2, header=true, delim=';', decimal_separator=',', ignore_errors=true"
    return {
        LAKELET: lakelet_sql(BY_CITY.format(saved)),
        TWIN: lakelet_sql(BY_CITY.format(quoted(clean))),
        "DuckDB": peer(duckdb_sql, BY_CITY.format(f"read_csv({saved}, {told})")),
    }


def small_file(data: Data) -> dict[str, Contender]:
    rows = "".join(f"item {n},{n},2024-05-06\n" for n in range(46))
    path = data.cached("small.csv", lambda path: path.write_text("item,qty,day\n" + rows))
    return {
        LAKELET: lakelet_sql(f"SELECT item FROM {quoted(path)} WHERE qty = 7"),
        "no file": lakelet_sql("SELECT 'item 7'"),
    }


def polars_workbook(path: Path) -> Callable[[], Rows]:
    import polars as pl

    totals = [pl.col("amount").sum(), pl.col("day").n_unique(), pl.col("product").n_unique()]
    return lambda: pl.read_excel(path).select(totals).rows()


def write_workbook(path: Path, rows: int) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "day", "product", "amount", "count"])
        for n in range(1, rows + 1):
            day = date(2015, 1, 1) + timedelta(n % 3650)
            sheet.write_row(n, 0, [n, day, f"product {n % 200}", n * 7919 % 100_000 / 100, n % 97])


def workbook(data: Data) -> dict[str, Contender]:
    rows = data.rows(200_000)
    path = data.cached(
        f"sales-{rows}.xlsx", lambda path: in_new_process(write_workbook, path, rows)
    )
    sql = f"SELECT sum(amount), count(DISTINCT day), count(DISTINCT product) FROM {quoted(path)}"
    return {LAKELET: lakelet_sql(sql), "Polars": peer(polars_workbook, path)}


def cases(data: Data) -> Iterator[Case]:
    yield Case("title-and-commas", lambda: with_title_and_commas(data), 1 / 1.5, against=TWIN)
    yield Case("1-kb", lambda: small_file(data))
    yield Case("workbook", lambda: workbook(data))
