"""Tables, figures, a page, the paper and comparisons, from the records of voxpix's runs."""

import argparse
import importlib
import io
import os
import sys
import traceback
from pathlib import Path


def percent(word: str) -> float:
    if not 0 <= (value := float(word.removesuffix("%"))) <= 1000:
        raise ValueError(word)
    return value


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="plots", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def declare(name: str, module: str, about: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=about)
        command.set_defaults(module=module)
        return command

    add = declare("report", "report", "write the page, the figures and the tables").add_argument
    add("runs", nargs="+", metavar="RUN", help="run folders")
    add("-o", "--output", type=Path, help="the folder (default for one run: RUN/report)")
    add("--beside-reference", action="store_true", help="show the reference runs on the page too")
    add("--history", type=Path, help="a folder of comparisons, to show over the commits")
    add("--figures", choices=["svg", "pdf", "png"], default="svg")
    add("--readme", type=Path, help="also renew this file's headline table and picture")

    add = declare("paper", "paper.command", "write RUN/paper and RUN/reproduction.md").add_argument
    add("run", type=Path, nargs="?", help="without it, paper/ is made from the reference runs")
    add("-o", "--output", type=Path, help="another folder for the paper")
    add("--optional", action="store_true", help="succeed without LaTeX or a case")
    add("--item", help="only this figure, table or claim, beside the paper's own")

    add = declare("cases", "paper.items", "print the cases that an item needs").add_argument
    add("item", help="such as figure-4, table-7 or claim-1")

    about = "exit 0 if NEW is as good as BASE, 1 if it is not, and 3 if that is undecided"
    add = declare("compare", "gate.command", about).add_argument
    add("base", type=Path, help="a run folder, or a voxpix program")
    add("new", type=Path, help="likewise")
    add("-o", "--output", type=Path, help="the folder for the summary and for two programs' runs")
    add("--tolerance", type=percent, default=5, help="in percent (default: 5)")
    add("--allow", action="append", default=[], help="points that may fail, with commas between")
    add("--history", type=Path, help="add this comparison to that folder")
    add("--sweep", type=Path, help="for two programs (default: the ci profile)")
    add("--base-sweep", type=Path, help="the base's own version of that file")
    add("--flags", default="", help="for voxpix sweep, as in --flags='--problem edge'")

    add = declare("merge", "merge", "join the shards of a sweep").add_argument
    add("shards", type=Path, nargs="+")
    add("-o", "--output", type=Path, required=True)
    add("--voxpix", default=os.environ.get("VOXPIX", "build/bin/voxpix"))

    add = declare("check", "contribution", "say whether a run is fit to publish").add_argument
    add("run", type=Path)
    return parser.parse_args(arguments)


def main(arguments: list[str]) -> int:
    """Status 1 is a finding, so nothing else may end with it: not even a missing library."""
    options = parse(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from plots.records import BadInput

        try:
            return int(importlib.import_module(f"plots.{options.module}").run(options))
        except (BadInput, OSError) as error:
            print(f"plots: {error}", file=sys.stderr)
    except Exception:
        traceback.print_exc()
    return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
