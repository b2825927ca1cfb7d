"""Writes files that are built to cost time or memory, or to smuggle text into the output.

usage: hostile.py NAME OUTPUT [ARGUMENT...], where NAME is one of the functions marked @recipe.
"""

import io
import os
import struct
import sys
import tarfile
import zipfile
import zlib

RECIPES = {}
MIB = 1 << 20
PTX = b".version 7.0\n.target sm_75\n.address_size 64\n"
# A terminal's title and colours, a new line, invalid UTF-8, a right-to-left override, the one-byte
# form of "ESC [", Markdown, HTML, and a way out of a folder.
EVIL = (
    b"\x1b]0;x\x07\x1b[35mA\nFORGED\r\xff\xc0\xe2\x80\xae\xc2\x9b"
    b"|[a](b)<img>`c`**d**%n/../../escaped"
)


def recipe(function):
    RECIPES[function.__name__.replace("_", "-")] = function
    return function


def entry(kind, sm, payload, flags=0, decoded=0, identifier=b""):
    strings = identifier + bytes(8 - len(identifier) % 8) if identifier else b""
    stored = payload + bytes(-len(payload) % 8)
    packed = len(payload) if decoded else 0
    header = struct.pack("<HHIQII", kind, 0x101, 64 + len(strings), len(stored), packed, 0)
    header += struct.pack("<HHIII", 0, 7, sm, 64 if identifier else 0, len(identifier))
    return header + struct.pack("<QQQ", 0x11 | flags, 0, decoded) + strings + stored


def container(entries):
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries


def ptx(*names):
    return PTX + b"".join(b".entry %s()\n{\nret;\n}\n" % name for name in names)


