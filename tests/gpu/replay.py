"""Replays a recording of `run` against fatscope's rules and against the test double of the driver.

usage: replay.py FATSCOPE DOUBLES RECORDING

DOUBLES is the folder that has the double's old/ and new/. Each difference is printed on a line that
starts with "rules:" or "double:", for the one to correct, and makes the exit status 1.

Each line of a recording is a kind and its fields, with tabs between them:

    origin         "hardware" or "test double"
    tester         the GPU and the driver's CUDA version, as jit's JSON has them
    jit            the arguments of a run of jit on files of this tree
    jit-elsewhere  the same for files that are not kept, so it is not replayed
    result, probe  a row of that run's JSON
    program        a program's name, "ran" or "refused", and its last words
    snapshot       a line of that program's snapshot
    left-out       a run whose answers were taken out, since jit now asks the driver differently
    end            the totals

The other kinds are for the reader.
"""

import json
import os
import subprocess
import sys
import tempfile

ROOT = os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", "..")
ATTACHED = ("result", "probe", "snapshot")
# The status is left out: whether a refusal is a failure or a skip is not the driver's choice.
DRIVERS_PART = ("cause", "error", "kernels", "linked_inputs")
NO_ANSWER = ("driver_error", "out_of_memory", "unclear_link", "needs_linking")


def read_recording(path):
    """Each item is a kind, its fields, and the lines that are attached to it, by their kind."""
    items = []
    with open(path, encoding="utf-8") as file:
        for line in file.read().splitlines():
            kind, _, rest = line.partition("\t")
            if kind in ATTACHED:
                items[-1][2][kind].append(rest)
            else:
                items.append((kind, rest.split("\t"), {name: [] for name in ATTACHED}))
    if not items or items[0][:2] != ("fatscope-gpu-recording", ["1"]) or items[-1][0] != "end":
        sys.exit(f"{path}: not a whole recording")
    return items


class Replay:
    def __init__(self, fatscope, doubles, tester):
        has_function_list = tuple(map(int, tester["cuda"].split("."))) >= (12, 4)
        self.fatscope = os.path.abspath(fatscope)
        self.environment = {
            **{name: value for name, value in os.environ.items() if "DOUBLE_" not in name},
            "DOUBLE_GPUS": tester["gpu"],
            "DOUBLE_CUDA": tester["cuda"],
            "LD_LIBRARY_PATH": os.path.abspath(f"{doubles}/{'new' if has_function_list else 'old'}"),
        }
        self.answers = self.predictions = self.programs = self.differences = 0

    def ask(self, *arguments):
        command = [self.fatscope, *arguments, "--json"]
        done = subprocess.run(command, cwd=ROOT, env=self.environment, stdout=subprocess.PIPE)
        return json.loads(done.stdout)

    def differ(self, culprit, text):
        self.differences += 1
        print(f"{culprit}: {text}")

    def compare_with_double(self, name, recorded, now):
        self.answers += 1
        for key in DRIVERS_PART:
            if recorded.get(key) != now.get(key):
                text = f"{key} is {now.get(key)}, but the driver gave {recorded.get(key)}"
                self.differ("double", f"{name}: {text}")

    def compare_with_rules(self, name, recorded, predicted):
        has_loaded = recorded["status"] == "loaded"
        was_refused = recorded["error"] and recorded["cause"] not in NO_ANSWER
        if predicted in (None, "uncertain") or not (has_loaded or was_refused):
            return
        self.predictions += 1
        if has_loaded != (predicted in ("native", "jit")):
            answer = recorded["error"] or "a module"
            self.differ("rules", f"{name}: predicted {predicted}, but the driver gave {answer}")

    def jit(self, arguments, attached):
        now = self.ask("jit", *arguments)

        # A container's target is our prediction, which may have been corrected since.
        def name_of(row):
            if "path" not in row:
                return f"the probe as {row['target']}, ISA {row['isa']}"
            target = "" if now["mode"] == "containers" else f", {row['target']}"
            return f"{row['path']}, container {row['container']}{target}"

        rows = {name_of(row): row for row in now["results"] + now["probes"]}
        for recorded in map(json.loads, attached["result"] + attached["probe"]):
            name = name_of(recorded)
            if name in rows:
                self.compare_with_double(name, recorded, rows[name])
                self.compare_with_rules(name, recorded, rows[name].get("predicted"))
            elif "path" in recorded:  # which probes are run follows from the predictions
                self.differ("rules", f"{name}: jit no longer tries it")

    def program(self, fields, attached):
        name, outcome = fields[:2]
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as snapshot:
            print(*attached["snapshot"], sep="\n", file=snapshot, flush=True)
            answer = self.ask("check", snapshot.name)
        self.programs += 1
        verdict = answer["verdict"]
        if not answer["complete"] or not attached["snapshot"]:
            self.differ("rules", f"the program {name}: its snapshot cannot be read")
        elif verdict != "uncertain" and (verdict in ("native", "jit")) != (outcome == "ran"):
            self.differ("rules", f"the program {name}: check says {verdict}, but it {outcome}")


def main(fatscope, doubles, path):
    items = read_recording(path)
    header = {kind: fields[0] for kind, fields, _ in items}
    replay = Replay(fatscope, doubles, json.loads(header["tester"]))
    for kind, fields, attached in items:
        if kind == "jit":
            replay.jit(fields, attached)
        elif kind == "program":
            replay.program(fields, attached)
    print(
        f"{header['origin']}: {replay.answers} answers, {replay.predictions} predictions, "
        f"{replay.programs} programs, {replay.differences} differences"
    )
    return 1 if replay.differences or not replay.predictions else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 4 else __doc__)
