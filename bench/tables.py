"""Markdown tables whose rows are measured only if they are chosen."""

import re
from dataclasses import dataclass
from typing import Callable

from measure import Cost


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 100 else f"{ratio:.{1 if ratio >= 5 else 2}f}x"


def time_and_memory(cost: Cost) -> str:
    return f"{duration(cost.seconds)}, {cost.peak_mib:,.0f} MiB"


@dataclass
class Table:
    title: str
    columns: list[str]
    only: str
    has_begun: bool = False

    def row(self, label: str, cells: Callable[[], list[str]]) -> None:
        if not re.search(self.only, label):
            return
        if not self.has_begun:
            print(f"\n### {self.title}\n\n| {' | '.join(self.columns)} |")
            print("|---" + "|--:" * (len(self.columns) - 1) + "|", flush=True)
            self.has_begun = True
        print(f"| {' | '.join([label, *cells()])} |", flush=True)
