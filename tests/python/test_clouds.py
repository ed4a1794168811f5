import numpy as np
import pytest
import voxpix
from voxpix import add, ndt

UTM = np.array([600_000.3, 5_400_000.7, 300.1])
CLOSE = 0.02


def with_intensity(points, dtype=np.float32):
    return np.column_stack([points, np.arange(len(points))]).astype(dtype)


def test_register_gives_the_commands_result(library, yard, command):
    target, source = with_intensity(yard.target), with_intensity(yard.source)
    target.tofile("target.bin")
    source.tofile("source.bin")
    expected = command("ndt", "target.bin", "source.bin", "--downsample", 0)
    result = voxpix.register(library.put(target), library.put(source))
    assert result.converged is True and yard.error(result.pose) < CLOSE
    assert result.status == expected["status"] == str(result.status)
    for name in "pose", "covariance", "score", "fit", "matched_share", "iterations", "turns_about":
        assert np.allclose(getattr(result, name), expected[name], rtol=1e-5, atol=1e-12), name


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_any_layout_gives_the_same_pose(library, yard, dtype):
    target = library.put(yard.target.astype(dtype))
    source = yard.source.astype(np.float32).astype(dtype)
    expected = voxpix.register(target, library.put(source)).pose
    for points in (
        library.put(source.T).T,
        library.put(with_intensity(source, dtype))[:, :3],
        library.put(np.column_stack([source[:, 0], source]))[:, 1:],
        library.put(source.repeat(2, 0))[::2],
        library.flip(library.put(source[::-1]), 0),
        library.flip(library.put(source[:, ::-1]), 1),
        source,
    ):
        assert np.array_equal(voxpix.register(target, points).pose, expected)


@pytest.mark.parametrize("source_by", [UTM, 0 * UTM], ids=["both", "only the map"])
def test_utm(library, yard, source_by):
    far = yard.moved(UTM, source_by)
    guess = np.eye(4)
    guess[:3, 3] = UTM - source_by
    strays = np.array([[0, 0, 0], [np.nan, 0, 0]]).repeat(7000, 0)
    target, source = (library.put(np.vstack([strays, each])) for each in (far.target, far.source))
    result = voxpix.register(target, source, library.put(guess))
    assert result.converged and far.error(result.pose) < CLOSE
    assert result.source_dropped == result.target_dropped == len(strays)
    assert np.linalg.norm(result.turns_about - source_by) < 10
    assert np.diag(result.covariance).max() < 1e-4


def test_a_point_at_the_chosen_origin_is_kept():
    line = UTM.round() + np.arange(-2, 3)[:, None]
    assert voxpix.register(line, line).source_dropped == 0


def test_search_evaluate_and_inspect_in_utm(execution, yard):
    far = yard.moved(UTM, 0 * UTM)
    registration = ndt.Registration(ndt.Parameters(voxel_sizes=np.array([6, 2, 1])), execution)
    registration.set_target(far.target)
    centre = np.diag([-1.0, -1, 1, 1])
    centre[:3, 3] = UTM
    guesses, hypotheses = ndt.guesses_around(centre, 0, 2, headings=6), []
    best = registration.search(far.source[::7], list(guesses), hypotheses)
    assert guesses.shape == (6, 4, 4) and len(hypotheses) == 6
    assert far.error(best.pose) < 2 * CLOSE
    assert np.array_equal(max(hypotheses, key=lambda each: each.score).pose, best.pose)

    result = registration.align(far.source, best.pose)
    assert registration.inspect(far.source, result.pose).converged
    evaluation = registration.evaluate(far.source, result.pose)
    assert evaluation.score == pytest.approx(result.score, rel=1e-3)
    assert evaluation.gradient.shape == (6,) and (np.diag(evaluation.hessian) < 0).all()
    assert registration.align(far.source, best.pose, levels=1).status is ndt.Status.coarse
    registration.set_stopping(1, 1e-6)
    assert registration.align(far.source, guesses[3]).status is ndt.Status.iteration_limit


def test_weak_directions_are_columns():
    a, b, noise = np.random.default_rng(1).uniform(-10, 10, (3, 20000))
    plane = np.column_stack([a, b, 0.5 + noise / 1000])
    result = voxpix.register(plane, plane)
    assert result.status == "degenerate" and not result.converged
    assert result.weak_directions.shape[0] == 6 and 0 < result.weak_directions.shape[1] < 6
    assert abs(result.weak_directions[2:5]).max() < 0.05


def test_an_empty_cloud_is_a_status(library, yard):
    nothing, cloud = library.put(np.zeros((0, 3))), library.put(yard.target)
    assert voxpix.register(cloud, nothing).status == "empty_source"
    assert voxpix.register(nothing, cloud).status == "empty_target"


def test_a_refused_target_leaves_none(yard):
    registration = ndt.Registration()
    registration.set_target(yard.target)
    with pytest.raises(TypeError):
        registration.set_target(None)
    assert registration.align(yard.source).status == "empty_target"


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_add(library, yard, dtype):
    values = with_intensity(yard.target + UTM, dtype)
    expected = values + np.array([0.1, -7, 3, 0], dtype)
    adder = add.Adder(add.Parameters((0.1, -7, 3)))
    for points in library.put(values), library.put(values.T).T:
        assert np.array_equal(library.get(adder.apply(points, in_place=False)), expected)
        assert np.array_equal(library.get(points), values)
        if library.name == "jax":
            with pytest.raises(voxpix.InvalidArgument, match="in_place=False"):
                adder.apply(points)
        else:
            assert adder.apply(points) is points
            assert np.array_equal(library.get(points), expected)


def test_add_moves_only_the_slice(execution):
    points = np.zeros((6, 5), ">f4"), np.zeros((6, 5), np.float32)
    for each in points:
        add.Adder(execution=execution).apply(each[::2, 1:])
        assert each.tolist() == [[0, 2, 3, 4, 0], [0] * 5] * 3
