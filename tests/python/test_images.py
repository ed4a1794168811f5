import tracemalloc

import cv2
import numpy as np
import pytest
import voxpix
from voxpix import edge, lcm


def opencv(images, low=50, high=150, l2=False):
    frames = np.ascontiguousarray(images).reshape(-1, *images.shape[-2:])
    return np.reshape([cv2.Canny(each, low, high, L2gradient=l2) for each in frames], images.shape)


def test_canny_equals_opencv_as_its_arguments_change(library, photo):
    image = library.put(photo)
    for low, high, l2 in (50, 150, False), (90, 30, True), (70, None, True), (20.5, 110, False):
        expected = opencv(photo, low, high or low, l2)
        assert 0.01 < (expected > 0).mean() < 0.5
        assert np.array_equal(library.get(voxpix.canny(image, low, high, l2)), expected)


LAYOUTS = {
    "batch": lambda x: x,
    "region": lambda x: x[0, 3:-4, 5:-2],
    "regions": lambda x: x[1::2, 3:-4, 5:-2],
    "transposed": lambda x: x[0].T,
    "every other row": lambda x: x[0, ::2],
    "every other column": lambda x: x[0, :, ::2],
    "one row": lambda x: x[0, 7:8],
    "one column": lambda x: x[0, :, 7:8],
    "a transposed row": lambda x: x[0, 7:8].T,
    "N x 1 x H x W": lambda x: x[:, None],
    "two batch axes": lambda x: x.reshape(2, 3, 75, 131),
    "uneven batch axes": lambda x: x.reshape(2, 3, 75, 131)[:, :2],
    "interleaved frames": lambda x: x.reshape(75, 6, 131).swapaxes(0, 1),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout(library, photos, layout):
    edges = voxpix.canny(layout(library.put(photos)), 50, 150)
    assert np.array_equal(library.get(edges), opencv(layout(photos)))


@pytest.mark.parametrize("axis", range(3))
def test_flipped(library, photos, axis):
    edges = voxpix.canny(library.flip(library.put(photos), axis), 50, 150)
    assert np.array_equal(library.get(edges), opencv(np.flip(photos, axis)))


def test_a_last_axis_of_one_is_the_channel(library, photos):
    edges = voxpix.canny(library.put(photos[..., None]), 50, 150)
    assert np.array_equal(library.get(edges), opencv(photos)[..., None])


@pytest.mark.parametrize("blur", [0, 3, 5, 7])
def test_colour_and_blur_equal_opencv(library, photos, blur):
    planes = photos[:3]
    colour = np.ascontiguousarray(np.moveaxis(planes, 0, -1))
    smooth = cv2.GaussianBlur(colour, (blur, blur), 0) if blur else colour
    expected = cv2.Canny(smooth, 40, 120)
    for image in library.put(colour), library.put(planes).swapaxes(0, 1).swapaxes(1, 2):
        assert np.array_equal(library.get(voxpix.canny(image, 40, 120, blur=blur)), expected)
    batch = voxpix.canny(library.put(np.stack([colour, colour])), 40, 120, blur=blur)
    assert np.array_equal(library.get(batch), [expected, expected])


def test_degrees_give_the_targets_of_counts(library, sky):
    for frame in (0.05 * sky - 10).astype(np.float32), 0.05 * sky + 273, sky.astype(np.int16) - 99:
        targets = voxpix.find_targets(library.put(frame))
        assert [(round(each.x), round(each.y)) for each in targets] == [(20, 12), (71, 40)]


def test_sixteen_bits(library, photo):
    edges = voxpix.canny(library.put(photo.astype(np.uint16) * 256)[2:, 3:], 50 * 256, 150 * 256)
    assert np.array_equal(library.get(edges), opencv(photo[2:, 3:]))


def test_numpys_odd_arrays(photo):
    deep = photo.astype(np.uint16)
    unaligned = np.frombuffer(b"." + deep.tobytes(), np.uint16, offset=1).reshape(deep.shape)
    assert not unaligned.flags.aligned and not unaligned.flags.writeable
    for image in unaligned, deep.astype(">u2"), np.broadcast_to(photo, (2, *photo.shape)):
        assert (voxpix.canny(image, 50, 150) == opencv(photo)).all()


def test_a_region_is_not_copied():
    image = np.zeros((1000, 1010), np.uint8)[:, 5:-5]
    tracemalloc.start()
    edges = voxpix.canny(image, 50)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert edges.nbytes <= peak < 1.2 * edges.nbytes


def test_gradient_maps(library, photo):
    edges, maps = edge.Detector(edge.Parameters(50, 150)).detect_with_maps(library.put(photo))
    gx, gy = (
        cv2.Sobel(photo, cv2.CV_32F, *order, borderType=cv2.BORDER_REPLICATE)
        for order in ((1, 0), (0, 1))
    )
    assert np.array_equal(library.get(edges), opencv(photo))
    assert np.array_equal(library.get(maps.magnitude), abs(gx) + abs(gy))
    assert np.array_equal(library.get(maps.dx), gx) and np.array_equal(library.get(maps.dy), gy)
    assert set(library.get(maps.direction)[(gx == 0) & (gy != 0)]) == {90}


def test_thresholds_change_on_every_backend(execution, photo):
    detector = edge.Detector(edge.Parameters(80, norm="l2"), execution)
    detector.reserve(200, 100)
    assert np.array_equal(detector.detect(photo), opencv(photo, 80, 80, True))
    detector.set_thresholds(40, 120)
    with pytest.raises(voxpix.InvalidArgument, match="NaN"):
        detector.set_thresholds(float("nan"))
    assert detector.parameters == edge.Parameters(40, 120, edge.Norm.l2)
    assert np.array_equal(detector.detect(photo), opencv(photo, 40, 120, True))


def test_targets_are_those_of_the_command(library, sky, command):
    cv2.imwrite("sky.png", sky)
    (expected,) = command("lcm", "sky.png")
    targets = voxpix.find_targets(library.put(sky))
    assert [(round(each.x), round(each.y)) for each in targets] == [(20, 12), (71, 40)]
    assert [vars(each) for each in targets] == [pytest.approx(t) for t in expected["targets"]]
    transposed = voxpix.find_targets(library.put(sky).T)
    assert [(each.y, each.x) for each in transposed] == [(each.x, each.y) for each in targets]


def test_the_mask_the_map_and_the_bits_agree(library, sky):
    detector = lcm.Detector(lcm.Parameters(lcm.Method.mpcm, [3, 5], k=6))
    frames = library.put([sky, sky[::-1] // 2])
    detections, mask = detector.detect_with_mask(frames)
    same, contrast = detector.detect_with_map(frames)
    marks = detector.mark(frames)
    assert detections == same == detector.detect(frames)

    thresholds = library.get(marks.thresholds)
    above = library.get(contrast) > thresholds[:, None, None]
    assert list(thresholds) == [each.threshold for each in detections]
    assert above.sum() == sum(t.area for each in detections for t in each.targets) > 0
    assert np.array_equal(library.get(mask), 255 * above)
    bits = np.unpackbits(library.get(marks.bits), -1, bitorder="little")
    assert np.array_equal(bits[..., :90], above)
