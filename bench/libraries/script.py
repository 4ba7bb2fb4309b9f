"""Short scripts of the suite `libraries`, whose whole process is timed.

python script.py lakelet|duckdb|polars start|pipeline [FILE]
"""

import sys
from typing import Any

side, program, *files = sys.argv[1:]
library: Any = __import__(side)

if program == "start" and side == "polars":
    rows = library.select(library.lit(41) + 1).rows()
elif program == "start":
    rows = library.connect().execute("SELECT 41 + 1").fetchall()
elif side == "lakelet":
    table = library.SimpleDB().new_table().load_data(files[0]).remove_missing(columns="units")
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

# Importing `json` would take a tenth of the time.
print(repr({"answer": [list(row) for row in rows]}).replace("'", '"'))
