"""Checks one property of fatscope's answers on many random builds.

usage: invariants.py PROPERTY, where PROPERTY is one of the functions marked @invariant.

FATSCOPE is the program. SEEDS=N tries the seeds 1 to N, and SEED=N only that one.
With KEEP=DIR, a build that fails is copied there.
"""

import functools
import itertools
import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
import venv
from dataclasses import dataclass, field, replace
from pathlib import Path

import assemble
import linked_dll

GPUS = ["6.1", "7.0", "7.5", "8.0", "8.6", "8.9", "9.0", "10.0", "12.0"]
CUBINS = ["sm_60", "sm_70", "sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120"]
SUFFIXED = ["sm_90a", "sm_100a", "sm_120f"]
PTX = ["compute_70", "compute_75,isa=7.8", "compute_80,isa=8.4", "compute_90,isa=8.7"]
OPTIONAL_LIBRARIES = ["libcusparseLt.so.0", "libnvshmem_host.so.3", "libcupti.so.12"]
# Some of these names mean something to fatscope, and some only with their folder.
PACKAGES = {
    "plain": ["_C.so", "lib/libkernels.so", "lib/libextra.so"],
    "vllm": ["_C.abi3.so", "_moe_C.abi3.so", "_flashmla_C.abi3.so"],
    "torch": ["lib/libtorch_cuda.so", "lib/libcublas.so.12", "lib/libcusparseLt.so.0"],
    "split": ["_C.so", "sm90/ops.so", "sm100/ops.so"],
}
INVARIANTS = {}
entry_bytes = functools.cache(assemble.entry)


class Violation(Exception):
    pass


def invariant(seeds):
    """The function returns its outcome, so that a run in which nothing varies can be refused."""

    def register(function):
        INVARIANTS[function.__name__.replace("_", "-")] = function, seeds
        return function

    return register


@dataclass(frozen=True)
class Container:
    entries: tuple  # as assemble.py spells them
    is_damaged: bool = False

    def __str__(self):
        return " ".join(self.entries) + " (damaged)" * self.is_damaged

    def __bytes__(self):
        body = b"".join(map(spoiled_entry if self.is_damaged else entry_bytes, self.entries))
        return assemble.containers("")[:8] + len(body).to_bytes(8, "little") + body

    def with_option(self, option):
        return replace(self, entries=tuple(f"{entry},{option}" for entry in self.entries))

    def without(self, target):
        return replace(self, entries=tuple(entry for entry in self.entries if target_of(entry) != target))


def target_of(entry):
    return entry.partition(",")[0]


def plain_targets(container):
    return {target_of(entry) for entry in container.entries} - set(SUFFIXED)


def spoiled_entry(spec):
    """A cubin's section table is moved outside it, which only decoding can show."""
    data = entry_bytes(spec)
    at = data.find(b"\x7fELF")
    return data if at < 0 else data[: at + 40] + b"\xff" * 4 + data[at + 44 :]


