"""Writes what the paper's source includes, and typesets it."""

import os
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import matplotlib

from plots import chart
from plots.model import Run
from plots.paper.claims import SOURCE, judge_claims
from plots.paper.items import Item, appendix, items, latex_source
from plots.paper.macros import macros
from plots.paper.page import SMALL_PRINT
from plots.records import BadInput


def generated_text(run: Run) -> dict[str, bytes]:
    """The numbers and tables, by file name."""
    tables = [item.table(run) for item in items() if item.kind == "table"]
    files = {f"{table.name}.tex": table.latex() for table in [*tables, appendix(run)]}
    claims = judge_claims(run)
    files["numbers.tex"] = macros(run, latex_source(), claims)
    return {name: body.encode() for name, body in files.items()}


def render(item: Item, run: Run, kind: str = "pdf", heading: str = "") -> bytes:
    with matplotlib.rc_context(SMALL_PRINT):
        figure = item.figure(run)
        if heading:
            figure.text(0, 1.03, heading, fontsize=8, fontweight="bold")
        return chart.to_bytes(figure, kind, dpi=180)


def generated_figures(run: Run) -> dict[str, bytes]:
    figures = (item for item in items() if item.kind == "figure")
    return chart.render_all({f"{each.key}.pdf": partial(render, each, run) for each in figures})


def typeset(generated: Path) -> bytes:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(generated, folder / "generated")
        for file in SOURCE.glob("*.tex"):
            shutil.copy(file, folder)
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        undated = os.environ | {"SOURCE_DATE_EPOCH": "0", "FORCE_SOURCE_DATE": "1"}
        for _ in range(2):  # the second pass knows the references
            finished = subprocess.run(command, cwd=folder, env=undated, capture_output=True)
            log = finished.stdout.decode(errors="replace").splitlines()
            if finished.returncode != 0:
                raise BadInput(
                    "pdflatex: " + next((line for line in log if line[:1] == "!"), "failed")
                )
        if faults := [line for line in log if "undefined" in line and "LaTeX Warning" in line]:
            raise BadInput(f"pdflatex: {faults[0]}")
        return (folder / "paper.pdf").read_bytes()
