"""Holds each no that `find` takes from the front of a wheel against `check` on the whole of it.

usage: fronts.py PROGRAM FOLDER...
"""

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

GPUS = "3.5 3.7 5.2 6.0 6.1 7.0 7.5 8.0 8.6 8.9 9.0 10.0 12.0".split()
INDEX_DOUBLE = Path(__file__).resolve().parent.parent / "tools/index_double.py"
NO, NO_CODE = 1, 3


def release_in(wheel):
    with zipfile.ZipFile(wheel) as archive:
        tops = (name.split("/")[0] for name in archive.namelist())
        name, version = next(top for top in tops if top.endswith(".dist-info"))[:-10].split("-")
    return name.lower().replace(".", "_"), version


def status(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, **options)
    if done.returncode not in (0, 1, 3, 4):
        sys.exit(f"{words} ended with {done.returncode}: {done.stderr}")
    return done.returncode


def rejected_gpus(program, wheel):
    name, version = release_in(wheel)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, f"{name}-{version}-py3-none-any.whl").symlink_to(wheel.resolve())
        serve = [sys.executable, INDEX_DOUBLE, scratch, os.devnull]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
            url = f"http://127.0.0.1:{server.stdout.readline().strip()}/json/simple"
            find = [program, "find", "--quick", "--no-deps", "--python-version=3.11", f"--index-url={url}"]
            environment = os.environ | {"XDG_CACHE_HOME": scratch}
            try:
                return [gpu for gpu in GPUS if status(*find, "--gpu", gpu, name, env=environment) == NO]
            finally:
                server.terminate()


def main():
    program, *folders = sys.argv[1:]
    wheels = sorted(wheel for folder in folders for wheel in Path(folder).rglob("*.whl"))
    noes = false_noes = 0
    for wheel in wheels:
        rejected = rejected_gpus(program, wheel)
        noes += len(rejected)
        for gpu in rejected:
            if status(program, "check", "--gpu", gpu, wheel) not in (NO, NO_CODE):
                print(f"  {wheel.name} on {gpu}: find says no, but check does not", flush=True)
                false_noes += 1
    print(f"find --quick on {len(wheels)} wheels and {len(GPUS)} GPUs: {noes} noes, {false_noes} false")
    sys.exit(bool(false_noes) or not noes)


main()
