"""`plots paper`: the paper from a run, or one item of it beside the paper's own."""

import argparse
import io
import shutil
from pathlib import Path

from PIL import Image

from plots import text
from plots.machines import hardware, papers_run, reference_runs
from plots.model import Run
from plots.output import replace_file, write_files
from plots.paper import reproduction
from plots.paper.build import generated_figures, generated_text, render, typeset
from plots.paper.claims import SOURCE
from plots.paper.items import Item, item_named
from plots.paper.values import MissingKey
from plots.records import BadInput, load_run


def one_above_the_other(upper: bytes, lower: bytes) -> bytes:
    first, second = (Image.open(io.BytesIO(png)) for png in (upper, lower))
    both = Image.new("RGB", (max(first.width, second.width), first.height + second.height), "white")
    both.paste(first)
    both.paste(second, (0, first.height))
    both.save(file := io.BytesIO(), "png")
    return file.getvalue()


def item_files(item: Item, comparison: reproduction.Comparison) -> dict[str, bytes]:
    yours, paper = comparison.run, comparison.paper
    sides = {f"Yours, on {hardware(yours)}": yours, f"The paper's, on {hardware(paper)}": paper}
    if item.kind == "figure":
        pngs = (render(item, side, "png", name) for name, side in sides.items())
        return {
            f"{item.name}.png": one_above_the_other(*pngs),
            f"{item.name}.pdf": render(item, yours),
        }
    if item.kind == "claim":
        paragraphs = reproduction.claim_section(*comparison.claims[item.number - 1], yours, paper)
    else:
        paragraphs = []
        for name, side in sides.items():
            body = item.table(side).markdown().partition("\n\n")[2]
            paragraphs += [f"### {text.markdown(name)}", body.rstrip()]
    return {f"{item.name}.md": ("\n\n".join(paragraphs) + "\n").encode()}


def write_item(item: Item, comparison: reproduction.Comparison) -> None:
    yours, files = comparison.run, item_files(item, comparison)
    write_files(files, yours.folder / item.name)
    name, content = next(iter(files.items()))
    if name.endswith(".md"):
        print(content.decode())
    print(f"Your {item.name} is beside the paper's in {yours.folder / item.name / name}")


def write_paper(source: Run, folder: Path, is_optional: bool) -> None:
    try:
        files = generated_text(source) | generated_figures(source)
    except MissingKey as missing:
        if not is_optional:
            raise
        print(f"The whole paper needs the quick or full sweep, and ITEM= makes one part: {missing}")
        return
    if (folder / "paper.pdf").exists() and not (folder / "generated/numbers.tex").exists():
        raise BadInput(f"{folder / 'paper.pdf'}: voxpix did not write it; move it away")
    write_files(files, folder / "generated", sign="numbers.tex")
    if is_optional and not shutil.which("pdflatex"):
        print("There is no paper, as pdflatex is missing; the report has the tables and figures")
    else:
        (folder / "paper.pdf").write_bytes(typeset(folder / "generated"))
        print(f"The paper is {folder / 'paper.pdf'}")


def write_reproduction(comparison: reproduction.Comparison) -> None:
    file = comparison.run.folder / "reproduction.md"
    if file.exists() and not file.read_bytes().startswith(reproduction.HEADING.encode()):
        raise BadInput(f"{file}: voxpix did not write it; move it away")
    replace_file(file, comparison.markdown().encode())
    print(*comparison.summary(), f"The values, beside the paper's, are in {file}", sep="\n")


def run(options: argparse.Namespace) -> int:
    paper = papers_run()
    if not options.run:
        if options.item:
            raise BadInput("--item needs a run folder, to set beside the paper's")
        write_paper(paper, options.output or SOURCE, options.optional)
        return 0
    yours = load_run(options.run)
    comparison = reproduction.Comparison(yours, paper, reference_runs(but=yours.folder))
    write_reproduction(comparison)  # first, since it needs neither LaTeX nor any one case
    if options.item:
        write_item(item_named(options.item), comparison)
    else:
        write_paper(yours, options.output or options.run / "paper", options.optional)
    return 0
