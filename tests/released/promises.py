"""Freezes what a release promises, and holds a later fatscope to it.

usage: promises.py freeze|flags|calls|make-targets|snapshots FOLDER

FATSCOPE is the program, and BUILD_DIR holds the test double of the driver.
`freeze` writes a new FOLDER: run it in the release's checkout, with the release's own binary.
The others print each promise of FOLDER that is broken.
"""

import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
# They are copied, since `make fixtures` may change their bytes.
FIXTURES = """changes/none.fatbin changes/shared.fatbin concat.fatbin cpu-only.so libdemo-next.so libdemo.so
    liblinked.so libscale.a lineinfo.fatbin loose.so lto.fatbin scale.dll scale.ptx scale.sm_75.cubin
    offload.o rodata.so situations/partial-sm_75.fatbin stubs/stubs.fatbin""".split()
# A value for each word that --help uses for one. Other words get "x".
VALUES = {"N": "2", "SECONDS": "2", "SIZE": "2K", "SM": "sm_75", "LIST": "sm_75", "TARGET": "sm_75",
          "KIND": "ptx", "GPU": "8.6", "VERSION": "535", "WHAT": "lost-gpu"}
OPTION_IN_HELP = re.compile(r"^  (?:(-\w), |    )(--[\w-]+)(?: (\S+))?\s*(?:or (-[\w-]+):)?", re.MULTILINE)


def fatscope(*arguments, **variables):
    return subprocess.run([os.environ["FATSCOPE"], *arguments], env=os.environ | variables, text=True,
                          errors="replace", stdin=subprocess.DEVNULL, capture_output=True)


def lines_of(path):
    return [line for line in path.read_text().splitlines() if not line.startswith("#")]


def read_rows(path):
    rows = [line.split("\t") for line in lines_of(path)]
    return rows or sys.exit(f"{path} is empty")


def write_rows(path, heading, rows):
    path.write_text(f"# {heading}\n" + "".join("\t".join(map(str, row)) + "\n" for row in rows))


@contextlib.contextmanager
def among_inputs(release):
    """Works in a copy of the release's inputs, since some commands write."""
    start = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(release / "inputs", folder, dirs_exist_ok=True)
        os.chdir(folder)
        try:
            yield
        finally:
            os.chdir(start)


def flag_use(command, flag, values):
    """How the parser takes a flag. With --help, nothing else is done."""

    def accepts(*words):
        return fatscope(command, "--help", *words).returncode == 0

    stands_alone = accepts(flag)
    if values == "-":
        return "no-value" if stands_alone and not accepts(f"{flag}=x") else "refused"
    joint = "" if len(flag) == 2 else "="
    if not all(accepts(flag, value) and accepts(flag + joint + value) for value in values.split("|")):
        return "refused"
    return "optional-value" if stands_alone else "value"


def flags_in_help():
    listed = re.search(r"^Commands:\n(.*?)\n\n", fatscope("--help").stdout, re.MULTILINE | re.DOTALL)[1]
    for command in re.findall(r"^  (\w+)", listed, re.MULTILINE):
        for letter, name, word, alias in OPTION_IN_HELP.findall(fatscope("help", command).stdout):
            values = word if "|" in word else VALUES.get(word, "x") if word else "-"
            for flag in filter(None, (name, letter, alias)):
                if (use := flag_use(command, flag, values)) == "refused":
                    sys.exit(f"{command} refuses {flag} {values}: add a value that it takes to VALUES")
                yield command, flag, use, values


def broken_flags(release):
    rows = read_rows(release / "flags.tsv")
    # A word that is no command passes for a path, and so takes the flags of summary.
    for command in sorted({row[0] for row in rows}):
        if fatscope("help", command).returncode != 0:
            yield f"{command}: lost"
    for command, flag, use, values in rows:
        if (now := flag_use(command, flag, values)) != use:
            yield f"{command} {flag} ({values}): was {use}, is {now}"


