"""Excel workbooks, as two independent libraries write them, and as no sound writer does."""

import html
import json
import re
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
import xlsxwriter

NAMES = ["id", "who", "price", "ok", "day", "stamp", "clock", "zip"]
ROWS = [
    [1, 'Lee, "Bo"\nJr', 1.1, True, date(2024, 5, 6), datetime(2024, 5, 6), time(18, 30), "02134"],
    [2, "é😀", None, False, date(1999, 1, 2), datetime(2024, 5, 7, 8, 5, 1), time(0, 1), "10001"],
]
TYPES = ["BIGINT", "VARCHAR", "DOUBLE", "BOOLEAN", "DATE", "TIMESTAMP", "TIME", "VARCHAR"]
SHOWN = [
    (1, 'Lee, "Bo"\nJr', 1.1, True, "2024-05-06", "2024-05-06 00:00:00", "18:30:00", "02134"),
    (2, "é😀", None, False, "1999-01-02", "2024-05-07 08:05:01", "00:01:00", "10001"),
]
FORMATS = {date: "dd/mm/yyyy", datetime: "m/d/yy h:mm", time: "h:mm AM/PM"}


def with_openpyxl(path, rows, **options):
    book = openpyxl.Workbook(**options)
    for row in rows:
        book.active.append(row)
    book.save(path)


def with_xlsxwriter(path, rows, **options):
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet()
        formats = {kind: book.add_format({"num_format": code}) for kind, code in FORMATS.items()}
        for number, row in enumerate(rows):
            for column, value in enumerate(row):
                sheet.write(number, column, value, formats.get(type(value)))


def rewrite(path, part, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[part] = change(parts[part])
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)


@pytest.mark.parametrize(
    "write",
    [
        with_openpyxl,
        with_xlsxwriter,
        lambda path, rows: with_xlsxwriter(path, rows, constant_memory=True),
        lambda path, rows: with_xlsxwriter(path, rows, date_1904=True),
        lambda path, rows: with_openpyxl(path, rows, iso_dates=True),
    ],
    ids=["openpyxl", "xlsxwriter", "inline strings", "1904", "iso dates"],
)
def test_values_keep_their_types(lakelet, tmp_path, write):
    write(tmp_path / "a.xlsx", [NAMES, *ROWS])
    assert [row[:2] for row in lakelet.rows("DESCRIBE FROM 'a.xlsx'")] == list(
        zip(NAMES, TYPES, strict=True)
    )
    assert lakelet.rows("FROM 'a.xlsx'") == SHOWN


def test_titles_notes_and_empty_rows_follow_the_rules_of_csv(lakelet, tmp_path):
    rows = [
        ["Sales\nreport"],
        [],
        ["item", "qty"],
        ["tea", 3],
        [],
        ["jam", 4],
        [],
        ["Source: till"],
    ]
    with_openpyxl(tmp_path / "a.xlsx", [[None, *row] for row in rows])
    done = lakelet.run("sql", "FROM 'a.xlsx'", "--format", "csv")
    assert done.stdout == "item,qty\ntea,3\njam,4\n"
    for told in ["lines 1 to 2 above", "in line 5", "lines 7 to 8 under"]:
        assert told in done.stderr
    (report,) = lakelet.json("inspect", "a.xlsx")
    assert (report["rows"], report["csv"]["sheet"]) == (2, "Sheet")
    assert lakelet.rows(report["csv"]["query"]) == [("tea", 3), ("jam", 4)]


def test_formats_and_formulas(lakelet, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["zip", "share", "days", "took", "early", "sum", "error", "rich"])
        for column, (value, code) in enumerate(
            [
                (2134, "00000"),
                (0.125, "0%"),
                (3.5, '[Red]0.0 "days"'),
                (timedelta(hours=30), "[h]:mm"),
                (59, "yyyy-mm-dd"),
            ]
        ):
            sheet.write(1, column, value, book.add_format({"num_format": code}))
        sheet.write_formula(1, 5, "=1+2", None, 3)
        sheet.write_formula(1, 6, "=1/0", None, "#DIV/0!")
        sheet.write_rich_string(1, 7, "a", book.add_format({"bold": True}), "b")
        sheet.write_column(0, 8, ["escapes", "a\r_x0041_"])
    assert lakelet.rows("FROM 'a.xlsx'") == [
        ("02134", 0.125, 3.5, "30:00:00", "1900-02-28", 3, "#DIV/0!", "ab", "a\r_x0041_")
    ]


