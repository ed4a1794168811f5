"""Expressions over a run's records, as the paper and its claims write them."""

import re
from dataclasses import dataclass

from plots.model import Point, Record, Run, fastest, twin_of
from plots.records import BadInput
from plots.stats import Estimate, estimate_median
from plots.text import setting

NUMBER = r"[\d.e]+"
AGGREGATE = r"(min|max|median) "


class MissingKey(BadInput):
    """The run has no such case, point or figure: a mistake, unlike something that was skipped."""


class NotMeasured(Exception):
    """Its message is the reason."""


def inputs_of(run: Run, case: str) -> list[Record]:
    """The case's inputs, or its generated twin's if it lacked its real data."""
    if case not in run.cases:
        raise MissingKey(f"the run has no case {case}")
    ran = any(record.data["input"] for record in run.cases[case])
    return run.cases[case] if ran else run.cases.get(twin_of(case), run.cases[case])


def same(value: str | float | list[float], word: str) -> bool:
    return float(word) == value if isinstance(value, int | float) else setting(value) == word


def exact(value: float) -> Estimate:
    return Estimate(value, value, value)


def figures_of(record: Record, point: Point) -> dict[str, Estimate | None]:
    """A rate has its time's interval, and a load has none, since it is read once."""
    time, data = point.time, point.data
    fixed = {"size": record.data["input"]["size"], "processes": len(point.repeats)}
    fixed["samples"] = sum(map(len, point.repeats))
    fixed |= data.get("accuracy", {}) | data.get("device_memory", {})
    found = {key: None if value is None else exact(value) for key, value in fixed.items()}
    found |= {key: exact(rate * time.value) / time for key, rate in data.get("rates", {}).items()}
    found |= {key: Estimate(load) for key, load in data.get("utilisation", {}).items()}
    return found | {"ms": time, "us": time / exact(0.001)}


@dataclass(frozen=True)
class Term:
    """`CASE VARIANTS SCOPE [KEY=VALUE ...] [FIGURE]`, where the figure defaults to ms."""

    text: str
    case: str
    variants: list[str]
    takes_fastest: bool  # of the variants, or else the first that counts
    scope: str
    settings: dict[str, str]
    figure: str

    @staticmethod
    def parse(text: str) -> "Term":
        settings = dict(word.split("=") for word in text.split() if "=" in word)
        words = [word for word in text.split() if "=" not in word]
        if len(words) not in (3, 4):
            raise MissingKey(f"'{text}' is not CASE VARIANT SCOPE [KEY=VALUE ...] [FIGURE]")
        case, variants, scope, figure, *_ = [*words, "ms"]
        return Term(
            text, case, re.split("[|,]", variants), "," in variants, scope, settings, figure
        )

    def records(self, run: Run) -> list[Record]:
        def wanted(record: Record) -> bool:
            facts = record.axes | {"label": record.data["label"]}
            keys = self.settings.keys() - {"threads", "block"}
            return all(key in facts and same(facts[key], self.settings[key]) for key in keys)

        if records := list(filter(wanted, inputs_of(run, self.case))):
            return records
        raise MissingKey(f"no input matches '{self.text}'")

    def point(self, record: Record) -> Point:
        """Threaded variants run on one thread, unless the term has `threads=all`."""
        found = []
        for variant in self.variants:
            points = [
                p for p in record.points if (p.series.variant, p.scope) == (variant, self.scope)
            ]
            if "block" in self.settings:
                sized = (p for p in points if p.block_choice == "fixed")
                points = [p for p in sized if same(p.block, self.settings["block"])]
            pick = max if self.settings.get("threads") == "all" else min
            found += [pick(points, key=lambda point: point.series.threads)] if points else []
        if not found:
            raise MissingKey(f"no point matches '{self.text}'")
        first = next((point for point in found if point.counts), found[-1])
        return (self.takes_fastest and fastest(found)) or first

    def read(self, record: Record) -> Estimate:
        point = self.point(record)
        # A peer's wrong answer may be quoted, by figures that say so in their name.
        figure = self.figure.removeprefix("unverified_")
        if not point.counts and not (figure != self.figure and point.status == "wrong"):
            word, reason = point.absence
            named = f"{point.series.variant} is {word} on {record.problem}: {reason}"
            raise NotMeasured(reason if point.status == "skipped" else named)
        figures = figures_of(record, point)
        if figure == "gpu_percent" and figure not in figures:
            raise NotMeasured("the driver reports no utilisation")
        if not (found := figures.get(figure)):
            raise MissingKey(f"'{self.text}' has no figure {figure}")
        return found


def terms_of(expression: str) -> list[Term]:
    factors = re.split(r" [*/] ", re.sub(AGGREGATE, "", expression))
    return [Term.parse(each) for each in factors if not re.fullmatch(NUMBER, each)]


def factor(run: Run, text: str) -> list[Estimate]:
    if re.fullmatch(NUMBER, text):
        return [exact(float(text))]
    term = Term.parse(text)
    return [term.read(record) for record in term.records(run)]


def aggregated(name: str, values: list[Estimate]) -> Estimate:
    if name == "median":
        return estimate_median([[each.value] for each in values])
    pick = min if name == "min" else max
    value = pick(each.value for each in values)
    bounds = [(e.low, e.high) for e in values if e.low is not None and e.high is not None]
    if len(bounds) < len(values):
        return Estimate(value)
    return Estimate(value, pick(low for low, _ in bounds), pick(high for _, high in bounds))


def evaluate(run: Run, expression: str) -> Estimate:
    """Factors joined by ` / ` and ` * `. Over several inputs, an aggregate comes first."""
    hosts = set()
    # First, so that a run without a GPU also finds a mistake behind a term that needs one.
    for term in terms_of(expression):
        for record in term.records(run):
            term.point(record)
            hosts.add(record.data["host"])

    aggregate = re.match(AGGREGATE, expression)
    head, *tail = re.split(r" ([*/]) ", expression[aggregate.end() if aggregate else 0 :])
    values = factor(run, head)
    for operator, text in zip(tail[::2], tail[1::2], strict=True):
        others = factor(run, text)
        if not all(other.value for other in others):
            raise NotMeasured(f"'{text}' is zero")
        pairs = zip(values, others * len(values) if len(others) == 1 else others, strict=True)
        values = [a / (b if operator == "/" else exact(1) / b) for a, b in pairs]
    if aggregate:
        return aggregated(aggregate[1], values)
    if len(values) > 1:
        raise MissingKey(f"'{expression}' matches {len(values)} inputs")
    if len(hosts) > 1:
        raise NotMeasured("its inputs were measured on different machines")
    return values[0]
