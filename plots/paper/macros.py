"""A TeX definition for each number, condition and claim that the paper's source uses."""

import re

from plots import text
from plots.machines import hardware
from plots.model import UNCLEAN
from plots.paper.claims import Claim
from plots.paper.evidence import Evidence
from plots.paper.values import NotMeasured, cases_in, evaluate, inputs_of

USE = re.compile(r"\\(val|whole|when)\{([^{}#]*)\}")
CAVEATS = dict.fromkeys(UNCLEAN, "are withheld as unclean") | {
    "incomplete": "are shown, though a tool of the sanitizer did not finish on it"
}


def value_of(evidence: Evidence, expression: str) -> float:
    return evaluate(evidence.of(cases_in(expression)), expression).value


def is_true(evidence: Evidence, condition: str) -> bool:
    """docs/paper.md lists the conditions."""
    if condition == "gpu":
        return evidence.main.data["machine"]["gpu"] is not None
    if condition == "trusted":
        return all(run.passed_its_checks for run in evidence.runs)
    if condition == "one host":
        return len(evidence.main.data["hosts"]) == 1
    if condition.startswith("real "):
        case = condition.removeprefix("real ")
        return inputs_of(evidence.of([case]), case)[0].case == case
    left, _, right = condition.partition(" > ")
    return value_of(evidence, left) > value_of(evidence, right)


def meaning(evidence: Evidence, macro: str, argument: str) -> str:
    try:
        if macro == "when":
            return r"\yes" if is_true(evidence, argument) else r"\no"
        value = value_of(evidence, argument)
    except NotMeasured:
        return r"\neither" if macro == "when" else r"\absent"
    return f"{value:,.0f}" if macro == "whole" else text.three_digits(value)


def origin(evidence: Evidence, cases: list[str]) -> str:
    """For a caption: nothing if the item is wholly from the main run."""
    *others, last = evidence.sources(cases)
    if last.folder == evidence.main.folder:
        return ""
    which = "Some of these" if others else "These"
    return f"{which} values are from a separate run, on the {hardware(last)}."


def facts(evidence: Evidence, claims: list[Claim]) -> dict[str, str]:
    run = evidence.main
    found = {
        "hardware": hardware(run),
        "threads": str(run.data["machine"]["cpu_threads"]),
        "caveats": " ".join(
            f"The times of {each['variant']} on {each['problem']} {CAVEATS[each['verdict']]}."
            for each in (run.sanitizer["variants"] if run.sanitizer else [])
            if each["verdict"] in CAVEATS
        ),
    }
    for claim in claims:
        found[f"statement {claim.number}"] = claim.statement
        found[f"verdict {claim.number}"] = claim.summary
    return found


def macros(
    evidence: Evidence, source: str, claims: list[Claim], needs: dict[str, list[str]]
) -> str:
    """`needs` has each item's cases. Raises MissingKey for an expression that names nothing."""
    uses = sorted({(macro, " ".join(argument.split())) for macro, argument in USE.findall(source)})
    pairs = [(f"{macro} {each}", meaning(evidence, macro, each)) for macro, each in uses]
    origins = {f"origin {key}": origin(evidence, cases) for key, cases in needs.items()}
    known = facts(evidence, claims) | origins
    pairs += [(f"fact {name}", text.latex(value)) for name, value in known.items()]
    return "".join(f"\\define{{{name}}}{{{value}}}\n" for name, value in pairs)
