"""Writes payloads that weigh enough for size to have something to say.

usage: heavy.py KIND KIBIBYTES SEED >FILE

    noise    bytes that no codec shrinks
    ptx      PTX that deflate shrinks about fourfold
    debug    a cubin whose debug information is that much noise
"""

import os
import random
import struct
import sys

FIXTURES = os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", "..", "fixtures")


def ptx(size, chance):
    text = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry heavy()\n{\n"
    while len(text) < size:
        text += "add.f32 %f{}, %f{}, %f{};\n".format(*chance.choices(range(99), k=3))
    return (text + "ret;\n}\n\0").encode()


def debug(size, chance):
    """The fixture's .debug_frame becomes a .debug_line of that size, at the end of the file."""
    with open(os.path.join(FIXTURES, "scale.sm_75.abi7.cubin"), "rb") as file:
        cubin = bytearray(file.read().replace(b"\0.debug_frame\0", b"\0.debug_line\0\0"))
    (table,) = struct.unpack_from("<Q", cubin, 40)
    count, names_index = struct.unpack_from("<HH", cubin, 60)
    (names,) = struct.unpack_from("<Q", cubin, table + 64 * names_index + 24)
    for at in range(table, table + 64 * count, 64):
        if cubin.startswith(b".debug_line\0", names + struct.unpack_from("<I", cubin, at)[0]):
            struct.pack_into("<QQ", cubin, at + 24, len(cubin), size)
    return cubin + chance.randbytes(size)


def main(kind, kibibytes, seed):
    make = {"noise": lambda size, chance: chance.randbytes(size), "ptx": ptx, "debug": debug}[kind]
    sys.stdout.buffer.write(make(int(kibibytes) << 10, random.Random(int(seed))))


if __name__ == "__main__":
    main(*sys.argv[1:])
