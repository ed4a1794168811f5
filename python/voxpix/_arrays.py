"""One face for the arrays of NumPy, PyTorch, CuPy and JAX. It imports none of the last three."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

from ._native import InvalidArgument

Shape = tuple[int, ...]
Like = TypeVar("Like")
"""An array of any of the four libraries. A result is of its kind, and on its device."""

HOST = -1
_PER_THREAD_STREAM = 2  # cudaStreamPerThread


class Array(ABC):
    """A caller's array, as a call needs it. `data` can be sliced and does arithmetic."""

    data: Any
    address: int
    shape: Shape
    strides: Shape
    """In bytes."""
    dtype: str
    device = HOST
    stream = 0
    stream_owner: object = None
    """Keeps the stream alive."""
    is_queued = False
    """Whether the stream orders the caller's later work, so that a call need not wait."""
    is_plain = True
    """Whether its numbers are aligned, and in this machine's byte order."""

    @abstractmethod
    def converted(self, data: Any, dtype: str) -> "Array":
        """A copy without gaps of `data`, which was computed from this array's."""

    @abstractmethod
    def allocate(self, shape: Shape, dtype: str) -> tuple[Any, int]:
        """A new array beside this one, and its address."""

    @abstractmethod
    def from_numpy(self, data: Any) -> Any:
        """A NumPy array's values, beside this one."""

    @abstractmethod
    def to_numpy(self, data: Any) -> Any:
        """The values of `data`, which was computed from this array's, on the host."""

    def result(self, data: Any) -> Any:
        """What the caller gets for a new array that is complete, or queued on the stream."""
        return data

    def why_read_only(self) -> str:
        """Empty if a call may write to it."""
        return ""

    def is_captured(self) -> bool:
        """Whether the stream is recording a CUDA graph."""
        return False


@cache
def _name(dtype: Any) -> str:
    return str(getattr(dtype, "name", dtype)).removeprefix("torch.")


class _OnHost(Array):
    """Any library's array in host memory, through a NumPy view."""

    def __init__(self, data: Any, wrap: Callable[[Any], Any] | None = None, fixed: str = ""):
        self.data = data = np.asarray(data)
        self.address, self.shape, self.strides = data.ctypes.data, data.shape, data.strides
        self.dtype = _name(data.dtype)
        self.is_plain = data.flags.aligned and data.dtype.isnative
        self._wrap, self._fixed = wrap, fixed

    def converted(self, data: Any, dtype: str) -> Array:
        return _OnHost(np.array(data, dtype, order="C"), self._wrap)

    def allocate(self, shape: Shape, dtype: str) -> tuple[Any, int]:
        data = np.empty(shape, dtype)
        return data, data.ctypes.data

    def from_numpy(self, data: Any) -> Any:
        return data

    to_numpy = from_numpy

    def result(self, data: Any) -> Any:
        return data if self._wrap is None else self._wrap(data)

    def why_read_only(self) -> str:
        return self._fixed or ("" if self.data.flags.writeable else "it is read-only")


_NEEDS_GRADIENT = "it requires a gradient"
_IMMUTABLE = "a JAX array never changes"


class _Torch(Array):
    is_queued = True

    def __init__(self, data: Any):
        self._torch = torch = sys.modules["torch"]
        self._needs_gradient = data.requires_grad
        self.data = data.detach() if self._needs_gradient else data
        self.address, self.shape = data.data_ptr(), tuple(data.shape)
        size, strides = data.element_size(), data.stride()
        self.strides = strides if size == 1 else tuple([size * step for step in strides])
        self.dtype = _name(data.dtype)
        self.device = data.get_device()
        # What PyTorch's own compiler calls. `current_stream` alone would double a call's cost.
        self.stream = torch._C._cuda_getCurrentRawStream(self.device)

    def converted(self, data: Any, dtype: str) -> Array:
        return _Torch(self.allocate(tuple(data.shape), dtype)[0].copy_(data))

    def allocate(self, shape: Shape, dtype: str) -> tuple[Any, int]:
        data = self.data.new_empty(shape, dtype=getattr(self._torch, dtype))
        return data, data.data_ptr()

    def from_numpy(self, data: Any) -> Any:
        return self._torch.from_numpy(data).to(self.data.device)

    def to_numpy(self, data: Any) -> Any:
        return data.cpu().numpy()

    def why_read_only(self) -> str:
        return _NEEDS_GRADIENT if self._needs_gradient else ""

    def is_captured(self) -> bool:
        return self.stream != 0 and self._torch.cuda.is_current_stream_capturing()


