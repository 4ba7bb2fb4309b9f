"""Files with each kind of layout and spelling, each after a byte that chooses the options."""

SHORT_RUNS = 1500

FILES = [
    "Sales,,\r\n,,\r\nitem,qty,price\r\ntea,3,1.5\r\n,,\r\njam,4,2.5\r\n,,\r\nSource: x,,\r\n",
    "\ufeffsep=;\nitem;price;n\ntea;1.250,75;1.200\njam;(3,50);12 345\nTotal;7,5-;1\n",
    'id, who, n\n1, "Lee, ""Bo""", 2\n2, Ann , \n3, "a\nb" , 4\n',
    "north,,south,\nx,y,x,y\n(m),(m),,\n1,2,3e5,4\n5,6,89014103211118510720,NaN\n",
    "d\tt\n03/04/2024 6:30 PM\t6 May 2024\n25/04/2024 18:30:00.5\tMay 7th, 2024\n17/05/24\n",
    "1,'Lee, Bo',true,\n2,'O\\'Neil',false,\n3,'',,\n",
    '# a "note\nid|t # names\n1|"12" pan"\n2|"say \\"hi\\""\r\r\n3|12" pan\n4',
    "Account,123\n\nv\n3,5\n\n2024-05-06T10:00:00+02:00\n```",
    "cc 2022 2023\nFR 5 6\nDE 7 8\n",
    'a||b\n1||"x||y"\n2||$3.50||\n',
]


def seeds():
    short = [bytes([choice]) + FILES[choice % len(FILES)].encode() for choice in range(24)]
    plain = [b"\0" + each.encode() for each in FILES]
    rows = 'id, who\n1, "a,\nb"\n' + f'2, "{"x" * 90}"\n,\n3\n# {"y" * 90}\n' * 100 + "\nSource: x"
    return [*short, *plain, b"\0" + rows.encode(), b"\1" + rows.replace(", ", ",").encode()]
