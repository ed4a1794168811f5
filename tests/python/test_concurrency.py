import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
import voxpix
from voxpix import _native, edge, ndt


def test_a_loop_reuses_one_object_for_each_form(photos, yard, monkeypatch):
    built = []
    for name in "edge_create", "lcm_create", "ndt_create":
        create = getattr(_native, name)
        monkeypatch.setattr(_native, name, lambda *a, create=create: built.append(a) or create(*a))
    voxpix.release_memory()
    for index, photo in enumerate(photos):
        voxpix.canny(photo[index:], 50 + index)
        voxpix.find_targets(photo[index:])
        voxpix.register(yard.target[index:], yard.source)
    assert len(built) == 3


def test_threads_get_their_own_answers(library, photos, sky, yard):
    shared = edge.Detector(edge.Parameters(50, 150))
    target, source = yard.target[::2].astype(np.float32), yard.source[::4].astype(np.float32)

    def work(index):
        photo = library.put(photos[index % 6, index:])
        return (
            library.get(voxpix.canny(photo, 20 + index, 150)).tobytes(),
            library.get(shared.detect(photo)).tobytes(),
            voxpix.find_targets(library.put(np.roll(sky, index))),
            voxpix.register(library.put(target[index:]), library.put(source)).pose.tobytes(),
        )

    indices = [0, 1, 2, 3, 4] * 6
    alone = [work(index) for index in range(5)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, indices)) == [alone[index] for index in indices]


def test_a_call_releases_the_gil():
    detector = edge.Detector(execution=voxpix.Execution("reference"))
    image, order = np.zeros((1500, 1500), np.uint8), []
    thread = threading.Thread(target=lambda: order.append(detector.detect(image).size))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)  # so that only a release lets this thread go on
    try:
        thread.start()
        order.append("main")
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert order == ["main", image.size]


def test_a_forked_worker_works_though_the_parent_is_in_a_call(python, photo):
    np.save("photo", photo)
    counts = python(
        program="""
        import multiprocessing, threading, numpy as np, voxpix
        photo = np.load("photo.npy")
        def count(_):
            voxpix.find_targets(photo)
            voxpix.register(np.ones((9, 3)), np.ones((9, 3)))
            return np.count_nonzero(voxpix.canny(photo, 50, 150))
        def keep_busy():
            while True:
                voxpix.canny(np.tile(photo, (9, 9)), 50, 150)
        count(0)
        threading.Thread(target=keep_busy, daemon=True).start()  # and still is when Python ends
        with multiprocessing.get_context("fork").Pool(4) as pool:
            print(*pool.map(count, range(8)))
    """
    )
    assert counts.split() == [str(np.count_nonzero(cv2.Canny(photo, 50, 150)))] * 8


def test_an_object_that_was_busy_at_a_fork_says_so(python):
    message = python(
        program="""
        import os, threading, numpy as np, voxpix
        registration = voxpix.ndt.Registration(execution=voxpix.Execution("cpu"))
        entered = threading.Event()
        class NeverArrives:
            def __array__(self, *_, **__):
                entered.set()
                threading.Event().wait()
        threading.Thread(target=registration.set_target, args=[NeverArrives()], daemon=True).start()
        entered.wait()
        if os.fork() == 0:
            try:
                registration.align(np.ones((9, 3)))
            except RuntimeError as error:
                print(error, flush=True)
            os._exit(0)
        os.wait()
    """
    )
    assert "when the process forked" in message


class SideStream:
    """A stream that does not wait for the default one."""

    def __init__(self, library):
        self.module, self.is_torch = library.module, library.name == "torch"
        cuda = self.module.cuda
        self.stream = cuda.Stream() if self.is_torch else cuda.Stream(non_blocking=True)
        self.current = lambda: cuda.stream(self.stream) if self.is_torch else self.stream
        self.ballast = library.put(np.zeros(1 << 26, np.float32))

    def load(self):
        for _ in range(300):
            self.ballast += 1

    def is_busy(self):
        return not (self.stream.query() if self.is_torch else self.stream.done)


def test_work_is_ordered_on_a_side_stream_under_load(gpu_library, photos, sky, yard):
    put, get = gpu_library.put, gpu_library.get
    target, source = (each.astype(np.float32) for each in (yard.target, yard.source))
    values = photos[0], sky, target, source
    ready, late = [put(each) for each in values], [put(0 * each) for each in values]
    adder, registration = voxpix.add.Adder(), ndt.Registration()
    targets = voxpix.find_targets(sky)
    sides = SideStream(gpu_library), SideStream(gpu_library)

    def arrives(side, index):
        """An input that is right only after the load, and only until the next one."""
        late[index][...] = 0
        side.load()
        late[index][...] = ready[index]
        return late[index]

    for turn, side in enumerate(sides * 2):  # so the objects also change streams
        with side.current():
            edges = voxpix.canny(arrives(side, 0), 50, 150)
            flipped = voxpix.canny(late[0].T, 50, 150)
            late[0][...] = 0
            assert side.is_busy() or turn < 2, "after its first, a call must only queue its work"
            assert np.array_equal(get(edges), cv2.Canny(photos[0], 50, 150))
            assert np.array_equal(get(flipped), cv2.Canny(photos[0].T.copy(), 50, 150))
            assert voxpix.find_targets(arrives(side, 1)) == targets
            assert np.array_equal(
                get(adder.apply(arrives(side, 2))), target + np.float32([2, 3, 4])
            )
            registration.set_target(arrives(side, 2))
            assert yard.error(registration.align(arrives(side, 3)).pose) < 0.02


def test_a_captured_canny_outlasts_the_kept_objects(gpu_library, photos):
    image, side = gpu_library.put(photos[0]), SideStream(gpu_library)
    if side.is_torch:
        graph = side.module.cuda.CUDAGraph()
        with side.module.cuda.graph(graph):
            edges = voxpix.canny(image, 50, 150)
        replay = graph.replay
    else:
        with side.current():
            side.stream.begin_capture()
            edges = voxpix.canny(image, 50, 150)
            replay = side.stream.end_capture().launch
    voxpix.release_memory()
    image[...] = gpu_library.put(photos[1])
    replay()
    assert np.array_equal(gpu_library.get(edges), cv2.Canny(photos[1], 50, 150))


@pytest.mark.parametrize("gpu_library", ["cupy"], indirect=True)
def test_cupys_per_thread_stream(gpu_library, photos):
    shared = edge.Detector(edge.Parameters(50, 150))

    def work(photo):
        with gpu_library.module.cuda.Stream.ptds:
            return shared.detect(gpu_library.put(photo)).get()

    with ThreadPoolExecutor(3) as pool:
        for edges, photo in zip(pool.map(work, photos), photos, strict=True):
            assert np.array_equal(edges, cv2.Canny(photo, 50, 150))
