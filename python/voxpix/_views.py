"""Arrays as the library's views of images and points, copied only if their layout demands it."""

from functools import lru_cache
from math import prod

from ._arrays import HOST, Array, Shape, dense_strides
from ._native import InvalidArgument

View = tuple[int, bool, Shape]
"""The address, whether it is on the GPU, and the layout."""

_SIZES = {"uint8": 1, "uint16": 2, "float32": 4}
_MAX_COLUMNS = 16


def _is_colour(shape: Shape) -> bool:
    return len(shape) > 2 and shape[-1] == 3


def _frames_shape(shape: Shape, name: str) -> Shape:
    if len(shape) < 2 or 0 in shape:
        raise InvalidArgument(
            f"{name} must have the shape (height, width), or (..., height, width) for a batch, "
            f"with at least one pixel, not {shape}"
        )
    return shape[:-1] if len(shape) > 2 and shape[-1] in (1, 3) else shape


@lru_cache(maxsize=256)
def _image_layout(shape: Shape, strides: Shape, channel_size: int, name: str) -> Shape | None:
    """Width, height, frames, pixel size, pitch and frame stride, if a view can describe it."""
    *batch, height, width = _frames_shape(shape, name)
    *batch_strides, pitch, step = strides[: len(batch) + 2]
    size = channel_size * (3 if _is_colour(shape) else 1)
    if _is_colour(shape) and strides[-1] != channel_size:
        return None
    if height == 1:
        pitch = width * size
    # The stride of an axis of one is arbitrary. The others must step evenly through the frames.
    axes = [
        (length, stride) for length, stride in zip(batch, batch_strides, strict=True) if length > 1
    ]
    frame_stride = axes[-1][1] if axes else height * pitch
    even = dense_strides(tuple(length for length, _ in axes), frame_stride)
    if (
        (step != size and width > 1)
        or pitch < width * size
        or frame_stride < (height - 1) * pitch + width * size
        or tuple(stride for _, stride in axes) != even
        or (pitch | frame_stride) % channel_size
    ):
        return None
    return width, height, prod(batch), size, pitch, frame_stride


def _view(image: Array, name: str) -> tuple[Array, View]:
    layout = _image_layout(image.shape, image.strides, _SIZES[image.dtype], name)
    if layout is None or not image.is_plain:
        return _view(image.converted(image.data, image.dtype), name)
    return image, (image.address, image.device != HOST, layout)


def view_image(image: Array) -> tuple[Array, View, Shape]:
    """Grey or colour. Returns the array that holds its pixels, the view, and a result's shape."""
    shape = image.shape
    if image.dtype not in ("uint8", "uint16"):
        raise TypeError(f"image must be an array of uint8 or uint16, not {_describe(image)}")
    if len(shape) > 2 and shape[-1] == 4:
        raise InvalidArgument(
            f"image must be grey or have 3 channels, but its shape {shape} has 4 channels; "
            "leave out the alpha, as with image[..., :3]"
        )
    pixels, view = _view(image, "image")
    return pixels, view, shape[:-1] if _is_colour(shape) else shape


def view_frames(frames: Array, name: str) -> tuple[Array, View]:
    """Infrared frames. Returns the array that holds their pixels, and the view."""
    shape = frames.shape
    if frames.dtype in ("int16", "float16", "float64"):
        frames = frames.converted(frames.data, "float32")
    if frames.dtype not in _SIZES:
        raise TypeError(
            f"{name} must be an array of uint8, uint16, int16 or floats, not {_describe(frames)}"
        )
    if len(shape) > 2 and shape[-1] in (3, 4):
        raise InvalidArgument(
            f"{name} must be grey, but its shape {shape} has {shape[-1]} channels; "
            "convert it first, as with cv2.cvtColor"
        )
    return _view(frames, name)


def batch_shape(image: Array) -> Shape:
    return _frames_shape(image.shape, "image")[:-2]


def check_cloud(cloud: Array, name: str) -> None:
    if cloud.dtype not in ("float32", "float64"):
        raise TypeError(f"{name} must be an array of float32 or float64, not {_describe(cloud)}")
    shape = cloud.shape
    if len(shape) != 2 or not 3 <= shape[1] <= _MAX_COLUMNS:
        hint = "; transpose it" if len(shape) == 2 and shape[0] in (3, 4) else ""
        raise InvalidArgument(
            f"{name} must have the shape (points, 3), or up to {_MAX_COLUMNS} columns that start "
            f"with x, y and z, not {shape}{hint}"
        )


def view_points(cloud: Array) -> tuple[Array, View]:
    """The view of a checked cloud, after the array that holds its floats."""
    size, (stride, step) = cloud.shape[0], cloud.strides
    if size < 2:
        stride = 12
    if cloud.dtype != "float32" or not cloud.is_plain or step != 4 or stride < 12 or stride % 4:
        cloud, stride = cloud.converted(cloud.data[:, :3], "float32"), 12
    return cloud, (cloud.address, cloud.device != HOST, (size, stride))


def _describe(array: Array) -> str:
    if array.dtype == "object" and array.shape == ():
        return type(array.data.item()).__name__  # such as the None of a failed cv2.imread
    return array.dtype
