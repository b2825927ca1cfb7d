"""Builds random graphs of libraries, and holds fatscope's answer to the real dynamic linker's.

usage: link_graphs.py FATSCOPE FIRST_SEED COUNT [--system]

Each graph is tried live. With --system it also has a cache, an ld.so.conf and an ld.so.preload, runs
in a chroot, and is tried with --root and as an image.
"""

import json
import os
import platform
import random
import re
import shutil
import subprocess
import sys
import tarfile

NAMES = ["liba.so.1", "libb.so.1", "libc2.so.1", "libd.so.1"]
FOLDERS = ["/opt/one", "/opt/two", "/app/lib", "/app"]
ASSEMBLE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "assemble.py")
LINKER = "/lib64/ld-linux-x86-64.so.2"
LDCONFIG = shutil.which("ldconfig", path="/sbin:/usr/sbin:/usr/bin")
CHROOT = ["unshare", "-r"] * (os.geteuid() != 0) + [shutil.which("chroot", path="/usr/sbin:/usr/bin")]


def call(*words, **more):
    return subprocess.run(words, capture_output=True, text=True, check=False, **more)


def must(*words, **more):
    result = call(*words, **more)
    assert result.returncode == 0, (words, result.stderr)


def function_of(name):
    return "in_" + name.split(".")[0]


def make_parts():
    """Objects are assembled once, and every library is linked from them."""

    def assemble(name, text):
        must("as", "-o", f"parts/{name}.o", input=text + '\n.section .note.GNU-stack,""\n')

    os.mkdir("parts")
    for kind, target in ("good", "sm_75"), ("bad", "sm_90"):
        must(sys.executable, ASSEMBLE, "fatbin", f"parts/{kind}", target)
        assemble(kind, f'.section .nv_fatbin,"a"\n.balign 8\n.incbin "parts/{kind}"')
    assemble("start", ".globl _start\n_start: mov $60, %eax\nxor %edi, %edi\nsyscall")
    for version in "V1", "V2":
        with open(f"parts/{version}", "w") as script:
            script.write(version + " { global: *; };")
    for name in NAMES:
        function = function_of(name)
        assemble("has" + name, f".globl {function}\n.type {function}, @function\n{function}: ret")
        assemble("calls" + name, f"call {function}@PLT")
        must("ld", "-shared", "-soname", name, "-o", f"parts/{name}", f"parts/has{name}.o",
             "--version-script=parts/V1")  # fmt: skip


