"""The verdict on each point, and on the whole. docs/regressions.md gives the rules."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import median

from plots import stats, text
from plots.gate.pairs import Pair, pair_up
from plots.model import Json, Key, Point, Run, grouped
from plots.records import BadInput

FALSE_ALARM = 0.01  # the risk for a whole comparison, which its tests share
FAILURES = ("wrong", "gone", "less accurate", "slower", "more memory")
VERDICTS = (*FAILURES, "undecided", "allowed", "new", "faster", "same")  # the worst first

# By how much each figure may get worse: the direction, a share of the base's, and then an amount.
ACCURACY = {
    "pd|accurate_share|iou|f1|the rightly converged share": (-1, 0.0, 0.02),
    "false_(success|alarm)_share|the wrongly converged share": (1, 0.0, 0.02),
    "fa_per_million|false_targets.*|differing_pixels": (1, 0.1, 0.0),
    ".*error_m|worst_m": (1, 0.2, 0.001),
    ".*error_degrees": (1, 0.2, 0.01),
}
# Beyond half as much again. The driver's figure also holds code, and moves in large steps.
MEMORY_SLACK = {"allocated_bytes": 2**20, "driver_bytes": 2**26}
Place = tuple[bool, tuple[str, ...]]  # a peer shows only what its own processor and hosts did


@dataclass(frozen=True)
class Finding:
    pair: Pair
    verdict: str
    reason: str = ""
    smallest_seen: float | None = None  # the least slowdown that would have failed, as a share

    @property
    def ratio(self) -> float | None:
        return math.exp(self.pair.shift.value) if self.pair.shift else None


@dataclass(frozen=True)
class Rules:
    tolerance: float = 0.05
    allowed: tuple[str, ...] = ()  # lists of names, with commas between
    looks: int = 1  # how often a point may be judged as its processes grow in number

    def allowed_of(self, names: list[str]) -> set[str]:
        """A name may hold commas too, so the longest stretch of a list that names a point wins."""
        found: set[str] = set()
        for line in self.allowed:
            parts = re.split(r"(?<!\d),|,(?!\d{3}\b)", line)  # never within 1,000
            while parts:
                for end in range(len(parts), 0, -1):
                    if named := matching(",".join(parts[:end]).strip(), names):
                        break
                found.update(named)
                del parts[:end]
        return found


def matching(start: str, names: list[str]) -> list[str]:
    """Each name counts as it is, and as the summary's Markdown has it."""
    fits = re.compile(".*".join(map(re.escape, start.split("*"))) + "(/.*)?").fullmatch
    return [name for name in names if fits(name) or fits(text.markdown(name))]


def accuracy_of(point: Point) -> Json:
    """To claim convergence is a gain for a pose that is accurate, and a loss for any other."""
    figures: Json = dict(point.data["accuracy"])
    converged, accurate = figures.get("converged_share"), figures.get("accurate_share")
    if converged is not None and accurate is not None:
        figures["the rightly converged share"] = min(converged, accurate)
        figures["the wrongly converged share"] = max(converged - accurate, 0)
    return figures


def lost_accuracy(base: Point, new: Point) -> str:
    figures = accuracy_of(new)
    for key, before in accuracy_of(base).items():
        for pattern, (sign, share, amount) in ACCURACY.items():
            if before is None or key not in figures or not re.fullmatch(pattern, key):
                continue  # an older release has fewer figures
            if (after := figures[key]) is None:
                return f"{key} went from {text.rounded(before)} to no number"
            if sign * (after - before) > share * before + amount:
                return f"{key} went from {text.rounded(before)} to {text.rounded(after)}"
    return ""


def grown_memory(base: Point, new: Point) -> str:
    for key, slack in MEMORY_SLACK.items():
        before, after = (point.data.get("device_memory", {}).get(key) for point in (base, new))
        if before is not None and after is not None and after > 1.5 * before + slack:
            return f"from {text.rounded(before / 1e6)} to {text.rounded(after / 1e6)} MB on the GPU"
    return ""


def place_of(pair: Pair) -> Place:
    return pair.on_gpu, pair.hosts


def control_shifts(pairs: list[Pair], key: Callable[[Pair], Key]) -> dict[Key, float]:
    shifts = [(key(pair), pair.shift.value) for pair in pairs if pair.is_control and pair.shift]
    groups = grouped(shifts, lambda each: each[0])
    return {name: median(shift for _, shift in group) for name, group in groups.items()}


