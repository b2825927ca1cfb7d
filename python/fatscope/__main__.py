"""Runs the program that pip installed, and tells `check` that this is the active Python."""

import sys

# python -m puts the current folder first, and it may be the one under inspection.
if not getattr(sys.flags, "safe_path", sys.flags.isolated):
    del sys.path[0]

import os
import signal
import subprocess

from ._program import MISSING, VARIABLES, find_program


def main() -> None:
    program = find_program()
    if not program:
        print("fatscope:", MISSING, file=sys.stderr)
        sys.exit(2)
    os.environ.update(VARIABLES)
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
