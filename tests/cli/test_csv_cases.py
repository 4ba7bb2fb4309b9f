"""Files as people save them give the table of their clean twins, with no options.

Each case is a file, the table that it must give, and what the user must be told. A table is written
as its header, with the types, and then its rows as SQL prints them.
"""

import gzip
import json

import pytest

LATE = 30_000
SHOP = ["item VARCHAR|qty BIGINT", "tea|3", "jam|4"]
PRICES = ["item VARCHAR|price DOUBLE", "tea|3.5", "jam|12.05"]
PAIRS = ["a BIGINT|b BIGINT", "1|2", "3|4"]


def late(header, usual, last):
    return f"{header}\n" + f"{usual}\n" * LATE + f"{last}\n"


def many(header, usual, last):
    return [header, *[usual] * LATE, last]


TYPES = {
    "leading zeros": ("zip,n\n02134,1\n10001,2\n", ["zip VARCHAR|n BIGINT", "02134|1", "10001|2"]),
    "late leading zero": (
        late("zip,n", "10001,1", "02134,2"),
        many("zip VARCHAR|n BIGINT", "10001|1", "02134|2"),
    ),
    "late fraction": (late("id,v", "1,7", "2,2.6"), many("id BIGINT|v DOUBLE", "1|7.0", "2|2.6")),
    "late letter": (late("id,v", "1,7", "2,B12"), many("id BIGINT|v VARCHAR", "1|7", "2|B12")),
    "late time of day": (
        late("id,d", "1,2024-05-06", "2,2024-05-07 18:30:00"),
        many("id BIGINT|d TIMESTAMP", "1|2024-05-06 00:00:00", "2|2024-05-07 18:30:00"),
    ),
    "late NA among booleans": (
        late("id,ok", "1,true", "2,NA"),
        many("id BIGINT|ok VARCHAR", "1|true", "2|NA"),
        "nullstr=['NA', '']",
    ),
    "long ids": (
        "id,n\n89014103211118510720,1\n89014103211118510721,2\n",
        ["id DECIMAL(38,0)|n BIGINT", "89014103211118510720|1", "89014103211118510721|2"],
    ),
    "long decimals": (
        "id,v\n1,12345678901234567.89\n",
        ["id BIGINT|v DECIMAL(38,2)", "1|12345678901234567.89"],
    ),
    "bare exponent": ("id,v\n1,4\n2,3E-5\n", ["id BIGINT|v DOUBLE", "1|4.0", "2|3e-05"]),
    "NA as a code": ("cc,n\nNA,1\nFR,2\n", ["cc VARCHAR|n BIGINT", "NA|1", "FR|2"]),
    "versions": (
        "app,day\n1.2.10,2024-05-06\n1.3.11,2024-05-07\n",
        ["app VARCHAR|day DATE", "1.2.10|2024-05-06", "1.3.11|2024-05-07"],
    ),
    "sexes": ("id,sex\n1,F\n2,F\n", ["id BIGINT|sex VARCHAR", "1|F", "2|F"]),
    "codes": ("a,b\n0x1F,12E3\n0x20,12E4\n", ["a VARCHAR|b VARCHAR", "0x1F|12E3", "0x20|12E4"]),
    "a blank among integers": (
        "a,b\n9007199254740993,1\n,2\n",
        ["a BIGINT|b BIGINT", "9007199254740993|1", "NULL|2"],
    ),
    "empty text": ('a,b\n"",1\n,2\n', ["a VARCHAR|b BIGINT", "|1", "NULL|2"]),
    "currency": ("a,b\n$3.50,1\n", ["a VARCHAR|b BIGINT", "$3.50|1"], "the unit of '$3.50'"),
    "a word among numbers": (
        "a,b\n1,1\n2,about 3\n3,4\n",
        ["a BIGINT|b VARCHAR", "1|1", "2|about 3", "3|4"],
        "\"b\" is text, since 'about 3'",
    ),
}

