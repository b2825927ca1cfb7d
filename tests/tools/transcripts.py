"""usage: transcripts.py [--update] PAGE...

Runs each "$ fatscope ..." of the ```console blocks, and compares the output with the page's.
Inputs are fixtures, or real builds under $CORPUS; without these, the command is named as skipped.
In a page, a line "..." says that the rows of that transcript are a selection, in their order.
"""

import os
import re
import shlex
import subprocess
import sys
from collections import Counter

ROOT = os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", "..")
FOLDERS = [os.path.join(ROOT, "fixtures", folder) for folder in (".", "situations", "author", "..")]
# The folder of the corpus that has each real build which a page shows.
REAL_BUILDS = {"libtorch_cuda.so": "torch-2.10-cu130/lib"}
BLOCK = re.compile(r"^```console\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# An empty line before the next command is no part of the output.
TRANSCRIPT = re.compile(r"^\$ (fatscope .*)\n((?:(?!\n?\$ ).*\n)*)", re.MULTILINE)


def run(command, folder):
    """The output on a terminal of 100 columns."""
    ours, theirs = os.openpty()
    environment = dict(os.environ, COLUMNS="100", NO_COLOR="1", LC_ALL="C.UTF-8")
    output = b""
    with subprocess.Popen(shlex.split(command), cwd=folder, env=environment, stdout=theirs):
        os.close(theirs)
        try:
            while piece := os.read(ours, 65536):
                output += piece
        except OSError:  # how Linux says that the other end has closed
            pass
    os.close(ours)
    return output.decode().replace("\r", "")


def inputs_of(command):
    return [word for word in shlex.split(command) if re.search(r"\.[a-z]+$", word)]


def folder_with(inputs):
    folders = list(FOLDERS)
    if corpus := os.environ.get("CORPUS"):
        folders += [os.path.join(corpus, REAL_BUILDS[name]) for name in inputs if name in REAL_BUILDS]
    for folder in folders:
        if all(os.path.exists(os.path.join(folder, name)) for name in inputs):
            return folder
    return None


def is_selection(shown):
    return "..." in map(str.strip, shown.splitlines())


def agrees(shown, output):
    if not is_selection(shown):
        return shown == output
    unseen = iter(output.splitlines())
    return all(line in unseen for line in shown.splitlines() if line.strip() != "...")


def compare_page(page, update, counts):
    def compare(transcript):
        command, shown = transcript.groups()
        inputs = inputs_of(command)
        folder = folder_with(inputs)
        if not folder and set(inputs) <= set(REAL_BUILDS):
            counts["skipped"] += 1
            print(f"{page}: skipped '{command}', which needs CORPUS with {REAL_BUILDS[inputs[0]]}")
        elif not folder:
            counts["failed"] += 1
            print(f"{page}: the input of '{command}' is neither a fixture nor in REAL_BUILDS")
        elif agrees(shown, output := run(command, folder)):
            counts["agreeing"] += 1
        else:
            print(f"{page}: '{command}' now prints:\n{output}")
            # Which rows a selection should show is for its writer to choose.
            if update and not is_selection(shown):
                return f"$ {command}\n{output}"
            counts["failed"] += 1
        return transcript[0]

    with open(page, encoding="utf-8") as file:
        text = file.read()
    renewed = BLOCK.sub(lambda block: f"```console\n{TRANSCRIPT.sub(compare, block[1])}```", text)
    if renewed != text:
        with open(page, "w", encoding="utf-8") as file:
            file.write(renewed)


def main(arguments):
    counts = Counter()
    for page in (argument for argument in arguments if argument != "--update"):
        compare_page(page, "--update" in arguments, counts)
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['agreeing']} transcripts agree{skipped}")
    return 1 if counts["failed"] else 0


sys.exit(main(sys.argv[1:]))
