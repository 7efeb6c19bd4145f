"""Fails if an #include points against the layers, or brings I/O into the pure ones."""

import re
import sys
from pathlib import Path
from typing import Iterator

# A folder may include itself and those of a lower rank.
RANKS = {"base": 0, "rules": 1, "protocol": 2, "queue": 3, "store": 3, "worker": 4, "cli": 5}
PURE = {"rules", "protocol"}
IO_HEADER = re.compile(r"uv\.h|hiredis|mysql|mariadb")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')


def may_include(layer: str, header: str) -> bool:
    if layer in PURE and IO_HEADER.match(header):
        return False
    folder = header.split("/")[0]
    return folder != ".." and (folder == layer or RANKS.get(folder, -1) < RANKS[layer])


def violations(root: Path) -> Iterator[str]:
    for path in sorted(root.glob("*/*.[ch]")):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if (match := INCLUDE.match(line)) and not may_include(path.parent.name, match[1]):
                yield f"{path}:{number}: {path.parent.name} may not include {match[1]}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or 0)