class _Cupy(Array):
    def __init__(self, data: Any):
        self._cupy = cupy = sys.modules["cupy"]
        self.data, memory = data, data.data
        self.address, self.shape, self.strides = memory.ptr, data.shape, data.strides
        self.dtype = _name(data.dtype)
        self.device = memory.device_id
        self.stream_owner = self._stream = cupy.cuda.get_current_stream(self.device)
        self.stream = self._stream.ptr
        # That handle names another stream in each thread, so no later call could follow it.
        self.is_queued = self.stream != _PER_THREAD_STREAM
        self.is_plain = self.address % data.itemsize == 0

    def converted(self, data: Any, dtype: str) -> Array:
        with self.data.device:
            return _Cupy(data.astype(dtype, order="C"))

    def allocate(self, shape: Shape, dtype: str) -> tuple[Any, int]:
        with self.data.device:
            data = self._cupy.ndarray(shape, dtype)
        return data, data.data.ptr

    def from_numpy(self, data: Any) -> Any:
        with self.data.device:
            return self._cupy.asarray(data)

    def to_numpy(self, data: Any) -> Any:
        return data.get()

    def is_captured(self) -> bool:
        return self.stream != 0 and self._stream.is_capturing()


class _Jax(Array):
    """JAX shows no stream, so a call waits for its input, and for its own work."""

    def __init__(self, data: Any):
        self._jax = sys.modules["jax"]
        self.data, self.shape = data.block_until_ready(), data.shape
        self.address = data.unsafe_buffer_pointer()
        self.strides = dense_strides(data.shape, data.dtype.itemsize)
        self.dtype = _name(data.dtype)
        (self._place,) = data.devices()
        self.device = self._place.local_hardware_id

    def converted(self, data: Any, dtype: str) -> Array:
        return _Jax(self._jax.numpy.array(data, dtype, copy=True))

    def allocate(self, shape: Shape, dtype: str) -> tuple[Any, int]:
        data = self._jax.numpy.zeros(shape, dtype, device=self._place).block_until_ready()
        return data, data.unsafe_buffer_pointer()

    def from_numpy(self, data: Any) -> Any:
        return self._jax.device_put(data, self._place)

    def to_numpy(self, data: Any) -> Any:
        return np.asarray(data)

    def why_read_only(self) -> str:
        return _IMMUTABLE


def dense_strides(shape: Shape, item_size: int) -> Shape:
    strides = [item_size]
    for length in reversed(shape):
        strides.append(strides[-1] * length)
    return tuple(reversed(strides[:-1]))


def _from_torch(data: Any) -> Array:
    if data.is_cuda:
        return _Torch(data)
    fixed = _NEEDS_GRADIENT if data.requires_grad else ""
    return _OnHost(data.detach().numpy(), sys.modules["torch"].from_numpy, fixed)


def _from_jax(data: Any) -> Array:
    jax = sys.modules["jax"]
    if isinstance(data, jax.core.Tracer):
        raise TypeError("voxpix needs an array's values, and got a tracer; call it outside jax.jit")
    place, *others = data.devices()
    if others:
        raise InvalidArgument(f"an array must lie on one device, not on {len(others) + 1}")
    if place.platform == "gpu":
        return _Jax(data)
    return _OnHost(data, partial(jax.device_put, device=place), _IMMUTABLE)


def _adapter_of(data: object) -> Callable[[Any], Array]:
    libraries = (
        ("torch", "Tensor", _from_torch),
        ("cupy", "ndarray", _Cupy),
        ("jax", "Array", _from_jax),
    )
    for library, name, adapter in libraries:
        if isinstance(data, getattr(sys.modules.get(library), name, ())):
            return adapter
    if hasattr(type(data), "__cuda_array_interface__"):
        raise TypeError(
            f"an array on the GPU must be PyTorch's, CuPy's or JAX's, not {type(data).__name__}; "
            "cupy.asarray converts it without a copy"
        )
    return _OnHost


_adapters: dict[type, Callable[[Any], Array]] = dict.fromkeys(
    (_OnHost, _Torch, _Cupy, _Jax), lambda array: array
)


def as_array(data: object) -> Array:
    """Anything that is not of the four libraries goes through `numpy.asarray`."""
    adapter = _adapters.get(type(data))
    if adapter is None:
        adapter = _adapters[type(data)] = _adapter_of(data)
    return adapter(data)