@dataclass
class Trial:
    """One seed's random choices, and a log of what it wrote and ran in the working directory."""

    random: random.Random
    log: list = field(default_factory=list)

    def some(self, items, least, most):
        chosen = self.random.sample(items, self.random.randint(least, most))
        return [item for item in items if item in chosen]

    def container(self):
        if self.random.random() < 0.35:
            return Container(tuple(self.some(CUBINS, 0, 1) + self.some(SUFFIXED, 1, 1)))
        return Container(tuple(self.some(CUBINS, 1, 5) + self.some(PTX, 0, 1)))

    def library(self):
        """As in real builds, most containers share a few lists of targets."""
        lists = [self.container() for _ in range(self.random.randint(1, 3))]
        return [container for container in lists for _ in range(self.random.randint(1, 3))]

    def build(self):
        """The containers of each file, by its path."""
        package = self.random.choice(sorted(PACKAGES))
        first, *others = PACKAGES[package]
        # The worst file hides the others, so half of the builds have only one.
        names = [first, *self.some(others, 1, 2)] if self.random.random() < 0.5 else [first]
        return {f"{package}/{name}": self.library() for name in names}

    def compressed(self, containers):
        codec = self.random.choice(["", "lz4", "zstd"])
        return [container.with_option(codec) for container in containers] if codec else containers

    def write(self, folder, build):
        """Returns the path of the package, which is the first folder of every file."""
        for name, containers in build.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b"".join(map(bytes, containers)))
            path.write_bytes(assemble.elf(["--soname", path.name, f".nv_fatbin={path}"]))
            runs = (f"'{len(list(run))}* {container}'" for container, run in itertools.groupby(containers))
            self.log.append(f"{path}: {' '.join(runs)}")
        package = Path(folder, Path(next(iter(build))).parts[0])
        (package / "__init__.py").touch()
        return str(package)

    def run(self, *arguments, cwd=".", **variables):
        done = subprocess.run(
            [os.environ["FATSCOPE"], *arguments], cwd=cwd, env=os.environ | variables, capture_output=True
        )
        words = [*(f"{name}={value}" for name, value in variables.items()), "fatscope", *arguments]
        place = f"cd {cwd}; " if cwd != "." else ""
        self.log.append(f"$ {place}{shlex.join(words)}  # status {done.returncode}")
        if done.returncode not in range(5) or done.returncode == 2 and not done.stdout:
            raise Violation(f"no answer: {done.stderr.decode(errors='replace')}")
        return done

    def ask(self, command, *arguments, **settings):
        """The JSON, with the exit status added."""
        done = self.run(command, "--json", *arguments, **settings)
        return json.loads(done.stdout) | {"status": done.returncode}

    def verdicts(self, *arguments, gpus=GPUS, **settings):
        answer = self.ask("check", "--gpu", ",".join(gpus), *arguments, **settings)
        verdicts = {gpu["gpu"]: gpu["verdict"] for gpu in answer["gpus"]}
        require_equal("the GPUs asked about and answered", sorted(gpus), sorted(verdicts))
        return verdicts | {"verdict": answer["verdict"], "status": answer["status"]}


def require_equal(what, first, second):
    if first == second:
        return
    if isinstance(first, dict) and isinstance(second, dict):
        keys = [key for key in first | second if first.get(key) != second.get(key)]
        first, second = ({key: side.get(key) for key in keys} for side in (first, second))
    raise Violation(f"{what}: {first} against {second}")


def serving_all(trial):
    """Containers with a cubin for each of GPUS."""
    return [Container(tuple(CUBINS))] * trial.random.randint(1, 3)


@invariant(seeds=100)
def empty_containers(trial):
    build = trial.build()
    padded = {}
    for name, containers in build.items():
        padded[name] = list(containers)
        empty = trial.random.choice([*containers, trial.container()]).with_option("empty")
        # One with the file's own targets shows that its two neighbours are not one library of NVIDIA's.
        may_end_a_run = "libtorch" in name and plain_targets(empty) == plain_targets(containers[0])
        for _ in range(trial.random.randint(1, 5)):
            place = trial.random.randint(0, len(padded[name]))
            padded[name].insert(0 if may_end_a_run else place, empty)
    wanted = trial.verdicts(trial.write("bare", build))
    require_equal("without and with empty containers", wanted, trial.verdicts(trial.write("padded", padded)))
    return wanted


@invariant(seeds=30)
def spelling_of_the_path(trial):
    build = trial.build()
    package = trial.write("site", build)
    file = os.path.join("site", trial.random.choice(sorted(build)))
    outcome = []
    for path, folder in (package, package), (file, os.path.dirname(file)):
        wanted = trial.verdicts(path)
        places = [(".", os.path.abspath(path)), (".", f"./site/../{path}")]
        places += [(cwd, os.path.relpath(path, cwd)) for cwd in ("site", folder)]
        for cwd, spelling in places:
            require_equal(f"{path}, and {spelling} in {cwd}", wanted, trial.verdicts(spelling, cwd=cwd))
        outcome.append(wanted)
    return outcome


@invariant(seeds=30)
def snapshot_of_the_build(trial):
    package = trial.write("site", trial.build())
    wanted = trial.verdicts(package)
    for cwd in ".", package:
        saved = trial.run("snapshot", "-o", "-", os.path.relpath(package, cwd), cwd=cwd).stdout
        Path("saved").write_bytes(saved)
        require_equal(f"the build, and its snapshot from {cwd}", wanted, trial.verdicts("saved"))
    return wanted


