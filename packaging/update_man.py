"""Copies fatscope's help and schemas into the marked regions of its man pages, and starts missing pages."""

from __future__ import annotations

import argparse
import datetime
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator

REGION = re.compile(r'^(\.\\" BEGIN (\w+)\b[^\n]*\n).*?^(\.\\" END\n)', re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^(Commands|Options|Shared options|Examples|Exit status):\n", flags=re.MULTILINE)
OPTION = re.compile(r"^ +(?:(-\w), )?(--[\w-]+)(?: (\S+))?\s+(.*)", re.MULTILINE)

SKELETON = """.TH FATSCOPE-{title} 1 {date} fatscope
{head}{options}.SH EXIT STATUS
See
.BR fatscope (1).
{examples}.SH SEE ALSO
.BR fatscope (1)
"""


@dataclass
class Help:
    summary: str
    usage: str
    description: str
    sections: dict[str, str]


def read_help(program: str, *command: str) -> Help:
    text = subprocess.check_output([program, "help", *command], text=True)
    opening, *rest = HEADING.split(text)
    title, usage, description = opening.split("\n\n", 2)
    return Help(
        summary=title.split(": ", 1)[1],
        usage=usage.removeprefix("Usage: "),
        description=description.strip("\n"),
        sections={rest[i]: rest[i + 1].strip("\n") for i in range(0, len(rest), 2)},
    )


def escape(text: str) -> str:
    for plain, roff in (("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("~", r"\(ti")):
        text = text.replace(plain, roff)
    return r"\&" + text if text.startswith(".") else text


def prose(text: str) -> list[str]:
    """Indented lines keep their layout; the rest is filled."""
    lines = []
    for block in re.findall(r"(?:^ .*\n)+|(?:^\S.*\n)+", text + "\n", re.MULTILINE):
        body = [escape(line) for line in block.splitlines()]
        lines += [".PP", ".EX", *body, ".EE"] if block.startswith(" ") else [".PP", *body]
    return lines[1:]


def head(name: str, help_: Help) -> list[str]:
    command = name.replace("-", " ")
    return [
        ".SH NAME",
        rf"{name} \- {escape(help_.summary)}",
        ".SH SYNOPSIS",
        f".B {command}",
        escape(help_.usage.removeprefix(command).strip()) or r"\&",
        ".SH DESCRIPTION",
        *prose(help_.description),
    ]


def options(help_: Help) -> list[str]:
    lines = [".SH OPTIONS"]
    for heading in ("Options", "Shared options"):
        if heading == "Shared options" and "Options" in help_.sections:
            lines.append(f".SS {heading}")
        for letter, name, argument, text in OPTION.findall(help_.sections.get(heading, "")):
            tag = ", ".join(rf"\fB{escape(form)}\fR" for form in (letter, name) if form)
            lines += [".TP", tag + (rf" \fI{escape(argument)}\fR" if argument else "")]
            lines.append(escape(text))
    return lines


def examples(help_: Help) -> list[str]:
    lines = []
    for purpose, command in re.findall(r"  # (.*)\n  (.*)", help_.sections.get("Examples", "")):
        lines += [".PP", ".EX", escape(f"# {purpose}"), escape(command), ".EE"]
    return [".SH EXAMPLES", *lines[1:]]


def commands(overview: Help) -> dict[str, str]:
    return dict(re.findall(r"^  (\S+) +(.*)", overview.sections["Commands"], re.MULTILINE))


def regions_of_overview(overview: Help) -> dict[str, list[str]]:
    listing = [".SH COMMANDS"]
    for name, summary in commands(overview).items():
        listing += [".TP", rf".BR fatscope\-{name} (1)", escape(summary)]
    return {"head": head("fatscope", overview), "commands": listing, "examples": examples(overview)}


SCHEMAS = Path(__file__).resolve().parent.parent / "schema"
KEYS_OF_ALL = {"schema", "error", "problems", "problem_details", "complete"}


def resolved(node: dict[str, Any], home: dict[str, Any]) -> dict[str, Any]:
    while "$ref" in node:
        name, _, place = node["$ref"].partition("#/$defs/")
        home = json.loads((SCHEMAS / name).read_text()) if name else home
        node = {**home["$defs"][place], **{key: node[key] for key in node if key != "$ref"}}
    return {**node, "home": home}


def keys_in(node: dict[str, Any], path: str = "") -> Iterator[str]:
    """A paragraph for each key that has a description or keys of its own."""
    for key, raw in node.get("properties", {}).items():
        value = resolved(raw, node["home"])
        item = resolved(value["items"], value["home"]) if "items" in value else value
        name = path + key + "[]" * ("items" in value)
        words = [value.get("description", "")] if not path or "description" in raw else []
        words += ["One of: " + ", ".join(map(str, item["enum"])) + "."] if "enum" in item else []
        words += ["Keys: " + ", ".join(item["properties"]) + "."] if "properties" in item else []
        if key not in KEYS_OF_ALL and (any(words) or not path):
            yield from (
                ".TP",
                ".B " + escape(name),
                escape(" ".join(words).strip() or str(value.get("type", ""))),
            )
            yield from keys_in(item, name + ".")


def keys(names: list[str]) -> list[str]:
    lines = [".SH KEYS", f"Every object has these too: {', '.join(sorted(KEYS_OF_ALL - {'error'}))}."]
    for name in names:
        if (path := SCHEMAS / f"{name}.schema.json").exists():
            schema = json.loads(path.read_text())
            lines += [f".SS {name}", *keys_in(resolved(schema, schema))]
    return lines


def skeleton(name: str) -> str:
    marks = {
        region: f'.\\" BEGIN {region}: make man copies this from --help\n.\\" END\n'
        for region in ("head", "options", "examples")
    }
    today = datetime.datetime.now(datetime.timezone.utc).date()
    return SKELETON.format(title=name.removeprefix("fatscope-").upper(), date=today, **marks)


def fill(path: Path, text: str, regions: dict[str, list[str]]) -> str:
    if sorted(match[2] for match in REGION.finditer(text)) != sorted(regions):
        sys.exit(f"{path} must have each of these regions once: {', '.join(regions)}")
    return REGION.sub(lambda match: match[1] + "\n".join(regions[match[2]]) + "\n" + match[3], text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing; fail if out of date")
    parser.add_argument("program")
    parser.add_argument("directory", type=Path)
    arguments = parser.parse_args()

    overview = read_help(arguments.program)
    pages = {"fatscope": regions_of_overview(overview)}
    for command in commands(overview):
        name, help_ = f"fatscope-{command}", read_help(arguments.program, command)
        pages[name] = {
            "head": head(name, help_),
            "options": options(help_),
            "examples": examples(help_),
        }

    pages["fatscope-json"] = {"keys": keys(list(commands(overview)))}

    faults = [
        f"{path} describes no command: remove it"
        for path in sorted(arguments.directory.glob("*.1"))
        if path.stem not in pages
    ]
    for name, regions in pages.items():
        path = arguments.directory / f"{name}.{5 if 'keys' in regions else 1}"
        old = path.read_text() if path.exists() else ""
        new = fill(path, old or skeleton(name), regions)
        if new != old and arguments.check:
            faults.append(f"{path} does not agree with --help: run 'make man'")
        elif new != old:
            path.write_text(new)
            print(f"{'Updated' if old else 'Started'} {path}")
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
