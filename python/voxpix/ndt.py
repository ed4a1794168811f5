"""Lidar registration by the normal distributions transform."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from . import _native
from ._algorithm import Algorithm
from ._arrays import as_array
from ._local_frame import ZERO, Doubles, as_poses, shifted, view_locally
from .execution import Choice, Execution

__all__ = [
    "Evaluation",
    "Hypothesis",
    "Neighbours",
    "Parameters",
    "Registration",
    "Result",
    "Status",
    "guesses_around",
]
_DEFAULTS = _native.ndt_defaults()
_IDENTITY = np.eye(4)
_NO_POINTS = 0, False, (0, 12)


class Neighbours(Choice):
    """The voxels that score a point: its own, the six next to that too, or PCL's `radius` rule."""

    own = "own"
    faces = "faces"
    radius = "radius"


@dataclass(frozen=True)
class Parameters:
    """The defaults suit outdoor lidar, from a guess up to 2 m and 20 degrees off.

    Attributes:
        voxel_sizes: Metres, coarse to fine; one to eight of them.
        neighbours: A `Neighbours`, or its name.
        max_iterations: Trial steps, over all levels.
        tolerance: It stops at a step this short, as a share of the last voxel size.
        min_matched_share, min_fit: Below either, a pose is a `poor_fit`. Zero switches a check off.
        min_stiffness: A direction with less than this share of the score's curvature is weak.
        outlier_ratio: The share of points that the score expects to be outliers.
        min_voxel_points: A cell with fewer is no voxel; 3 or more.
    """

    voxel_sizes: Sequence[float] = _DEFAULTS["voxel_sizes"]
    neighbours: Neighbours | str = Neighbours(_DEFAULTS["neighbours"])
    max_iterations: int = _DEFAULTS["max_iterations"]
    tolerance: float = _DEFAULTS["tolerance"]
    min_matched_share: float = _DEFAULTS["min_matched_share"]
    min_fit: float = _DEFAULTS["min_fit"]
    min_stiffness: float = _DEFAULTS["min_stiffness"]
    outlier_ratio: float = _DEFAULTS["outlier_ratio"]
    min_voxel_points: int = _DEFAULTS["min_voxel_points"]


class Status(Choice):
    """Only `converged` is a pose to trust. The others say why not."""

    converged = "converged"
    empty_source = "empty_source"
    empty_target = "empty_target"
    no_valid_voxel = "no_valid_voxel"
    no_overlap = "no_overlap"
    iteration_limit = "iteration_limit"
    poor_fit = "poor_fit"
    degenerate = "degenerate"
    coarse = "coarse"


@dataclass(frozen=True, eq=False)
class Evaluation:
    """How well the source lies on the map at one pose.

    Vectors of six are a translation in metres and then a rotation vector in radians, both along
    the target's axes.

    Attributes:
        score: PCL's; higher is better. `gradient` and `hessian` are its derivatives.
        transform_probability: The score over the number of usable source points.
        matched_share: The share of those that have a neighbour voxel.
        nearest_voxel_likelihood: A matched point's best single score, on average.
        fit: The voxels' own spread, over that of the matched points.
        source_dropped, target_dropped: Points that are not finite, or are (0, 0, 0).
        turns_about: The centre of rotations: the source's origin, unless the source lies far out.
    """

    score: float
    gradient: Doubles = field(repr=False)
    hessian: Doubles = field(repr=False)
    transform_probability: float
    matched_share: float
    nearest_voxel_likelihood: float
    fit: float
    source_dropped: int
    target_dropped: int
    turns_about: Doubles = field(repr=False)


@dataclass(frozen=True, eq=False)
class Result(Evaluation):
    """Where a registration ended. A failure is no error: read `converged` or `status`.

    Attributes:
        pose: 4×4, from source to target; the best found, whatever the status.
        covariance: 6×6, the inverse of the score's curvature.
        weak_directions: As columns, the unit vectors along which the scene does not fix the pose.
    """

    status: Status
    pose: Doubles
    iterations: int
    covariance: Doubles
    weak_directions: Doubles

    @property
    def converged(self) -> bool:
        """Whether the pose passed every check."""
        return self.status is Status.converged

    def __repr__(self) -> str:
        x, y, z = self.pose[:3, 3]
        turn = np.degrees(np.arccos(np.clip((np.trace(self.pose) - 2) / 2, -1, 1)))
        return (
            f"<Result {self.status}: translation ({x:.3f}, {y:.3f}, {z:.3f}), turn {turn:.2f}°, "
            f"fit {self.fit:.2f}, {self.iterations} iterations>"
        )


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """Where one start of a search ended."""

    pose: Doubles
    score: float
    iterations: int


def _matrix(columns: bytearray, rows: int) -> Doubles:
    return np.frombuffer(columns).reshape(-1, rows).T.copy()


