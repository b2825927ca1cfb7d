"""Compares the libraries that check says would load with those that `import torch` maps.

usage: compare_maps.py FATSCOPE PYTHON...

Unlike fatscope, this runs the environment's code. check also names libraries that are loaded
later, which is no difference unless another copy of one is mapped.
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
    wrong = mapped ^ {path for path in ours if stem(path) in set(map(stem, mapped))}
    failed = bool(wrong) or not mapped
    print(f"{'FAIL' if failed else 'PASS'} {python}: {len(mapped)} mapped; {answer['verdict']}")
    for path in sorted(wrong):
        print(f"  only {'mapped' if path in mapped else 'predicted'}: {path}")
    return failed


sys.exit(any([differs(sys.argv[1], python) for python in sys.argv[2:]]))
