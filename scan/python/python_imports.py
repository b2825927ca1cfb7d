"""Print what this interpreter would import, without importing any of it.

fatscope embeds this file and runs it with -E -S, so that no code from the
environment runs: not PYTHONPATH's, not sitecustomize, not a .pth file's. It
does what `site` would, with only that module's documented functions. It must
work on Python 3.6. Each record is four NUL-terminated fields, of which
scan/python/python.c has the meanings.
"""

import sys

if sys.path[0] == "":
    del sys.path[0]  # the current folder, which could hold any module

import os
import re
import site
from importlib.machinery import EXTENSION_SUFFIXES

# Importing is most of this script's time, so what few environments need is imported late.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, Iterator, List, Optional, Set, Tuple

# A source tree on the path has these beside its packages, often with stale libraries.
NOT_PACKAGES = ("build", "dist", "third_party", "__pycache__")
CHANGES_PATH = (
    r"addsitedir|addpackage|from\s+sys\s+import\b[\w\s,(]*?\bpath\b"
    r"|\.path\s*(\.(append|insert|extend)|(\[.*\]\s*|\+)?=[^=])"
)
PATH_CALL = r"\s*(site\.addsitedir|sys\.path\.append|sys\.path\.insert)\((.*)\)\s*$"
# A folder in there is read with that package.
INSIDE_A_PACKAGE = r"""os\.path\.join\(\w+\.__path__\[0\](,\s*['"]\w[\w/]*['"])+\)$"""


def emit(kind: str, first: str, second: str = "", third: str = "") -> None:
    fields = (field.replace(os.sep, "/") for field in (kind, first, second, third))
    sys.stdout.buffer.write(b"".join(os.fsencode(field) + b"\0" for field in fields))


def names_in(folder: str) -> "List[str]":
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def read(path: str) -> str:
    """Python passes over what it cannot open, too."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        return file.read()


def last_path_in(arguments: str) -> str:
    import ast

    return os.fsdecode(ast.literal_eval("({},)".format(arguments))[-1])


class SearchPath:
    """sys.path as it would be after `site`, less the standard library."""

    def __init__(self) -> None:
        self.folders: "List[str]" = []
        self.sites: "Set[str]" = set()
        self.startup_modules = {"sitecustomize", "usercustomize"}

    def add(self, folder: str, at_front: bool = False) -> None:
        folder = os.path.abspath(folder)
        if at_front and folder in self.folders:
            self.folders.remove(folder)
        if folder.endswith((".egg", ".zip", ".whl")) and os.path.isfile(folder):
            emit("import", os.path.basename(folder), folder)
        if folder not in self.folders and os.path.isdir(folder):
            self.folders.insert(0 if at_front else len(self.folders), folder)

    def add_site(self, folder: str) -> None:
        if os.path.realpath(folder) in self.sites:
            return
        self.sites.add(os.path.realpath(folder))
        self.add(folder)
        for name in names_in(folder):
            path = os.path.join(folder, name)
            if name.endswith(".start"):
                self.startup_modules.update(re.findall(r"(?m)^\s*([\w.]+):", read(path)))
            elif name.endswith(".pth") and not name.startswith("."):
                self.read_pth(path)

    def read_pth(self, path: str) -> None:
        for line in read(path).splitlines():
            if line.startswith(("import ", "import\t")):
                self.startup_modules.update(re.findall(r"import(?:\s+|__\(.)([\w.]+)", line))
                # easy_install's lines only reorder the folders.
                if "sys.__plen" not in line and not all(list(map(self.follow, line.split(";")))):
                    emit("unclear", path, line)
            elif line.strip() and not line.startswith("#"):
                self.add(os.path.join(os.path.dirname(path), line.rstrip()))

    def follow(self, statement: str) -> bool:
        """Say whether the statement's effect on the path is known."""
        call = re.match(PATH_CALL, statement)
        if not call:
            return not re.search(CHANGES_PATH, statement)
        if re.search(INSIDE_A_PACKAGE, call.group(2)):
            return True
        # uv writes __import__("os").fsdecode(b"...").
        arguments = re.sub(r"""^(__import__\(["']os["']\)|os)\.fsdecode""", "", call.group(2))
        try:
            folder = last_path_in(arguments)
        except (ValueError, SyntaxError, TypeError):
            return False
        if call.group(1) == "site.addsitedir":
            self.add_site(folder)
        else:
            self.add(folder, at_front=bool(re.match(r"\s*[01]\s*,", arguments)))
        return True

    def report_doubts(self) -> None:
        for folder in self.folders:
            if not os.access(folder, os.R_OK | os.X_OK):
                emit("unreadable", folder)
            for module in sorted(self.startup_modules):
                stem = os.path.join(folder, *module.split("."))
                for path in (stem + ".py", os.path.join(stem, "__init__.py")):
                    # A finder adds a placeholder, and a redirector puts back what it changed.
                    is_known = module.startswith("__editable__") or module.endswith("_redirector")
                    if not is_known and re.search(CHANGES_PATH, read(path)):
                        emit("unclear-module", path)


