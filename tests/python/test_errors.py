import numpy as np
import pytest
import voxpix
from voxpix import Execution, InvalidArgument, add, edge, lcm, ndt

IMAGE, CLOUD = np.zeros((8, 9), np.uint8), np.ones((20, 3))
MOVED = np.array([[1, 0, 0, 5], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
CASES = [
    (lambda: voxpix.canny(IMAGE / 255, 1), TypeError, "uint8 or uint16, not float64"),
    (lambda: voxpix.canny(None, 1), TypeError, "uint8 or uint16, not NoneType"),
    (lambda: voxpix.canny(IMAGE[0], 1), InvalidArgument, r"\(height, width\).* not \(9,\)"),
    (lambda: voxpix.canny(IMAGE[:0], 1), InvalidArgument, r"one pixel, not \(0, 9\)"),
    (lambda: voxpix.find_targets(np.dstack([IMAGE] * 3)), InvalidArgument, r"grey.*\(8, 9, 3\)"),
    (lambda: voxpix.canny(IMAGE, "1"), TypeError, "real number, not str"),
    (lambda: voxpix.canny(IMAGE, 1, float("nan")), InvalidArgument, "high threshold is NaN"),
    (lambda: voxpix.canny(IMAGE, 1, 2, 3), TypeError, "l2 must be True or False, not 3"),
    (lambda: voxpix.find_targets([IMAGE] * 2), InvalidArgument, r"not \(2, 8, 9\).*Detector"),
    (lambda: voxpix.register(CLOUD.T, CLOUD), InvalidArgument, r"target.*\(3, 20\); transpose"),
    (lambda: voxpix.register(CLOUD, CLOUD[:, :2]), InvalidArgument, r"source.*not \(20, 2\)"),
    (lambda: voxpix.register(CLOUD, IMAGE), TypeError, "float32 or float64, not uint8"),
    (lambda: voxpix.register(CLOUD, CLOUD, MOVED[:3]), InvalidArgument, r"\(4, 4\), not \(3, 4\)"),
    (lambda: voxpix.register(CLOUD, CLOUD, MOVED.T), InvalidArgument, "transposed"),
    (lambda: add.Adder().apply(np.broadcast_to(1.0, (2, 3))), InvalidArgument, "read-only"),
    (lambda: add.Adder().apply(CLOUD.tolist()), InvalidArgument, "a list is no array"),
    (lambda: add.Adder(add.Parameters((1, 2))), InvalidArgument, "offset: 3 numbers .* not 2"),
    (lambda: add.Adder().reserve(-1), InvalidArgument, "-1 is out of range"),
    (lambda: edge.Detector(50), TypeError, "a voxpix.edge.Parameters, not 50"),
    (lambda: edge.Detector(edge.Parameters(norm=2)), InvalidArgument, "norm: .*'l1', 'l2', not 2"),
    (lambda: lcm.Detector(lcm.Parameters(cell_sizes=[3.5])), TypeError, "cell_sizes: 'float'"),
    (lambda: lcm.Detector(lcm.Parameters("lcm", [4])), InvalidArgument, "odd"),
    (lambda: ndt.Registration(None, Execution("gpu")), InvalidArgument, "'cuda', not 'gpu'"),
    (lambda: ndt.Registration(None, Execution(threads=2**32)), InvalidArgument, "threads: 4294"),
    (
        lambda: ndt.Registration(None, Execution("cuda", device=99)),
        (InvalidArgument, voxpix.Unavailable),
        "GPU|cuda",
    ),
]


@pytest.mark.parametrize(("call", "error", "message"), CASES, ids=[case[2] for case in CASES])
def test_an_error_says_what_was_given_and_what_is_wanted(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_wrong_type_is_named_in_any_library(library):
    with pytest.raises(TypeError, match="uint8 or uint16, not float32$"):
        voxpix.canny(library.put(IMAGE.astype(np.float32)), 1)


def test_a_cpu_object_refuses_an_array_on_the_gpu(gpu_library):
    with pytest.raises(InvalidArgument, match="on GPU 0, and this object computes on the CPU"):
        edge.Detector(execution=Execution("cpu")).detect(gpu_library.put(IMAGE))


def test_a_tensor_with_a_gradient_is_read_but_never_changed():
    tensor = pytest.importorskip("torch").ones(20, 3, requires_grad=True)
    assert voxpix.register(tensor, tensor).source_dropped == 0
    with pytest.raises(InvalidArgument, match="requires a gradient"):
        add.Adder().apply(tensor)


def test_a_jax_tracer_is_refused():
    with pytest.raises(TypeError, match="outside jax.jit"):
        pytest.importorskip("jax").jit(lambda image: voxpix.canny(image, 1))(IMAGE)
