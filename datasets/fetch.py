"""Fills a folder with the real data that manifest.toml lists, and checks every hash."""

import argparse
import hashlib
import sys
import tomllib
import urllib.parse
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path

# Downloads wait here until their whole set is checked: a sweep must never see half a data set.
STAGING = ".partial"
CONNECTIONS = 4
TIMEOUT_S = 60


class FetchError(Exception):
    pass


@dataclass(frozen=True)
class Entry:
    """A file, or a numbered series of files under one hash."""

    name: str
    source: str
    licence: str
    sha256: str
    count: int = 0
    first: int = 1

    def members(self) -> dict[str, str]:
        """Each file's source, by its name."""
        numbers = range(self.first, self.first + max(self.count, 1))
        return {self.name.format(n=n): self.source.format(n=n) for n in numbers}

    def is_intact_in(self, folder: Path) -> bool:
        files = [folder / name for name in self.members()]
        if not all(file.is_file() for file in files):
            return False
        digest = "".join(hashlib.sha256(file.read_bytes()).hexdigest() for file in files)
        return self.sha256 == (
            hashlib.sha256(digest.encode()).hexdigest() if self.count else digest
        )


def download(url: str, file: Path) -> None:
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_S) as response:
            content = response.read()  # unlike reading in pieces, this notices a body cut short
    except (OSError, HTTPException, ValueError) as error:
        raise FetchError(f"cannot fetch {url}: {error}") from error
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_name(file.name + ".tmp")
    unfinished.write_bytes(content)
    unfinished.replace(file)


def stage(entry: Entry, staging: Path, mirror: str) -> None:
    wanted = {
        f"{mirror.rstrip('/')}/{urllib.parse.quote(source)}": staging / name
        for name, source in entry.members().items()
        if not (staging / name).exists()
    }
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        list(pool.map(download, wanted.keys(), wanted.values()))
    if not entry.is_intact_in(staging):
        for name in entry.members():
            (staging / name).unlink()
        raise FetchError(f"{entry.name} from {mirror} does not have the manifest's hash")


def fetch_set(entries: list[Entry], folder: Path, staging: Path, mirror: str) -> int:
    """Returns how many files it put in place."""
    needed = [entry for entry in entries if not entry.is_intact_in(folder)]
    for entry in needed:
        stage(entry, staging, mirror)
    names = [name for entry in needed for name in entry.members()]
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / name).replace(folder / name)
    return len(names)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--manifest", type=Path, default=Path(__file__).with_name("manifest.toml"))
    parser.add_argument(
        "--mirror",
        default="https://raw.githubusercontent.com",
        help="the URL under which each source is found (default: %(default)s)",
    )
    options = parser.parse_args()

    failed = False
    for data_set in tomllib.loads(options.manifest.read_text(encoding="utf-8"))["set"]:
        name = data_set["folder"]
        entries = [Entry(**file) for file in data_set["files"]]
        licences = "; ".join(dict.fromkeys(entry.licence for entry in entries))
        print(f"{name}: {data_set['credit']}. Licence: {licences}.", flush=True)
        try:
            staging = options.folder / STAGING / name
            fetched = fetch_set(entries, options.folder / name, staging, options.mirror)
            print(f"  checked; files fetched: {fetched}")
        except (FetchError, OSError) as error:
            print(f"datasets: {name}: {error}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit("datasets: interrupted; the same command resumes")
