"""The verdicts on paper/claims.toml: one for each part of a claim."""

import math
import re
import tomllib
from dataclasses import dataclass
from string import ascii_lowercase

from plots import text
from plots.model import Json, Run, grouped
from plots.paper.values import MissingKey, NotMeasured, evaluate, terms_of
from plots.records import ROOT
from plots.stats import Estimate
from plots.table import Cell, Noted, Table

SOURCE = ROOT / "paper"
HOLDS, EXCEEDED, FAILS = "holds", "exceeded", "does not hold"
INCONCLUSIVE, UNMEASURED = "inconclusive", "not measured"


def accepted_range(test: Json) -> tuple[float, float]:
    slack = test.get("tolerance", 0)
    return test.get("least", -math.inf) * (1 - slack), test.get("most", math.inf) * (1 + slack)


def verdict_on(value: Estimate, test: Json) -> str:
    """By where the whole interval lies."""
    if value.low is None or value.high is None:
        return INCONCLUSIVE
    (least, most), better = accepted_range(test), test.get("better")
    if value.low > most:
        return EXCEEDED if better == "higher" else FAILS
    if value.high < least:
        return EXCEEDED if better == "lower" else FAILS
    is_partly_low = value.low < least and better != "lower"
    is_partly_high = value.high > most and better != "higher"
    return INCONCLUSIVE if is_partly_low or is_partly_high else HOLDS


@dataclass(frozen=True)
class Part:
    label: str  # such as 2b
    test: Json
    value: Estimate | None = None
    reason: str = ""  # why it has no value

    @property
    def verdict(self) -> str:
        return verdict_on(self.value, self.test) if self.value else UNMEASURED

    @property
    def accepted(self) -> str:
        """The claimed range, widened by the tolerance."""
        least, most = accepted_range(self.test)
        if math.isinf(least) or math.isinf(most):
            return f"at most {most:,g}" if math.isinf(least) else f"at least {least:,g}"
        return f"{least:,g} to {most:,g}"

    @property
    def interval(self) -> str:
        if not self.value:
            return ""
        if self.value.low is None or self.value.high is None:
            return "none"
        ends = f"{text.three_digits(self.value.low)} to {text.three_digits(self.value.high)}"
        return "exact" if self.value.low == self.value.high else ends


def run_test(run: Run, label: str, test: Json, is_partial: bool) -> Part:
    if not run.passed_its_checks:
        return Part(label, test, reason="the harness failed a check on itself")
    if "unmeasured" in test:
        return Part(label, test, reason=test["unmeasured"])
    try:
        return Part(label, test, evaluate(run, test["value"]))
    except NotMeasured as reason:
        return Part(label, test, reason=str(reason))
    except MissingKey:
        if not is_partial:
            raise
        return Part(label, test, reason="not in this sweep")


@dataclass(frozen=True)
class Claim:
    number: int
    title: str
    statement: str
    parts: list[Part]

    @property
    def printed_title(self) -> str:
        return re.sub(r"(?<=\d)x", "×", re.sub(r"(?<=\d)-", "–", self.title))

    @property
    def summary(self) -> str:
        """Each verdict once, with the parts that have it."""
        groups = grouped(self.parts, lambda part: part.verdict)
        if len(groups) == 1:
            return self.parts[0].verdict
        labels = {key: ", ".join(part.label for part in parts) for key, parts in groups.items()}
        return "; ".join(f"{verdict} ({names})" for verdict, names in labels.items())


def stated_claims() -> list[Json]:
    return list(tomllib.loads((SOURCE / "claims.toml").read_text(encoding="utf-8"))["claim"])


def expressions_of(claim: Json) -> list[str]:
    return [test["value"] for test in claim["tests"] if "value" in test]


def cases_of(*claims: Json) -> list[str]:
    expressions = (each for claim in claims for each in expressions_of(claim))
    return list(dict.fromkeys(term.case for each in expressions for term in terms_of(each)))


def judge_claims(run: Run, is_partial: bool = False) -> list[Claim]:
    """A partial run may lack what a test names. In any other, that is a mistake in the test."""

    def judged(number: int, claim: Json) -> Claim:
        letters = ascii_lowercase if len(claim["tests"]) > 1 else [""]
        parts = [
            run_test(run, f"{number}{letter}", claim | test, is_partial)
            for letter, test in zip(letters, claim["tests"], strict=False)
        ]
        return Claim(number, claim["title"], claim["statement"], parts)

    return [judged(number, claim) for number, claim in enumerate(stated_claims(), 1)]


def verdicts(run: Run) -> Table:
    rows: list[list[Cell]] = [
        [
            part.label,
            part.test["name"],
            "" if "unmeasured" in part.test else part.accepted,
            float(f"{part.value.value:.3g}") if part.value else None,
            part.interval,
            Noted(part.verdict, part.reason),
        ]
        for claim in judge_claims(run)
        for part in claim.parts
    ]
    columns = ["Claim", "What is measured", "Accepted", "Measured", "95% interval", "Verdict"]
    return Table("verdicts", "Claims", "The claims of paper/claims.toml, by part.", columns, rows)
