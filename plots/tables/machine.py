"""The build, the machines and their ceilings."""

from collections.abc import Iterator

from plots.model import Json, Run
from plots.table import Cell, Table, Value


def flattened(data: Json, prefix: str = "") -> Iterator[tuple[str, Value]]:
    for key, value in data.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}: ")
        else:
            yield prefix + key, "none" if value is None else value


def facts(host: Json) -> dict[str, Value]:
    ceilings = {"GPU": host["ceilings"].get("gpu", {})}
    for entry in host["ceilings"]["cpu"]:
        rates = {key: value for key, value in entry.items() if key != "threads"}
        ceilings[f"CPU with threads={entry['threads']:g}"] = rates
    rest = {key: value for key, value in host.items() if key not in ("ceilings", "checks")}
    return dict(flattened(rest | {"ceiling": ceilings}))


def make(run: Run) -> Iterator[Table]:
    pairs = flattened(run.data["machine"] | run.data["build"])
    rows: list[list[Cell]] = [[key, str(value)] for key, value in pairs]
    yield Table("build", "Machine", "The kind of machine, and the build.", ["", "Value"], rows)

    hosts = {name: facts(host) for name, host in run.data["hosts"].items()}
    keys = dict.fromkeys(key for host in hosts.values() for key in host)
    rows = [[key, *(host.get(key) for host in hosts.values())] for key in keys]
    caption = "Each physical machine, with the ceilings measured on it in this run."
    yield Table("hosts", "Machine", caption, ["Host", *hosts], rows)
