"""Inputs that the benchmarks make or fetch for themselves. Each is kept, and made only once."""

import shutil
import struct
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterable, Iterator

SECTION = struct.Struct("<IIQQQQIIQQ")
HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
NAMES = b"\0.nv_fatbin\0.shstrtab\0"


def fatbin_section(source: Path) -> bytes:
    with open(source, "rb") as file:
        fields = HEADER.unpack(file.read(HEADER.size))
        file.seek(fields[6])
        rows = list(SECTION.iter_unpack(file.read(fields[12] * SECTION.size)))
        file.seek(rows[fields[13]][4])
        names = file.read(rows[fields[13]][5])
        row = next(row for row in rows if names.startswith(b".nv_fatbin\0", row[0]))
        file.seek(row[4])
        return file.read(row[5])


def library(path: Path, parts: Iterable[bytes]) -> Path:
    """An ELF file whose .nv_fatbin is these parts."""
    names = NAMES.ljust(24, b"\0")
    draft = path.with_suffix(".draft")
    with open(draft, "wb") as file:
        file.seek(HEADER.size)
        file.writelines(parts)
        end = file.tell()
        file.write(names + bytes(SECTION.size))
        file.write(SECTION.pack(1, 1, 2, 0, HEADER.size, end - HEADER.size, 0, 0, 8, 0))
        file.write(SECTION.pack(12, 3, 0, 0, end, len(NAMES), 0, 0, 1, 0))
        file.seek(0)
        file.write(HEADER.pack(b"\x7fELF\2\1\1", 3, 62, 1, 0, 0, end + len(names), 0, 64, 0, 0, 64, 3, 2))
    return draft.rename(path)


def repeated_library(path: Path, source: Path, copies: int) -> Path:
    return path if path.exists() else library(path, [fatbin_section(source)] * copies)


def many_kernels(path: Path, fatbin: Path, containers: int, first: int = 0) -> Path:
    """The uncompressed kernel "scale", under a new name in every second container."""
    code = fatbin.read_bytes()
    names = (b"%05x" % (0xA0000 + (first + number) // 2) for number in range(containers))
    return path if path.exists() else library(path, (code.replace(b"scale", name) for name in names))


def download(folder: Path, requirement: str) -> Path:
    """A wheel for x86-64 Linux, in a folder named as `make ecosystem-test` names it."""
    folder /= "pypi-" + requirement.replace("==", "-")
    if not any(folder.glob("*.whl")):
        platforms = (f"--platform=manylinux{tag}_x86_64" for tag in ("2014", "_2_27", "_2_28"))
        subprocess.run(
            [
                sys.executable,
                "-m",
                "pip",
                "download",
                "-q",
                "--no-deps",
                "--only-binary=:all:",
                "--python-version=3.12",
                *platforms,
                f"--dest={folder}",
                requirement,
            ],
            check=True,
        )
    return next(folder.glob("*.whl"))


def largest_member(folder: Path, wheel: Path) -> Path:
    with zipfile.ZipFile(wheel) as archive:
        return Path(archive.extract(max(archive.infolist(), key=lambda member: member.file_size), folder))


def virtual_environment(path: Path, *requirements: str) -> Path:
    if not (path / "done").exists():
        subprocess.run([sys.executable, "-m", "venv", path], check=True)
        subprocess.run([path / "bin/pip", "install", "-q", *requirements], check=True)
        (path / "done").touch()
    return path


def environment(path: Path, source: Path, files: int) -> Path:
    """Folders of 100 short source files, with one CUDA library in every 1,000 files."""
    if not path.exists():
        draft = path.with_suffix(".draft")
        for number in range(files):
            folder = draft / f"package{number // 1000}" / f"module{number // 100}"
            if number % 100 == 0:
                folder.mkdir(parents=True, exist_ok=True)
            if number % 1000 == 0:
                shutil.copy(source, folder / "library.so")
            else:
                (folder / f"source{number}.py").write_bytes(b"import os\n")
        draft.rename(path)
    return path


def linked_root(path: Path, fatbin: Path, libraries: int) -> Path:
    """A system's root with CUDA libraries, of which number N needs number N // 2."""
    if not path.exists():
        folder = path.with_suffix(".draft") / "usr/lib"
        folder.mkdir(parents=True, exist_ok=True)
        assemble = fatbin.parent.parent / "tests/tools/assemble.py"
        first = folder / "lib000000.so"
        names = "--soname", "libSONAME.so", "--needed", "libNEEDED.so"
        subprocess.run([sys.executable, assemble, "elf", first, *names, f".nv_fatbin={fatbin}"], check=True)
        pattern = first.read_bytes()
        for number in range(libraries):
            named = pattern.replace(b"SONAME", b"%06d" % number).replace(b"NEEDED", b"%06d" % (number // 2))
            (folder / f"lib{number:06}.so").write_bytes(named)
        path.with_suffix(".draft").rename(path)
    return path


def many_builds(path: Path, source: Path, count: int) -> Path:
    """A folder of wheels, each with one library."""
    if not path.exists():
        draft = path.with_suffix(".draft")
        draft.mkdir(exist_ok=True)
        for number in range(count):
            name = "".join(chr(ord("a") + int(digit)) for digit in str(number))
            with zipfile.ZipFile(draft / f"{name}-1.0-py3-none-any.whl", "w") as wheel:
                wheel.write(source, f"{name}/{name}.so")
        draft.rename(path)
    return path


def wrapped_library(path: Path, fatbin: Path, containers: int) -> Path:
    """As the linker leaves nvcc's output: each container has a wrapper that points to it."""
    one = f'.section .nv_fatbin,"a"\n.balign 8\n1: .incbin "{fatbin}"\n'
    one += '.section .nvFatBinSegment,"aw"\n.long 0x466243b1, 1\n.quad 1b, 0\n'
    if not path.exists():
        words = ["cc", "-shared", "-Wa,--noexecstack", "-x", "assembler", "-o", str(path), "-"]
        subprocess.run(words, input=one * containers, text=True, check=True)
    return path


@contextmanager
def index(folder: Path, wheel: Path) -> Iterator[tuple[str, Callable[[], int]]]:
    """Serves the wheel with the tests' double. Gives the URL, and a count of the bytes sent."""
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "wheels").mkdir(parents=True)
    (folder / "wheels" / wheel.name).symlink_to(wheel)
    log = folder / "requests"
    log.touch()
    double = Path(__file__).resolve().parent.parent / "tests/tools/index_double.py"
    with subprocess.Popen(
        [sys.executable, double, folder / "wheels", log], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stdout
            yield (
                f"http://127.0.0.1:{server.stdout.readline().strip()}/json/simple",
                lambda: sum(int(line.split()[1]) for line in log.read_text().splitlines()),
            )
        finally:
            server.terminate()