NUMBERS = {
    "decimal commas": ("item;price\ntea;3,50\njam;12,05\n", PRICES),
    "decimal commas in quotes": (
        'item,price\ntea,"3,50"\njam,"12,05"\n',
        PRICES,
        "is read with decimal commas",
    ),
    "a late decimal comma": (
        late("id;v", "1;7", "2;2,6"),
        many("id BIGINT|v DOUBLE", "1|7.0", "2|2.6"),
    ),
    "one column of decimal commas": ("v\n3,5\n12,05\n7\n", ["v DOUBLE", "3.5", "12.05", "7.0"]),
    "thousands": (
        'item,total\ntea,"1,250.75"\njam,80.10\n',
        ["item VARCHAR|total DOUBLE", "tea|1250.75", "jam|80.1"],
    ),
    "every mark of thousands": (
        "a;b;c;d;e\n1.250,5;1 250,5;1\u00a0250;1'250.5;12,34,567\n",
        ["a DOUBLE|b DOUBLE|c BIGINT|d DOUBLE|e BIGINT", "1250.5|1250.5|1250|1250.5|1234567"],
    ),
    "thousands that another column shows": (
        'n,price\n"1,200",2.5\n',
        ["n BIGINT|price DOUBLE", "1200|2.5"],
    ),
    "points that another column shows to be thousands": (
        "n;price\n1.200;2,5\n",
        ["n BIGINT|price DOUBLE", "1200|2.5"],
        "has thousands in '1.200'",
    ),
    "a comma that could be either": (
        'id,n\n1,"1,200"\n',
        ["id BIGINT|n VARCHAR", "1|1,200"],
        "decimal_separator",
    ),
    "a point that could be either": (
        "id;n\n1;1.200\n",
        ["id BIGINT|n VARCHAR", "1|1.200"],
        "decimal_separator",
    ),
    "three decimals among commas": ("id,n\n1,1.200\n", ["id BIGINT|n DOUBLE", "1|1.2"]),
    "a late value that decides it": (
        late("id;v", "1;1.200", "2;2,6"),
        many("id BIGINT|v DOUBLE", "1|1200.0", "2|2.6"),
    ),
    "lists among decimal points": (
        'ids,v\n"1,2",0.5\n',
        ["ids VARCHAR|v DOUBLE", "1,2|0.5"],
        "could be a list",
    ),
    "addresses and telephones": (
        "ip;tel\n192.168.100.200;612 345 678\n",
        ["ip VARCHAR|tel VARCHAR", "192.168.100.200|612 345 678"],
        "could be a code",
    ),
    "signs": (
        "a,b,c,d\n(80.10),80.10-,\u221280.1,(1)\n",
        ["a DOUBLE|b DOUBLE|c DOUBLE|d VARCHAR", "-80.1|-80.1|-80.1|(1)"],
    ),
    "spaces round numbers": ("a,b\n 1,2 \n3\u00a0,\t4\n", PAIRS),
}

DATES = {
    "undecided": (
        "id,d\n1,03/04/2024\n2,05/06/2024\n",
        ["id BIGINT|d VARCHAR", "1|03/04/2024", "2|05/06/2024"],
        "date_order='dmy' or 'mdy'",
    ),
    "decided late": (
        late("id,d", "1,03/04/2024", "2,03/25/2024"),
        many("id BIGINT|d DATE", "1|2024-03-04", "2|2024-03-25"),
    ),
    "decided by another column": (
        "a,b\n03/04/2024,25/04/2024 9:05\n",
        ["a DATE|b TIMESTAMP", "2024-04-03|2024-04-25 09:05:00"],
    ),
    "month names": (
        'id,d\n1,6 May 2024\n2,07-SEP-2024\n3,"March 1st, 2024"\n4,"Tue, 2 Jan 2024"\n',
        ["id BIGINT|d DATE", "1|2024-05-06", "2|2024-09-07", "3|2024-03-01", "4|2024-01-02"],
    ),
    "twelve hours": (
        "d,t\n5/17/2024 12:10 AM,6:30 pm\n5/18/2024 12:10:05 PM,9:05:00\n",
        ["d TIMESTAMP|t TIME", "2024-05-17 00:10:00|18:30:00", "2024-05-18 12:10:05|09:05:00"],
    ),
    "no century": ("id,d\n1,17/05/24\n", ["id BIGINT|d VARCHAR", "1|17/05/24"], "dateformat"),
}