class Graph:
    def __init__(self, seed, is_system):
        self.random = random.Random(seed)
        self.is_system = is_system
        self.top = os.path.abspath("tree")
        self.prefix = "" if is_system else self.top
        self.folders = FOLDERS + ["/usr/lib"] * is_system
        self.bad = set()
        self.variables = {}

    def chance(self, probability):
        return self.random.random() < probability

    def write(self, path, data):
        os.makedirs(os.path.dirname(self.top + path), exist_ok=True)
        with open(self.top + path, "wb") as file:
            file.write(data)

    def search_list(self):
        choices = [self.prefix + folder for folder in FOLDERS]
        choices += ["$ORIGIN", "${ORIGIN}/lib", "$ORIGIN/../two", self.prefix + "/opt/$LIB"]
        return ":".join(self.random.sample(choices, self.random.randint(1, 5)))

    def link(self, path, needs, *words):
        os.makedirs(os.path.dirname(self.top + path), exist_ok=True)
        if self.chance(0.7):
            tags = self.random.choice(["--enable-new-dtags", "--disable-new-dtags"])
            words += (tags, "-rpath", self.search_list())
        for name in needs:
            words += (f"parts/calls{name}.o", f"parts/{name}")
        must("ld", "-z", "now", "-o", self.top + path, *words)

    def add_copy(self, folder, index):
        name = NAMES[index]
        path = f"{folder}/{name}"
        if self.chance(0.02):
            self.write(path, self.random.choice([b"", b"INPUT(libz.so.1)\n" * 9]))
            return
        kind = "bad" if self.chance(0.06) else "good"
        version = "V2" if self.chance(0.03) else "V1"
        needs = [other for other in NAMES[index + 1 :] if self.chance(0.3)]
        words = ["-shared", "-soname", name, f"parts/{kind}.o", f"--version-script=parts/{version}"]
        self.link(path, needs, *words, *[f"parts/has{name}.o"] * self.chance(0.97))
        if kind == "bad":
            self.bad.add(self.top + path)
        if self.chance(0.04):
            with open(self.top + path, "r+b") as file:
                file.seek(18)
                file.write(b"\xb7")  # for Arm

    def build(self):
        shutil.rmtree(self.top, ignore_errors=True)
        places = [*self.folders, "/opt/lib/x86_64-linux-gnu", "/opt/lib64"]
        for index in range(len(NAMES)):
            for folder in self.random.sample(places, self.random.randint(2, 5)):
                self.add_copy(folder + "/glibc-hwcaps/x86-64-v2" * self.chance(0.08), index)
        needs = self.random.sample(NAMES, self.random.randint(1, 2))
        self.link("/app/main", needs, "-pie", "-I", LINKER, "parts/start.o", "parts/good.o")
        preload = self.random.choice(["", self.prefix + "/opt/one/"]) + self.random.choice(NAMES)
        if self.is_system:
            self.add_system(preload)
        else:
            self.variables = {"LD_LIBRARY_PATH": self.search_list()} if self.chance(0.7) else {}
            # One that stops every program would stop fatscope too.
            trial = {**self.variables, "LD_PRELOAD": preload}
            if self.chance(0.3) and not call("/bin/true", env=trial).returncode:
                self.variables = trial

    def add_system(self, preload):
        with open(LINKER, "rb") as linker:
            self.write(LINKER, linker.read())
        os.chmod(self.top + LINKER, 0o755)
        # It shows what $LIB stands for.
        libc = re.search(r"=> (\S+/libc\.so\.6)", call("ldd", "/bin/sh").stdout)[1]
        self.write(libc.removeprefix("/usr"), b"")
        self.write("/etc/ld.so.conf", b"include /etc/ld.so.conf.d/*.conf\n")
        for number, folder in enumerate(self.random.sample(FOLDERS, self.random.randint(1, 4))):
            self.write(f"/etc/ld.so.conf.d/{number}.conf", folder.encode())
        if self.chance(0.15):
            self.write("/etc/ld.so.preload", preload.encode() + b"\n")
        if self.chance(0.85):
            self.run_ldconfig()

    def run_ldconfig(self):
        must(*CHROOT[:-1], LDCONFIG, "-X", "-r", self.top)

    def ask_linker(self):
        """The files that it maps, or None if the program does not start."""
        start = [*CHROOT, self.top] if self.is_system else []
        program = self.prefix + "/app/main"
        # A chroot has no /proc, from which the linker would learn the program's $ORIGIN.
        variables = {**os.environ, "LD_ORIGIN_PATH": "/app"} if self.is_system else self.variables or None
        if call(*start, program, env=variables).returncode:
            return None
        listing = call(*start, LINKER, "--list", program, env=variables).stdout
        paths = re.findall(r"(/\S+\.so\.1) \(0x", listing)
        return {os.path.normpath(self.top + path if self.is_system else path) for path in paths}

    def save_image(self):
        with tarfile.open("layer.tar", "w") as layer:
            layer.add(self.top, ".")
        with open("manifest.json", "w") as manifest:
            json.dump([{"Layers": ["layer.tar"]}], manifest)
        with tarfile.open("image.tar", "w") as image:
            image.add("layer.tar")
            image.add("manifest.json")


def compare(graph, fatscope, *words):
    """Says whether the program starts. An image is judged whole, so it may only be stricter."""
    mapped = graph.ask_linker()
    variables = {**graph.variables, "ASAN_OPTIONS": "verify_asan_link_order=0"}
    result = call(fatscope, "check", "--gpu", "7.5", "--json", *words, env=variables)
    answer = json.loads(result.stdout)
    ours = {
        os.path.normpath(library["path"].replace("image.tar:", graph.top + "/"))
        for library in answer["libraries"]
    }
    is_image = words == ("image.tar",)
    works = mapped is not None and not mapped & graph.bad
    assert works or result.returncode, f"{words}: a wrong yes"
    assert not works or is_image or not result.returncode, f"{words}: a false alarm"
    if mapped is not None:
        assert mapped <= ours if is_image else mapped == ours, (words, mapped, ours)
    return mapped is not None


def main(fatscope, first, count, is_system=False):
    assert platform.machine() == "x86_64"
    make_parts()
    started = 0
    for seed in range(int(first), int(first) + int(count)):
        graph = Graph(seed, bool(is_system))
        graph.build()
        try:
            if is_system:
                started += compare(graph, fatscope, "--root", graph.top, "/app/main")
                graph.save_image()
                graph.run_ldconfig()  # as NVIDIA's container toolkit does
                compare(graph, fatscope, "image.tar")
            else:
                started += compare(graph, fatscope, "--follow", graph.top + "/app/main")
        except AssertionError as difference:
            sys.exit(f"seed {seed}, {graph.variables}: {difference}")
    print(f"{count} graphs agree; {started} start")


if __name__ == "__main__":
    main(*sys.argv[1:])
