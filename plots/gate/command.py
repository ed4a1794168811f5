"""`plots compare`. It draws nothing, and so needs no matplotlib."""

import argparse
import json
import shlex
import time
from pathlib import Path

from plots.gate import history, summary
from plots.gate.sitting import Contender, alternate
from plots.gate.verdicts import Rules, compare
from plots.output import write_files
from plots.records import ROOT, BadInput, load_run

EXIT_STATUS = {"passed": 0, "failed": 1, "undecided": 3}


def run(options: argparse.Namespace) -> int:
    rules = Rules(options.tolerance / 100, tuple("\n".join(options.allow).splitlines()))
    base, new = options.base, options.new
    if base.is_file() != new.is_file() and base.exists() and new.exists():
        raise BadInput(f"{base} and {new}: name two run folders or two programs")
    if base.is_file() and new.is_file():
        folder = options.output or ROOT / time.strftime("results/compare-%Y%m%d-%H%M%S")
        sweep = options.sweep or ROOT / "harness/sweeps/ci.json"
        flags = shlex.split(options.flags)
        comparison = alternate(
            Contender(base, options.base_sweep or sweep, flags, folder / "base"),
            Contender(new, sweep, flags, folder / "new"),
            rules,
        )
    else:
        folder = options.output or Path(new, "compare")
        comparison = compare(load_run(base), load_run(new), rules)

    data = summary.document(comparison)
    drifts = history.drifts(history.load(options.history, data)) if options.history else []
    words = summary.markdown(data, drifts)
    whole = data | {"drifts": [vars(drift) for drift in drifts]}
    files = {"compare.md": words, "compare.json": json.dumps(whole, indent=1) + "\n"}
    write_files({name: body.encode() for name, body in files.items()}, folder)
    if options.history:  # last, so that a call that is refused adds no step
        history.append(options.history, data)
    print(f"{words}\nThis summary is {folder / 'compare.md'}")
    return EXIT_STATUS[comparison.status]
