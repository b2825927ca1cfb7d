"""Runs the program that pip installed, and tells `check` that this is the active Python."""

import sys

# python -m puts the current folder first, and it may be the one under inspection.
if not getattr(sys.flags, "safe_path", sys.flags.isolated):
    del sys.path[0]

import csv
import glob
import os
import signal
import subprocess
from typing import Iterator

NAME = "fatscope.exe" if sys.platform == "win32" else "fatscope"
SITE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def places() -> Iterator[str]:
    yield os.path.join(SITE, "bin", NAME)  # pip install --target, whose RECORD is wrong
    for record in glob.glob(os.path.join(glob.escape(SITE), "fatscope-*.dist-info", "RECORD")):
        with open(record, encoding="utf-8", newline="") as rows:
            paths = [os.path.normpath(os.path.join(SITE, row[0])) for row in csv.reader(rows) if row]
        # bash's completions have the same name.
        yield from (p for p in paths if os.path.basename(p) == NAME and os.access(p, os.X_OK))


def main() -> None:
    program = next(filter(os.path.isfile, places()), None)
    if not program:
        print("fatscope: the program of this package is missing; install it again", file=sys.stderr)
        sys.exit(2)
    os.environ["FATSCOPE_PYTHON"] = sys.executable
    os.environ["FATSCOPE_PREFIX"] = sys.prefix
    command = [program, *sys.argv[1:]]
    if sys.platform == "win32":
        # Windows has no exec. Ctrl-C reaches the program too, which still has an answer to give.
        for request in signal.SIGINT, signal.SIGBREAK:
            signal.signal(request, lambda *_: None)
        status = subprocess.call(command)
        sys.exit(status - (1 << 32) if status >> 31 else status)
    else:
        # Python ignores these, and the program would inherit that.
        for request in signal.SIGPIPE, signal.SIGXFSZ:
            signal.signal(request, signal.SIG_DFL)
        os.execv(program, command)


main()
