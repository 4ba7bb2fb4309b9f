"""Each kind of Roaring container in both of Spark's layouts, and each place for a vector."""

import base64
import json
from struct import pack

SHORT_RUNS = 20_000

Z85 = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
B85 = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"

# 32-bit bitmaps, each after its number of rows.
BITMAPS = [
    (3, pack("<IIHHI3H", 12346, 1, 0, 2, 16, 0, 9, 65535)),
    (2, pack("<II4H2I2H", 12346, 2, 0, 0, 1, 0, 24, 26, 5, 6)),
    (110, pack("<HHBHH5H", 12347, 0, 1, 0, 109, 2, 0, 9, 200, 99)),
    (32768, pack("<IIHHI", 12346, 1, 0, 32767, 16) + b"\x55" * 8192),
]


def z85(data):
    return base64.b85encode(data, pad=True).translate(bytes.maketrans(B85, Z85)).decode()


def seed(storage, place, payload, rows):
    vector = {"storageType": storage, "pathOrInlineDv": place, "offset": 1}
    vector |= {"sizeInBytes": len(payload), "cardinality": rows}
    line = json.dumps({"add": {"path": "a", "deletionVector": vector}}, separators=(",", ":"))
    return line.encode() + b"\n" + (b"" if storage == "i" else payload)


def seeds():
    inputs = []
    for rows, bitmap in BITMAPS:
        portable = pack("<IQI", 1681511377, 2, 0) + bitmap + pack("<I", 1) + bitmap
        native = pack("<III", 1681511376, 1, len(bitmap)) + bitmap
        inputs.append(seed("u", "ab" + z85(bytes(range(16))), portable, 2 * rows))
        if len(bitmap) < 100:
            inputs.append(seed("p", "file:/t/v%20.bin", native, rows))
            inputs.append(seed("i", z85(portable), portable, 2 * rows))
            inputs.append(b"\n" + portable)
    return inputs
