"""Measures fatscope beside its last release and its peers in one run, and prints Markdown tables."""

import argparse
import os
import re
import shlex
import sys
from functools import cache, partial
from pathlib import Path
from typing import Callable, Optional

import inputs
from measure import Command, Cost, Runner, warm
from tables import Table, duration, time_and_memory, times

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
Lazy = Callable[[], Path]  # an input is made only if a chosen row needs it


def command(program: Path, job: str, *paths: Path) -> Command:
    name, *flags = shlex.split(job)
    return [program, name, "-j", "2", *flags, *paths]


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.program, self.corpus, self.scratch = options.program, options.corpus, options.scratch
        self.runner = Runner(self.scratch)
        self.cuobjdump = self.corpus / "cuobjdump-13.2/bin/cuobjdump"
        self.torch = self.corpus / "torch-2.10-cu130/lib/libtorch_cuda.so"
        self.peer_cost = cache(lambda *words: self.runner.once(words))

    def table(self, title: str, *columns: str) -> Table:
        return Table(title, list(columns), self.options.only)

    def three_programs(self, job: str, paths: list[Path], runs: int) -> list[Cost]:
        """This build, the portable one, and the last release."""
        programs = self.program, self.options.portable, self.options.baseline
        for path in filter(Path.is_file, paths):
            warm(path)
        return self.runner.in_turn([command(program, job, *paths) for program in programs], runs)

    def beside_peer(self, job: str, path: Lazy, runs: int, peer: Callable[[], Command]) -> list[str]:
        ours, portable, baseline = self.three_programs(job, [path()], runs)
        theirs = self.peer_cost(*peer(), path())
        ratios = (times(theirs.seconds / cost.seconds) for cost in (ours, portable))
        cells = time_and_memory(ours), duration(portable.seconds), duration(baseline.seconds)
        return [*cells, time_and_memory(theirs), *ratios]

    def peer(self) -> None:
        columns = "fatscope", "Portable", "0.2.0", "Peer", "Faster", "Portable, faster"
        table = self.table("Beside cuobjdump and cubloaty", "Job", *columns)

        def add(label: str, job: str, runs: int, flags: str, path: Lazy = lambda: self.torch) -> None:
            table.row(
                label, partial(self.beside_peer, job, path, runs, lambda: [self.cuobjdump, *flags.split()])
            )

        for job in ("list", "summary", "verify --arch sm_86", "check --gpu 8.6", "check --gpu all"):
            add(f"`{job}`", job, 30, "-lelf -lptx")
        large = self.corpus / "torch-2.10-cu129/lib/libtorch_cuda.so"
        add("`list`, the 1.84 GB CUDA 12.9 build", "list", 30, "-lelf -lptx", lambda: large)
        for job, flags in (
            ("kernels --kind cubin", "-res-usage"),
            ("kernels --kind cubin --names", "-symbols"),
            ("extract --kind cubin -o .", "-xelf all"),
        ):
            add(f"`{job}`, against `{flags}`", job, 3, flags)

        def unzip_then_list() -> Command:
            return [
                "sh",
                "-c",
                'unzip -q "$2" && "$1" -lelf -lptx torch/lib/libtorch_cuda.so',
                "sh",
                self.cuobjdump,
            ]

        wheel = self.corpus / "packages/torch-2.16.whl"
        table.row(
            "`list`, the wheel of torch 2.16",
            partial(self.beside_peer, "list", lambda: wheel, 3, unzip_then_list),
        )

        @cache
        def faiss() -> Path:
            return inputs.largest_member(
                self.scratch, inputs.download(self.scratch, "faiss-gpu-cu12==1.14.1.post1")
            )

        def cubloaty() -> Command:
            return [
                inputs.virtual_environment(self.scratch / "cubloaty", "cubloaty==0.2.0b1") / "bin/cubloaty"
            ]

        job = "size --by kernel"
        table.row(
            f"`{job}` on faiss 1.14.1, against cubloaty", partial(self.beside_peer, job, faiss, 9, cubloaty)
        )

    def beside_release(self, job: str, path: Lazy, runs: int, operands: int = 1) -> list[str]:
        ours, portable, baseline = self.three_programs(job, [path()] * operands, runs)
        return [
            time_and_memory(ours),
            duration(portable.seconds),
            time_and_memory(baseline),
            *(times(baseline.seconds / cost.seconds) for cost in (ours, portable)),
        ]

    def release(self) -> None:
        columns = "fatscope", "Portable", "0.2.0", "Faster", "Portable, faster"
        table = self.table("Beside release 0.2.0", "Job", *columns)
        for name, path in self.packages().items():
            table.row(f"`list`, {name}", partial(self.beside_release, "list", path, 3))
        for job, runs in ("check --gpu all", 30), ("kernels --kind cubin", 3):
            table.row(f"`{job}`", partial(self.beside_release, job, lambda: self.torch, runs))
        libraries = self.corpus / "cuda-13"
        job = "check --gpu 8.6"
        table.row(
            f"`{job}`, the libraries of CUDA 13", partial(self.beside_release, job, lambda: libraries, 15)
        )

        def python() -> Path:
            given: Optional[Path] = self.options.python
            return (
                given
                or inputs.virtual_environment(self.scratch / "venv", "torch==2.16.0", "torchvision")
                / "bin/python"
            )

        for gpu in ("8.6", "6.1"):
            job = f"check --gpu {gpu} --python"
            table.row(f"`{job}`, torch 2.16", partial(self.beside_release, job, python, 9))

    def packages(self) -> dict[str, Lazy]:
        def from_corpus(name: str) -> Lazy:
            return lambda: Path(self.corpus, "packages", name)

        return {
            "sgl-kernel 0.3.21": partial(inputs.download, self.options.ecosystem, "sgl-kernel==0.3.21"),
            "tensorflow 2.21": partial(inputs.download, self.options.ecosystem, "tensorflow==2.21.0"),
            "torch 2.16": from_corpus("torch-2.16.whl"),
            "torch 2.10 (.conda)": from_corpus("torch-2.10-cu130.conda"),
        }

    def beside_list(self, path: Lazy, jobs: list[str]) -> list[str]:
        warm(path())
        operands = [2 if job == "diff" else 1 for job in jobs]
        commands = [
            command(self.program, job, *[path()] * count) for job, count in zip(jobs, operands, strict=True)
        ]
        listing, *costs = self.runner.in_turn([command(self.program, "list", path()), *commands], 3)
        ratios = (cost.seconds / listing.seconds / count for cost, count in zip(costs, operands, strict=True))
        written = self.runner.once(command(self.options.baseline, jobs[0], path())).written_mib
        return [
            *map(times, ratios),
            f"{costs[0].peak_mib:,.0f} MiB",
            f"{costs[0].written_mib:,.0f} MiB",
            f"{written:,.0f} MiB",
        ]

    def questions(self) -> None:
        jobs = ["check --gpu 8.6", "check --gpu all", "verify --arch sm_86", "diff"]
        columns = *(f"`{job}`" for job in jobs), "Memory", "`$TMPDIR`", "`$TMPDIR`, 0.2.0"
        table = self.table("Questions about a package, as multiples of `list`", "Package", *columns)
        for name, path in self.packages().items():
            table.row(name, partial(self.beside_list, path, jobs))

    def ratios(self, job: Callable[[Path], Command], unit: Callable[[Path], Command]) -> list[str]:
        """The one over the other, for each of the three programs."""
        programs = self.program, self.options.portable, self.options.baseline
        costs = self.runner.in_turn([make(program) for program in programs for make in (job, unit)], 3)
        pairs = zip(costs[::2], costs[1::2], strict=True)
        return [f"{times(cost.seconds / base.seconds)} ({duration(cost.seconds)})" for cost, base in pairs]

    def waits(self) -> None:
        table = self.table("One job as a multiple of another", "Job", "fatscope", "Portable", "0.2.0")
        wheel = self.packages()["sgl-kernel 0.3.21"]

        def on_wheel(job: str) -> Callable[[Path], Command]:
            return lambda program: command(program, job, wheel())

        def piped(program: Path) -> Command:
            return ["sh", "-c", 'cat "$0" | "$@"', wheel(), *command(program, "list", Path("-"))]

        def many_builds(count: int) -> Callable[[Path], Command]:
            return lambda program: command(
                program,
                "diff",
                *(
                    inputs.many_builds(self.scratch / f"builds-{count}-{side}", FIXTURES / name, count)
                    for side, name in enumerate(("libdemo.so", "libdemo-next.so"))
                ),
            )

        for label, job in (
            ("`list` from a pipe", piped),
            ("`size`", on_wheel("size")),
            ("`report`", on_wheel("report -o a.html")),
        ):
            table.row(f"{label}, over `list` (sgl-kernel)", partial(self.ratios, job, on_wheel("list")))
        table.row(
            "`diff` of 10,000 builds, over 1,000",
            partial(self.ratios, many_builds(10_000), many_builds(1_000)),
        )

    def beside_tool(self, job: str, path: Lazy, tool: Command) -> list[str]:
        warm(path())
        commands = [command(program, job, path()) for program in (self.program, self.options.portable)]
        ours, portable, theirs = self.runner.in_turn([*commands, [*tool, path()]], 3)
        ratios = (times(cost.seconds / theirs.seconds) for cost in (ours, portable))
        return [time_and_memory(ours), duration(theirs.seconds), *ratios]

    def prune(self) -> None:
        table = self.table("Pruning", "Job", "fatscope", "Peer", "Of the peer's time", "Portable")
        copy = ["cp", "--reflink=never", "-t", "."]
        repack = ["sh", "-c", 'unzip -q -d all "$0" && zip -qr again.zip all']
        wheel = self.packages()["sgl-kernel 0.3.21"]
        table.row(
            "for 8.6, against `cp`",
            partial(self.beside_tool, "prune --gpu 8.6 -o lean/", lambda: self.torch, copy),
        )
        table.row(
            "sgl-kernel for 9.0, against `unzip` and `zip`",
            partial(self.beside_tool, "prune --gpu 9.0 -o lean/", wheel, repack),
        )

    def served(self, job: str, wheel: Lazy, name: str, is_cached: bool) -> list[str]:
        with inputs.index(self.scratch / "index", wheel()) as (url, bytes_sent):
            words: Command = [
                "env",
                f"XDG_CACHE_HOME={self.scratch / 'cache'}",
                *command(self.program, job),
                "--no-deps",
                f"--index-url={url}",
                "--python-version=3.12",
                *["--no-cache"] * (not is_cached),
                name,
            ]
            self.runner.once(words)
            remote, local = self.runner.in_turn([words, command(self.program, "check --gpu 8.6", wheel())], 3)
            before = bytes_sent()
            self.runner.once(words)
            share = (bytes_sent() - before) / wheel().stat().st_size
        return [time_and_memory(remote), times(remote.seconds / local.seconds), f"{share:.1%}"]

    def remote(self) -> None:
        table = self.table(
            "From an index on loopback", "Job", "fatscope", "Of `check` on disk", "Of the wheel fetched"
        )
        for label, job, name, is_cached in (
            ("`check`, torch 2.16", "check --gpu 8.6", "torch==2.16.0", False),
            ("the same again, from the cache", "check --gpu 8.6", "torch==2.16.0", True),
            ("`find` rejects it for a GTX 1080", "find --gpu 6.1", "torch==2.16.0", False),
            ("`check`, sgl-kernel 0.3.21", "check --gpu 8.6", "sgl-kernel==0.3.21", False),
        ):
            wheel = partial(inputs.download, self.options.ecosystem, name)
            table.row(label, partial(self.served, job, wheel, name, is_cached))

    def cold_cells(self, words: Command) -> list[str]:
        cost = self.runner.once(words, cold=self.torch)
        return [duration(cost.seconds), f"{cost.read_mib:,.0f} MiB", f"{cost.disk_mib:,.0f} MiB"]

    def cold(self) -> None:
        table = self.table("With a cold cache", "Job", "Time", "Read", "From disk")
        for job in ("list", "check --gpu 8.6", "kernels --kind cubin --names"):
            table.row(f"`fatscope {job}`", partial(self.cold_cells, command(self.program, job, self.torch)))
        table.row(
            "`cuobjdump -lelf -lptx`",
            partial(self.cold_cells, [self.cuobjdump, "-lelf", "-lptx", self.torch]),
        )

    def growth(self, job: str, operands: Callable[[int], list[Path]]) -> list[str]:
        usual, large = self.runner.in_turn([command(self.program, job, *operands(n)) for n in (1, 10)], 3)
        ratios = large.seconds / usual.seconds, large.peak_mib / usual.peak_mib
        return [time_and_memory(usual), time_and_memory(large), *(f"{ratio:.1f}x" for ratio in ratios)]

    def scale(self) -> None:
        table = self.table("At ten times the size", "Input and job", "Usual", "Ten times", "Time", "Memory")
        small_library = FIXTURES / "libscale.so"

        def add(label: str, operands: Callable[[int], list[Path]], *jobs: str) -> None:
            for job in jobs:
                table.row(f"{label}: `{job}`", partial(self.growth, job, operands))

        def torch(n: int) -> list[Path]:
            return [inputs.repeated_library(self.scratch / f"torch-{n}.so", self.torch, n)]

        def containers(n: int) -> list[Path]:
            return [inputs.repeated_library(self.scratch / f"many-{n}.so", small_library, 25_000 * n)]

        def files(n: int) -> list[Path]:
            return [inputs.environment(self.scratch / f"files-{n}", small_library, 50_000 * n)]

        def kernels(n: int, first: int = 0) -> list[Path]:
            path = self.scratch / f"kernels-{n}-{first}.so"
            return [inputs.many_kernels(path, FIXTURES / "plain.fatbin", 4_000 * n, first)]

        def root(n: int) -> list[Path]:
            return [inputs.linked_root(self.scratch / f"root-{n}", FIXTURES / "lz4.fatbin", 1_000 * n)]

        add("0.47 GB", torch, "list", "check --gpu 8.6", "kernels --arch sm_86")
        add("25,000 containers", containers, "list", "check --gpu 8.6")
        add("50,000 files", files, "check --gpu 8.6")
        add(
            "2,000 kernels, twice each",
            kernels,
            "size --duplicates",
            "size --by section",
            "report -o page.html",
        )
        add("1,000 linked libraries", root, "check --gpu 8.6 --root")
        add("two such builds", lambda n: kernels(n) + kernels(n, first=400 * n), "diff --by template")
        add(
            "2,000 containers with wrappers",
            lambda n: [
                inputs.wrapped_library(self.scratch / f"wrapped-{n}.so", FIXTURES / "plain.fatbin", 2_000 * n)
            ],
            "prune --gpu 7.5 -o lean/",
        )


def main() -> None:
    parts = ["peer", "release", "questions", "waits", "prune", "remote", "cold", "scale"]
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("program", "portable", "baseline", "corpus", "ecosystem", "scratch", "python"):
        parser.add_argument(f"--{name}", type=lambda text: Path(text).absolute(), required=name != "python")
    parser.add_argument("--only", default="", help="a regular expression for the labels of rows")
    parser.add_argument("parts", nargs="*", choices=[*parts, []])
    options = parser.parse_args()
    bench = Bench(options)
    if not bench.torch.exists() or not bench.cuobjdump.exists():
        sys.exit(f"The benchmarks need the corpus in {options.corpus}: run 'make corpus'.")
    options.scratch.mkdir(parents=True, exist_ok=True)
    # Two cores, whatever the machine has, so that runs can be compared.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"On two cores of: {cpu[1] if cpu else 'an unknown CPU'}")
    for name in options.parts or parts:
        getattr(bench, name)()


main()
