"""A plug-in in NumPy. Try it with `voxpix check --plugin my_add.py`."""

from typing import Any


def add(points: Any, offset: Any) -> None:
    points += offset
