"""The report's first words: who is fastest, by how much, and whether it is right."""

from dataclasses import dataclass

from plots import text
from plots.headline import TARGETS
from plots.model import Point, Record, Run, fastest, grouped, real_case, scopes_of
from plots.questions.rows import (
    Seen,
    Source,
    cases_of,
    in_order,
    sanitizer_verdict,
    verification,
)

PROBLEMS = {
    "track": "Lidar tracking",
    "ndt": "NDT registration",
    "edge": "Edges",
    "lcm": "Infrared targets",
    "add": "Point add",
}


@dataclass(frozen=True)
class Answer:
    source: Source
    problem: str
    input: str
    winner: str
    margins: list[str]
    verdict: str
    is_doubtful: bool
    is_lead: bool  # the one for its problem and machine, until the reader asks for another


def margin(winner: Point, other: Point, who: str) -> str:
    where = "GPU" if other.series.on_gpu else "CPU"
    lead = text.three_digits(other.time.value / winner.time.value)
    inexact = ", inexact" * (other.data.get("exact") is False)
    return f"{lead} times as fast as {who} {other.series} ({where}{inexact})"


def margins(winner: Point, points: list[Point]) -> list[str]:
    """Over the best of each kind that the winner is not."""
    others = [point for point in points if point.series.variant != winner.series.variant]
    kinds = grouped(
        others,
        lambda p: (p.series.role, p.series.on_gpu, p.series.variant * (p.series.role == "plugin")),
    )
    names = {"peer": "the peer", "plugin": "the plug-in", "ours": "our", "reference": "our"}
    best = sorted(filter(None, map(fastest, kinds.values())), key=lambda point: point.time.value)
    worth_naming = [
        point
        for point in best
        if point.series.role != "reference"
        and (point.series.role, point.series.on_gpu) != (winner.series.role, winner.series.on_gpu)
        or point.series.role == "plugin"
    ]
    return [margin(winner, point, names[point.series.role]) for point in worth_naming or best]


def answer_on(run: Run, record: Record, scope: str, is_lead: bool) -> Answer:
    points = [point for point in record.lineup(scope).values() if point.series.role != "step"]
    points = points or list(record.lineup(scope).values())
    failed = [point for point in points if not point.counts and point.status != "skipped"]
    words = [f"{point.series} is left out as {point.absence[0]}" for point in failed]
    winner = fastest(points)
    if winner:
        words = [verification(winner), sanitizer_verdict(winner) * winner.series.on_gpu, *words]
        words += [f"Note: {caution}" for caution in winner.cautions]
    if not run.passed_its_checks:
        words.insert(0, "Do not trust this run: the harness failed a check on itself")
    return Answer(
        Seen(run, record, winner or points[0]).source,
        PROBLEMS.get(record.problem, record.problem),
        f"{record.title}, {scope}",
        f"{winner.series}: {text.rounded(winner.time.value)} ms" if winner else "No time counts",
        margins(winner, points) if winner else [],
        "".join(f"{each}. " for each in words if each).strip(),
        not winner or not run.passed_its_checks,
        is_lead,
    )


def prominence(record: Record) -> tuple[bool, bool, float]:
    """The README's case stands for its problem, or else the largest input."""
    is_named = real_case(record.case) in TARGETS["readme"]
    size = (record.data["input"] or {}).get("size", 0)
    return is_named, is_named and record.case in TARGETS["readme"], size


def answers(runs: list[Run]) -> list[Answer]:
    ran = [(run, record) for run, records in cases_of(runs) for record in records if record.ran]
    by_problem = grouped(ran, lambda each: (each[0].name, each[1].problem))
    leads = {key: max((r for _, r in group), key=prominence) for key, group in by_problem.items()}
    found = []
    for run, record in ran:
        scopes = in_order(scopes_of(point for point in record.points if point.status != "skipped"))
        is_lead = record is leads[run.name, record.problem]
        found += [answer_on(run, record, s, is_lead and s == scopes[0]) for s in scopes]
    return found
