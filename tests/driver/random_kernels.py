"""Compiles random kernels, and holds fatscope's spills to ptxas -v, and its occupancy to NVIDIA's.

usage: random_kernels.py FATSCOPE CUDA_HOME CALCULATOR [PTXAS]...
"""

import json
import random
import re
import subprocess
import sys

KERNEL = """
extern "C" __global__ void {bounds} k{number}(float *x, int n) {{
    __shared__ float tile[{shared}]; float a[{values}];
    tile[threadIdx.x % {shared}] = x[0]; __syncthreads();
    _Pragma("unroll") for (int i = 0; i < {values}; i++) a[i] = x[threadIdx.x + i * n];
    _Pragma("unroll 1") for (int k = 0; k < n; k++)
        _Pragma("unroll") for (int i = 0; i < {values}; i++) a[i] = a[i] * a[(i + 7) % {values}] + tile[k];
    _Pragma("unroll") for (int i = 0; i < {values}; i++) x[threadIdx.x + i * n] = a[i];
}}
"""


def call(*words, **options):
    return subprocess.run(words, capture_output=True, text=True, check=True, **options)


def compare(fatscope, calculator, ptxas, sm, bounds):
    log = call(ptxas, "-v", f"-arch=sm_{sm}", "-o", "k.cubin", "old.ptx").stderr
    pattern = r"properties for (\w+)\n.* (\d+) bytes spill stores, (\d+) bytes spill loads\n(.*)"
    said = {name: (int(stores) + int(loads), rest) for name, stores, loads, rest in re.findall(pattern, log)}
    for block in 0, 32, 96:
        words = [
            "kernels",
            "--json",
            "--gpu",
            str(sm / 10),
            *["--block", str(block)] * bool(block),
            "k.cubin",
        ]
        kernels = json.loads(call(fatscope, *words).stdout)["files"][0]["kernels"]
        questions = ""
        for kernel in kernels:
            spilled, rest = said[kernel["name"]]
            # An instruction moves 4, 8 or 16 bytes.
            assert spilled / 16 <= kernel["spill_instructions"] <= spilled / 4, (sm, kernel, spilled)
            shared = re.search(r"(\d+) bytes smem", rest)[1]
            questions += f"{sm} {kernel['registers']} {shared} {bounds[kernel['name']]} {block}\n"
        for kernel, threads in zip(kernels, call(calculator, input=questions).stdout.split(), strict=True):
            assert kernel["occupancy"]["threads"] == int(threads), (sm, kernel, threads)
    return len(said), sum(spilled > 0 for spilled, _ in said.values())


def main(fatscope, home, calculator, *others):
    chooser = random.Random(0)
    bounds = {f"k{number}": chooser.choice([96, 256, 640, 1024, 1024]) for number in range(40)}
    with open("k.cu", "w") as source:
        for number, bound in enumerate(bounds.values()):
            sizes = {"shared": chooser.choice([8, 900, 5000, 12000]), "values": chooser.randint(8, 150)}
            source.write(KERNEL.format(bounds=f"__launch_bounds__({bound})", number=number, **sizes))
    call(f"{home}/bin/nvcc", "-ptx", "-arch=compute_75", "k.cu")
    with open("k.ptx") as new, open("old.ptx", "w") as old:
        old.write(re.sub(r"\.version .*\n\.target .*", ".version 7.8\n.target sm_50", new.read()))
    counts = []
    for ptxas in f"{home}/bin/ptxas", *others:
        known = {int(sm) for sm in re.findall(r"'sm_(\d+)'", call(ptxas, "--help").stdout)}
        # The toolkit's table lacks two, and no driver for the oldest Jetsons loads these cubins.
        counts += [
            compare(fatscope, calculator, ptxas, sm, bounds) for sm in sorted(known - {53, 62, 72, 101})
        ]
    print("{} kernels agree; {} of them spill".format(*map(sum, zip(*counts, strict=True))))


main(*sys.argv[1:])
