"""The parts of a small workbook with each kind of cell, in the order that the target packs them."""

SHORT_RUNS = 5000


def relationships(**targets):
    items = (f'<Relationship Id="{k}" Type="/{k}" Target="{v}"/>' for k, v in targets.items())
    return f"<r>{''.join(items)}</r>"


PARTS = [
    relationships(officeDocument="book"),
    relationships(styles="styles", sharedStrings="/strings", worksheet="sheet"),
    '<b><workbookPr date1904="0"/><sheet name="A" r:id="worksheet"/></b>',
    '<s><numFmt numFmtId="164" formatCode="[Red]d&quot;x&quot;\\ h;0"/><cellXfs><xf/>'
    '<xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="46"/></cellXfs></s>',
    "<s><si><r><t>a,_x000D_</t></r><rPh><t>b</t></rPh></si><si><t>_xD83D__xDE00_</t></si></s>",
    '<w><sheetData><row r="2"><c r="B2" t="s"><v>1</v></c>'
    '<c t="inlineStr"><is><t>"</t></is></c></row><row>'
    '<c s="1"><v>45418</v></c><c s="2"><v>59.5</v></c><c s="3"><v>1.25E0</v></c>'
    '<c t="b"><v>1</v></c><c><f>1</f></c><c r="H3"><v>-1.10</v></c></row></sheetData></w>',
]


def seeds():
    return ["\f".join(PARTS).encode()]
