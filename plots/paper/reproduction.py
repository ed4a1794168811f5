"""reproduction.md: a run beside the paper's, for someone who is checking the paper."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from plots import identical, text
from plots.gate.pairs import HOST_BOUND, ON_GPU, ONE_THREAD, noise_of
from plots.model import Record, Run, real_case
from plots.paper.claims import Claim, Part, judge_claims
from plots.paper.values import Term, terms_of
from plots.table import Cell, Table

HEADING = "# This run beside the paper"
MAX_DIFFERENCES = 20
# The factor by which a time moves between two machines of one kind, whose hosts are shared.
FACTORS = {ON_GPU: 1.1, ONE_THREAD: 1.35, HOST_BOUND: 2.0}
FIXED = 1.01
FOLLOW_THE_TIME = ("ms", "us", "gb_per_s", "gop_per_s", "gpu_percent", "cpu_percent", "cpu_cores")
EFFORT = ("repeats", "budget_s", "min_samples", "max_samples")


def usual_factor(term: Term, paper: Run) -> float:
    if term.figure not in FOLLOW_THE_TIME:
        return FIXED
    return FACTORS[noise_of(term.point(term.records(paper)[0]))]


def band(expression: str, value: float, paper: Run) -> tuple[float, float]:
    """Where another machine of the paper's kind should land. The terms' factors add in squares."""
    reach = math.hypot(*(math.log(usual_factor(term, paper)) for term in terms_of(expression)))
    return value * math.exp(-reach), value * math.exp(reach)


def experiment(yours: list[Record], papers: list[Record]) -> str:
    if {record.case for record in yours} != {record.case for record in papers}:
        generated = any(record.case != real_case(record.case) for record in yours)
        return "on generated data, in place of real" if generated else "on other data"
    if len(yours) != len(papers):
        return "shortened: fewer inputs" if len(yours) < len(papers) else "on more inputs"
    pairs = list(zip(yours, papers, strict=True))
    if changed := sorted({axis for own, other in pairs for axis in own.differences(other)}):
        return f"changed in {', '.join(changed)}"
    efforts = ((a.data["sampling"][k], b.data["sampling"][k]) for a, b in pairs for k in EFFORT)
    return "shortened: fewer samples" if any(a < b for a, b in efforts) else "the paper's"


def part_cells(yours: Part, papers: Part, run: Run, paper: Run) -> list[Cell]:
    own = yours.value.value if yours.value else f"not measured: {yours.reason}"
    if not papers.value:
        return [own, "not measured", None, None, None]
    expression = papers.test["value"]
    low, high = band(expression, papers.value.value, paper)
    cells: list[Cell] = [own, papers.value.value]
    cells.append(f"{text.three_digits(low)} to {text.three_digits(high)}")
    if not yours.value:
        return [*cells, None, None]
    kinds = (experiment(term.records(run), term.records(paper)) for term in terms_of(expression))
    other = [kind for kind in dict.fromkeys(kinds) if kind != "the paper's"]
    within = "yes" if low <= yours.value.value <= high else "NO"
    return [*cells, within, "; ".join(other) or "the paper's"]


def claim_section(yours: Claim, papers: Claim, run: Run, paper: Run) -> list[str]:
    rows = [
        [f"{own.label}. {own.test['name']}", *part_cells(own, other, run, paper)]
        + [own.verdict, other.verdict]
        for own, other in zip(yours.parts, papers.parts, strict=True)
    ]
    columns = ["Part", "Yours", "The paper's", "Band to expect", "In the band", "Experiment"]
    columns += ["Your verdict", "The paper's verdict"]
    heading = f"### Claim {yours.number}. {text.markdown(yours.printed_title)}"
    return [heading, Table("", "", yours.statement, columns, rows).markdown().rstrip()]


def identical_section(found: identical.Agreement) -> list[str]:
    rows: list[list[Cell]] = [
        [kind, found.compared[kind], len(found.differing[kind])] for kind in identical.KINDS
    ]
    caption = (
        "These depend on no machine, and need no GPU. A pose may differ by 0.1 mm. "
        "Each input is set against the newest "
        f"reference run that has it; {found.unknown_inputs} of this run's inputs are in none."
    )
    lines = [line for kind in identical.KINDS for line in found.differing[kind]]
    listed = [f"- {text.paragraph(line)}" for line in lines[:MAX_DIFFERENCES]]
    listed += [f"- And {len(lines) - MAX_DIFFERENCES} more."] * (len(lines) > MAX_DIFFERENCES)
    table = Table("", "", caption, ["What", "Compared", "Different"], rows).markdown().rstrip()
    return ["## What must be identical", table, "\n".join(listed)]


def versions_section(run: Run, paper: Run) -> list[str]:
    yours = run.versions
    rows: list[list[Cell]] = [
        [name, yours.get(name, "absent"), version]
        for name, version in paper.versions.items()
        if yours.get(name) != version
    ]
    commits = (text.short_commit(each.data["build"]["commit"]) for each in (run, paper))
    caption = "This run is of commit {}, and the paper's of {}. ".format(*commits)
    if not rows:
        return ["## Versions", text.markdown(f"{caption}No other version differs.")]
    table = Table("", "", f"{caption}These versions differ.", ["", "Yours", "The paper's"], rows)
    return ["## Versions", table.markdown().rstrip()]


@dataclass(frozen=True)
class Comparison:
    run: Run
    paper: Run
    references: list[Run]

    @cached_property
    def agreement(self) -> identical.Agreement:
        return identical.agreement(self.run, self.references)

    @cached_property
    def claims(self) -> list[tuple[Claim, Claim]]:
        yours, papers = judge_claims(self.run, is_partial=True), judge_claims(self.paper)
        return list(zip(yours, papers, strict=True))

    def markdown(self) -> str:
        run, paper = self.run, self.paper
        machines = f"This run is from {run.machine}. The paper's is from {paper.machine}."
        bands = (
            "A band is where a machine of the paper's kind should land. On other hardware a ratio "
            "of times may lie outside it, and that is a finding about the hardware."
        )
        paragraphs = [HEADING, *identical_section(self.agreement)]
        paragraphs += ["## The claims", text.markdown(f"{machines} {bands}")]
        for yours, papers in self.claims:
            paragraphs += claim_section(yours, papers, run, paper)
        paragraphs += versions_section(run, paper)
        return "\n\n".join(filter(None, paragraphs)) + "\n"

    def summary(self) -> Iterator[str]:
        compared = self.agreement.compared
        for kind in filter(compared.get, identical.KINDS):
            same = compared[kind] - len(self.agreement.differing[kind])
            yield f"{kind}: {same} of {compared[kind]} are identical to the reference runs'"
        for yours, papers in self.claims:
            for own, other in zip(yours.parts, papers.parts, strict=True):
                if own.value:
                    verdicts = f"{own.verdict}; in the paper: {other.verdict}"
                    yield f"{own.label:>3}. {own.test['name']}: {verdicts}"
