"""Compares fatscope with NVIDIA's nvJitLink on which image serves which GPU. Needs no GPU.

usage: matrix.py FATSCOPE PTXAS FATBINARY LIBNVJITLINK

The images are a cubin and PTX for every target of that ptxas, each alone in a fatbin. NVIDIA says
yes if the image's kernel comes out of a link for the GPU. Fails on a yes against a no, either way.
"""

import ctypes
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

KERNEL = "oracle_kernel"
INPUT_FATBIN = 4  # of nvJitLinkInputType
OUR_ANSWERS = {"native": "yes", "jit": "yes", "uncertain": "uncertain", "partial": "no", "none": "no"}


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


class Linker:
    def __init__(self, path):
        self.library = ctypes.CDLL(path)
        major, minor = ctypes.c_uint(), ctypes.c_uint()
        self.require("Version", ctypes.byref(major), ctypes.byref(minor))
        self.release = f"{major.value}.{minor.value}"

    def succeeds(self, name, *arguments):
        return getattr(self.library, f"nvJitLink{name}")(*arguments) == 0

    def require(self, name, *arguments):
        if not self.succeeds(name, *arguments):
            sys.exit(f"nvJitLink{name} failed: are ptxas and nvJitLink of one release?")

    def fetch(self, handle, what):
        size = ctypes.c_size_t()
        self.require(f"Get{what}Size", handle, ctypes.byref(size))
        data = ctypes.create_string_buffer(size.value + 1)
        self.require(f"Get{what}", handle, data)
        return data.raw.rstrip(b"\0")

    def links(self, fatbin, target):
        """Whether the kernel comes out, or None for a failure with no reason, which is no refusal."""
        handle = ctypes.c_void_p()
        options = (ctypes.c_char_p * 2)(f"-arch=sm_{target}".encode(), b"-no-cache")
        self.require("Create", ctypes.byref(handle), len(options), options)
        try:
            size = ctypes.c_size_t(len(fatbin))
            added = self.succeeds("AddData", handle, INPUT_FATBIN, fatbin, size, b"image")
            if added and self.succeeds("Complete", handle):
                return f".text.{KERNEL}".encode() in self.fetch(handle, "LinkedCubin")
            return False if self.fetch(handle, "ErrorLog") else None
        finally:
            self.require("Destroy", ctypes.byref(handle))


class Toolkit:
    def __init__(self, ptxas, fatbinary, folder):
        self.ptxas, self.fatbinary, self.folder = ptxas, fatbinary, Path(folder)
        named = set(re.findall(r"'sm_(\d+)([af]?)'", output_of(ptxas, "--help")))
        self.targets = [f"{sm}{suffix}" for sm, suffix in sorted((int(sm), suffix) for sm, suffix in named)]
        isas = re.findall(r"^\d+\.\d+", output_of(ptxas, "--list-version"), re.MULTILINE)
        self.isa = max(isas, key=lambda isa: [int(part) for part in isa.split(".")])

    def pack(self, image, relocatable):
        """The linker takes only relocatable cubins, and a driver only the others."""
        kind, target = image.split("_")
        payload = self.folder / "image.ptx"
        # fatbinary 12.9 misses a .version on the first line.
        payload.write_text(f"//\n\n.version {self.isa}\n.target sm_{target}\n.address_size 64\n"
                           f".visible .entry {KERNEL}()\n{{\nret;\n}}\n")
        if kind == "sm":
            source, payload = payload, self.folder / "image.cubin"
            output_of(self.ptxas, "-w", *["-c"] * relocatable, "-arch", image, "-o", payload, source)
        fatbin = self.folder / ("relocatable.fatbin" if relocatable else "loadable.fatbin")
        output_of(self.fatbinary, "-64", "--compress=false", f"--create={fatbin}",
                  f"--image3=kind={'elf' if kind == 'sm' else 'ptx'},sm={target},file={payload}")
        return fatbin

    def nvlink_links(self, fatbin, gpu):
        linked = self.folder / "linked.cubin"
        command = [Path(self.ptxas).with_name("nvlink"), "-arch", f"sm_{gpu}", "-o", linked, fatbin]
        done = subprocess.run(command, capture_output=True)
        return done.returncode == 0 and f".text.{KERNEL}".encode() in linked.read_bytes()


def nvidia_says_yes(linker, toolkit, fatbin, gpu):
    # A GPU takes `a` images too, which the linker takes only for the `a` target.
    targets = [target for target in (gpu, f"{gpu}a") if target in toolkit.targets]
    answers = [linker.links(fatbin.read_bytes(), target) for target in targets]
    # nvJitLink 13.5 fails without a reason on some links for sm_107 that nvlink makes.
    if not any(answers) and None in answers:
        return toolkit.nvlink_links(fatbin, gpu)
    return any(answers)


def our_verdicts(fatscope, fatbin, gpus, release):
    asked = ",".join(f"sm_{gpu}" for gpu in gpus)
    done = subprocess.run([fatscope, "check", "--json", "--driver", f"cuda{release}", "--gpu", asked, fatbin],
                          stdout=subprocess.PIPE)
    if done.returncode not in (0, 1, 4):
        sys.exit(f"fatscope ended with status {done.returncode}")
    return {gpu["gpu"].replace(".", ""): gpu["verdict"] for gpu in json.loads(done.stdout)["gpus"]}


def compare(fatscope, linker, toolkit):
    gpus = [target for target in toolkit.targets if target.isdigit()]
    counts = Counter()
    for image in (f"{kind}_{target}" for kind in ("sm", "compute") for target in toolkit.targets):
        verdicts = our_verdicts(fatscope, toolkit.pack(image, relocatable=False), gpus, linker.release)
        fatbin = toolkit.pack(image, relocatable=True)
        for gpu in gpus:
            ours = OUR_ANSWERS[verdicts[gpu]]
            theirs = "yes" if nvidia_says_yes(linker, toolkit, fatbin, gpu) else "no"
            outcome = f"both {ours}" if ours == theirs else "uncertain" if ours == "uncertain" else "wrong"
            counts[outcome] += 1
            if ours != theirs:
                pair = f"{image} on {gpu[:-1]}.{gpu[-1]}"
                print(f"{outcome}: {pair}: fatscope {verdicts[gpu]}, NVIDIA {theirs}")
    return counts


def main(fatscope, ptxas, fatbinary, library):
    linker = Linker(library)
    with tempfile.TemporaryDirectory() as folder:
        counts = compare(fatscope, linker, Toolkit(ptxas, fatbinary, folder))
    tally = ", ".join(f"{counts[name]} {name}" for name in ("both yes", "both no", "uncertain", "wrong"))
    print(f"nvJitLink {linker.release}, {counts.total()} pairs: {tally}")
    return 1 if counts["wrong"] or not counts["both yes"] or not counts["both no"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 5 else __doc__)
