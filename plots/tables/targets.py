"""The run against the bars in targets.toml."""

from collections.abc import Iterator

from plots.headline import TARGETS, records_named
from plots.model import Json, Point, Record, Run
from plots.stats import Estimate
from plots.table import Cell, Noted, Table, measured

Outcome = tuple[Cell, Cell]  # the value and the verdict


def find(record: Record, scope: str, variant: str) -> Point | None:
    points = record.lineup(scope).values()
    return next((p for p in points if (p.series.variant, p.series.threads) == (variant, 1)), None)


def judge(value: Estimate, target: Json, at_most: bool) -> Cell:
    def reaches(limit: float) -> bool:
        return value.value <= limit if at_most else value.value >= limit

    verdict = "met" if reaches(target["bar"]) else "missed"
    if "aim" in target and reaches(target["aim"]):
        verdict = "aim met"
    if value.low and value.high and value.low < target["bar"] < value.high:
        return Noted(verdict, "the bar lies within the interval")
    return verdict


def judge_on_card(run: Run, value: Estimate, target: Json) -> Cell:
    if TARGETS["gpu"] not in run.data["machine"]["gpu"]:
        return Noted("no verdict", f"the bar is for an {TARGETS['gpu']}")
    return judge(value, target, at_most=True)


def time_outcome(run: Run, record: Record, target: Json) -> Outcome:
    cuda = find(record, target["scope"], "cuda")
    if not cuda or not cuda.counts:
        return measured(cuda), None
    return measured(cuda), judge_on_card(run, cuda.time, target)


def share_outcome(run: Run, record: Record, target: Json) -> Outcome:
    cuda = find(record, target["scope"], "cuda")
    cpus = (p for p in record.lineup(target["scope"]).values() if p.series.variant == "cpu")
    cpu = max(cpus, key=lambda point: point.series.threads, default=None)
    if not cuda or not cuda.counts:
        return measured(cuda), None
    if not cpu or not cpu.counts:
        return measured(cpu), None
    share = cuda.time / cpu.time
    return share.value, judge_on_card(run, share, target)


def memory_outcome(_: Run, record: Record, target: Json) -> Outcome:
    cuda = find(record, target["scope"], "cuda")
    if not cuda or not cuda.counts:
        return measured(cuda), None
    if "device_memory" not in cuda.data:
        return measured(None), None
    megabytes = cuda.data["device_memory"]["allocated_bytes"] / 1e6
    return measured(cuda, megabytes), judge(Estimate(megabytes), target, at_most=True)


def speedup_outcome(_: Run, record: Record, target: Json) -> Outcome:
    cpu, peer = (find(record, target["scope"], variant) for variant in ("cpu", target["peer"]))
    if not cpu or not cpu.counts:
        return measured(cpu), None
    if not peer or not peer.counts:
        return measured(peer), None
    speedup = peer.time / cpu.time
    return speedup.value, judge(speedup, target, at_most=False)


KINDS = {
    "times": ("cuda, ms at most", time_outcome),
    "shares": ("cuda's share of cpu's time on all threads, at most", share_outcome),
    "memory": ("cuda, MB at most", memory_outcome),
    "speedups": ("cpu over {peer} on one thread, at least", speedup_outcome),
}


def make(run: Run) -> Iterator[Table]:
    rows: list[list[Cell]] = []
    for kind, (measure, outcome) in KINDS.items():
        for target in TARGETS[kind]:
            for record in records_named(run, [target["case"]]):
                value, verdict = outcome(run, record, target)
                if verdict and record.case != target["case"]:
                    verdict = Noted("no verdict", "the bar is for the real data")
                names = [record.title, target["scope"], measure.format(**target)]
                rows.append([*names, value, target["bar"], target.get("aim"), verdict])
    columns = ["Case", "Scope", "Measure", "Measured", "Bar", "Aim", "Verdict"]
    yield Table("targets", "Headline", "The project's own targets.", columns, rows)