@dataclass(frozen=True)
class Judge:
    tolerance: float
    risk: float  # of one test
    controls: dict[Place, float]

    def finding(self, pair: Pair) -> Finding:
        base, new = (side.point if side else None for side in (pair.base, pair.new))
        if new and not new.counts and new.status != "skipped":
            return Finding(pair, "wrong", ": ".join(new.absence))
        if not new or not new.counts:
            return Finding(pair, "gone", new.absence[1] if new else "the new run lacks it")
        if not base or not base.counts:
            return Finding(pair, "new", f"in the base run: {base.absence[0]}" if base else "")
        if not pair.shift:
            return Finding(pair, "undecided", f"its input differs in {', '.join(pair.changes)}")
        timed = self.of_time(pair, pair.shift, base, new)
        if reason := lost_accuracy(base, new):
            return replace(timed, verdict="less accurate", reason=reason)
        if (reason := grown_memory(base, new)) and timed.verdict != "slower":
            return replace(timed, verdict="more memory", reason=reason)
        return timed

    def of_time(self, pair: Pair, shift: stats.Shift, base: Point, new: Point) -> Finding:
        noise = pair.noise
        tolerance = noise.tolerances * self.tolerance
        limit = math.log1p(tolerance)
        if len(pair.hosts) > 1:  # which moves all of a run's processes together
            shift = replace(shift, error=math.hypot(shift.error, 2**0.5 * noise.scatter))
        beyond_luck = math.log(noise.past_luck) + 2 * shift.error
        sure = max(limit, min(shift.reach(self.risk), beyond_luck))
        verdict, reason = "undecided", "more processes must measure it"
        if base.repeats == new.repeats:
            verdict, reason = "same", ""
        elif shift.value > sure and new.data.get("busy"):
            reason = "the machine was busy"
        elif shift.value > sure >= shift.value - self.controls.get(place_of(pair), 0):
            reason = "the peers slowed down too"
        elif shift.value > sure:
            verdict, reason = "slower", ""
        elif base.data.get("busy"):  # which may hide a slowdown of any size
            reason = "the machine was busy in the base run"
        elif -shift.value > sure:
            verdict, reason = "faster", ""
        elif not (base.time.low and new.time.low):
            reason = "it has too few samples"
        elif shift.value <= limit and shift.value + shift.reach(0.05) < math.log1p(2 * tolerance):
            verdict, reason = "same", ""
        return Finding(pair, verdict, reason, math.expm1(sure))


@dataclass(frozen=True)
class Comparison:
    base: Run
    new: Run
    rules: Rules
    findings: list[Finding]  # of our own points, the worst first
    controls: dict[bool, float]

    @property
    def status(self) -> str:
        verdicts = {finding.verdict for finding in self.findings}
        if verdicts.intersection(FAILURES):
            return "failed"
        return "undecided" if "undecided" in verdicts else "passed"


def require_comparable(base: Run, new: Run) -> None:
    for key in ("cpu", "cpu_threads", "gpu"):
        before, after = base.data["machine"][key], new.data["machine"][key]
        if before and after and before != after:
            raise BadInput(f"the runs' machines differ in their {key}: {before} and {after}")
    for name, run in (("base", base), ("new", new)):
        if not run.data["complete"]:
            raise BadInput(f"the {name} run is unfinished; run its sweep again to resume it")
    before, after = ("{index}/{count}".format(**run.data["shard"]) for run in (base, new))
    if before != after:
        raise BadInput(f"the runs are shards {before} and {after}; merge each run's shards first")


def require_trusted(run: Run, name: str) -> None:
    if not run.passed_its_checks:
        raise BadInput(f"{name} failed a check on the harness itself; see its report")


def compare(base: Run, new: Run, rules: Rules) -> Comparison:
    require_comparable(base, new)
    require_trusted(base, "the base run")
    require_trusted(new, "the new run")
    pairs = pair_up(base, new)
    own = [pair for pair in pairs if not pair.is_control]
    if not any(pair.base and pair.base.point.counts for pair in own):
        raise BadInput("the base run has no verified time of ours or of a plug-in")
    risk = FALSE_ALARM / len(own) / rules.looks
    judge = Judge(rules.tolerance, risk, control_shifts(pairs, place_of))
    allowed = rules.allowed_of([pair.name for pair in pairs])

    findings = []
    for finding in map(judge.finding, own):
        if finding.verdict in (*FAILURES, "undecided") and finding.pair.name in allowed:
            reason = ": ".join(filter(None, [finding.verdict, finding.reason]))
            finding = replace(finding, verdict="allowed", reason=reason)
        findings.append(finding)
    findings.sort(key=lambda each: (VERDICTS.index(each.verdict), -(each.ratio or 1)))
    return Comparison(base, new, rules, findings, control_shifts(pairs, lambda pair: pair.on_gpu))