@invariant(seeds=15)
def named_beside_python(trial):
    venv.create("env", symlinks=True)
    site = next(Path("env/lib").glob("python*/site-packages"))
    trial.write(site, {"sound/_C.so": serving_all(trial)})
    name = "other/" + trial.random.choice([*OPTIONAL_LIBRARIES, "libcublas.so.12", "libkernels.so"])
    trial.write(".", {name: trial.library()})
    wanted = trial.verdicts(name)
    require_equal("alone, and beside --python", wanted, trial.verdicts("--python", "env/bin/python", name))
    return wanted


def write_maybe_damaged(trial):
    build = trial.build()
    containers = trial.random.choice(list(build.values()))
    if trial.random.random() < 0.75:
        at = trial.random.randrange(len(containers))
        containers[at] = replace(containers[at], is_damaged=True)
    return trial.write("site", build)


@invariant(seeds=50)
def output_format(trial):
    package = write_maybe_damaged(trial)
    question = ["check", "--gpu", trial.random.choice(["all", ",".join(trial.some(GPUS, 1, 3))]), package]
    wanted = trial.run(*question).returncode
    for option in "--json", "--format=markdown", "--verbose":
        require_equal(f"the status of text, and of {option}", wanted, trial.run(*question, option).returncode)
    return wanted


@invariant(seeds=50)
def order_of_gpus(trial):
    package = write_maybe_damaged(trial)
    gpus = trial.some(GPUS, 2, 5)
    wanted = trial.verdicts(package, gpus=gpus)
    for order in gpus[::-1], trial.random.sample(gpus, len(gpus)):
        require_equal(f"{gpus}, and {order}", wanted, trial.verdicts(package, gpus=order))
    return wanted


def floors_by_gpu(gpus):
    keys = "verdict", "oldest_driver", "oldest_driver_cuda"
    return {gpu["gpu"]: [gpu[key] for key in keys] for gpu in gpus}


@invariant(seeds=40)
def floors_of_check_and_diff(trial):
    packages = [
        trial.write(side, {name: trial.compressed(library) for name, library in trial.build().items()})
        for side in ("old", "new")
    ]
    for package, build in zip(packages, trial.ask("diff", *packages)["builds"], strict=True):
        floors = floors_by_gpu(build.get("gpus", []))
        if not floors:
            raise Violation("diff has no builds[].gpus[]")
        checked = trial.ask("check", "--gpu", ",".join(floors), package)["gpus"]
        require_equal(f"check and diff on {package}", floors_by_gpu(checked), floors)
    return floors


@invariant(seeds=30)
def floor_beside_an_optional_library(trial):
    main = {"pkg/_C.so": trial.compressed(serving_all(trial))}
    name = "pkg/" + trial.random.choice(OPTIONAL_LIBRARIES)
    packages = [
        trial.write(side, main | {name: trial.compressed(trial.library())}) for side in ("old", "new")
    ]
    answer = trial.ask("diff", "--fail-on", "driver-floor", *packages)
    old, new = (build["driver_floor"] for build in answer["builds"])
    require_equal("driver_floor, before and after", old, new)
    require_equal("the status of --fail-on driver-floor", 0, answer["status"])
    return old


@invariant(seeds=20)
def jit_beside_an_optional_library(trial):
    name = "pkg/" + trial.random.choice(OPTIONAL_LIBRARIES)
    package = trial.write("site", {"pkg/_C.so": serving_all(trial), name: trial.library()})
    gpu = trial.random.choice(["7.5", "8.0", "8.6", "9.0"])
    double = os.path.join(os.environ["BUILD_DIR"], "libcuda-double", "new")
    machine = {"LD_LIBRARY_PATH": double, "DOUBLE_GPUS": gpu, "DOUBLE_CUDA": "13.0"}
    checked = trial.run("check", package, **machine).returncode
    loaded = trial.run("jit", "--containers", package, **machine).returncode
    require_equal("the statuses of check and jit", [0, 0], [checked, loaded])
    return trial.run("check", f"site/{name}", **machine).returncode


