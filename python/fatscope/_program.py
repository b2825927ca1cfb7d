"""Finds the program that came with this package."""

import csv
import glob
import os
import sys
from typing import Iterator, Optional

NAME = "fatscope.exe" if sys.platform == "win32" else "fatscope"
SITE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
MISSING = "the program of this package is missing; install it again"
# These tell the program which Python is the active one.
VARIABLES = {"FATSCOPE_PYTHON": sys.executable or "", "FATSCOPE_PREFIX": sys.prefix}


def places() -> Iterator[str]:
    yield os.path.join(SITE, "bin", NAME)  # pip install --target, whose RECORD is wrong
    for record in glob.glob(os.path.join(glob.escape(SITE), "fatscope-*.dist-info", "RECORD")):
        with open(record, encoding="utf-8", newline="") as rows:
            paths = [os.path.normpath(os.path.join(SITE, row[0])) for row in csv.reader(rows) if row]
        # bash's completions have the same name.
        yield from (p for p in paths if os.path.basename(p) == NAME and os.access(p, os.X_OK))
    if os.path.basename(SITE) == "python":  # in the source tree
        yield os.path.join(os.path.dirname(SITE), "build", NAME)


def find_program() -> Optional[str]:
    return next(filter(os.path.isfile, places()), None)
