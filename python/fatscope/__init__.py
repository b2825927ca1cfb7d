"""Will this CUDA build load on that GPU? The fatscope program, for Python.

    result = fatscope.check("torch.whl", gpu="T4")
    assert result.ok, result

Each function runs the command of its name, in a process of its own. A no is a result, and bad input
raises Error. Any flag is a keyword: no_jit=True, exclude=["tests", "*.a"].
"""

import sys

# python -m puts the current folder first, and it may be the one under inspection.
_set_aside = sys.path[:1] if getattr(sys, "argv", [])[:1] == ["-m"] else []
_set_aside = [] if getattr(sys.flags, "safe_path", sys.flags.isolated) else _set_aside
del sys.path[: len(_set_aside)]
try:
    # An older Python can still run the program.
    if sys.version_info >= (3, 8):
        from ._commands import check, diff, find, kernels, prune, size, summary, verify
        from ._results import Check, Diff, Error, Find, Kernels, Prune, Record, Result, Size, Summary, Verify
finally:
    sys.path[:0] = _set_aside

__all__ = ["check", "diff", "find", "kernels", "prune", "size", "summary", "verify"]
__all__ += ["Check", "Diff", "Find", "Kernels", "Prune", "Size", "Summary", "Verify"]
__all__ += ["Error", "Record", "Result"]