def write_with_and_without_a_target(trial):
    """Returns the target and the two packages. No container is left without an image."""
    while True:
        build = trial.build()
        containers = [container for library in build.values() for container in library]
        targets = {target_of(entry) for container in containers for entry in container.entries}
        targets -= {target_of(lone.entries[0]) for lone in containers if len(lone.entries) == 1}
        if targets:
            break
    # What is left of a small container is the likeliest to be judged in another way.
    paired = {target_of(pair.entries[0]) for pair in containers if len(pair.entries) == 2}
    target = trial.random.choice(sorted(targets) + sorted(targets & paired) * 4)
    stripped = {name: [container.without(target) for container in library] for name, library in build.items()}
    return target, trial.write("old", build), trial.write("new", stripped)


@invariant(seeds=120)
def removing_a_target(trial):
    target, old, new = write_with_and_without_a_target(trial)
    changes = trial.ask("diff", old, new)["gpus"]
    require_equal(f"GPUs gained without {target}", [], changes["gained"])
    return changes


@invariant(seeds=80)
def predicting_a_drop(trial):
    target, old, new = write_with_and_without_a_target(trial)
    predicted = trial.ask("size", "--drop", target, old)["drop"]["gpus"]
    require_equal("size --drop, and diff", predicted, trial.ask("diff", old, new)["gpus"])
    return predicted


SPELLINGS = {
    "cublas": ["libcublas.so.12", "libcublas.so.12.9.1", "libcublas-0123abcd.so.12.1.3", "cublas64_12.dll"],
    "cusparselt": ["libcusparseLt.so.0", "libcusparseLt-0123abcd.so.0", "cusparseLt.dll", "CUSPARSELT.DLL"],
    "nvinfer": ["libnvinfer.so.10", "libnvinfer.so", "nvinfer.dll", "nvinfer_10.dll"],
    "torch": ["libtorch_cuda.so", "torch_cuda.dll"],
    "own": ["libkernels.so", "libkernels.so.1", "kernels.dll"],
}


@invariant(seeds=60)
def spelling_of_a_library(trial):
    """Each spelling is written in its own format, and links the runtime as that format does."""
    spellings = SPELLINGS[trial.random.choice(sorted(SPELLINGS))]
    runtime, driver = trial.random.choice(["12", "13"]), trial.random.choice(["535", "580"])
    Path("code").write_bytes(b"".join(map(bytes, trial.library())))
    beside_main = {"pkg/_C.so": serving_all(trial)} if trial.random.random() < 0.5 else None
    answers = []
    for number, name in enumerate(spellings):
        folder = Path(trial.write(f"site{number}", beside_main) if beside_main else f"site{number}")
        folder.mkdir(exist_ok=True)
        if name.lower().endswith(".dll"):
            linked_dll.main(str(folder / name), "code=code", f"import=cudart64_{runtime}.dll")
        else:
            links = ["--soname", name, "--needed", f"libcudart.so.{runtime}"]
            (folder / name).write_bytes(assemble.elf([*links, ".nv_fatbin=code"]))
        answers.append(trial.verdicts("--driver", driver, str(folder)))
        require_equal(f"{spellings[0]}, and {name}", answers[0], answers[-1])
    return answers[0]


def try_seed(name, seed):
    function, _ = INVARIANTS[name]
    trial = Trial(random.Random(seed))
    start = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            return repr(function(trial))
        except Exception as error:
            print(*trial.log, f"{name}, seed {seed}: {error}", sep="\n")
            print(f"To replay: SEED={seed} KEEP=DIR make test ONLY=invariants")
            if "KEEP" in os.environ:
                kept = os.path.join(start, os.environ["KEEP"], f"{name}-{seed}")
                shutil.copytree(folder, kept, symlinks=True, dirs_exist_ok=True)
            if isinstance(error, Violation):
                sys.exit(1)
            raise
        finally:
            os.chdir(start)


def main(name=""):
    if name not in INVARIANTS:
        sys.exit(__doc__)
    os.environ.pop("PYTHONPATH", None)
    usual = INVARIANTS[name][1]
    count = int(os.environ.get("SEEDS", usual * 5 if "EXHAUSTIVE" in os.environ else max(usual // 2, 15)))
    seeds = [int(os.environ["SEED"])] if "SEED" in os.environ else range(1, count + 1)
    outcomes = {try_seed(name, seed) for seed in seeds}
    if len(seeds) >= 10 and len(outcomes) == 1:
        sys.exit(f"{name} proves nothing, since every seed gave {outcomes.pop()}")
    print(f"{name} holds for {len(seeds)} seeds")


if __name__ == "__main__":
    main(*sys.argv[1:])