def typed_keys(value, path=""):
    """Each key's path in jq's spelling, with its JSON type."""
    names = {dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}
    yield path or ".", names.get(type(value), "number")
    if isinstance(value, dict):
        for key, item in value.items():
            yield from typed_keys(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from typed_keys(item, f"{path}[]")


def make_environment():
    """An interpreter with a package, and a second copy of it that the first one shadows."""
    venv.create("env", symlinks=True)
    site = next(Path("env/lib").glob("python*/site-packages")).resolve()
    (site / "later.pth").write_text(f"{site}/later\n")
    for folder in site, site / "later":
        with zipfile.ZipFile("demo.whl") as wheel:
            wheel.extractall(folder)


def run_calls(release, calls):
    """The status of each call, and the types that each command printed for each key."""
    double = os.path.join(os.environ["BUILD_DIR"], "libcuda-double", "new")
    statuses, types = [], defaultdict(set)
    with among_inputs(release):
        make_environment()
        for call in calls:
            words = shlex.split(call)
            done = fatscope(*words, LD_LIBRARY_PATH=double, DOUBLE_GPUS="8.6", DOUBLE_CUDA="13.0")
            statuses.append(done.returncode)
            if "--json" in words and done.stdout:
                for key, kind in typed_keys(json.loads(done.stdout)):
                    types[words[0], key].add(kind)
    return statuses, types


def broken_calls(release):
    calls = read_rows(release / "calls.tsv")
    statuses, types = run_calls(release, [call for _, call in calls])
    for (status, call), now in zip(calls, statuses, strict=True):
        if now != int(status):
            yield f"{call}: status was {status}, is {now}"
    for command, key, kinds in read_rows(release / "json-keys.tsv"):
        then, now = set(kinds.split("|")), types[command, key]
        # A key that was only ever null may come to hold a value, and one with a value may stop being null.
        if not now or then != {"null"} and not then - {"null"} <= now <= then:
            yield f"{command} --json {key}: was {kinds}, is {'|'.join(sorted(now)) or 'lost'}"


def make_targets():
    listed = subprocess.run(["make", "-s", "help"], cwd=ROOT, env=os.environ | {"MAKEFLAGS": ""},
                            check=True, stdout=subprocess.PIPE, text=True).stdout
    return sorted(line.split()[0] for line in listed.splitlines())


def broken_make_targets(release):
    targets = make_targets()
    for (target,) in read_rows(release / "make-targets.tsv"):
        if target not in targets:
            yield f"make {target}: lost"


def only_keys(value, keys, path=""):
    if isinstance(value, dict):
        kept = (key for key in value if f"{path}.{key}" in keys)
        return {key: only_keys(value[key], keys, f"{path}.{key}") for key in kept}
    return [only_keys(item, keys, f"{path}[]") for item in value] if isinstance(value, list) else value


def broken_snapshots(release):
    released_keys = read_rows(release / "json-keys.tsv")

    def answer(command, *arguments):
        """Without the keys of later releases, which a snapshot from this one may be unable to fill."""
        done = fatscope(command, "--json", *arguments)
        keys = {key for owner, key, _ in released_keys if owner == command}
        return done.returncode, only_keys(json.loads(done.stdout or "null"), keys)

    with among_inputs(release):
        for name, build, arguments in read_rows(release / "snapshots.tsv"):
            saved, words = str(release / "snapshots" / f"{name}.snapshot"), arguments.split()
            operands = [word for word in words if not word.startswith("--")]
            deep, kernels = ([flag] if flag in words else [] for flag in ("--deep", "--kernels"))
            for command in ["list", "summary"] + ["kernels"] * len(kernels):
                status, shown = answer(command, *deep, saved)
                if status != 0 or (status, shown) != answer(command, *deep, *operands):
                    yield f"snapshot {name}: {command} differs from the build's (status {status})"
            if (done := fatscope("diff", *deep, *kernels, saved, build)).returncode != 0:
                yield f"snapshot {name}: diff finds a change\n{done.stdout}{done.stderr}"


def write_wheel(path, requirements, files):
    name = path.stem
    members = {f"{name}/{file}": data for file, data in ({"__init__.py": ""} | files).items()}
    info = f"{name}-1.0.dist-info"
    members[f"{info}/METADATA"] = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n{requirements}"
    members[f"{info}/top_level.txt"] = f"{name}\n"
    members[f"{info}/RECORD"] = "".join(f"{member},,\n" for member in members)
    with zipfile.ZipFile(path, "w") as wheel:
        for member, data in members.items():
            wheel.writestr(zipfile.ZipInfo(member), data, zipfile.ZIP_DEFLATED)


def freeze_root(folder, library):
    """A module that finds one of the two CUDA libraries that it links."""
    folder.mkdir(parents=True)
    shutil.copy(library, folder)
    link = ["cc", "-shared", "-nostdlib", "-s", "-Wl,--no-as-needed,-z,noseparate-code", "-xc", os.devnull]
    for name in "libcublas.so.12", "libcudart.so.12":
        subprocess.run([*link, f"-Wl,-soname,{name}", "-o", name], cwd=folder, check=True)
    subprocess.run([*link, "-xnone", "libcublas.so.12", "libcudart.so.12", "-o", "module.so"], cwd=folder,
                   check=True)
    (folder / "libcudart.so.12").unlink()


def freeze_inputs(inputs):
    (inputs / "pair").mkdir(parents=True)
    for name in FIXTURES:
        shutil.copy(ROOT / "fixtures" / name, inputs)
    for name in "concat.fatbin", "scale.dll":
        shutil.copy(inputs / name, inputs / "pair")
    library = (inputs / "libdemo.so").read_bytes()
    (inputs / "cut.so").write_bytes(library[:9000])
    write_wheel(inputs / "demo.whl", "", {"lib/libdemo.so": library,
                                          "odd name é%.dll": (inputs / "scale.dll").read_bytes()})
    pins = "Requires-Dist: torch==2.5.1\nRequires-Dist: jax (>=0.4); sys_platform == 'linux'\n"
    write_wheel(inputs / "pinned.whl", pins, {"_C.so": library})
    # Large enough to be worth advice.
    padding = (ROOT / "fixtures/plain.fatbin").read_bytes() * 99
    write_wheel(inputs / "padded.whl", "", {"plain.fatbin": padding})
    freeze_root(inputs / "root/lib", inputs / "libdemo.so")


def freeze(release):
    if (version := fatscope("--version").stdout.split()[1]) != release.name or release.exists():
        sys.exit(f"This is fatscope {version}: it can only write a new folder of that name")
    freeze_inputs(release / "inputs")
    write_rows(release / "flags.tsv", "command, flag, use, values to try", flags_in_help())
    write_rows(release / "make-targets.tsv", "target", ([target] for target in make_targets()))

    calls = lines_of(HERE / "calls.txt")
    statuses, types = run_calls(release, calls)
    write_rows(release / "calls.tsv", "exit status, arguments", zip(statuses, calls, strict=True))
    keys = sorted((command, key, "|".join(sorted(kinds))) for (command, key), kinds in types.items())
    write_rows(release / "json-keys.tsv", "command, key, types", keys)

    snapshots = [line.split(maxsplit=2) for line in lines_of(HERE / "snapshots.txt")]
    write_rows(release / "snapshots.tsv", "name, build, arguments", snapshots)
    (release / "snapshots").mkdir()
    with among_inputs(release):
        for name, _, arguments in snapshots:
            saved = release / "snapshots" / f"{name}.snapshot"
            fatscope("snapshot", "-o", saved, *arguments.split()).check_returncode()


def main(action="", folder=""):
    checks = {"flags": broken_flags, "calls": broken_calls, "make-targets": broken_make_targets,
              "snapshots": broken_snapshots}
    if action not in ("freeze", *checks) or not folder:
        sys.exit(__doc__)
    os.environ.pop("PYTHONPATH", None)
    os.environ["FATSCOPE"] = os.path.abspath(os.environ.get("FATSCOPE", ROOT / "build/fatscope"))
    os.environ["BUILD_DIR"] = os.path.abspath(os.environ.get("BUILD_DIR", ROOT / "build"))
    release = Path(folder).resolve()
    if action == "freeze":
        freeze(release)
    elif broken := list(checks[action](release)):
        sys.exit("\n".join(f"{release.name}: {promise}" for promise in broken))


if __name__ == "__main__":
    main(*sys.argv[1:])
