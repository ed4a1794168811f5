"""A TeX definition for each number, condition and claim that the paper's source uses."""

import re

from plots import text
from plots.machines import hardware
from plots.model import UNCLEAN, Run
from plots.paper.claims import Claim
from plots.paper.values import NotMeasured, evaluate, inputs_of

USE = re.compile(r"\\(val|whole|when)\{([^{}#]*)\}")
CAVEATS = dict.fromkeys(UNCLEAN, "are withheld as unclean") | {
    "incomplete": "are shown, though a tool of the sanitizer did not finish on it"
}


def is_true(run: Run, condition: str) -> bool:
    """docs/paper.md lists the conditions."""
    if condition == "gpu":
        return run.data["machine"]["gpu"] is not None
    if condition == "trusted":
        return run.passed_its_checks
    if condition == "one host":
        return len(run.data["hosts"]) == 1
    if condition.startswith("real "):
        case = condition.removeprefix("real ")
        return inputs_of(run, case)[0].case == case
    left, _, right = condition.partition(" > ")
    return evaluate(run, left).value > evaluate(run, right).value


def meaning(run: Run, macro: str, argument: str) -> str:
    try:
        if macro == "when":
            return r"\yes" if is_true(run, argument) else r"\no"
        value = evaluate(run, argument).value
    except NotMeasured:
        return r"\neither" if macro == "when" else r"\absent"
    return f"{value:,.0f}" if macro == "whole" else text.three_digits(value)


def facts(run: Run, claims: list[Claim]) -> dict[str, str]:
    found = {
        "hardware": hardware(run),
        "commit": text.short_commit(run.data["build"]["commit"]),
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


def macros(run: Run, source: str, claims: list[Claim]) -> str:
    """Raises MissingKey for an expression that names nothing."""
    uses = sorted({(macro, " ".join(argument.split())) for macro, argument in USE.findall(source)})
    pairs = [(f"{macro} {each}", meaning(run, macro, each)) for macro, each in uses]
    pairs += [(f"fact {name}", text.latex(value)) for name, value in facts(run, claims).items()]
    return "".join(f"\\define{{{name}}}{{{value}}}\n" for name, value in pairs)
