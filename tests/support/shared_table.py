"""A table on which Lakelet, Spark and delta-rs take turns."""

import json

import deltalake
import pyarrow


class Table:
    """One table by its path, which is `{t}` in SQL, and the engines that share it."""

    def __init__(self, lakelet, spark, name="the table"):
        self.lakelet, self.spark = lakelet, spark
        self.path = lakelet.folder / name
        self.name = f"delta.`{self.path}`"

    def ours(self, sql):
        self.lakelet.run("sql", "SET TimeZone = 'UTC';" + sql.replace("{t}", self.name))

    def theirs(self, sql):
        return sorted(map(tuple, self.spark.sql(sql.replace("{t}", self.name)).collect()), key=repr)

    def agree(self, query="SELECT * FROM {t}"):
        """The rows of a query, which both must give."""
        ours = self.lakelet.rows("SET TimeZone = 'UTC';" + query.replace("{t}", self.name))
        assert sorted(ours, key=repr) == self.theirs(query)
        return sorted(ours, key=repr)

    def delta_rs(self, query):
        reader = deltalake.QueryBuilder().register("t", deltalake.DeltaTable(self.path))
        rows = pyarrow.table(reader.execute(query).read_all()).to_pylist()
        return sorted((tuple(row.values()) for row in rows), key=repr)

    def forget_commits_before_the_checkpoint(self):
        log = self.path / "_delta_log"
        version = json.loads((log / "_last_checkpoint").read_text())["version"]
        for file in log.glob("0*"):
            if int(file.name[:20]) < version:
                file.unlink()
        self.spark._jvm.org.apache.spark.sql.delta.DeltaLog.clearCache()
