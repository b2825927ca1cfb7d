"""Writes a DLL that has only its links, and perhaps a fatbin.

usage: linked_dll.py OUTPUT [code=FATBIN] [export=NAME] [import=DLL[:NAME]] [delay=DLL]...
"""

import struct
import sys

ADDRESS = 0x1000
HEADERS = 0x400


class Data:
    def __init__(self):
        self.bytes = bytearray()

    def add(self, data):
        self.bytes += bytes(-len(self.bytes) % 8)
        address = ADDRESS + len(self.bytes)
        self.bytes += data
        return address

    def text(self, text, hint=b""):
        return self.add(hint + text.encode() + b"\0")

    def put(self, address, layout, *values):
        struct.pack_into(layout, self.bytes, address - ADDRESS, *values)


def links(wanted):
    data, directories = Data(), {}
    exports = data.add(bytes(40))
    names = [data.text(name) for name in wanted["export"]]
    table = data.add(struct.pack(f"<{len(names)}I", *names))
    data.put(exports + 24, "<I4xI", len(names), table)
    directories[0] = (exports, len(data.bytes))
    imports = data.add(bytes(20 * len(wanted["import"]) + 20))
    for index, item in enumerate(wanted["import"]):
        dll, _, symbol = item.partition(":")
        lookup = data.text(symbol, b"\0\0") if symbol else 1 << 63 | 1
        table = data.add(struct.pack("<QQ", lookup, 0))
        data.put(imports + 20 * index, "<I8xII", table, data.text(dll), table)
    delays = data.add(bytes(32 * len(wanted["delay"]) + 32))
    for index, dll in enumerate(wanted["delay"]):
        data.put(delays + 32 * index, "<II", 1, data.text(dll))
    directories.update({1: (imports, 20), 13: (delays, 32)})
    return bytes(data.bytes).ljust(0x1000, b"\0"), directories


def main(output, *items):
    wanted = {key: [] for key in ("code", "export", "import", "delay")}
    for item in items:
        key, _, value = item.partition("=")
        wanted[key].append(value)
    rdata, directories = links(wanted)
    sections = [(b".rdata", rdata)]
    for path in wanted["code"]:
        with open(path, "rb") as file:
            sections.append((b".nv_fatb", file.read()))
    kind = 0x22 if output.endswith(".exe") else 0x2022
    head = b"MZ".ljust(60, b"\0") + struct.pack("<I4s", 64, b"PE")
    head += struct.pack("<HH12xHH", 0x8664, len(sections), 240, kind)
    head += struct.pack("<H106xI", 0x20B, 16)
    head += b"".join(struct.pack("<II", *directories.get(i, (0, 0))) for i in range(16))
    at = 0
    for name, body in sections:
        head += struct.pack(
            "<8sIIII12xI", name, len(body), ADDRESS + at, len(body), HEADERS + at, 0x40000040
        )
        at += len(body)
    with open(output, "wb") as file:
        file.write(head.ljust(HEADERS, b"\0") + b"".join(body for _, body in sections))


if __name__ == "__main__":
    main(*sys.argv[1:])
