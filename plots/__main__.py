"""Tables, figures and comparisons from the records of voxpix's runs."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from plots.compare import REGRESSIONS, compare
from plots.merge import merge
from plots.output import replace_file, write_files
from plots.paper.build import generated_figures, generated_text, typeset
from plots.paper.claims import SOURCE, judge_claims, verdict_lines
from plots.paper.values import MissingKey
from plots.readme import with_headline
from plots.records import BadInput, load_run
from plots.report import render

REFERENCE = SOURCE.parent / "results/reference/h100"


def report_command(options: argparse.Namespace) -> int:
    run = load_run(options.run)
    write_files(render(run, options.figures), options.run / "report", sign="tables/build.md")
    print(f"The report is {options.run / 'report/report.md'}")
    if options.readme:
        updated = with_headline(options.readme.read_text(encoding="utf-8"), run)
        replace_file(options.readme, updated.encode())
    return 0


def paper_command(options: argparse.Namespace) -> int:
    run, folder = load_run(options.run), options.output or options.run / "paper"
    try:
        files = generated_text(run) | generated_figures(run)
    except MissingKey as missing:
        if not options.optional:
            raise
        print(f"There is no paper, which needs the whole of the quick or full sweep: {missing}")
        return 0
    if (folder / "paper.pdf").exists() and not (folder / "generated/numbers.tex").exists():
        raise BadInput(f"{folder / 'paper.pdf'}: voxpix did not write it; move it away")
    write_files(files, folder / "generated", sign="numbers.tex")
    if options.optional and not shutil.which("pdflatex"):
        print("There is no paper, as pdflatex is missing; the report has the tables and figures")
    else:
        (folder / "paper.pdf").write_bytes(typeset(folder / "generated"))
        print(f"The paper is {folder / 'paper.pdf'}")
    print("\n".join(verdict_lines(judge_claims(run), judge_claims(load_run(REFERENCE)))))
    return 0


def compare_command(options: argparse.Namespace) -> int:
    table, counts = compare(load_run(options.base), load_run(options.new), options.tolerance / 100)
    print(table.markdown())
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    return int(any(counts[verdict] for verdict in REGRESSIONS))


def merge_command(options: argparse.Namespace) -> int:
    merge(options.shards, options.output, options.voxpix)
    print(f"The merged run is {options.output}")
    return 0


def percent(word: str) -> float:
    if not 0 <= (value := float(word.removesuffix("%"))) <= 1000:
        raise ValueError(word)
    return value


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="plots", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("report", help="write RUN/report")
    command.add_argument("run", type=Path)
    command.add_argument("--figures", choices=["svg", "pdf", "png"], default="svg")
    command.add_argument("--readme", type=Path, help="also renew this file's headline table")
    command.set_defaults(command=report_command)

    command = commands.add_parser("paper", help="write RUN/paper, and print the verdicts")
    command.add_argument("run", type=Path)
    command.add_argument("-o", "--output", type=Path, help="another folder for it")
    command.add_argument("--optional", action="store_true", help="succeed without LaTeX or a case")
    command.set_defaults(command=paper_command)

    command = commands.add_parser("compare", help="exit 1 if NEW has a regression")
    command.add_argument("base", type=Path)
    command.add_argument("new", type=Path)
    command.add_argument("--tolerance", type=percent, default=5, help="in percent (default: 5)")
    command.set_defaults(command=compare_command)

    command = commands.add_parser("merge", help="join the shards of a sweep")
    command.add_argument("shards", type=Path, nargs="+")
    command.add_argument("-o", "--output", type=Path, required=True)
    command.add_argument("--voxpix", default=os.environ.get("VOXPIX", "build/bin/voxpix"))
    command.set_defaults(command=merge_command)
    return parser.parse_args(arguments)


def main(arguments: list[str]) -> int:
    options = parse(arguments)
    try:
        return int(options.command(options))
    except (BadInput, OSError) as error:
        print(f"plots: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
