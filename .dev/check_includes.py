"""Fails if an #include points against the layers, brings I/O into pure ones, or closes a circle,
or if a module that serves every kind of event names one.

A module is a header together with the C file of the same name. An `extern` needs no #include, so a
module also depends on the one that defines each global that it names or declares `extern`.
"""

import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Iterator, NamedTuple

# A layer may include itself and those of a lower rank. So the engine includes nothing of the tools.
ENGINE = [["base"], ["rules"], ["protocol"], ["queue", "store"], ["worker"]]
TOOLS = [["terminal"], ["producer"], ["reports"], ["admin"], ["files", "console", "sandbox"],
         ["commands"]]
RANKS = {layer: rank for rank, layers in enumerate(ENGINE + TOOLS) for layer in layers}
PURE = {"rules", "protocol"}
IO_HEADER = re.compile(r"uv\.h|hiredis|mysql|mariadb")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')
COMMENT_OR_STRING = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.DOTALL)
VARIABLE = re.compile(r"^(?!static|typedef)\w[\w *]*?(\w+)(?:\[\w*\])* =", re.MULTILINE)
FUNCTION = re.compile(r"^(?!static)\w[\w *]*?(\w+)\([^;{]*\)\n\{", re.MULTILINE)
EXTERN = re.compile(r"\bextern\b[^;]*;")
SERVE_EVERY_KIND = ("line/waitlist", "line/lanes", "places/room", "places/transition",
                    "places/recount")
KIND = re.compile(r"seat|code", re.IGNORECASE)
WORD = re.compile(r"\w+")


class Include(NamedTuple):
    path: Path  # As an #include would name it.
    line: int
    header: str


def included_as(path: Path, root: Path) -> Path:
    relative = path.relative_to(root)
    return Path(*relative.parts[1:]) if relative.parts[0] in ("engine", "tools") else relative


def includes(root: Path) -> Iterator[Include]:
    for path in sorted(root.glob("*/**/*.[ch]")):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if match := INCLUDE.match(line):
                yield Include(included_as(path, root), number, match[1])


def uses_of_globals(root: Path) -> Iterator[tuple[Path, Path]]:
    """Pairs of modules: one that uses a global, and the one that defines it."""
    sources = [
        (included_as(path, root).with_suffix(""), COMMENT_OR_STRING.sub("", path.read_text()))
        for path in sorted(root.glob("*/**/*.[ch]"))
    ]
    variables = {name: module for module, code in sources for name in VARIABLE.findall(code)}
    functions = {name: module for module, code in sources for name in FUNCTION.findall(code)}
    for module, code in sources:
        declared = WORD.findall(" ".join(EXTERN.findall(code)))
        owners = {variables[word] for word in WORD.findall(code) if word in variables}
        owners |= {functions[word] for word in declared if word in functions}
        for owner in sorted(owners - {module}):
            yield module, owner


def may_include(layer: str, header: str) -> bool:
    if layer in PURE and IO_HEADER.match(header):
        return False
    folder = header.split("/")[0]
    return folder != ".." and (folder == layer or RANKS.get(folder, -1) < RANKS[layer])


def named_kinds(root: Path) -> Iterator[str]:
    for module in SERVE_EVERY_KIND:
        for path in root.glob(f"engine/rules/{module}.[ch]"):
            for number, line in enumerate(path.read_text().splitlines(), 1):
                if KIND.search(line):
                    yield f"{path}:{number}: {module} may know seats and codes only through kind.h"


def violations(root: Path) -> Iterator[str]:
    yield from named_kinds(root)
    modules: TopologicalSorter[Path] = TopologicalSorter()
    for path, line, header in includes(root):
        if not may_include(path.parts[0], header):
            yield f"{path}:{line}: {path.parts[0]} may not include {header}"
        if path.with_suffix(".h") != Path(header):
            modules.add(path.with_suffix(""), Path(header).with_suffix(""))
    for module, owner in uses_of_globals(root):
        if not may_include(module.parts[0], str(owner)):
            yield f"{module}: {module.parts[0]} may not use a global of {owner}"
        modules.add(module, owner)
    try:
        modules.prepare()
    except CycleError as error:
        yield "a circle of modules: " + " -> ".join(map(str, reversed(error.args[1])))


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or 0)