def venv_settings() -> "Optional[str]":
    beside = os.path.dirname(os.path.abspath(sys.executable))
    for folder in (beside, os.path.dirname(beside)):
        if os.path.isfile(os.path.join(folder, "pyvenv.cfg")):
            return read(os.path.join(folder, "pyvenv.cfg"))
    return None


def base_prefixes() -> "List[str]":
    home = os.environ.get("PYTHONHOME")
    return home.split(os.pathsep) if home else [sys.base_prefix, sys.base_exec_prefix]


def search_path() -> "List[str]":
    path = SearchPath()
    chosen = os.environ.get("PYTHONPATH", "")
    for folder in chosen.split(os.pathsep) if chosen else []:
        path.add(folder)
    settings = venv_settings()
    sites = []
    if settings is not None:
        # Debian's getsitepackages() asks these whether it is in a venv.
        venv = os.path.dirname(os.path.dirname(os.path.abspath(sys.executable)))
        sys.prefix = sys.exec_prefix = venv
        sites += site.getsitepackages([venv])
    if not re.search(r"(?im)^\s*include-system-site-packages\s*=(?!\s*true)", settings or ""):
        if re.fullmatch(r"\s*[+-]?0*", os.environ.get("PYTHONNOUSERSITE", "")):
            sites.append(site.getusersitepackages())
        sites += site.getsitepackages(base_prefixes())
    for folder in filter(None, sites):
        path.add_site(folder)
    path.report_doubts()
    return path.folders


def finder_mapping(path: str) -> "Dict[str, str]":
    """Read the table of a setuptools editable install as data."""
    import ast

    table = re.search(r"(?ms)^MAPPING\b[^=]*=\s*(\{.*?\})\s*$", read(path))
    try:
        return dict(ast.literal_eval(table.group(1))) if table else {}
    except (ValueError, SyntaxError):
        emit("unclear", path, "its table of packages cannot be read")
        return {}


def mapped_files(path: str) -> "List[str]":
    """A finder's table gives a package's folder, or a module's path less its ending."""
    if os.path.isdir(path):
        return [path]
    folder, stem = os.path.split(path)
    return [os.path.join(folder, n) for n in names_in(folder) if n.startswith(stem + ".")]


def editable_projects(folder: str) -> "Iterator[Tuple[str, str]]":
    for name in names_in(folder):
        record = os.path.join(folder, name, "direct_url.json")
        text = read(record) if name.endswith(".dist-info") else ""
        if '"editable"' not in text:
            continue
        import json
        from urllib.parse import unquote, urlparse

        try:
            origin = json.loads(text)
        except ValueError:
            emit("unclear", record, "it is not JSON")
            continue
        if origin.get("dir_info", {}).get("editable"):
            # On Windows it is "/C:/project".
            path = re.sub(r"^/(?=\w:/)", "", unquote(urlparse(origin["url"]).path))
            yield name.split("-")[0], os.path.normpath(path)