def test_a_fraction_stays_one_beside_text_with_decimal_commas(lakelet, tmp_path):
    with_openpyxl(tmp_path / "a.xlsx", [["a", "b"], [1.234, "2,5"]])
    assert lakelet.rows("FROM 'a.xlsx'") == [(1.234, 2.5)]
    with_openpyxl(tmp_path / "a.xlsx", [["a", "b"], ["1.234", "1.002,5"]])
    assert lakelet.rows("FROM 'a.xlsx'") == [(1234, 1002.5)]


def test_a_formula_that_was_never_calculated_is_reported(lakelet, tmp_path):
    with_openpyxl(tmp_path / "a.xlsx", [["a", "b"], [1, "=A2*2"]])
    done = lakelet.run("sql", "FROM 'a.xlsx'", "--format", "json")
    assert json.loads(done.stdout) == [{"a": 1, "b": None}]
    assert "no saved result" in done.stderr


def test_choosing_a_sheet(lakelet, tmp_path):
    book = openpyxl.Workbook()
    for name in ["Hidden", "May", "2024"]:
        book.create_sheet(name).append(["name"])
        book[name].append([f"in {name}"])
    book["Hidden"].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    done = lakelet.run("sql", "FROM 'a.xlsx'", "--format", "csv")
    assert done.stdout == "name\nin May\n"
    assert "read the sheet 'May', of 'Sheet', 'Hidden', 'May', '2024'" in done.stderr
    assert "read the sheet 'May'" in lakelet.error("SELECT other FROM 'a.xlsx'")
    for choice, name in [("'hidden'", "Hidden"), ("3", "May"), ("'2024'", "2024")]:
        assert lakelet.rows(f"FROM read_xlsx('a.xlsx', sheet={choice})") == [(f"in {name}",)]
    assert "no sheet 'June'. Its sheets" in lakelet.error("FROM read_xlsx('a.xlsx', sheet='June')")
    lakelet.run("load", "a.xlsx", "--into", "./t", "--csv", "sheet=2024")
    assert lakelet.rows("FROM delta.`./t`") == [("in 2024",)]


def test_several_workbooks_and_a_pipe(lakelet, tmp_path):
    with_openpyxl(tmp_path / "a.xlsx", [["item", "qty"], *[["tea", n] for n in range(20_000)]])
    with_xlsxwriter(tmp_path / "b.xlsx", [["QTY", "Item"], [0.5, "jam"]])
    assert lakelet.rows("SELECT count(item), sum(qty) FROM '*.xlsx'") == [(20_001, 199_990_000.5)]
    piped = (tmp_path / "b.xlsx").read_bytes()
    assert lakelet.rows("FROM read_xlsx('/dev/stdin')", stdin=piped) == [(0.5, "jam")]


SHEET = "xl/worksheets/sheet1.xml"