ABOVE = {
    "title": (
        "Sales report\nExported 6 May\n\nitem,qty\ntea,3\njam,4\n",
        SHOP,
        "skipped lines 1 to 3 above the table as a title: 'Sales report'",
    ),
    "padded title": (
        "Sales report,,\n,,\nitem,qty,price\ntea,3,1.5\njam,4,2.5\n",
        ["item VARCHAR|qty BIGINT|price DOUBLE", "tea|3|1.5", "jam|4|2.5"],
        "lines 1 to 2",
    ),
    "title beside the table": (
        "Sales,,\n,,\n,a,b\n,1,2\n",
        ["column0 VARCHAR|a BIGINT|b BIGINT", "NULL|1|2"],
        "lines 1 to 2 above",
    ),
    "title with commas": ("Sales, by item, May\nitem,qty\ntea,3\njam,4\n", SHOP, "line 1 above"),
    "title with another separator": (
        "Report, May\nitem;price\ntea;3,50\njam;12,05\n",
        PRICES,
        "line 1 above",
    ),
    "title above text": (
        "Staff list\nname,city\nAnn,Oslo\nBo,Rome\n",
        ["name VARCHAR|city VARCHAR", "Ann|Oslo", "Bo|Rome"],
        "line 1 above",
    ),
    "title or header": (
        "Staff,\nname,city\nAnn,Oslo\n",
        ["Staff VARCHAR|column1 VARCHAR", "name|city", "Ann|Oslo"],
        "If it is a title, pass skip=1",
    ),
    "title above no header": (
        "# exported\n1,2\n3,4\n",
        ["column0 BIGINT|column1 BIGINT", "1|2", "3|4"],
        "line 1 above",
    ),
    "details that outnumber the rows": (
        "Account;123\nOwner;Ann\nBranch;Oslo\nFrom;2024-05-01\n\nday;what;sum\n2024-05-06;tea;3\n"
        "2024-05-07;jam;4\n",
        ["day DATE|what VARCHAR|sum BIGINT", "2024-05-06|tea|3", "2024-05-07|jam|4"],
        "lines 1 to 5",
    ),
    "details as wide as the table": (
        "Account,123\nOwner,Ann\n\nitem,qty\ntea,3\njam,4\n",
        SHOP,
        "lines 1 to 3",
    ),
    "title above one column": ("Sales report\n\nqty\n3\n4\n", ["qty BIGINT", "3", "4"], "1 to 2"),
    "separator line": ("sep=;\nitem;qty\ntea;3\njam;4\n", SHOP),
    "padded separator line": ("sep=;;\nitem;qty\ntea;3\njam;4\n", SHOP),
    "byte order mark": ('\ufeff"id",n\n1,2\n', ["id BIGINT|n BIGINT", "1|2"]),
    "line break in a name": (
        'id,"net\nprice"\n1,2\n3,4\n',
        ["id BIGINT|net\nprice BIGINT", "1|2", "3|4"],
    ),
    "years": ("2022,2023\n5,6\n7,8\n", ["2022 BIGINT|2023 BIGINT", "5|6", "7|8"]),
    "one year": (
        "cc,2023\nFR,5\nDE,6\n",
        ["cc VARCHAR|2023 BIGINT", "FR|5", "DE|6"],
        "took line 1 for a header",
    ),
    "numbered columns": (
        ",0,1\n0,0.5,1.5\n1,2.5,3.5\n",
        ["column0 BIGINT|0 DOUBLE|1 DOUBLE", "0|0.5|1.5", "1|2.5|3.5"],
    ),
    "repeated and empty names": (
        "a,,a\n1,2,3\n",
        ["a BIGINT|column1 BIGINT|a_1 BIGINT", "1|2|3"],
    ),
    "units": ("item,qty\n,kg\ntea,3\njam,4\n", SHOP, "the names from line 1"),
    "units in brackets": ("a,b\n(s),(m)\n1,2\n3,4\n", PAIRS, "lines 1 to 2 for the header"),
    "groups": (
        "north,,south,\nx,y,x,y\n1,2,3,4\n5,6,7,8\n",
        ["north x BIGINT|north y BIGINT|south x BIGINT|south y BIGINT", "1|2|3|4", "5|6|7|8"],
        "joined each column's names",
    ),
    "a first row of words is a row": (
        "name,a,b\nAnn,sick,late\nBo,1,2\nCy,3,4\n",
        ["name VARCHAR|a VARCHAR|b VARCHAR", "Ann|sick|late", "Bo|1|2", "Cy|3|4"],
        "is text, since 'sick'",
    ),
}

