"""What `inspect`, `check` and `summarize` share when they read CSV: `--csv`, and notices."""

import pytest

from parquet_files import write_contract

COMMANDS = [["inspect"], ["check", "--contract", "c.yaml"], ["summarize"]]


@pytest.fixture(autouse=True)
def contract(lakelet):
    write_contract(lakelet, {"a": {"logicalType": "integer"}, "b": {"logicalType": "string"}})


@pytest.mark.parametrize("command", COMMANDS)
def test_the_advice_of_an_error_can_be_followed(lakelet, command):
    (lakelet.folder / "t.csv").write_text("a,b\n1,x\n2,y\n4,z\n3")
    failed = lakelet.run(*command, "t.csv", status=1)
    message = failed.stdout + failed.stderr
    assert "null_padding=true" in message and "--csv NAME=VALUE" in message
    first = lakelet.json(*command, "--csv", "null_padding=true", "t.csv")[0]
    assert first.get("rows", first.get("count")) == 4


@pytest.mark.parametrize("command", COMMANDS)
def test_a_notice_prints_once(lakelet, command):
    (lakelet.folder / "t.csv").write_text("Sales\n\na,b\n1,x\n2,y\n")
    assert lakelet.run(*command, "t.csv").stderr.count("as a title") == 1


@pytest.mark.parametrize("command", COMMANDS)
def test_rows_that_are_left_out_are_counted_once(lakelet, command):
    (lakelet.folder / "t.csv").write_text("a,b\n" + ("1,x\n" * 1000 + "1,x,y\n") * 900)
    notices = lakelet.run(*command, "t.csv", "--csv", "ignore_errors=true").stderr
    assert notices.count("left out") == 1 and "left out 900 rows" in notices


def test_values_are_text_and_make_lists_and_structs(lakelet):
    (lakelet.folder / "t.csv").write_text("1=it's)=5\nNA=2=6\n")
    settings = ["delim==", "header=false", "nullstr=NA", "nullstr=it's)", "types.c'=VARCHAR"]
    settings += ["names=a", "names=b", "names=c'"]
    (file,) = lakelet.json("inspect", "t.csv", *(f"--csv={each}" for each in settings))
    assert [(each["name"], each["type"]) for each in file["fields"]] == [
        ("a", "int64"),
        ("b", "int64"),
        ("c'", "string"),
    ]


def test_mistaken_settings_are_explained(lakelet):
    (lakelet.folder / "t.csv").write_text("a,b\n1,x\n")
    assert "NAME=VALUE" in lakelet.run("inspect", "t.csv", "--csv", "header", status=2).stderr
    message = lakelet.run("summarize", "t.csv", "--csv", 'x")=1', status=1).stderr
    assert 'no CSV option named x")' in message
    typed = ["check", "t.csv", "--contract", "c.yaml", "--csv", "types.a=DATE"]
    assert "from its contract" in lakelet.run(*typed, status=2).stderr