CHANGES = {
    "plain": lambda xml: xml,
    "unnumbered": lambda xml: re.sub(rb' r="\w+"', b"", xml),
    "prefixed": lambda xml: re.sub(rb"<(/?)(?=\w)", rb"\n<\1x:", xml).replace(b"\n</", b"</"),
    "comments": lambda xml: xml.replace(b"<row ", b"<!--> <row > </sheetData> --><row "),
    "instructions": lambda xml: re.sub(rb"<(worksheet|c) ", rb"<?a <row > <!-- ?><\1 ", xml),
    "cdata": lambda xml: re.sub(
        rb"<t>(.*?)</t>", lambda m: b"<t><![CDATA[%s]]></t>" % plain(m[1]), xml
    ),
    "attributes": lambda xml: xml.replace(b"<row ", b"<row xmlns:r='1' a='/>' ").replace(
        b'"', b"'"
    ),
    "long tail": lambda xml: xml.replace(
        b"</sheetData>", b"</sheetData >" + b"<rowBreaks/>" * 50_000
    ),
    "anchors": lambda xml: xml.replace(
        b"</sheetData>", b"</sheetData>" + b'<from><row xmlns="a">1</row></from>' * 20_000
    ),
    "marked": lambda xml: b"\xef\xbb\xbf" + xml,
    "latin-1": lambda xml: xml.decode().replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "utf-16": lambda xml: xml.decode().replace("UTF-8", "UTF-16").encode("utf-16"),
    # The bytes of these letters spell `<row>`.
    "utf-16 like tags": lambda xml: (
        xml.decode().replace("UTF-8", "UTF-16").replace("<c ", '<c a="爼睯举" ').encode("utf-16")
    ),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_sheet_of_many_pieces(lakelet, tmp_path, change):
    rows = [(n, f"é<row r='{n}'>!") for n in range(6000)]
    with_xlsxwriter(tmp_path / "a.xlsx", [["n", "s"], *rows], constant_memory=True)
    rewrite(tmp_path / "a.xlsx", SHEET, change)
    assert lakelet.rows("FROM 'a.xlsx'") == rows


def plain(xml):
    return html.unescape(xml.decode()).encode()


def text(xml):
    return f'<c t="inlineStr"><is>{xml}</is></c>'


# The styles are a date, a timestamp, a time and `00000`, from 1.
CELLS = [
    (text("<t>&lt;&gt;&amp;lt;&quot;&apos;&#233;&#x1F600;</t>"), "<>&lt;\"'é😀"),
    (text("<t>a<!-- &#0; -->b<![CDATA[&#0;]]]]><![CDATA[>]]><?c?>d</t>"), "ab&#0;]]>d"),
    (text("<t>a\r\nb\rc&#13;d_x000D_\ne</t>"), "a\nb\nc\rd\r\ne"),
    (text("<t>_xD83D__xDE00_ _xD83D_ _x005f_x0041_ _x41_</t>"), "😀 _xD83D_ _x0041_ _x41_"),
    (
        text('<r><t>a</t></r>\n<r><rPr><b/></rPr><t xml:space="preserve"> </t></r><r><t>b</t></r>'),
        "a b",
    ),
    (text("<r><t>_x00</t></r><r><t>41_</t></r>"), "_x0041_"),
    (text('<t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh><phoneticPr fontId="1"/>'), "東京"),
    ('<c t="str"><f>"a "</f><v>a  b_x0021_</v></c>', "a  b!"),
    ('<c t="s"><v>\n  0\n</v></c>', "first"),
    ('<c t="b"><v> 0 </v></c>', False),
    ('<c s="1"><v>\n  45418\n</v></c>', "2024-05-06"),
    ('<c xmlns:s="a" xmlns:t="b" s="1"><v>45418</v></c>', "2024-05-06"),
    ('<c s="1" t="d"><v>2024-05-06T00:00:00.000Z</v></c>', "2024-05-06"),
    ('<c s="2" t="d"><v>2024-05-06T23:59:59.99999999998</v></c>', "2024-05-07 00:00:00"),
    ('<c s="2" t="d"><v>1850-05-06T08:05:01.2500000</v></c>', "1850-05-06 08:05:01.25"),
    ('<c s="3" t="d"><v>18:29:59.99999999999840128</v></c>', "18:30:00"),
    ('<c s="4"><v>2134.0</v></c>', "02134"),
    ('<c s="4"><v>2.5</v></c>', 2.5),
]


def with_cells(path, cells):
    """A row of them under a header."""
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["first", *(f"c{n}" for n in range(1, len(cells)))])
        for column, code in enumerate([*FORMATS.values(), "00000"]):
            sheet.write(1, column, 1, book.add_format({"num_format": code}))
    row = f'<row r="2">{"".join(cells)}</row>'.encode()
    rewrite(path, SHEET, lambda xml: re.sub(rb'<row r="2".*</row>', lambda _: row, xml))


def test_cells_as_other_programs_write_them(lakelet, tmp_path):
    cells, values = zip(*CELLS, strict=True)
    with_cells(tmp_path / "a.xlsx", cells)
    assert lakelet.rows("FROM read_xlsx('a.xlsx', header=true)") == [values]
    with_cells(tmp_path / "a.xlsx", ['<c r="b2"><v>7</v></c>', ""])
    assert lakelet.rows("FROM read_xlsx('a.xlsx', header=true)") == [(None, 7)]


@pytest.mark.parametrize("reference", ["&#0;", "&#x00;", "&#55357;&#56832;", "&#x110000;"])
def test_a_reference_to_no_character_is_refused(lakelet, tmp_path, reference):
    with_cells(tmp_path / "a.xlsx", [text(f"<t>a{reference}b</t>")])
    assert "a character that XML does not allow" in lakelet.error("FROM 'a.xlsx'")


