"""The paper's tables, which are narrower than the report's."""

from collections.abc import Callable
from dataclasses import replace

from plots import text
from plots.machines import SECOND_CARD, hardware, reference_run
from plots.model import Json, Point, Record, Run, grouped
from plots.paper.page import JOBS, NAMES
from plots.paper.values import Term, inputs_of
from plots.table import Cell, Noted, Table

ABSENT = "not measured"
CLOCKS = {"end_to_end": "host to host", "resident": "in place"}
FORMS = {
    "canny-4k-16bit": "Edges, 16 bits",
    "canny-4k-colour": "Edges, colour",
    "canny-4k-blur": "Edges, after a blur",
}
SCENES = {
    "koide": "The outdoor pair",
    "street": "A generated street",
    "room": "A real room",
    "bunny": "A small object",
}


def table(title: str, columns: list[str], rows: list[list[Cell]]) -> Table:
    return Table(title, "", title, columns, rows)


def by_processor(points: list[Point]) -> list[Point | None]:
    """On one thread, on all threads, and on the GPU."""
    on_cpu = sorted((p for p in points if not p.series.on_gpu), key=lambda p: p.series.threads)
    on_gpu = [point for point in points if point.series.on_gpu]
    return [next(iter(group), None) for group in (on_cpu, on_cpu[:0:-1], on_gpu)]


def beside_ours(point: Point | None, ours: Point | None = None) -> Cell:
    if not point or not point.counts:
        return point.absence[0] if point else None
    if not ours or not ours.counts:
        return text.rounded(point.time.value)
    lead = text.three_digits((point.time / ours.time).value)
    return f"{text.rounded(point.time.value)} ({lead}×)"


def peers(run: Run) -> Table:
    rows: list[list[Cell]] = []
    for case, job in JOBS.items():
        (record,) = inputs_of(run, case)
        lineup = record.lineup("end_to_end").values()
        ours = by_processor([point for point in lineup if point.series.variant in ("cpu", "cuda")])
        rows.append([job, "voxpix", *map(beside_ours, ours), None])
        others = (point for point in lineup if point.series.role == "peer")
        for name, points in grouped(others, lambda point: point.series.variant).items():
            if counted := [point for point in points if point.counts]:
                times = map(beside_ours, by_processor(points), ours)
                rows.append([None, NAMES.get(name, name), *times, counted[0].data.get("about")])
    columns = ["Job", "Library", "CPU, one thread", "CPU, all threads", "GPU", "Note"]
    rules = [at for at, row in enumerate(rows) if at and row[0]]
    return replace(table("peers", columns, rows), rules=rules)


def cards(run: Run) -> Table:
    second = reference_run(SECOND_CARD)

    def row(case: str, job: str, scope: str) -> list[Cell]:
        term = Term.parse(f"{case} cuda {scope}")
        (own,), (other,) = term.records(run), term.records(second)
        point, beside = term.point(own), term.point(other)
        joules = point.data.get("energy", {}).get("joules") if point.counts else None
        return [
            job,
            CLOCKS[scope],
            point.time.value if point.counts else ABSENT,
            Noted(beside.time.value, "on other data" * bool(own.differences(other))),
            joules and 1000 * joules,
        ]

    rows = [row(case, job, "end_to_end") for case, job in JOBS.items()]
    rows += [row(c, job, "resident") for c, job in (JOBS | FORMS).items() if c != "track-kitti"]
    first = hardware(run) if run.data["machine"]["gpu"] else "This run"
    columns = ["Job", "Clock", first, hardware(second), "mJ"]
    return replace(table("cards", columns, rows), rules=[len(JOBS)])


def trust(run: Run) -> Table:
    def row(record: Record) -> list[Cell]:
        point = Term.parse("ndt-trust cuda|cpu resident").point(record)
        if not point.counts:
            return [SCENES[record.label], None, None, None, ABSENT]
        starts = round(record.axes["solves"])
        keys = ("accurate_share", "false_alarm_share", "false_success_share")
        right, refused, accepted = (round(starts * point.data["accuracy"][key]) for key in keys)
        return [SCENES[record.label], right, refused, starts - right, accepted]

    columns = ["Scans", "Right", "Refused", "Wrong", "Accepted"]
    return table("trust", columns, list(map(row, inputs_of(run, "ndt-trust"))))


def sanitizer(run: Run) -> Table:
    entries = run.sanitizer["variants"] if run.sanitizer else []
    found: dict[tuple[str, str], str] = {
        (each["variant"], each["problem"]): each["verdict"] for each in entries
    }
    variants = {"cuda": "Tuned", "thrust": "Port, Thrust", "pcl_gpu": "Port, PCL", "npp": "NPP"}
    problems = dict(zip(("ndt", "track", "edge", "lcm", "add"), JOBS.values(), strict=True))

    def verdict(variant: str, problem: str) -> Cell:
        exists = problem == "edge" if variant == "npp" else problem != "track" or variant == "cuda"
        return found.get((variant, problem), "not run" * exists)

    rows: list[list[Cell]] = [
        [job, *(verdict(variant, problem) for variant in variants)]
        for problem, job in problems.items()
    ]
    return table("sanitizer", ["Job", *variants.values()], rows)


def machine(run: Run) -> Table:
    kind, build = run.data["machine"], run.data["build"]
    ceilings = [host["ceilings"] for host in run.data["hosts"].values()]

    def span(read: Callable[[Json], float]) -> str:
        values = sorted(map(read, ceilings))
        return "–".join(dict.fromkeys(map(text.rounded, (values[0], values[-1]))))

    def on_gpu(key: str, scale: float = 1) -> str:
        return span(lambda each: scale * each["gpu"][key])

    rows: list[list[Cell]] = [
        ["CPU", f"{kind['cpu'].replace('(R)', '')}, {kind['cpu_threads']} threads"],
        ["Copy, one thread", span(lambda each: each["cpu"][0]["copy_gb_per_s"]) + " GB/s"],
        ["Copy, all threads", span(lambda each: each["cpu"][-1]["copy_gb_per_s"]) + " GB/s"],
        ["GPU", kind["gpu"] or "none"],
    ]
    if all(each.get("gpu") for each in ceilings):
        rows += [
            ["Copy on the GPU", f"{on_gpu('copy_gb_per_s')} GB/s"],
            ["32-bit arithmetic", f"{on_gpu('gflop_per_s', 0.001)} TFLOP/s"],
            ["Link, to the GPU", f"{on_gpu('upload_gb_per_s')} GB/s"],
            ["Link, both ways", f"{on_gpu('duplex_gb_per_s')} GB/s"],
            ["Empty kernel", f"{on_gpu('launch_ms', 1000)} µs"],
        ]
    libraries = build["libraries"]
    rows += [
        ["Compilers", f"{build['compiler']}, CUDA {build['cuda_compiler'] or 'absent'}"],
        ["Libraries", f"PCL {libraries['pcl']}, OpenCV {libraries['opencv']}"],
    ]
    return table("machine", ["Part", "In this run"], rows)