def candidates(folders: "List[str]", top: bool) -> "Dict[str, List[str]]":
    found: "Dict[str, List[str]]" = {}
    for folder in folders:
        for name in names_in(folder):
            path = os.path.join(folder, name)
            if os.path.isdir(path):
                is_venv = os.path.exists(os.path.join(path, "pyvenv.cfg"))
                is_tree = top and (name == "__pycache__" or not folder.endswith("-packages"))
                is_clutter = is_tree and name in NOT_PACKAGES and is_namespace(path)
                if name.isidentifier() and not is_venv and not is_clutter:
                    found.setdefault(name, []).append(path)
            elif name[name.find(".") :] in (".py", ".pyc", *EXTENSION_SUFFIXES):
                found.setdefault(name.split(".")[0], []).append(path)
            elif name.endswith((".so", ".pyd", ".dll")) or ".so." in name:
                found.setdefault(name, []).append(path)
    return found


def is_namespace(path: str) -> bool:
    return os.path.isdir(path) and not any(n.startswith("__init__.") for n in names_in(path))


def extends_its_path(package: str) -> bool:
    source = read(os.path.join(package, "__init__.py"))
    return "extend_path" in source or "declare_namespace" in source


def resolve(prefix: str, found: "Dict[str, List[str]]", losers: "Set[str]") -> None:
    for name, paths in sorted(found.items()):
        whole = [p for p in paths if not is_namespace(p)]
        if len(paths) > 1 and (not whole or extends_its_path(whole[0])):
            resolve(prefix + name + ".", candidates(paths, top=False), losers)
            continue
        for path in paths:
            winner = (whole or paths)[0]
            # An editable install may keep its compiled half in a folder without __init__.py.
            if path not in whole or os.path.dirname(path) == os.path.dirname(winner):
                emit("import", prefix + name, path)
            elif name != "__init__" and os.path.realpath(path) != os.path.realpath(winner):
                emit("import", prefix + name, path, winner)
                losers.add(path)


def packages_of(folder: str, project: str) -> "Set[str]":
    """Give the paths of the project's top-level packages, whose names need not be its own."""
    names = {project}
    for name in names_in(folder):
        if name.endswith(".dist-info") and name.lower().startswith(project.lower() + "-"):
            record = read(os.path.join(folder, name, "RECORD"))
            names.update(re.findall(r"(?m)^(\w+)/", record))
    return {path for path in (os.path.join(folder, n) for n in names) if os.path.isdir(path)}


def emit_bundled_libraries(folder: str, losers: "Set[str]") -> None:
    """Those in PROJECT.libs are loaded only by that project's own copy."""
    for name in names_in(folder):
        if name.endswith(".libs"):
            packages = packages_of(folder, name[: -len(".libs")]) if losers else set()
            if not packages or not packages <= losers:
                emit("import", name, os.path.join(folder, name))


def main() -> None:
    emit("python", sys.executable, base_prefixes()[0])
    for suffix in EXTENSION_SUFFIXES:
        emit("suffix", suffix)
    folders = search_path()
    found = candidates(folders, top=True)

    # Editable finders are asked after the folders on the path.
    placed = list(folders)
    for folder in folders:
        emit("folder", folder)
        for name in names_in(folder):
            if name.startswith("__editable__") and name.endswith("_finder.py"):
                for package, path in finder_mapping(os.path.join(folder, name)).items():
                    placed.append(path)
                    found.setdefault(package, []).extend(mapped_files(path))
    # Other back ends keep their libraries somewhere in the project.
    for folder in folders:
        for name, project in editable_projects(folder):
            inside = os.path.join(project, "")
            if not any(os.path.join(p, "").startswith(inside) for p in placed):
                emit("import", name, project)
    losers: "Set[str]" = set()
    resolve("", found, losers)
    for folder in folders:
        emit_bundled_libraries(folder, losers)


main()