def guesses_around(centre: object, radius: float, spacing: float, headings: int = 12) -> Doubles:
    """Starts for a search: a level grid within `radius` of the pose `centre`, turned about z.

    A third of the coarsest voxel size is a good spacing. The result's shape is (guesses, 4, 4).
    """
    columns = as_poses(centre, "centre").tobytes("F")
    guesses = _native.ndt_guesses_around(columns, radius, spacing, headings)
    return np.array([_matrix(guess, 4) for guess in guesses])


class Registration(Algorithm[Parameters]):
    """Registers scans to one target.

    A cloud has a row for each point, which starts with x, y and z in metres. With float64 it may
    lie as far out as UTM. Poses are in the clouds' own frames, and come back as NumPy arrays.
    """

    _prefix = "ndt"

    def __init__(self, parameters: Parameters | None = None, execution: Execution | None = None):
        super().__init__(Parameters() if parameters is None else parameters, execution, Parameters)
        self._origin: Doubles | None = None  # the target's, if there is one

    def set_target(self, target: object) -> None:
        """Builds the map, which serves every later call. After an error the target is empty."""
        with self._lock:
            self._origin = None
            _native.ndt_set_target(self._handle, _NO_POINTS)
            floats, view, origin = view_locally(as_array(target), "target")
            self._call_on(floats, _native.ndt_set_target, view)
            self._origin = origin

    def set_stopping(self, max_iterations: int, tolerance: float) -> None:
        """Changes those two parameters, and keeps the map."""
        with self._lock:
            _native.ndt_set_stopping(self._handle, max_iterations, tolerance)
            self._parameters = replace(
                self._parameters, max_iterations=max_iterations, tolerance=tolerance
            )

    def align(self, source: object, guess: object = None, levels: int = 0) -> Result:
        """Solves from `guess`, or the identity. `levels` stops after that many voxel sizes."""
        start = _IDENTITY.copy() if guess is None else as_poses(guess, "guess")
        return self._result(*self._solve(_native.ndt_align, source, start, levels))

    def search(
        self, source: object, guesses: object, hypotheses: list[Hypothesis] | None = None
    ) -> Result:
        """Solves from every guess at once, and returns the result with the highest score.

        `hypotheses`, if given, is filled with where each guess ended.
        """
        found, *origins = self._solve(_native.ndt_search, source, as_poses(guesses, "guesses", 3))
        if hypotheses is not None:
            hypotheses[:] = [
                Hypothesis(
                    **each | {"pose": shifted(_matrix(each["pose"], 4), origins[0], origins[1], 1)}
                )
                for each in found["hypotheses"]
            ]
        return self._result(found["best"], *origins)

    def evaluate(self, source: object, pose: object) -> Evaluation:
        """Scores one pose at the finest level."""
        fields, _, source_origin = self._solve(_native.ndt_evaluate, source, as_poses(pose, "pose"))
        return Evaluation(**_with_derivatives(fields, source_origin))

    def inspect(self, source: object, pose: object) -> Result:
        """Gives a pose that another solver found the status and covariance that `align` would."""
        return self._result(*self._solve(_native.ndt_inspect, source, as_poses(pose, "pose")))

    def reserve(self, target_points: int, source_points: int, stride: int = 16) -> None:
        """Allocates now for clouds up to these sizes. The target is empty afterwards."""
        with self._lock:
            _native.ndt_reserve(self._handle, target_points, source_points, stride)
            self._origin = None

    def __reduce__(self) -> tuple[Any, ...]:
        if self._origin is not None:
            raise TypeError(
                "a Registration's map cannot be pickled; set the target in the new process"
            )
        return super().__reduce__()

    def _solve(
        self, function: Callable[..., dict[str, Any]], source: object, poses: Doubles, *more: int
    ) -> tuple[dict[str, Any], Doubles, Doubles]:
        """The call's fields, the target's origin and the source's."""
        floats, view, source_origin = view_locally(as_array(source), "source")
        with self._lock:
            origin = ZERO if self._origin is None else self._origin
            local = shifted(poses, origin, source_origin, -1)
            starts = (
                local.tobytes("F") if local.ndim == 2 else [pose.tobytes("F") for pose in local]
            )
            return self._call_on(floats, function, view, starts, *more), origin, source_origin

    @staticmethod
    def _result(fields: dict[str, Any], origin: Doubles, source_origin: Doubles) -> Result:
        fields["status"] = Status(fields["status"])
        fields["pose"] = shifted(_matrix(fields["pose"], 4), origin, source_origin, 1)
        for name in "covariance", "weak_directions":
            fields[name] = _matrix(fields[name], 6)
        return Result(**_with_derivatives(fields, source_origin))


def _with_derivatives(fields: dict[str, Any], source_origin: Doubles) -> dict[str, Any]:
    fields["gradient"] = np.frombuffer(fields["gradient"])
    fields["hessian"] = _matrix(fields["hessian"], 6)
    fields["turns_about"] = source_origin.copy()
    return fields
