"""Writes what the paper's source includes, and typesets it."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import matplotlib

from plots.chart import Chart
from plots.drawing import render_all
from plots.model import Run
from plots.paper import tables
from plots.paper.claims import SOURCE, judge_claims
from plots.paper.cost_figures import costs
from plots.paper.macros import macros
from plots.paper.page import SMALL_PRINT
from plots.paper.pictures import pictures
from plots.paper.sweep_figures import parameters, quality, scaling, speedup
from plots.records import BadInput


def generated_text(run: Run) -> dict[str, bytes]:
    """The numbers and tables, by file name."""
    source = "".join(file.read_text(encoding="utf-8") for file in sorted(SOURCE.glob("*.tex")))
    files = {f"{table.name}.tex": table.latex() for table in tables.make(run)}
    files["numbers.tex"] = macros(run, source, judge_claims(run))
    return {name: body.encode() for name, body in files.items()}


def generated_figures(run: Run) -> dict[str, bytes]:
    with matplotlib.rc_context(SMALL_PRINT):
        charts = [
            Chart(draw.__name__, "", "", draw(run))
            for draw in (speedup, scaling, parameters, costs, quality, pictures)
        ]
        return {f"{name}.pdf": file for name, file in render_all(charts, "pdf").items()}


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
