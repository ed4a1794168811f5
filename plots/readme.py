"""The README's headline table and picture."""

from plots import chart, pictures, text
from plots.headline import TARGETS, records_named
from plots.model import Point, Record, Run, fastest, real_case
from plots.paper.page import NAMES
from plots.records import BadInput
from plots.table import Cell, Noted, Table

BEGIN = "<!-- headline: `make report` writes this table -->\n"
END = "<!-- end of headline -->\n"
PICTURE = "docs/results.png"  # beside the README


def picture(run: Run) -> bytes:
    return chart.to_bytes(pictures.overview(run, 9.0), "png", dpi=110)


def ours(record: Record, variant: str, scope: str) -> Point | None:
    return fastest(p for p in record.lineup(scope).values() if p.series.variant == variant)


def with_peer(record: Record, point: Point | None) -> list[Cell]:
    if not point or not (peer := record.best_peer(point)):
        return [point.time.value if point else None, "none in this run"]
    name = NAMES.get(peer.series.variant, peer.series.variant)
    name += " on one thread" * (peer.series.threads < point.series.threads)
    words = f"{text.rounded(peer.time.value)}, {name}"
    return [point.time.value, Noted(words, peer.data.get("about", ""))]


def row(record: Record) -> list[Cell]:
    in_place = ours(record, "cuda", "resident")
    return [
        TARGETS["readme"][real_case(record.case)],
        *with_peer(record, ours(record, "cuda", "end_to_end")),
        *with_peer(record, ours(record, "cpu", "end_to_end")),
        in_place.time.value if in_place else None,
    ]


def with_headline(readme: str, run: Run) -> str:
    before, _, rest = readme.partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise BadInput(f"the README lacks the lines {BEGIN.strip()} and {END.strip()}")
    caption = (
        f"Median times in ms, on {run.machine}. All but the last column go from host memory to "
        "host memory, with every copy. In the last, the data is already on the GPU."
    )
    columns = ["Job", "cuda", "Fastest GPU peer", "cpu", "Fastest CPU peer", "cuda, no copies"]
    rows = [row(record) for record in records_named(run, TARGETS["readme"]) if record.ran]
    table = Table("", "", caption, columns, rows)
    return f"{before}{BEGIN}\n{table.markdown()}\n{END}{after}"