BELOW = {
    "note": (
        "item;qty\ntea;3\njam;4\n\nSource: shop till\n",
        SHOP,
        "skipped line 5 under the table as a note: 'Source: shop till'",
    ),
    "note with no line end": ("item;qty\ntea;3\njam;4\n\nSource: shop till", SHOP, "line 5"),
    "note with no gap": ("item,qty\ntea,3\njam,4\n* estimated\n", SHOP, "line 4"),
    "sentence with no gap": ("item,qty\ntea,3\njam,4\nPrices include VAT\n", SHOP, "line 4"),
    "padded sentence": ("item,qty\ntea,3\njam,4\nPrices include VAT,\n", SHOP, "line 4"),
    "end-of-file byte": ("item,qty\r\ntea,3\r\njam,4\r\n\x1a", SHOP, "line 4"),
    "padded notes": (
        "item,qty\r\ntea,3\r\njam,4\r\n,\r\nNotes,\r\nFigures are not final,\r\n,\r\n",
        SHOP,
        "lines 4 to 7",
    ),
    "notes with separators": (
        "item,qty\ntea,3\njam,4\n\nSource: till, 2024\nNote: a, b, c\n",
        SHOP,
        "lines 5 to 6",
    ),
    "note under many numbers": (
        late("a,b", "1,2", "3,4") + "End of the report\n",
        many("a BIGINT|b BIGINT", "1|2", "3|4"),
        f"line {LATE + 3} under",
    ),
    "code fence": ("```csv\nitem,qty\ntea,3\njam,4\n```", SHOP, "line 5"),
    "empty rows at the end": ("a,b\n1,2\n3,4\n,\n,\n", PAIRS, "lines 4 to 5"),
    "more empty rows than rows": (
        late("a,b", "1,2", "3,4") + ",\n" * LATE,
        many("a BIGINT|b BIGINT", "1|2", "3|4"),
        f"and {LATE - 5} more",
    ),
    "a total is a row": (
        "item,qty\ntea,3\njam,4\nTotal,7\n",
        [*SHOP, "Total|7"],
        "line 4 looks like a total, but is read as a row. Pass skip_footer=1",
    ),
    "a last row with one value": (
        "item,qty\ntea,3\njam,4\ngreen tea,\n",
        [*SHOP, "green tea|NULL"],
    ),
}

