"""Writes generated files into a folder in which a user may keep files too."""

from collections.abc import Iterable
from pathlib import Path

from plots.records import BadInput

MANIFEST = ".written"


def replace_file(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".voxpix-{path.name}")
    unfinished.write_bytes(content)
    unfinished.replace(path)


def write_files(files: dict[str, bytes], folder: Path, sign: str = "") -> None:
    """Replaces what the same command wrote before, and refuses to replace anything else.

    The manifest has a paragraph for each command. Ours is the one that lists any of these files.
    A folder from version control has no manifest. It is ours if it holds the file `sign`.
    """
    manifest = folder / MANIFEST
    paragraphs = manifest.read_text(encoding="utf-8").split("\n\n") if manifest.exists() else []
    others = [each for each in paragraphs if files.keys().isdisjoint(each.splitlines())]
    ours = {name for each in paragraphs if each not in others for name in each.splitlines()}
    if not ours and sign and (folder / sign).exists():
        ours = set(files)

    def declare(names: Iterable[str]) -> None:
        replace_file(manifest, "\n\n".join([*others, "\n".join(sorted(names))]).encode())

    for name in sorted(files.keys() - ours):
        if (folder / name).exists():
            raise BadInput(f"{folder / name}: voxpix did not write it; move it away")
    declare(ours | files.keys())  # first, so that an interrupted call leaves no file unlisted
    for name, content in files.items():
        replace_file(folder / name, content)
    stale = ours - files.keys()
    for path in list(folder.rglob("*")):
        if path.relative_to(folder).as_posix() in stale:
            path.unlink()
    declare(files)
