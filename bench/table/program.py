"""The first program of `programs.mjs`, in Python."""

import sys

import lakelet

sdb = lakelet.SimpleDB()
table = sdb.new_table().load_data(sys.argv[1])
table.summarize(values="temp", categories="city", summaries=["min", "mean", "max"])
table.log_table()
print({"answer": [list(row.values()) for row in table.get_data()]})
sdb.done()
