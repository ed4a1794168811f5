"""A comparison as JSON, and from that as a summary that fits a pull request."""

import math
from collections import Counter
from statistics import median

from plots import text
from plots.gate.history import Drift
from plots.gate.verdicts import Comparison, Finding
from plots.model import Json, grouped
from plots.table import Cell, Table

MAX_ROWS = 8
MAX_NAMES = 4
QUIET = ("same", "new")


def differences(comparison: Comparison) -> list[str]:
    """What else has changed, beside the code."""
    before, after = comparison.base.versions, comparison.new.versions
    changed = (name for name in before | after if before.get(name) != after.get(name))
    found = [f"{name} {before.get(name, 'none')} to {after.get(name, 'none')}" for name in changed]
    moved = any(len(finding.pair.hosts) > 1 for finding in comparison.findings)
    return found + ["another machine of the same kind"] * moved


def entry_of(finding: Finding, tolerance: float) -> Json:
    pair = finding.pair
    base, new = (
        side.point if side and side.point.counts else None for side in (pair.base, pair.new)
    )
    return {
        "name": pair.name,
        "case": pair.either.record.case,
        "variant": pair.either.point.series.variant,
        "scope": pair.either.point.scope,
        "kind": pair.noise.name,
        "verdict": finding.verdict,
        "reason": finding.reason,
        "base_ms": base.time.value if base else None,
        "new_ms": new.time.value if new else None,
        "ratio": finding.ratio,
        "processes": len(new.repeats) if new else 0,
        "tolerance": tolerance * pair.noise.tolerances,
        "smallest_seen": finding.smallest_seen,
    }


def document(comparison: Comparison) -> Json:
    controls = comparison.controls.items()
    return {
        "format": "voxpix-comparison",
        "version": 2,
        "status": comparison.status,
        "base_commit": comparison.base.data["build"]["commit"],
        "new_commit": comparison.new.data["build"]["commit"],
        "machine": comparison.new.machine,
        "differences": differences(comparison),
        "controls": {"GPU" if on_gpu else "CPU": math.exp(shift) for on_gpu, shift in controls},
        "points": [entry_of(each, comparison.rules.tolerance) for each in comparison.findings],
    }


def some_of(names: list[str]) -> str:
    return "; ".join(names[:MAX_NAMES]) + f"; and {len(names) - MAX_NAMES} more" * (
        len(names) > MAX_NAMES
    )


def sensitivity(points: list[Json]) -> str:
    timed = grouped((p for p in points if p["smallest_seen"] is not None), lambda p: p["kind"])
    seen = {kind: [p["smallest_seen"] for p in group] for kind, group in sorted(timed.items())}
    parts = [f"{median(each):.0%} ({max(each):.0%}) {kind}" for kind, each in seen.items()]
    start = "The smallest slowdown that would have failed, on a typical point (and on the noisiest)"
    return f"{start}: {', '.join(parts)}." if parts else "No time could be compared."


def markdown(data: Json, drifts: list[Drift]) -> str:
    points = data["points"]
    commits = (text.short_commit(data[f"{side}_commit"]) for side in ("new", "base"))
    counts = ", ".join(f"{n} {name}" for name, n in Counter(p["verdict"] for p in points).items())
    controls = [f"{ratio - 1:+.1%} on the {where}" for where, ratio in data["controls"].items()]
    added = [point["name"] for point in points if point["verdict"] == "new"]
    facts = [
        "Commit {} against {}".format(*commits) + f", on {data['machine']}. Our points: {counts}.",
        sensitivity(points),
        f"The peers, as controls, moved by {' and '.join(controls)}." * bool(controls),
        f"Also changed: {'; '.join(data['differences'])}." * bool(data["differences"]),
        f"Only in the new run: {some_of(added)}." * bool(added),
        f"Slow drift: {some_of(list(map(str, drifts)))}." * bool(drifts),
    ]
    lines = [f"### voxpix: {data['status']}", "", *(f"- {text.markdown(f)}" for f in facts if f)]

    notable = [point for point in points if point["verdict"] not in QUIET]
    keys = ("name", "verdict", "base_ms", "new_ms", "ratio", "reason")
    rows: list[list[Cell]] = [[point[key] for key in keys] for point in notable[:MAX_ROWS]]
    if rows:
        columns = ["Point", "Verdict", "Base ms", "New ms", "Ratio", "Reason"]
        lines += ["", Table("", "", "", columns, rows).markdown().rstrip()]
    if len(notable) > MAX_ROWS:
        lines += ["", f"compare.json has {len(notable) - MAX_ROWS} more."]
    return "\n".join(lines) + "\n"
