"""Links random builds with every linker here, prunes them, and runs the results.

usage: prune_builds.py FATSCOPE FIRST_SEED COUNT

Each program follows its own wrappers in memory, and prints the images that they reach.
"""

import filecmp
import json
import os
import random
import shutil
import subprocess
import sys

TOOLS = os.path.dirname(os.path.abspath(__file__))
TARGETS = ["sm_61", "sm_75", "sm_80", "sm_86", "sm_90", "sm_90a", "compute_75", "compute_90"]
GPUS = [61, 75, 80, 86, 89, 90, 120]
ORDER = ["native", "jit", "uncertain", "partial", "none"]
LINKERS = [name for name in ("bfd", "gold", "lld") if shutil.which("ld." + name)]
STRIPS = [name for name in ("strip", "llvm-strip", "eu-strip") if shutil.which(name)]


def call(*words, status=(0,)):
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    assert result.returncode in status, (words, result.returncode, result.stdout, result.stderr)
    return result


def make_parts():
    with open(os.path.join(TOOLS, "../../fixtures/scale.sm_75.cubin"), "rb") as cubin:
        image = cubin.read()
    for size in 0, 9000, 70000:
        with open(f"cubin{size}", "wb") as padded:
            padded.write(image + random.Random(size).randbytes(size // 2) + bytes(size // 2))
    call("cc", "-c", "-fPIC", "-o", "follow.o", os.path.join(TOOLS, "follow_wrappers.c"))
    with open("main.c", "w") as main:
        main.write("int follow_wrappers(void); int main(void) { return follow_wrappers(); }")
    call("cc", "-c", "-fPIC", "main.c")


def assemble(chooser):
    usual = chooser.sample(TARGETS, chooser.randint(2, 6))
    text, table = "", ""
    for number in range(chooser.randint(1, 5)):
        targets = usual if not number or chooser.random() < 0.8 else chooser.sample(TARGETS, 2)
        options = chooser.choice(["", "", ",lz4", ",zstd"])
        payload = f",file=cubin{chooser.choice([0, 9000, 70000])}"
        entries = [target + options + payload * target.startswith("sm") for target in targets]
        call(
            sys.executable,
            "-S",
            os.path.join(TOOLS, "assemble.py"),
            "fatbin",
            f"c{number}",
            " ".join(entries),
        )
        text += f'.section .nv_fatbin,"a"\n.balign 8\nc{number}: .incbin "c{number}"\n'
        text += (
            f'.section .nvFatBinSegment,"aw"\n.balign 8\nw{number}: .long 0x466243b1, 1\n.quad c{number}, 0\n'
        )
        table += f".quad w{number}\n"
    text += f'.data\n.balign 8\n.globl wrappers\nwrappers:\n{table}.quad 0\n.section .note.GNU-stack,""\n'
    with open("code.s", "w") as source:
        source.write(text)
    call("cc", "-c", "code.s")


def link(chooser):
    """Gives the file with the device code, in old/."""
    linker = chooser.choice(LINKERS)
    extras = ["-Wl,--build-id=none", "-Wl,--hash-style=both", "-Wl,-z,max-page-size=65536", "-s", "-rdynamic"]
    extras += {"bfd": ["-Wl,-z,pack-relative-relocs", "-Wl,-z,noseparate-code"], "gold": [],
               "lld": ["-Wl,--no-rosegment"]}[linker]  # fmt: skip
    flags = ["-fuse-ld=" + linker, *chooser.sample(extras, chooser.randint(0, 2))]
    form = chooser.choice(["-shared", "-shared", "-pie", "-no-pie"])
    if form == "-shared":
        call("cc", *flags, form, "-o", "old/libk.so", "code.o", "follow.o")
        call("cc", "-o", "user", "main.o", "-Lold", "-lk")
    else:
        call("cc", *flags, form, "-o", "old/program", "code.o", "follow.o", "main.o")
    name = "libk.so" if form == "-shared" else "program"
    # In a program with fixed addresses, patchelf puts .dynamic in the headers' way, and prune refuses.
    if chooser.random() < 0.2 and form != "-no-pie":
        call("patchelf", "--set-rpath", "/a/long/path" * 9, "old/" + name)
    return name


def images_in(folder, name):
    words = ["env", "LD_LIBRARY_PATH=" + folder, "./user"] if name == "libk.so" else [f"{folder}/{name}"]
    result = call(*words, status=range(-64, 256))
    return None if result.returncode else [line.split() for line in result.stdout.splitlines()]


def verdicts_of(fatscope, path):
    gpus = ",".join(str(gpu / 10) for gpu in GPUS)
    answer = json.loads(call(fatscope, "check", "--json", "--gpu", gpus, path, status=(0, 1, 4)).stdout)
    return dict(zip(GPUS, (gpu["verdict"] for gpu in answer["gpus"]), strict=True))


def could_serve(image, gpu):
    _, kind, sm, suffix, _ = image
    return kind == "2" and (
        int(sm) == gpu or (int(sm) // 10 == gpu // 10 and int(sm) < gpu and suffix == "0")
    )


def check_tools(chooser, name, wanted):
    """What a tool does to the original, such as breaking it, it may do to the result."""
    steps = [[chooser.choice(STRIPS)], ["patchelf", "--set-rpath", "/another/path" * 20]]
    chooser.shuffle(steps)
    for step in steps:
        if call(*step, "old/" + name, status=range(-64, 256)).returncode or not images_in("old", name):
            return
        call(*step, "new/" + name)
        assert images_in("new", name) == wanted, step


def try_build(fatscope, chooser):
    """Says whether the file became smaller."""
    for folder in "old", "new", "again":
        shutil.rmtree(folder, ignore_errors=True)
    os.mkdir("old")
    assemble(chooser)
    name = link(chooser)
    before, images = verdicts_of(fatscope, "old/" + name), images_in("old", name)
    kept = chooser.sample(GPUS, chooser.randint(1, 2)) if chooser.random() < 0.75 else []
    words = (
        ["--gpu", ",".join(str(gpu / 10) for gpu in kept)] if kept else ["--drop", chooser.choice(TARGETS)]
    )
    compresses = chooser.random() < 0.25
    words += ["--compress"] * compresses
    result = call(fatscope, "prune", "--json", *words, "-o", "new/", "old/" + name, status=(0, 1))
    if kept:
        assert bool(result.returncode) == any(before[gpu] not in ("native", "jit") for gpu in kept)
    if result.returncode or not images:
        return False
    assert json.loads(result.stdout)["files"][0]["left"] is None, result.stdout

    after, pruned = verdicts_of(fatscope, "new/" + name), images_in("new", name)
    assert all(after[gpu] == before[gpu] for gpu in kept), (before, after)
    assert all(ORDER.index(after[gpu]) >= min(ORDER.index(before[gpu]), 3) for gpu in GPUS), (before, after)
    width = 4 if compresses else 5  # the last is a hash of the stored bytes
    reached = [image[:width] for image in pruned]
    assert all(image in [old[:width] for old in images] for image in reached)
    assert all(image[:width] in reached for image in images for gpu in kept if could_serve(image, gpu))
    for source in "old", "new":
        call(fatscope, "prune", *words, "-j1", "-o", "again/", f"{source}/{name}")
        assert filecmp.cmp("new/" + name, "again/" + name, shallow=False)
    is_smaller = os.path.getsize("new/" + name) < os.path.getsize("old/" + name)
    check_tools(chooser, name, pruned)
    return is_smaller


def main(fatscope, first, count):
    make_parts()
    smaller = 0
    for seed in range(int(first), int(first) + int(count)):
        try:
            smaller += try_build(fatscope, random.Random(seed))
        except AssertionError:
            print("seed", seed, file=sys.stderr)
            raise
    print(f"{count} builds hold; {smaller} became smaller")


if __name__ == "__main__":
    main(*sys.argv[1:])
