"""Writes the clients' ops and types: `generate.py HEADCOUNT_BINARY`, which `./dev generate` runs.

Each emit_*.py beside this file serves one language. Its `files(protocol)` gives the text of each
file, by its path under clients/.
"""

import importlib
import json
import subprocess
import sys
from pathlib import Path

from described import Protocol

HERE = Path(__file__).resolve().parent


def generated_files(binary: str) -> dict[Path, str]:
    protocol = Protocol(json.loads(subprocess.check_output([binary, "schema"])))
    emitters = [importlib.import_module(path.stem) for path in sorted(HERE.glob("emit_*.py"))]
    return {HERE.parent / path: text
            for emitter in emitters for path, text in emitter.files(protocol).items()}


def main(binary: str, *flags: str) -> int:
    """With --check, it only names the files that are stale."""
    stale = {path: text for path, text in generated_files(binary).items()
             if not path.exists() or path.read_text() != text}
    for path, text in stale.items():
        print(path.relative_to(HERE.parents[1]))
        if "--check" not in flags:
            path.write_text(text)
    return int("--check" in flags and bool(stale))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
