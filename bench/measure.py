"""Run commands in turn, and report their time, peak memory, reads and writes."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence, Union

Command = Sequence[Union[str, Path]]
MIB = 1 << 20
ANSWERS = (0, 1, 4)  # yes, no, and cannot tell


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mib: float
    reads: int
    read_mib: float  # asked of the kernel with read(); mapped pages do not count
    disk_mib: float  # fetched from the device
    written_mib: float  # output included


def io_counters() -> dict[str, int]:
    """Linux adds a child's counters to ours when it is reaped."""
    rows = (line.split(": ") for line in Path("/proc/self/io").read_text().splitlines())
    return {name: int(count) for name, count in rows}


def evict(path: Path) -> None:
    with open(path, "rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def warm(path: Path) -> None:
    with open(path, "rb", buffering=0) as file:
        while file.read(16 * MIB):
            pass


class Runner:
    """Runs each command in an empty folder, with its output thrown away."""

    def __init__(self, scratch: Path) -> None:
        self.folder = scratch / "run"
        self.report = scratch / "peak"
        self.complaints = scratch / "stderr"

    def timed(self, command: Command) -> tuple[float, float]:
        """Wall time, and CPU time."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with open(self.complaints, "w") as complaints:
            start = time.perf_counter()
            child = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=complaints)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        shutil.rmtree(self.folder)
        if child.returncode not in ANSWERS:
            sys.exit(f"{command} ended with {child.returncode}:\n{self.complaints.read_text()}")
        return seconds, usage.ru_utime + usage.ru_stime

    def once(self, command: Command, cold: Optional[Path] = None) -> Cost:
        if cold:
            evict(cold)
        before = io_counters()
        # GNU time, since a child of Python would inherit Python's own peak.
        seconds, cpu = self.timed(["/usr/bin/time", "-f", "%M", "-o", self.report, *command])
        used = {name: count - before[name] for name, count in io_counters().items()}
        peak = int(self.report.read_text().split()[-1]) / 1024
        read, disk, written = (used[name] / MIB for name in ("rchar", "read_bytes", "wchar"))
        return Cost(seconds, cpu, peak, used["syscr"], read, disk, written)

    def in_turn(self, commands: Sequence[Command], runs: int) -> list[Cost]:
        """Times are the medians of `runs` rounds after a first, so a slow spell hits all alike."""
        costs = [self.once(command) for command in commands]
        rounds = [[self.timed(command) for command in commands] for _ in range(runs)]
        for number, cost in enumerate(costs):
            cost.seconds = statistics.median(times[number][0] for times in rounds)
            cost.cpu_seconds = statistics.median(times[number][1] for times in rounds)
        return costs