def elf(sections, machine=62, segments=b""):
    """From (name, type, contents, link) tuples. The contents start after the segments."""
    titles = b"\0" + b"".join(section[0] + b"\0" for section in sections) + b".shstrtab\0"
    body, rows, title_at = bytearray(segments), [bytes(64)], 1
    for name, kind, data, link in [*sections, (b".shstrtab", 3, titles, 0)]:
        rows.append(struct.pack("<IIQQQQ", title_at, kind, 0, 0, 64 + len(body), len(data)))
        rows.append(struct.pack("<IIQQ", link, 0, 8, 24 if kind == 2 else 0))
        body += data + bytes(-len(data) % 8)
        title_at += len(name) + 1
    header = b"\x7fELF\2\1\1\x33\7" + bytes(7)
    header += struct.pack("<HHIQQQI", 2, machine, 1, 0, 64, 64 + len(body), 75)
    count = len(sections) + 2
    header += struct.pack("<HHHHHH", 64, 56, len(segments) // 56, 64, count, count - 1)
    return header + body + b"".join(rows)


def cubin(name, code, aliases=1):
    symbols = bytes(24) + struct.pack("<IBBHQQ", 1, 0x12, 0x10, 3, 0, len(code)) * aliases
    sections = [(b".strtab", 3, b"\0" + name + b"\0", 0), (b".symtab", 2, symbols, 1)]
    return elf([*sections, (b".text." + name, 1, code, 0)], machine=190)


def ar(members):
    rows = (b"%-48s%-10d`\n%s" % (name + b"/", len(data), data) for name, data in members)
    return b"!<arch>\n" + b"".join(row + b"\n" * (len(row) % 2) for row in rows)


def zstd_zeros(mebibytes):
    """A frame of blocks that each repeat one byte 128 Ki times."""
    block = struct.pack("<I", 128 * 1024 << 3 | 2)
    return b"\x28\xb5\x2f\xfd\0\x38" + block * (8 * mebibytes) + b"\1\0\0"


def doubling_name(prefix=b""):
    """Each level names the one before it twice."""
    levels = (b"S0_IS%c_S%c_E" % (digit, digit) for digit in b"123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    return b"_Z1f" + prefix + b"1xI1aIiiE" + b"".join(levels) + b"E"


@recipe
def large_entry():
    return container(entry(2, 75, zstd_zeros(2048), flags=0x8000, decoded=2048 * MIB))


@recipe
def understated_entry():
    return container(entry(2, 75, zstd_zeros(8192), flags=0x8000, decoded=MIB))


@recipe
def nested(depth):
    data = container(entry(1, 75, ptx(b"k")))
    for _ in range(int(depth)):
        data = ar([(b"a", data)])
    return data


@recipe
def zstd_bomb():
    return zstd_zeros(100 * 1024)


@recipe
def gzip_bomb(unit=bytes(16)):
    packer = zlib.compressobj(9, zlib.DEFLATED, -15)
    piece = packer.compress(unit * (MIB // 4)) + packer.flush(zlib.Z_FULL_FLUSH)
    return b"\x1f\x8b\x08" + bytes(7) + piece * 1024


@recipe
def container_bomb():
    return gzip_bomb(container(b""))


@recipe
def many_small_bombs():
    return ar([(b"a", zstd_zeros(900))] * 100)


@recipe
def sparse_tar():
    info = tarfile.TarInfo("hole")
    info.pax_headers = {"GNU.sparse.size": str(1 << 50), "GNU.sparse.map": f"{1 << 50},0"}
    return info.tobuf(tarfile.PAX_FORMAT) + bytes(1024)


def cpio_member(mode, size, name_size):
    fields = (1, mode, 0, 0, 1, 0, size, 0, 0, 0, 0, name_size, 0)
    return b"070701" + b"".join(b"%08x" % field for field in fields) + b"a\0"


@recipe
def overstated_cpio(field):
    """A sound member, and the header of one that claims a long name or link target."""
    claims = {"name": (0o100644, 0, 200 * MIB), "link": (0o120777, 200 * MIB, 2)}
    return cpio_member(0o100644, len(PTX), 2) + PTX + cpio_member(*claims[field])


@recipe
def long_name():
    return ptx(b"_Z1f" + b"P" * 100_000 + b"i")


@recipe
def deep_name(pointers=15_990, templates=3990):
    """f(int***...) and f(a<a<a<...int>>>), by default as deep as --max-mangled allows."""
    pointers, templates = int(pointers), int(templates)
    return ptx(b"_Z1f" + b"P" * pointers + b"i", b"_Z1f" + b"1aI" * templates + b"i" + b"E" * templates)


@recipe
def expanding_name():
    return ptx(doubling_name())


@recipe
def expanding_pack():
    return ptx(doubling_name(b"Dp"))


@recipe
def many_targets():
    return container(b"".join(entry(8, sm, b"") for sm in range(200_000, 0, -1)))


@recipe
def many_containers():
    return container(entry(1, 75, ptx(b"k"))) * 50_000


@recipe
def many_entries():
    return container(entry(1, 75, ptx(b"k")) * 50_000)


@recipe
def many_members():
    member = container(entry(2, 75, cubin(b"k", bytes(16))))
    return ar([(b"a.o", member)] * 10_000)


@recipe
def many_kernels():
    return ptx(*(b"k%d" % number for number in range(100_000)))


@recipe
def many_sections():
    return elf([(b".nv_fatbin", 1, container(entry(1, 75, ptx(b"k"))), 0)] * 50_000)


@recipe
def many_aliases():
    return cubin(b"k", bytes(8 * MIB), aliases=200_000)


@recipe
def many_libraries():
    """Each needed library's name is looked for in every segment."""
    count = 65_000
    needed = struct.pack("<QQ", 1, 0) * 4000
    segments = struct.pack("<IIQQQQQQ", 2, 0, 64 + 56 * count, 0, 0, len(needed), 0, 0)
    segments += struct.pack("<IIQQQQQQ", 1, 0, 1 << 40, 0, 0, 8, 0, 0) * (count - 1)
    fatbin = container(entry(1, 75, ptx(b"k")))
    return elf([(b".dynamic", 6, needed, 0), (b".nv_fatbin", 1, fatbin, 0)], segments=segments)


def evil_library(tag):
    code = cubin(EVIL + tag, bytes(16))
    text = ptx(b"k\xff\xe2\x80\xae\xc2\x9b" + tag) + b"// " + EVIL.replace(b"\n", b" ") + b"\n"
    fatbin = container(entry(2, 75, code, identifier=EVIL) + entry(1, 75, text, identifier=EVIL))
    mangled = cubin(b"_Z%d%sv" % (len(EVIL + tag), EVIL + tag), bytes(16))
    fatbin += container(entry(2, 80, mangled))
    return elf([(b".nv_fatbin", 1, fatbin, 0), (EVIL, 1, fatbin, 0)])


@recipe
def evil_tar(tag=""):
    """Has the text in member, section, kernel and source names, and in PTX."""
    packed, data = io.BytesIO(), evil_library(tag.encode())
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name in EVIL, EVIL.replace(b"/", b""), b"../escaped", b"..", b"-rf":
            info = tarfile.TarInfo(os.fsdecode(name))
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return packed.getvalue()


@recipe
def evil_zip():
    """Its member is cut short, so that the name is in a message too."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(EVIL.decode(errors="ignore"), evil_library(b"")[:-100])
    return packed.getvalue()


def main(name="", output="", *arguments):
    if name not in RECIPES or not output:
        sys.exit(__doc__)
    with open(output, "wb") as file:
        file.write(RECIPES[name](*arguments))


if __name__ == "__main__":
    main(*sys.argv[1:])