LINES = {
    "late quote": (
        late("id,who", "1,Ann", '2,"Lee, Bo"'),
        many("id BIGINT|who VARCHAR", "1|Ann", "2|Lee, Bo"),
    ),
    "inch marks": (
        'id,item\n1,12" pan\n2,"lid, red"\n3,cup\n',
        ["id BIGINT|item VARCHAR", '1|12" pan', "2|lid, red", "3|cup"],
    ),
    "quotes that were not doubled": (
        'id,t\n1,"12" pan"\n2,"say "hi" now"\n3,"Go" he said\n4,"x" \n',
        ["id BIGINT|t VARCHAR", '1|12" pan', '2|say "hi" now', '3|"Go" he said', "4|x"],
        "lines 2, 3, 4: kept as text",
    ),
    "backslashes": (
        'id,t\n1,"a \\"b\\" c"\n2,"d, e"\n',
        ["id BIGINT|t VARCHAR", '1|a "b" c', "2|d, e"],
    ),
    "apostrophes": (
        "id,t\n1,'tis\n2,dogs'\n3,x\n",
        ["id BIGINT|t VARCHAR", "1|'tis", "2|dogs'", "3|x"],
    ),
    "single quotes": (
        "id,t\n1,'Lee, Bo'\n2,'O''Neil'\n",
        ["id BIGINT|t VARCHAR", "1|Lee, Bo", "2|O'Neil"],
        "took apostrophes for quotes",
    ),
    "spaces after separators": (
        'id, who, n\n1, "Lee, Bo", 2\n2, Ann, \n',
        ["id BIGINT|who VARCHAR|n BIGINT", "1|Lee, Bo|2", "2|Ann|NULL"],
    ),
    "spaces before quotes": (
        'id,who\n1, "Lee, Bo"\n2, Ann\n',
        ["id BIGINT|who VARCHAR", "1|Lee, Bo", "2|Ann"],
    ),
    "spaces round one text": (
        "id,who\n1, Ann \n2,Bo\n",
        ["id BIGINT|who VARCHAR", "1| Ann ", "2|Bo"],
        "trim=true",
    ),
    "spaces as separators": ("a b\n1 2\n3 4\n", PAIRS),
    "short row": (
        "a,b,c\n1,2,3\n4,5\n6,7,8\n",
        ["a BIGINT|b BIGINT|c BIGINT", "1|2|3", "4|5|NULL", "6|7|8"],
        "too few columns in line 3: filled with NULL",
    ),
    "short last row": ("a,b\n1,2\n3\n", ["a BIGINT|b BIGINT", "1|2", "3|NULL"], "line 3"),
    "every row is long": (
        "a,b\nx,1,2\ny,3,4\n",
        ["a VARCHAR|b BIGINT|column2 BIGINT", "x|1|2", "y|3|4"],
        "line 2 has more values than the header has names",
    ),
    "a remark after a row": (
        "a,b\n1,2\n3,4,checked\n5,6",
        ["a BIGINT|b BIGINT|column2 VARCHAR", "1|2|NULL", "3|4|checked", "5|6|NULL"],
        "line 3 has more values",
    ),
    "separator after each row": ("a,b\n1,2,\n3,4,\n", PAIRS),
    "separator after each line": ("a,b,\n1,2,\n3,4,\n", PAIRS),
    "white space after each row": ('a,b\n1,2,"\n"\n3,4," "\n', PAIRS),
    "late value with no name": (
        late("a,b,", "1,2,", "3,4,x"),
        many("a BIGINT|b BIGINT|column2 VARCHAR", "1|2|NULL", "3|4|x"),
    ),
    "one column": ("note\nfine\nlate;cold\n", ["note VARCHAR", "fine", "late;cold"]),
    "mixed line ends": ("a,b\r\n1,2\n3,4\r\n5,6\n", [*PAIRS, "5|6"]),
    "doubled CR": ("a,b\r\r\n1,2\r\r\n3,4\r\r\n", PAIRS),
    "doubled CR in one column": ("a\r\r\n1\r\r\n3\r\r\n", ["a BIGINT", "1", "3"]),
    "CR": ("a,b\r1,2\r3,4\r", PAIRS),
    "blank lines": ("a,b\n1,2\n\n3,4\n\n", PAIRS),
    "empty row": ("a,b\r\n1,2\r\n,\r\n3,4\r\n", PAIRS, "separators in line 3: skipped"),
    "row of NULLs": (
        "a,b\n1,2\n,\n3,4\n",
        ["a BIGINT|b BIGINT", "1|2", "NULL|NULL", "3|4"],
        "separators in line 3: read as a row of NULLs",
    ),
    "empty first row": ("a,b\r\n,\r\n1,2\r\n3,4\r\n", PAIRS, "in line 2"),
    "late empty row": (
        late("a,b", "1,2", ",\n3,4").replace("\n", "\r\n"),
        many("a BIGINT|b BIGINT", "1|2", "3|4"),
        f"line {LATE + 2}",
    ),
    "empty row with spaces": ("a, b\n1, 2\n, \n3, 4\n", PAIRS, "in line 3"),
    "row of NULLs among NULLs": (
        "a,b\n1,\n,\n3,4\n,\n",
        ["a BIGINT|b BIGINT", "1|NULL", "NULL|NULL", "3|4", "NULL|NULL"],
    ),
    "hash signs": (
        "tag,n\n#red,1\nblue,2\n#N/A\ngreen,3\n",
        ["tag VARCHAR|n BIGINT", "#red|1", "blue|2", "#N/A|NULL", "green|3"],
        "line 4",
    ),
    "UTF-16": ("item\tqty\r\ncafé\t3\r\n".encode("utf-16"), ["item VARCHAR|qty BIGINT", "café|3"]),
}

CASES = TYPES | NUMBERS | DATES | ABOVE | BELOW | LINES


def read(lakelet, source, **options):
    """The table, as the cases write it, and the notices."""
    done = lakelet.run(
        "sql",
        f"CREATE TEMP TABLE t AS {source.rstrip(';')};"
        "SELECT column_name || ' ' || column_type AS c FROM (DESCRIBE t);"
        "SELECT concat_ws('|', *COLUMNS(*)) AS r "
        "FROM (SELECT ifnull(COLUMNS(*)::TEXT, 'NULL') FROM t)",
        *["--format", "jsonl"],
        **options,
    )
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    header = "|".join(row["c"] for row in rows if "c" in row)
    return [header, *(row["r"] for row in rows if "r" in row)], done.stderr


def as_bytes(text):
    return text if isinstance(text, bytes) else text.encode()