def test_a_style_in_two_forms_counts_once(lakelet, tmp_path):
    with_xlsxwriter(tmp_path / "a.xlsx", [NAMES, *ROWS])
    forms = rb'<mc:Choice Requires="hs">\2</mc:Choice><mc:Fallback>\2</mc:Fallback>'
    offered = rb"\1<mc:AlternateContent>%s</mc:AlternateContent>" % forms
    first_style = re.compile(rb"(<cellXfs[^>]*>)(<xf [^>]*/>)")
    rewrite(tmp_path / "a.xlsx", "xl/styles.xml", lambda xml: first_style.sub(offered, xml))
    assert lakelet.rows("FROM 'a.xlsx'") == SHOWN


def test_escapes_in_a_name_and_backslashes_in_the_archive(lakelet, tmp_path):
    with_xlsxwriter(tmp_path / "a.xlsx", [NAMES, *ROWS])
    rewrite(tmp_path / "a.xlsx", "xl/workbook.xml", lambda x: x.replace(b"Sheet1", b"a_x0020_b"))
    with (
        zipfile.ZipFile(tmp_path / "a.xlsx") as old,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name.replace("/", "\\"), old.read(name))
    for name in ["a.xlsx", "b.xlsx"]:
        assert lakelet.rows(f"FROM read_xlsx('{name}', sheet='a b')") == SHOWN


def test_many_shared_strings_and_a_wrong_checksum(lakelet, tmp_path):
    rows = [(f"{n} & {n * n} is <si>",) for n in range(15_000)]
    path = tmp_path / "a.xlsx"
    with_xlsxwriter(path, [["s"], *rows])
    assert lakelet.rows("FROM read_xlsx('a.xlsx', header=true)") == rows
    whole = path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        middle = archive.getinfo(SHEET).header_offset + 5000
    path.write_bytes(whole[:middle] + bytes(100) + whole[middle + 100 :])
    assert "not a sound workbook" in lakelet.error("FROM 'a.xlsx'")
    path.write_bytes(whole)
    rewrite(path, SHEET, lambda xml: xml)
    path.write_bytes(path.read_bytes().replace(b"<v>77</v>", b"<v>78</v>"))
    assert "fails its checksum" in lakelet.error("FROM 'a.xlsx'")


@pytest.mark.parametrize(
    ("part", "change", "told"),
    [
        (SHEET, lambda xml: xml[: len(xml) // 2], "not a sound workbook"),
        (SHEET, lambda xml: xml.replace(b'<row r="2"', b'<row r="1"'), "out of order"),
        (SHEET, lambda xml: xml.replace(b'r="B2"', b'r="ZZZ2"'), "outside the grid"),
        (SHEET, lambda xml: xml.replace(b"<v>0</v>", b"<v>99</v>"), "missing text"),
        (SHEET, lambda xml: xml.replace(b"<worksheet", b"<!DOCTYPE a><worksheet"), "document type"),
        (
            SHEET,
            lambda xml: xml.replace(b'<row r="2"', b'<row r="999999"').replace(b"B2", b"XFD2"),
            "Save the sheet as CSV",
        ),
        (SHEET, lambda xml: xml.replace(b"</row>", b"<a/>" * 5_000_000 + b"</row>", 1), "million"),
        ("_rels/.rels", lambda _: b"<Relationships/>", "zip archive"),
    ],
)
def test_a_damaged_workbook_is_refused(lakelet, tmp_path, part, change, told):
    with_xlsxwriter(tmp_path / "a.xlsx", [["a", "b"], [1, 2]])
    rewrite(tmp_path / "a.xlsx", part, change)
    message = lakelet.error("FROM 'a.xlsx'")
    assert "'a.xlsx'" in message
    assert told in message


def test_other_files_and_options_are_refused(lakelet, tmp_path):
    with_openpyxl(tmp_path / "a.xlsx", [["a"], [1]])
    (tmp_path / "cut.xlsx").write_bytes((tmp_path / "a.xlsx").read_bytes()[:-30])
    (tmp_path / "old.xls").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600))
    (tmp_path / "a.csv").write_text("a\n1\n")
    assert "cut off" in lakelet.error("FROM 'cut.xlsx'")
    assert "Save it as .xlsx" in lakelet.error("FROM 'old.xls'")
    for call, told in [("'a.xlsx', delim=';'", "do not apply"), ("'a.csv', sheet=1", "no sheets")]:
        assert told in lakelet.run("sql", f"FROM read_csv({call})", status=2).stderr
