"""Measures two programs in turn, and then only the points that are still in doubt."""

import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from plots.gate.pairs import Side, pooled
from plots.gate.verdicts import Comparison, Finding, Rules, compare, require_trusted
from plots.model import Run
from plots.records import BadInput, load_run

MAX_ROUNDS = 16
ROUNDS_TO_FAIL = 4


@dataclass
class Contender:
    program: Path
    sweep: Path
    flags: list[str]
    folder: Path
    runs: list[Run] = field(default_factory=list)

    def measure(self, suspects: list[Side]) -> None:
        """One process for each point. With suspects: their inputs alone, with the peers."""
        folder = self.folder / f"{len(self.runs) + 1:02}"
        command = [self.program.absolute(), "sweep", self.sweep, "-o", folder, "--repeats=1"]
        if suspects:
            peers = (p for s in suspects for p in s.record.points if p.series.role == "peer")
            variants = {point.series.variant for point in [*peers, *(s.point for s in suspects)]}
            command.append(f"--input={','.join(sorted({s.record.id for s in suspects}))}")
            # A comma in a plug-in's name would part it into two.
            command += [f"--variant={name.replace(',', '*')}" for name in sorted(variants)]
        flags = without_selection(self.flags) if suspects else self.flags
        done = subprocess.run([*map(str, command), *flags], capture_output=True, errors="replace")
        if done.returncode not in (0, 1):  # 1 is a finding, which the records hold
            words = done.stderr.strip() or f"it ended with status {done.returncode}"
            raise BadInput(f"{self.program}: {words}")
        self.runs.append(load_run(folder))
        require_trusted(self.runs[-1], str(folder))


def without_selection(flags: list[str]) -> list[str]:
    """A second `--variant` or `--input` would add to the first, and so undo the narrowing."""
    narrowing = ("--variant", "--input")
    return [
        word
        for previous, word in zip(["", *flags], flags, strict=False)
        if previous not in narrowing and word.partition("=")[0] not in narrowing
    ]


def is_suspect(finding: Finding, rounds: int) -> bool:
    if finding.verdict == "slower":
        return rounds < ROUNDS_TO_FAIL
    return finding.verdict == "undecided" and finding.pair.shift is not None


def alternate(base: Contender, new: Contender, rules: Rules) -> Comparison:
    """Rounds come in twos, as base, new, new, base, so that a steady drift favours neither."""
    if base.folder.exists() or new.folder.exists():
        raise BadInput(f"{base.folder.parent} holds an earlier comparison; name another folder")
    rules = replace(rules, looks=MAX_ROUNDS // 2)
    suspects: list[Finding] = []
    for rounds in range(2, MAX_ROUNDS + 1, 2):
        what = f"{len(suspects)} in doubt" if suspects else "every point"
        print(f"Rounds {rounds - 1} and {rounds}: {what}", file=sys.stderr)
        for contender in (base, new, new, base):
            sides = (each.pair.base if contender is base else each.pair.new for each in suspects)
            contender.measure(list(filter(None, sides)))
        comparison = compare(pooled(base.runs), pooled(new.runs), rules)
        if not (suspects := [each for each in comparison.findings if is_suspect(each, rounds)]):
            break
    return comparison