@pytest.mark.parametrize("name", CASES)
def test_gives_the_right_table(lakelet, tmp_path, name):
    text, table, *told = CASES[name]
    (tmp_path / "a.csv").write_bytes(as_bytes(text))
    found, notices = read(lakelet, "FROM 'a.csv'")
    assert found == table
    assert told[0] in notices if told else notices == ""


@pytest.mark.parametrize("name", ["note", "padded notes", "note under many numbers", "title"])
def test_a_stream_in_small_pieces_gives_the_same(lakelet, name):
    text, table, told = CASES[name]
    source = "FROM read_csv('/dev/stdin', buffer_size=100)"
    found, notices = read(lakelet, source, stdin=gzip.compress(as_bytes(text)))
    assert found == table
    assert told in notices


@pytest.mark.parametrize(
    "name", ["padded notes", "groups", "decided late", "decimal commas", "spaces after separators"]
)
def test_the_query_that_inspect_prints_pins_the_table(lakelet, tmp_path, name):
    text, table, *_ = CASES[name]
    (tmp_path / "a.csv").write_bytes(as_bytes(text))
    (report,) = lakelet.json("inspect", "a.csv")
    assert read(lakelet, report["csv"]["query"]) == (table, "")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (b"a,b\n1,2\n3,4\n5,6,7\n8,9,10\n", ["line 4, column 3", "null_padding=true"]),
        (b"who,n\nAnn,1\nLee, Bo,2\nDi,3\n", ["line 3", "Quote any value"]),
        (b"a,b,c\n1,2,3\n4,5", ["line 3", "cut off"]),
        (b"day,n\n2024-05-06,1\n2024-05-07,2\n2024-0", ["line 4", "cut off"]),
        (b'a,b\n1,"x\n2,"y"\n', ["line 2", "text follows the closing quote"]),
        ("item,price\ncafé,€3\n".encode("cp1252"), ["line 2", "encoding='windows-1252'"]),
    ],
)
@pytest.mark.parametrize("command", [["sql", "FROM 'a.csv'"], ["inspect", "a.csv"]])
def test_refuses_with_the_cause_and_the_way_out(lakelet, tmp_path, text, told, command):
    (tmp_path / "a.csv").write_bytes(text)
    message = lakelet.run(*command, status=1).stderr
    assert all(part in message for part in ["'a.csv'", *told]), message


def test_inspect_says_why(lakelet, tmp_path):
    (tmp_path / "a.csv").write_text("Sales\n\nday;sum;zip\n25.04.2024;1.250,5;02134\n")
    done = lakelet.run("inspect", "a.csv")
    for part in [
        "the header has words where the rows have numbers",
        '"day" has the day first',
        "\"sum\" has numbers such as '1.250,5'",
        "\"zip\" is text, since a number would change '02134'",
        "skip=2, header=true, decimal_separator=',', date_order='dmy'",
    ]:
        assert part in done.stdout
    assert "skipped lines 1 to 2" in done.stderr


def test_every_command_reads_the_same_table(lakelet, tmp_path):
    (tmp_path / "a.csv").write_text("Sales\n\nitem;price\ntea;3,50\njam;1.012,25\n\nSource: till\n")
    (tmp_path / "clean.csv").write_text("item,price\ntea,3.5\n")
    (summary,) = lakelet.json("summarize", "a.csv", "--values", "price", "--summaries", "sum")
    assert summary["sum"] == 1015.75
    lakelet.run("check", "a.csv", "--like", "clean.csv")
    assert "line 7" in lakelet.run("load", "a.csv", "--into", "./t").stderr
    lakelet.run("load", "a.csv", "--into", "./t", "--force", "--csv", "skip_footer=2")
    assert lakelet.rows("SELECT sum(price) FROM delta.`./t`") == [(1015.75 + 3.5,)]


def test_a_doubt_explains_why_a_query_fails(lakelet, tmp_path):
    (tmp_path / "a.csv").write_text("id;n\n1;1.200\n")
    assert "could have decimals or thousands" in lakelet.error("SELECT sum(n) FROM 'a.csv'")
    assert lakelet.run("sql", "SELECT sum(id) FROM 'a.csv'").stderr == ""
    (tmp_path / "a.csv").write_text("")
    assert "'a.csv' is empty" in lakelet.error("SELECT id FROM 'a.csv'")


def test_a_query_that_stops_early_reports_the_lines_that_it_read(lakelet, tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1\n" + "1,2\n" * LATE)
    assert "line 2: filled" in lakelet.run("sql", "FROM 'a.csv' LIMIT 1").stderr
