"""Short scripts of the suite `libraries`.

    python script.py lakelet|duckdb|polars start|pipeline|pipeline-again [FILE]

It prints the answer and, for the last program, the seconds that 20 runs took after the first.
"""

import sys
import time

side, program, *files = sys.argv[1:]
library = __import__(side)
database = library.SimpleDB() if side == "lakelet" else library


def start() -> list[list[object]]:
    if side == "polars":
        return [list(library.select(library.lit(41) + 1).row(0))]
    return [list(library.connect().execute("SELECT 41 + 1").fetchone())]


def pipeline() -> list[list[object]]:
    if side == "lakelet":
        table = database.new_table("t").load_data(files[0]).remove_missing(columns="units")
        table.add_column("sales", "double", "units * price").filter("sales > 100")
        table.summarize(values="sales", categories="shop", summaries="sum", no_column_value=True)
        rows = [row.values() for row in table.sort({"sum": "desc"}).get_data()]
    elif side == "duckdb":
        table = library.read_csv(files[0]).filter("units IS NOT NULL")
        table = table.project("*, units * price AS sales").filter("sales > 100")
        rows = table.aggregate("shop, sum(sales) AS sum").order("sum DESC").fetchall()
    else:
        units, price, sales = map(library.col, ["units", "price", "sales"])
        table = library.read_csv(files[0]).drop_nulls("units")
        table = table.with_columns(sales=units * price).filter(sales > 100)
        rows = table.group_by("shop").agg(sales.sum()).sort("sales", descending=True).rows()
    return [list(row) for row in rows]


answer = start() if program == "start" else pipeline()
began = time.perf_counter()
for _ in range(20 if program == "pipeline-again" else 0):
    answer = pipeline()
print({"answer": answer, "seconds": time.perf_counter() - began})
