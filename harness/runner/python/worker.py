"""The worker for a Python plug-in: `python worker.py RUNNER PLUGIN [FOLDER TO IMPORT FROM]`.

It hands the plug-in's functions to the runner through the structs of voxpix/plugin.h, so nothing
depends on this Python's version. The voxpix program holds this text.
"""

from __future__ import annotations

import ctypes as c
import faulthandler
import importlib.metadata
import importlib.util
import inspect
import os
import signal
import symtable
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

try:
    import numpy as np
except ModuleNotFoundError:
    sys.exit(f"{sys.executable} has no NumPy; install it, or set PYTHON to a Python that has it")

OK, DECLINED, FAILED, OUT_OF_MEMORY = range(4)
GPU, THREADED, INEXACT = 1, 4, 8
ON_HOST, ON_CUDA = 1, 2
UINT, FLOAT, OTHER_TYPE = 1, 2, 6
OPERATIONS = ("add", "edge", "ndt", "track", "lcm")
Step = Callable[[], None]


class Array(c.Structure):
    _fields_ = [
        ("data", c.c_void_p),
        ("device_type", c.c_int32),
        ("device_id", c.c_int32),
        ("ndim", c.c_int32),
        ("type_code", c.c_uint8),
        ("type_bits", c.c_uint8),
        ("type_lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    ]


class Parameter(c.Structure):
    _fields_ = [
        ("name", c.c_char_p),
        ("text", c.c_char_p),
        ("numbers", c.POINTER(c.c_double)),
        ("count", c.c_int32),
    ]


class Call(c.Structure):
    _fields_ = [
        ("operation", c.c_char_p),
        ("arrays", c.POINTER(Array)),
        ("array_count", c.c_int32),
        ("parameters", c.POINTER(Parameter)),
        ("parameter_count", c.c_int32),
        ("threads", c.c_int32),
        ("tuning", c.c_int32),
        ("stream", c.c_void_p),
        ("explain", c.CFUNCTYPE(None, c.c_void_p, c.c_char_p)),
    ]


Run = c.CFUNCTYPE(c.c_int32, c.c_void_p, c.c_void_p)
Create = c.CFUNCTYPE(c.c_int32, c.c_void_p, c.c_void_p, c.c_void_p)
Destroy = c.CFUNCTYPE(None, c.c_void_p)


class Variant(c.Structure):
    _fields_ = [
        ("version", c.c_int32),
        ("operations", c.c_char_p),
        ("run", Run),
        ("flags", c.c_uint32),
        ("create", Create),
        ("destroy", Destroy),
        ("tunings", c.POINTER(c.c_int32)),
        ("tuning_count", c.c_int32),
        ("parameters", c.c_char_p),
        ("about", c.c_char_p),
        ("versions", c.c_char_p),
        ("name", c.c_char_p),
        ("user", c.c_void_p),
    ]


class DeviceArray:
    """For a plug-in that has not imported CuPy. PyTorch and Numba take it as it is."""

    def __init__(self, interface: dict[str, Any]) -> None:
        self.__cuda_array_interface__ = interface
        self.shape, self.strides = interface["shape"], interface["strides"]
        self.dtype = np.dtype(interface["typestr"])


def view(array: Array, frame: int | None = None) -> Any:
    """The whole array or one frame of it, without a copy."""
    size = array.type_bits // 8
    shape = tuple(array.shape[: array.ndim])
    strides = tuple(size * step for step in array.strides[: array.ndim])
    address = array.data or 0
    if frame is not None:
        address, shape, strides = address + frame * strides[0], shape[1:], strides[1:]
    kind = "f" if array.type_code == FLOAT else "u"
    interface = {"shape": shape, "strides": strides, "data": (address, False), "version": 3}
    interface["typestr"] = np.dtype(f"{kind}{size}").str
    if array.device_type == ON_HOST:
        return np.asarray(SimpleNamespace(__array_interface__=interface))
    cupy = sys.modules.get("cupy")
    return cupy.asarray(DeviceArray(interface)) if cupy else DeviceArray(interface)


def on_host(result: Any) -> Any:
    if hasattr(result, "__cuda_array_interface__"):
        result = result.cpu() if hasattr(result, "cpu") else result.get()
    return np.asarray(result)


def require_shape(found: tuple[int, ...], wanted: tuple[int, ...]) -> None:
    if tuple(found) not in (wanted, (*wanted, 1)):
        raise ValueError(f"the result has the shape {tuple(found)}, and must have {wanted}")


def plane(interface: dict[str, Any], device_type: int) -> Array:
    """An array's frames as one array of rows."""
    kind = np.dtype(interface["typestr"])
    shape, strides = interface["shape"], interface.get("strides")
    steps = [step // kind.itemsize for step in strides[-2:]] if strides else [shape[-1], 1]
    pair = c.c_int64 * 2
    code = UINT if kind == np.uint8 else OTHER_TYPE
    rows = shape[-2] * (shape[0] if len(shape) == 3 else 1)
    layout = code, 8 * kind.itemsize, 1, pair(rows, shape[-1]), pair(*steps)
    return Array(interface["data"][0], device_type, 0, 2, *layout)


def storing(runner: c.CDLL, out: Any) -> Callable[[Any], None]:
    """Puts a mask into `out`. Bytes keep their values, and other types become 0 and 255."""
    shape = tuple(out.shape)

    def as_bytes(result: Any) -> Any:
        mask = on_host(result)
        require_shape(mask.shape, shape)
        mask = mask.reshape(shape)
        return mask if mask.dtype == np.uint8 else (mask != 0).view(np.uint8) * np.uint8(255)

    if isinstance(out, np.ndarray):
        return lambda result: None if result is out else np.copyto(out, as_bytes(result))
    to = plane(out.__cuda_array_interface__, ON_CUDA)

    def store_on_device(result: Any) -> None:
        if result is out:
            return
        if interface := getattr(result, "__cuda_array_interface__", None):
            require_shape(interface["shape"], shape)
            strides = interface.get("strides")
            interface = {**interface, "shape": shape, "strides": strides and strides[: len(shape)]}
            source = plane(interface, ON_CUDA)
        else:
            result = np.ascontiguousarray(as_bytes(result))
            source = plane(result.__array_interface__, ON_HOST)
        if failure := runner.voxpix_store(c.byref(to), c.byref(source)):
            raise RuntimeError(failure.decode())

    return store_on_device


def case_of(call: Call) -> SimpleNamespace:
    """What `make_<operation>` is given."""
    case = SimpleNamespace(threads=call.threads, tuning=call.tuning)
    for parameter in call.parameters[: call.parameter_count]:
        numbers = parameter.numbers[: parameter.count] if parameter.count else []
        value = numbers[0] if len(numbers) == 1 and not parameter.name.endswith(b"s") else numbers
        setattr(case, parameter.name.decode(), parameter.text.decode() if parameter.text else value)
    if call.operation == b"ndt":
        case.target = view(call.arrays[0]) if case.fixed_target else None
    return case


class Plugin:
    def __init__(self, runner: c.CDLL, module: ModuleType) -> None:
        self.runner, self.module = runner, module
        self.function: Any = None
        self.steps: dict[int, list[Step]] = {0: []}

    def create(self, _variant: int, address: int, _state: int) -> None:
        call = Call.from_address(address)
        name = call.operation.decode()
        make = getattr(self.module, f"make_{name}", None)
        if name == "track" and not make:  # its state is in the module, and each pass starts anew
            self.module = load(Path(self.module.__file__ or ""))
        self.function = make(case_of(call)) if make else getattr(self.module, name)
        self.steps = {0: [], address: list(self.bind(call))}

    def run(self, _state: int, address: int) -> None:
        if address not in self.steps:
            self.steps[address] = list(self.bind(Call.from_address(address)))
        for step in self.steps[address]:
            step()

    def destroy(self, _state: int) -> None:
        self.function, self.steps = None, {0: []}

    def bind(self, call: Call) -> Iterator[Step]:
        """Makes the views once, so that the clock sees little but the plug-in's function."""
        function, case, arrays = self.function, case_of(call), call.arrays
        if call.operation == b"add":
            points, offset = view(arrays[0]), np.array(case.offset, np.float32)
            yield lambda: function(points, offset)
        elif call.operation in (b"ndt", b"track"):
            *inputs, pose = map(view, arrays[: call.array_count])

            def align() -> None:
                found = on_host(function(*inputs))
                require_shape(found.shape, (4, 4))
                pose[...] = found

            yield align
        else:
            settings = (case.low, case.high, bool(case.l2)) if call.operation == b"edge" else ()
            batched = getattr(self.module, "BATCHED", False)
            for frame in [None] if batched else range(arrays[0].shape[0]):
                yield self.bind_frame(view(arrays[0], frame), settings, view(arrays[1], frame))

    def bind_frame(self, image: Any, settings: tuple[Any, ...], out: Any) -> Step:
        function, store = self.function, storing(self.runner, out)
        keywords = {}
        with suppress(ValueError):  # a compiled function may have no signature
            keywords = {"out": out} if "out" in inspect.signature(function).parameters else {}
        return lambda: store(function(image, *settings, **keywords))


def guarded(function: Callable[..., None]) -> Callable[..., int]:
    """Turns an exception into a status, with the plug-in's own part of the traceback."""

    def call(first: int, address: int, *rest: int) -> int:
        try:
            function(first, address, *rest)
            return OK
        except NotImplementedError as error:
            status, reason = DECLINED, str(error) or "it does not handle this input"
        except BaseException as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = traceback.format_list([f for f in frames if f.filename != "<string>"])
            reason = "".join(lines + traceback.format_exception_only(type(error), error)).strip()
            status = OUT_OF_MEMORY if isinstance(error, MemoryError) else FAILED
        Call.from_address(address).explain(address, reason.encode(errors="replace"))
        return status

    return call


def versions() -> str:
    found = {"python": sys.version.split()[0]}
    for name, module in list(sys.modules.items()):
        if "." in name or name.startswith("_") or name in getattr(sys, "stdlib_module_names", ()):
            continue
        with suppress(Exception):
            found[name] = str(vars(module).get("__version__") or importlib.metadata.version(name))
    return ",".join(f"{name}={version}" for name, version in sorted(found.items()))


def describe(plugin: Plugin, operation: str) -> Variant:
    def setting(name: str, default: Any) -> Any:
        return getattr(plugin.module, name, default)

    device = setting("DEVICE", "cpu")
    if device not in ("cpu", "cuda"):
        sys.exit(f'DEVICE must be "cpu" or "cuda", not {device!r}')
    flags = GPU * (device == "cuda") + THREADED * bool(setting("THREADED", False))
    tunings = list(setting("TUNINGS", []))
    return Variant(
        version=1,
        operations=operation.encode(),
        run=Run(guarded(plugin.run)),
        flags=flags + INEXACT * (not setting("EXACT", True)),
        create=Create(guarded(plugin.create)),
        destroy=Destroy(plugin.destroy),
        tunings=(c.c_int32 * len(tunings))(*tunings),
        tuning_count=len(tunings),
        parameters=",".join(setting("PARAMETERS", [])).encode(),
        about=str(setting("ABOUT", "")).encode(),
        versions=versions().encode(),
    )


def load(file: Path) -> ModuleType:
    """Under a name of its own, so that a plug-in may be named after the package that it calls."""
    spec = importlib.util.spec_from_file_location("voxpix_plugin", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def operations_of(module: ModuleType, file: Path) -> list[str]:
    """A library's function of such a name, as `from numpy import *` brings, is not an entry."""
    symbols = symtable.symtable(importlib.util.decode_source(file.read_bytes()), str(file), "exec")
    named = {s.get_name() for s in symbols.get_symbols() if s.is_assigned() or s.is_imported()}

    def is_entry(name: str) -> bool:
        if not callable(function := getattr(module, name, None)):
            return False
        for key, other in list(sys.modules.items()):
            if other is not module and getattr(other, "__dict__", {}).get(name) is function:
                is_installed = "-packages/" in str(getattr(other, "__file__", ""))
                if key in ("math", "operator", "numpy") or (is_installed and name not in named):
                    return False
        return True

    return [name for name in OPERATIONS if hasattr(module, f"make_{name}") or is_entry(name)]


def main(runner_file: str, plugin_file: str, *neighbours: str) -> None:
    channel = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR1)  # which the parent sends after a time-out
    sys.dont_write_bytecode = True
    sys.path[:] = [folder for folder in sys.path if folder] + list(neighbours)

    module = load(Path(plugin_file))
    runner = c.CDLL(runner_file)
    runner.voxpix_store.restype = c.c_char_p
    plugin = Plugin(runner, module)
    names = operations_of(module, Path(plugin_file))
    variants = [describe(plugin, name) for name in names]
    empty_call = Run(guarded(lambda state, _: plugin.run(state, 0)))
    runner.voxpix_serve(channel, (Variant * len(names))(*variants), len(names), empty_call)


if __name__ == "__main__":
    main(*sys.argv[1:])
