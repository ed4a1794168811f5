"""Lidar registration and tracking by the normal distributions transform."""

from ._filter import VoxelFilter
from ._map import Map
from ._registration import Registration, guesses_around
from ._tracker import Tracker, TrackerParameters
from ._types import Evaluation, Hypothesis, Neighbours, Parameters, Result, Status

__all__ = [
    "Evaluation",
    "Hypothesis",
    "Map",
    "Neighbours",
    "Parameters",
    "Registration",
    "Result",
    "Status",
    "Tracker",
    "TrackerParameters",
    "VoxelFilter",
    "guesses_around",
]
