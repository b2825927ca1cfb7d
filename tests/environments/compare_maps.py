"""Compares the libraries that check says would load with those that `import torch` maps.

usage: compare_maps.py FATSCOPE PYTHON...

Unlike fatscope, this runs the environment's code. check also names libraries that are loaded
later or by other packages, which is no difference.
"""

import json
import os
import re
import subprocess
import sys

CUDA_LIBRARY = re.compile(r"/lib(cu(?!rl|da\.)|nv(?!idia)|nccl|torch_cuda|c10_cuda)[^/]*$")
SHOW_MAPS = "import torch; print(open('/proc/self/maps').read())"


def stem(path):
    return os.path.basename(path).split(".so")[0]


def differs(fatscope, python):
    imported = subprocess.run([python, "-c", SHOW_MAPS], capture_output=True, text=True)
    if "No module named 'torch'" in imported.stderr:
        print(f"SKIP {python} has no torch; name others with PYTHONS=")
        return False
    lines = imported.stdout.splitlines()
    mapped = {line.split()[-1] for line in lines if CUDA_LIBRARY.search(line)}
    command = [fatscope, "check", "--json", "--gpu", "9.0", "--python", python]
    answer = json.loads(subprocess.run(command, capture_output=True).stdout)
    ours = {os.path.realpath(library["path"]) for library in answer["libraries"]}
    failed = not mapped or not mapped <= ours
    print(f"{'FAIL' if failed else 'PASS'} {python}: {len(mapped)} mapped; {answer['verdict']}")
    for path in sorted(mapped - ours):
        print(f"  mapped, but not predicted: {path}")
    for path in sorted(path for path in ours - mapped if stem(path) in set(map(stem, mapped))):
        print(f"  another package may load this copy: {path}")
    return failed


sys.exit(any([differs(sys.argv[1], python) for python in sys.argv[2:]]))
