"""The runs that a paper is made from."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from plots.machines import reference_run
from plots.model import Run

# Both later runs have `track-settings`, but only the EPYC's has its peers.
PAPERS_RUNS = ("h100", "epyc-tracking", "h100-lidar")
SECOND_CARD = "h200"


@dataclass(frozen=True)
class Evidence:
    runs: list[Run]

    @property
    def main(self) -> Run:
        return self.runs[0]

    def sources(self, cases: Collection[str]) -> list[Run]:
        """Each run with those of the cases that no earlier run has."""
        found, left = [], set(cases)
        for run in self.runs:
            if (part := run.only(left)).records:
                found.append(part)
                left = {case for case in left if not part.only([case]).records}
        return found or [self.main.only(cases)]

    def of(self, cases: Collection[str]) -> Run:
        """The sources' records, under the build and the machine of the first."""
        sources = self.sources(cases)
        return replace(sources[0], records=[record for run in sources for record in run.records])


def papers_evidence() -> Evidence:
    return Evidence(list(map(reference_run, PAPERS_RUNS)))
