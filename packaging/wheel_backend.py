"""Wraps the fatscope binary in a wheel. It is also the PEP 517 backend, and has no dependencies.

usage: wheel_backend.py INSTALLED_TREE DIRECTORY
"""

from __future__ import annotations

import base64
import hashlib
import io
import os
import platform
import shutil
import stat
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VERSION = (ROOT / "VERSION").read_text().strip()
NAME = f"fatscope-{VERSION}"
NOTICES = "share/doc/fatscope/THIRD-PARTY-NOTICES"
# pip before 20.3 knows only these names.
OLD_TAGS = {"2.17": "manylinux2014"}


def metadata(system: str = "POSIX :: Linux") -> bytes:
    readme = ROOT / "README.md"
    fields = (
        "Metadata-Version: 2.1\n"
        "Name: fatscope\n"
        f"Version: {VERSION}\n"
        "Summary: objdump for CUDA fat binaries\n"
        f"Classifier: Operating System :: {system}\n"
        "Classifier: Programming Language :: C\n"
        "Provides-Extra: remote\n"
        'Requires-Dist: uv>=0.10; extra == "remote"\n'
        "Classifier: Typing :: Typed\n"
        "Description-Content-Type: text/markdown\n\n"
    )
    return fields.encode() + (readme.read_bytes() if readme.exists() else b"")


def platform_tags(program: Path) -> list[str]:
    """Says manylinux only of a program that needs nothing but glibc."""
    cpu = platform.machine()
    command = [ROOT / "packaging/glibc-needed", program]
    needs = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if needs.returncode:
        return [f"linux_{cpu}"]
    glibc = needs.stdout.strip()
    names = ["manylinux_" + glibc.replace(".", "_"), OLD_TAGS.get(glibc)]
    return [f"{name}_{cpu}" for name in names if name]


def name_in_wheel(path: str) -> str:
    if path == NOTICES:
        return f"{NAME}.dist-info/licenses/{Path(path).name}"
    if path.startswith("bin/"):
        return f"{NAME}.data/scripts/{Path(path).name}"
    return f"{NAME}.data/data/{path}"


def record_line(name: str, contents: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=")
    return f"{name},sha256={digest.decode()},{len(contents)}\n"


def write_wheel(tree: Path, directory: Path) -> str:
    is_windows = (tree / "bin/fatscope.exe").exists()
    tags = ["win_amd64"] if is_windows else platform_tags(tree / "bin/fatscope")
    files = {
        name_in_wheel(path.relative_to(tree).as_posix()): path.read_bytes()
        for path in tree.rglob("*")
        if path.is_file()
    }
    for module in (ROOT / "python/fatscope").glob("*.*"):
        files[f"fatscope/{module.name}"] = module.read_bytes()
    files[f"{NAME}.dist-info/METADATA"] = metadata("Microsoft :: Windows") if is_windows else metadata()
    files[f"{NAME}.dist-info/WHEEL"] = (
        "Wheel-Version: 1.0\nGenerator: fatscope\nRoot-Is-Purelib: false\n"
        + "".join(f"Tag: py3-none-{tag}\n" for tag in tags)
    ).encode()
    files = dict(sorted(files.items()))
    record = f"{NAME}.dist-info/RECORD"
    lines = [record_line(name, contents) for name, contents in files.items()]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()

    wheel_name = f"{NAME}-py3-none-{'.'.join(tags)}.whl"
    directory.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(directory / wheel_name, "w") as wheel:
        for name, contents in files.items():
            member = zipfile.ZipInfo(name)
            mode = 0o755 if ".data/scripts/" in name else 0o644
            member.external_attr = (stat.S_IFREG | mode) << 16
            wheel.writestr(member, contents, zipfile.ZIP_DEFLATED)
    return wheel_name


def can_build_portable() -> bool:
    """The portable build needs static libraries, and its notices need dpkg."""
    check = subprocess.run([ROOT / "scripts/deps", "check", "portable"], check=False)
    return not check.returncode and shutil.which("dpkg-query") is not None


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    del config_settings, metadata_directory
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, "tree")
        if can_build_portable():
            goal = ["dist-tree", f"TREE={tree}"]
        else:
            print("Building for this system only, with its shared libraries.", file=sys.stderr)
            goal = ["install", "DESTDIR=", f"PREFIX={tree}"]
        if subprocess.run(["make", f"-j{os.cpu_count() or 1}", *goal], check=False).returncode:
            sys.exit("fatscope did not build. docs/install.md lists what the build needs.")
        return write_wheel(tree, Path(wheel_directory))


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    del config_settings
    tracked = subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\0")[:-1]
    sdist_name = f"{NAME}.tar.gz"
    with tarfile.open(Path(sdist_directory, sdist_name), "w:gz") as sdist:
        for path in tracked:
            sdist.add(path, f"{NAME}/{path}")
        member = tarfile.TarInfo(f"{NAME}/PKG-INFO")
        member.size = len(metadata())
        sdist.addfile(member, io.BytesIO(metadata()))
    return sdist_name


if __name__ == "__main__":
    write_wheel(Path(sys.argv[1]), Path(sys.argv[2]))
