"""Builds real Python environments, breaks them, and holds check to what Python then does.

usage: stacks.py FATSCOPE FOLDER [NAME]...

Needs uv, micromamba and about 30 GB. Unlike fatscope, this runs the environments' code.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

# What is installed, and what must import.
HEALTHY = {
    "torch": ("torch torchvision torchaudio numpy", "import torch, torchvision, torchaudio"),
    "xformers": (
        "torch==2.8.0 torchvision xformers==0.0.32.post2 bitsandbytes numpy",
        "import torch, torchvision, xformers._cpp_lib as x; assert not x._cpp_library_load_exception",
    ),
    "vllm": ("vllm", "import vllm, torchvision"),
    "faster-whisper": ("faster-whisper nvidia-cublas-cu12 nvidia-cudnn-cu12==9.*", "import faster_whisper"),
    "jax": ("jax[cuda12]", "import jax, jax_cuda12_plugin"),
    "onnxruntime": (
        "onnxruntime-gpu[cuda,cudnn]",
        "import onnxruntime as o; assert 'CUDAExecutionProvider' in o.get_available_providers()",
    ),
    "conda": ("pytorch=2.10.0=cuda129_mkl_py313_h623d66f_303", "import torch; assert torch.version.cuda"),
}
NO_COPY = "import torch, os, sysconfig; assert os.path.exists(sysconfig.get_path('platlib') + '/bitsandbytes/"
# The environment, uv's command, the cause, and code that must then fail; None where only a GPU would tell.
BROKEN = [
    ("xformers", "install --no-deps torchvision==0.21.0", "unmet_pin:torchvision", ""),
    ("xformers", "install --no-deps xformers==0.0.29.post3", "unmet_pin:xformers", ""),
    ("xformers", "uninstall nvidia-cublas-cu12", "missing_library:torch", ""),
    (
        "xformers",
        "install --no-deps bitsandbytes==0.45.2",
        "missing_copy:bitsandbytes",
        NO_COPY + "libbitsandbytes_cuda%s.so' % torch.version.cuda.replace('.', ''))",
    ),
    ("xformers", "install --no-deps torchaudio", "unmet_pin:torchaudio", "import torch, torchaudio"),
    ("torch", "install --no-deps nvidia-cudnn-cu12", "overwritten:nvidia-cudnn-cu12", None),
    ("onnxruntime", "install onnxruntime", "overwritten:onnxruntime", ""),
    ("jax", "uninstall jax-cuda12-plugin jax-cuda12-pjrt", "cpu_framework:jaxlib", ""),
    ("jax", "install --no-deps jax-cuda12-plugin==0.6.2", "unmet_pin:jax-cuda12-plugin", None),
]


def build(folder, name):
    shutil.rmtree(folder, ignore_errors=True)
    packages = HEALTHY[name][0].split()
    if name == "conda":
        command = ["micromamba", "create", "-q", "-y", "-p", folder, "-c", "conda-forge", *packages]
        subprocess.run(command, check=True, env=os.environ | {"CONDA_OVERRIDE_CUDA": "12.9"})
    else:
        subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder], check=True)
        change(folder, ["install", *packages])


def change(folder, words):
    subprocess.run(["uv", "pip", *words, "-q", "--python", folder / "bin/python"], check=True)


def runs(folder, code):
    return subprocess.run([folder / "bin/python", "-c", code], capture_output=True).returncode == 0


def ask(fatscope, folder):
    command = [fatscope, "check", "--gpu", "8.6", "--python", folder / "bin/python"]
    text = subprocess.run(command, capture_output=True, text=True)
    answer = json.loads(subprocess.run([*command, "--json"], capture_output=True).stdout)
    return text, [f"{cause['kind']}:{cause['package']}" for cause in answer["causes"]]


def report(holds, title, text):
    print(f"{'PASS' if holds else 'FAIL'} {title}\n{text.stdout}{text.stderr}", flush=True)
    return holds


def main(fatscope, top, *names):
    results = []
    for name in names or HEALTHY:
        folder, imports = Path(top, name).absolute(), HEALTHY[name][1]
        build(folder, name)
        text, _ = ask(fatscope, folder)
        is_short = not text.stderr and len(text.stdout.splitlines()) <= 5
        results.append(report(runs(folder, imports) and not text.returncode and is_short, name, text))
        for _, command, cause, code in (row for row in BROKEN if row[0] == name):
            folder = Path(top, "broken").absolute()
            build(folder, name)
            change(folder, command.split())
            text, causes = ask(fatscope, folder)
            is_broken = code is None or not runs(folder, code or imports)
            results.append(report(is_broken and causes[:1] == [cause], f"{name}, after {command}", text))
    print(f"{sum(results)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


sys.exit(main(*sys.argv[1:]))
