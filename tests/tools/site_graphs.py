"""Installs one module in random places, and holds fatscope's choice to the real Python's.

usage: site_graphs.py FATSCOPE FIRST_SEED COUNT
"""

import json
import os
import random
import shutil
import subprocess
import sys
from importlib.machinery import EXTENSION_SUFFIXES

FIXTURE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "../../fixtures/libscale.so")
VERSION = "python{}.{}".format(*sys.version_info)
SITE = f"env/lib/{VERSION}/site-packages"
USER_SITE = f"user/lib/{VERSION}/site-packages"
QUESTION = "from importlib.util import find_spec as f; s = f('pk') and f('pk._C'); print(s and s.origin)"


def write(path, text):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w") as file:
        file.write(text)


def pth_line(chooser):
    folder = os.path.abspath(chooser.choice(["one", "two", "three"]))
    return chooser.choice(
        [
            folder,
            "# " + folder,
            os.path.relpath(folder, SITE),
            f"import sys; sys.path.insert(0, {folder!r})",
            f"import sys; sys.path.append({folder!r})",
            f"import site; site.addsitedir({folder!r})",
        ]
    )


def build(chooser):
    for folder in SITE, "user", "one", "two", "three":
        shutil.rmtree(folder, ignore_errors=True)
    for folder in chooser.sample([SITE, USER_SITE, "one", "two", "three"], chooser.randint(2, 4)):
        write(f"{folder}/pk/__init__.py", "")
        for suffix in chooser.sample([*EXTENSION_SUFFIXES, ".cpython-27-x.so"], 2):
            shutil.copy(FIXTURE, f"{folder}/pk/_C{suffix}")
    for name in "a", "b":
        lines = [pth_line(chooser) for _ in range(chooser.randint(0, 2))]
        write(f"{SITE}/{name}.pth", "\n".join(lines) + "\n")
    shares = chooser.choice(["true", "false", "True"])
    home = os.path.dirname(sys.executable)
    write("env/pyvenv.cfg", f"home = {home}\ninclude-system-site-packages = {shares}\n")
    return {
        "PYTHONUSERBASE": os.path.abspath("user"),
        "PYTHONNOUSERSITE": chooser.choice(["", "", "0", "1", "no"]),
        "PYTHONPATH": chooser.choice(["", "", "one", "missing:two"]),
    }


def main(fatscope, first, count):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "env"], check=True)
    found = 0
    for seed in range(int(first), int(first) + int(count)):
        variables = build(random.Random(seed))

        def ask(*words, variables=variables):
            return subprocess.run(words, env=variables, capture_output=True, text=True, check=False)

        origin = ask("env/bin/python", "-B", "-c", QUESTION).stdout.strip()
        # The system's own packages are many, and none of them is this one.
        words = "check", "--gpu=7.5", "--json", "--exclude=/usr/*", "--python=env/bin/python"
        answer = json.loads(ask(fatscope, *words).stdout)
        ours = [file["path"] for file in answer["results"]]
        if ours != [origin] * (origin != "None"):
            sys.exit(f"seed {seed}, {variables}: Python imports {origin}, and we judge {ours}")
        found += len(ours)
    print(f"{count} environments agree; {found} have the module")


if __name__ == "__main__":
    main(*sys.argv[1:])
