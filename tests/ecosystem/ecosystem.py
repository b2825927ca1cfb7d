"""Scores `fatscope check` against the GPUs that the makers of published packages support.

Every table is held to: no unsupported pair is a yes, and no supported pair is `none`.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

LABELS = "supported", "unsupported"
ANSWERS = "yes", "uncertain", "partial", "none"
FAULTS = {("unsupported", "yes"), ("supported", "none")}
RIGHT = {("supported", "yes"), ("unsupported", "partial"), ("unsupported", "none")}
# pip takes only the platforms that are named.
MANYLINUX = ["1", "2010", "2014", *(f"_2_{glibc}" for glibc in range(17, 40))]
PLATFORMS = {"pypi": [f"manylinux{version}_x86_64" for version in MANYLINUX], "pypi-win": ["win_amd64"]}


def package_in(folder):
    files = [path for path in folder.rglob("*") if path.name.endswith((".whl", ".conda", ".tar.bz2"))]
    # An archive that lies deeper was unpacked from the package.
    return min(files, key=lambda path: (len(path.parts), path), default=None)


@dataclass
class Package:
    source: str
    spec: str
    python: str
    labels: dict  # by GPU
    folder: Path

    def fetch(self):
        print(f"fetching {self.spec}", flush=True)
        self.folder.mkdir(parents=True, exist_ok=True)
        # Only a whole download may reach the cache.
        with tempfile.TemporaryDirectory(prefix="partial.", dir=self.folder.parent.resolve()) as scratch:
            environment = os.environ | {"CONDA_PKGS_DIRS": scratch, "CONDA_OVERRIDE_CUDA": "13.0"}
            done = subprocess.run(self.download_command(scratch), env=environment)
            if done.returncode != 0 or not (file := package_in(Path(scratch))):
                sys.exit(f"could not fetch {self.spec}")
            file.rename(self.folder / file.name)

    def download_command(self, into):
        if self.source == "conda":
            return ["micromamba", "create", "-qy", "--no-deps", "--download-only", "--override-channels",
                    "--channel=conda-forge", f"--prefix={into}/unused", self.spec]
        platforms = (f"--platform={platform}" for platform in PLATFORMS[self.source])
        return ["pip", "download", "-q", "--no-deps", "--no-cache-dir", f"--dest={into}",
                "--only-binary=:all:", f"--python-version={self.python}", *platforms, self.spec]

    def verdicts(self, program):
        path = package_in(self.folder) or sys.exit(f"{self.spec} is not in {self.folder}")
        done = subprocess.run([program, "check", "--json", "--gpu", ",".join(self.labels), path],
                              stdout=subprocess.PIPE)
        # A package that was not read whole, or has no device code, says nothing about the rule.
        if done.returncode not in (0, 1, 4):
            sys.exit(f"{self.spec}: {program} ended with status {done.returncode}")
        return {gpu["gpu"]: gpu["verdict"] for gpu in json.loads(done.stdout)["gpus"]}


def read_table(table, cache):
    lines = (line for line in table.read_text().splitlines() if not line.startswith("#"))
    packages = []
    for row in csv.DictReader(lines, delimiter="\t"):
        pairs = [(gpu, label) for label in LABELS for gpu in row[label].split()]
        if not row["evidence"] or not pairs or len(dict(pairs)) != len(pairs):
            sys.exit(f"{table}: {row['spec']} needs evidence, and one label for each GPU")
        folder = cache / "-".join([row["source"], *filter(None, row["spec"].split("="))])
        packages.append(Package(row["source"], row["spec"], row["python"], dict(pairs), folder))
    return packages or sys.exit(f"{table} has no rows")


def count_answers(packages, program):
    counts = Counter()
    for package in packages:
        verdicts = package.verdicts(program)
        for gpu, label in package.labels.items():
            answer = "yes" if verdicts[gpu] in ("native", "jit") else verdicts[gpu]
            counts[label, answer] += 1
            if (label, answer) not in RIGHT:
                print(f"  {package.spec} on {gpu}: {label}, but {verdicts[gpu]}", flush=True)
    return counts


def shortfalls(counts, least_yes, most_uncertain):
    for label, answer in sorted(FAULTS):
        if counts[label, answer]:
            yield f"{counts[label, answer]} {label} {answer}, but there must not be any"
    if counts["supported", "yes"] < least_yes:
        yield f"{counts['supported', 'yes']} supported yes, but there must be {least_yes}"
    if most_uncertain is not None and counts["unsupported", "uncertain"] > most_uncertain:
        yield f"{counts['unsupported', 'uncertain']} unsupported uncertain, but {most_uncertain} is the most"


def score(table, options):
    print(f"{table}, by {options.program}:", flush=True)
    counts = count_answers(read_table(table, options.cache), options.program)
    for label in LABELS:
        print(f"  {label}: " + ", ".join(f"{counts[label, answer]} {answer}" for answer in ANSWERS))
    failures = list(shortfalls(counts, options.least_yes, options.most_uncertain))
    print("\n".join(f"  FAIL  {failure}" for failure in failures) or "  PASS", flush=True)
    return not failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["fetch", "score"])
    parser.add_argument("--cache", type=Path, required=True, help="has a folder for each package")
    parser.add_argument("--program", default="fatscope")
    parser.add_argument("--least-yes", type=int, default=0, help="among a table's supported pairs")
    parser.add_argument("--most-uncertain", type=int, help="among a table's unsupported pairs")
    parser.add_argument("tables", type=Path, nargs="+")
    options = parser.parse_intermixed_args()
    if options.action == "score":
        sys.exit(not all([score(table, options) for table in options.tables]))
    for table in options.tables:
        for package in read_table(table, options.cache):
            if not package_in(package.folder):
                package.fetch()


if __name__ == "__main__":
    main()
