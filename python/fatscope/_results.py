"""The program's JSON, with its keys as attributes. fatscope-json(5) describes them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Dict, Literal

MOST_LINES = 20


class Record(Dict[str, Any]):
    """A JSON object: record.name is record["name"]."""

    def __getattr__(self, key: str) -> Any:  # noqa: ANN401
        if key in self:
            return self[key]
        raise AttributeError(key)


class Result(Record):
    """It is true if it is ok, so that `assert result` cannot pass a no."""

    schema: int
    complete: bool
    problems: list[str]
    problem_details: list[Record]

    def __init__(self, document: Record, status: int, notes: list[str]) -> None:
        super().__init__(document)
        self.status = status  # 0 yes, 1 no, 3 no device code, 4 cannot tell
        self.notes = notes  # what the program wrote to standard error

    def __getattr__(self, key: str) -> Any:  # noqa: ANN401
        is_optional = key in type(self).__annotations__
        return self.get(key) if is_optional else super().__getattr__(key)

    @property
    def ok(self) -> bool:
        return self.status == 0

    def __bool__(self) -> bool:
        return self.ok

    def __reduce__(self) -> tuple[type[Result], tuple[Record, int, list[str]]]:
        return type(self), (Record(self), self.status, self.notes)

    def _lines(self) -> Iterator[str]:
        return iter(())

    def __repr__(self) -> str:
        lines = list(self._lines()) if self.status in (0, 1, 4) else []
        if len(lines) > MOST_LINES:
            lines[MOST_LINES:] = [f"and {len(lines) - MOST_LINES} more"]
        head = {0: "ok", 1: "no", 3: "no device code", 4: "cannot tell"}.get(self.status, "error")
        lines += [] if self.ok else self.notes
        return "\n  ".join([f"{type(self).__name__.lower()}: {head}", *map(printable, lines)])


class Error(Exception):
    """Wrong usage, or input that could not be read. `result` has what could, or is None."""

    def __init__(self, kind: str, message: str, result: Result | None = None) -> None:
        super().__init__(kind, message)
        self.kind, self.message, self.result = kind, message, result

    def __str__(self) -> str:
        return "\n".join(map(printable, self.message.split("\n")))


def printable(text: str) -> str:
    """Names come from the files, and must not steer a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def mib(count: int) -> str:
    return f"{count / 2**20:,.1f} MiB" if count >= 2**20 else f"{count / 2**10:,.1f} KiB"


class Check(Result):
    verdict: Literal["native", "jit", "uncertain", "partial", "none"]
    driver_cuda: str | None
    driver_path: str | None
    gpus: list[Record]
    causes: list[Record]
    builds: list[Record]
    exceptions: list[Record]
    stubs: list[Record] | None
    stubs_by_size_only: bool | None
    results: list[Record]
    shadowed: list[Record]
    environment: list[Record]
    libraries: list[Record]
    needs: list[Record]

    def _lines(self) -> Iterator[str]:
        yield ", ".join(f"{gpu.name or gpu.gpu}: {gpu.verdict}" for gpu in self.gpus)
        for cause in self.causes:
            yield cause.message
            yield from (
                f"{label}: {cause[key]}"
                for label, key in (("Cure", "cure"), ("Run", "command"))
                if cause[key]
            )


class Verify(Result):
    results: list[Record]
    files: list[Record]

    def _lines(self) -> Iterator[str]:
        yield from (
            f"{row.path}: {row.target} is {row.status}" for row in self.results if row.fails or self.ok
        )
        yield from (
            f"{file.path}: also has {' '.join(file.unexpected)}" for file in self.files if file.unexpected
        )


class Diff(Result):
    same: bool
    violations: list[str]
    targets: Record
    gpus: Record
    lost_in: list[Record]
    gained_without: list[Record]
    drivers: list[Record]
    driver_cuda: str | None
    builds: list[Record]
    libraries: list[Record]
    rows: list[Record] | None
    kernels: Record | None
    listings: list[Record] | None

    def _lines(self) -> Iterator[str]:
        yield from self.violations
        for subject, changes in ("targets", self.targets), ("GPUs", self.gpus):
            for how, names in changes.items():
                if names:
                    yield f"{subject} {how.replace('_', ' ')}: {' '.join(names)}"
        yield from (f"{library.name}: {library.status}" for library in self.libraries)


class Summary(Result):
    files: list[Record]
    total: Record

    def _lines(self) -> Iterator[str]:
        return (f"{file.path}: {' '.join(row.target for row in file.targets)}" for file in self.files)


class Kernels(Result):
    files: list[Record]

    def _lines(self) -> Iterator[str]:
        for kernel in (kernel for file in self.files for kernel in file.kernels):
            known = (
                key for key in ("registers", "spill_instructions", "code_bytes") if kernel[key] is not None
            )
            yield " ".join([kernel.target, kernel.demangled[:80], *(f"{key}={kernel[key]}" for key in known)])


class Size(Result):
    stored_bytes: int
    decoded_bytes: int
    packed_bytes: int | None
    rows: list[Record]
    under: Record | None
    drop: Record | None
    duplicates: list[Record] | None
    identical_files: list[Record] | None
    advice: list[Record] | None
    pruning: Record | None

    def _lines(self) -> Iterator[str]:
        measure = "stored_bytes" if self.packed_bytes is None else "packed_bytes"
        if self.under:
            yield f"it can get to {mib(self.under.reached_bytes)}; the limit is {mib(self.under.limit_bytes)}"
        yield f"{mib(self[measure]):>11}  total"
        yield from (f"{mib(row[measure]):>11}  {row.name[:80]}" for row in self.rows)


class Find(Result):
    found: Record | None
    python: str | None
    tried: list[Record]

    def _lines(self) -> Iterator[str]:
        if self.found:
            yield self.found.command
        yield from (f"{row.version}: {row.message or row.verdict}" for row in self.tried)


class Prune(Result):
    refusal: str | None
    estimated_saving_bytes: int | None
    zstd_driver: int | None
    zstd_driver_cuda: str | None
    files: list[Record]
    written: list[Record]

    def _lines(self) -> Iterator[str]:
        if self.refusal:
            yield self.refusal
        elif self.estimated_saving_bytes is not None:
            yield f"it would save about {mib(self.estimated_saving_bytes)}"
        yield from (
            f"{file.path}: {mib(file.before_bytes)} to {mib(file.after_bytes)}" for file in self.written
        )
        yield from (f"{file.path} is left: {file.reason}" for file in self.files if file.left)
