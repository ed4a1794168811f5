"""Renders many charts at once, on the cores that this process may use."""

import multiprocessing
import os
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from plots.chart import Chart

MOST_WORKERS = 16
INHERITED: list[Chart] = []  # filled in each worker, by forking, since the figures do not pickle


def render_inherited(kind: str, index: int) -> bytes:
    return INHERITED[index].render(kind)


def render_all(charts: Sequence[Chart], kind: str) -> dict[str, bytes]:
    """Each chart's file, by its name."""
    with ProcessPoolExecutor(
        min(len(os.sched_getaffinity(0)), MOST_WORKERS),
        multiprocessing.get_context("fork"),
        initializer=INHERITED.extend,
        initargs=(charts,),
    ) as pool:
        files = pool.map(partial(render_inherited, kind), range(len(charts)))
        return {chart.name: file for chart, file in zip(charts, files, strict=True)}
