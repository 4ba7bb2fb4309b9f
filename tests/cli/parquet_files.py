"""Helpers for the tests of Parquet files and contracts."""

import json

import pyarrow as pa
import pyarrow.parquet as pq


def write(lakelet, name, columns, **options):
    path = lakelet.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path, **options)
    return path


def write_contract(lakelet, columns, version="v3.1.0", **table):
    """`columns` maps each name to the rest of its property. JSON is YAML too."""
    properties = [{"name": name} | rest for name, rest in columns.items()]
    contract = {"apiVersion": version, "kind": "DataContract", "id": "t", "version": "1"}
    schema = [{"name": "t", "properties": properties} | table]
    (lakelet.folder / "c.yaml").write_text(json.dumps(contract | {"schema": schema}))


def check(lakelet, *arguments):
    """Each file's report. The exit status must agree with the verdicts."""
    with lakelet.start("check", *arguments, "--format", "json") as process:
        stdout, stderr = process.communicate()
    assert stdout, stderr
    files = json.loads(stdout)
    assert process.returncode == int(any(file["verdict"] != "pass" for file in files))
    return files


def findings(lakelet, path, *options):
    """The findings of one file against the contract, by column and rule."""
    (file,) = check(lakelet, path, "--contract", "c.yaml", *options)
    assert "error" not in file
    return {(each["column"], each["rule"]): each for each in file["findings"]}


def options(**values):
    return {"logicalTypeOptions": values}


def quality(metric, **rest):
    return {"quality": [{"metric": metric} | rest]}
