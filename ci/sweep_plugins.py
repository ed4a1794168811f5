"""Prints a flag for each plug-in that a valid sweep file lists, itself or in what it includes."""

import glob
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def plugins_of(file: Path) -> Iterator[Path]:
    sweep = json.loads(file.read_bytes())
    yield from (file.parent / name for name in listed(sweep.get("plugins", [])))
    for entry in listed(sweep.get("include", [])):
        path = file.parent / (entry if isinstance(entry, str) else entry["file"])
        for included in sorted(path.parent.glob(glob.escape(path.name).replace("[*]", "*"))):
            yield from plugins_of(included)


if __name__ == "__main__":
    for plugin in plugins_of(Path(sys.argv[1])):
        print(f"--plugin={plugin}")
