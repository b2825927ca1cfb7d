"""A function for each command. `man fatscope-check` and its like have the flags."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar, Union

from ._program import MISSING, VARIABLES, find_program
from ._results import Check, Diff, Error, Find, Kernels, Prune, Record, Result, Size, Summary, Verify

if TYPE_CHECKING:
    Word = Union[str, bytes, float, os.PathLike[str]]
    Words = Union[Word, Iterable[Word]]
    Option = Union[Words, bool, None]

R = TypeVar("R", bound=Result)
ANSWERS = (0, 1, 3, 4)  # yes, no, no device code, cannot tell


def words_of(given: Words, name: str) -> list[str]:
    if isinstance(given, (str, bytes, os.PathLike)):
        words = [os.fsdecode(given)]
    elif isinstance(given, (int, float)):
        words = [str(given)]
    elif isinstance(given, Iterable):
        words = [word for item in given for word in words_of(item, name)]
    else:
        raise Error("usage", f"{name} cannot be {given!r}")
    # A glob that matched nothing must not turn into a question about something else.
    if not words:
        raise Error("usage", f"an empty list was given for {name}; did a glob match nothing?")
    return words


def flags_of(options: dict[str, Option]) -> Iterator[str]:
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            yield flag
        elif name == "gpu" and isinstance(value, tuple) and all(isinstance(part, int) for part in value):
            yield f"{flag}={value}"  # as torch.cuda.get_device_capability() gives it
        elif value is not None and value is not False:
            yield from (f"{flag}={word}" for word in words_of(value, name))


def run(kind: type[R], operands: Iterable[Words], **options: Option) -> R:
    program = find_program()
    if not program:
        raise Error("io", MISSING)
    words = [program, kind.__name__.lower(), *flags_of(options), "--json", "--"]
    words += [word for operand in operands for word in words_of(operand, "an operand")]
    try:
        done = subprocess.run(
            words, stdin=subprocess.DEVNULL, capture_output=True, env={**os.environ, **VARIABLES}, check=False
        )
    except (OSError, ValueError) as failure:
        raise Error("io", f"cannot run {program}: {failure}") from failure
    notes = done.stderr.decode(errors="replace").splitlines()
    try:
        result = kind(json.loads(done.stdout, object_hook=Record), done.returncode, notes)
    except ValueError:
        raise Error("crash", "\n".join([f"fatscope ended with {done.returncode}", *notes])) from None
    if result.status not in ANSWERS:
        error = result.get("error", {"kind": "crash", "message": "\n".join(notes)})
        raise Error(error["kind"], error["message"], result)
    return result


def check(*paths: Words, gpu: Words | None = None, driver: Word | None = None, **options: Option) -> Check:
    """Will it load? Without a path, this Python is checked; without a GPU, this machine's."""
    return run(Check, paths, gpu=gpu, driver=driver, **options)


def verify(*paths: Words, arch: Words, **options: Option) -> Verify:
    """Has it these targets?"""
    return run(Verify, paths, arch=arch, **options)


def diff(old: Words, new: Words, *later: Words, fail_on: Words | None = None, **options: Option) -> Diff:
    """What changed? It is ok if nothing did, or with fail_on if none of that happened."""
    return run(Diff, (old, new, *later), fail_on=fail_on, **options)


def summary(*paths: Words, **options: Option) -> Summary:
    """Which targets has it?"""
    return run(Summary, paths, **options)


def kernels(
    *paths: Words, kernel: Words | None = None, gpu: Word | None = None, **options: Option
) -> Kernels:
    """Each kernel, with its registers, spills and memory."""
    return run(Kernels, paths, kernel=kernel, gpu=gpu, **options)


def size(*paths: Words, under: Word | None = None, **options: Option) -> Size:
    """Where do the bytes go? With under, it is ok if it can be made that small."""
    return run(Size, paths, under=under, **options)


def find(*packages: Words, gpu: Words | None = None, driver: Word | None = None, **options: Option) -> Find:
    """Which release loads? This asks the package index, and needs uv."""
    return run(Find, packages, gpu=gpu, driver=driver, **options)


def prune(*paths: Words, gpu: Words | None = None, output: Word | None = None, **options: Option) -> Prune:
    """Writes a smaller copy, for these GPUs."""
    return run(Prune, paths, gpu=gpu, output=output, **options)
