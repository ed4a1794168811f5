"""Gathers the tables and figures of a run, and writes them with a Markdown report."""

import importlib
import pkgutil
from collections.abc import Iterator

from plots import text
from plots.chart import Chart
from plots.drawing import render_all
from plots.model import Run, grouped
from plots.table import Table

# Each problem has a section of its own, after the first of these.
SECTIONS = ("Headline", "Claims", "Rates", "Checks", "Left out", "Machine")


def exhibits(run: Run, package: str) -> Iterator[Table | Chart]:
    """All that the `make(run)` of each module in the package yields."""
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        yield from importlib.import_module(f"{package}.{module.name}").make(run)


def preface(run: Run) -> list[str]:
    sweep, shard = run.data["sweep"], run.data["shard"]
    lines = [
        f"The sweep {sweep['name']} on {run.machine}, at commit {run.data['build']['commit']}. "
        "Times are medians in ms and intervals are 95%. A time is shown only if its result was "
        "verified and the sanitizer did not object to its variant."
    ]
    lines += filter(None, [run.rule])
    if len(run.records) < len(sweep["inputs"]):
        part = f"shard {shard['index']}/{shard['count']}" if shard["count"] > 1 else "unfinished"
        lines.append(f"This run is {part}: {len(run.records)} of {len(sweep['inputs'])} inputs.")
    if not run.passed_its_checks:
        lines.append("Do not trust this run: the harness failed a check on itself (see Checks).")
    return list(map(text.markdown, lines))


def section_text(items: list[Table | Chart], figure_kind: str) -> list[str]:
    paragraphs, links = [], []
    for item in items:
        stem, name = text.file_stem(item.name), text.markdown(item.name)
        if isinstance(item, Chart):
            paragraphs += [text.paragraph(item.caption), f"![{name}](figures/{stem}.{figure_kind})"]
        elif item.inline:
            paragraphs.append(item.markdown().rstrip())
        else:
            links.append(f"[{name}](tables/{stem}.md)")
    return paragraphs + [f"In full: {', '.join(links)}."] * bool(links)


def render(run: Run, figure_kind: str = "svg", draw: bool = True) -> dict[str, bytes]:
    """The report's files, by their paths in its folder."""
    found = [*exhibits(run, "plots.tables"), *exhibits(run, "plots.figures")]
    items = [item for item in found if isinstance(item, Chart) or item.rows]
    files: dict[str, bytes] = {}
    for item in items:
        if isinstance(item, Table):
            stem = text.file_stem(item.name)
            formats = {"md": item.markdown(), "csv": item.csv(), "tex": item.latex()}
            files |= {f"tables/{stem}.{kind}": body.encode() for kind, body in formats.items()}
    charts = [item for item in items if isinstance(item, Chart) and draw]
    for name, content in render_all(charts, figure_kind).items():
        files[f"figures/{text.file_stem(name)}.{figure_kind}"] = content

    sections = grouped(items, lambda item: item.section)
    paragraphs = ["# voxpix results", *preface(run)]
    problems = dict.fromkeys(record.problem for record in run.records)
    for title in sorted(sections, key=[SECTIONS[0], *problems, *SECTIONS[1:]].index):
        paragraphs += [f"## {text.markdown(title)}", *section_text(sections[title], figure_kind)]
    return files | {"report.md": ("\n\n".join(paragraphs) + "\n").encode()}
