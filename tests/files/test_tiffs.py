import json
import struct

import numpy as np
import pytest
import tifffile

COUNTS = np.random.default_rng(2).integers(7000, 9000, (80, 96)).astype(np.uint16)
BYTES = (COUNTS // 64).astype(np.uint8)


@pytest.fixture
def tiff(tmp_path):
    def save(pixels, **options):
        tifffile.imwrite(tmp_path / "a.tif", pixels, **options)
        return tmp_path / "a.tif"

    return save


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (COUNTS, {"byteorder": ">", "rowsperstrip": 7}),
        (COUNTS, {"tile": (32, 64), "compression": "zlib"}),
        (COUNTS, {"bigtiff": True}),
        (COUNTS, {"description": "ImageJ=1.53\nimages=5\n", "metadata": None}),
        (np.dstack([COUNTS] * 3), {"photometric": "rgb"}),
        (COUNTS.astype(np.int16) - 8000, {}),
        (COUNTS.astype(np.uint32) * 1000, {}),
        (COUNTS.astype(np.float32) / 64 - 120, {}),
    ],
)
def test_values_are_kept(pixels, options, tiff, info):
    found = info(tiff(pixels, **options))
    assert (found["height"], found["width"]) == COUNTS.shape
    assert [found["min"], found["max"]] == [pixels.min(), pixels.max()]


@pytest.mark.parametrize("pixels", [BYTES, COUNTS])
def test_min_is_white_is_inverted(pixels, tiff, info):
    found = info(tiff(~pixels, photometric="miniswhite"))
    assert [found["min"], found["max"]] == [pixels.min(), pixels.max()]


def test_colour_planes_from_other_writers_are_read(tiff, info):
    planes = np.stack([BYTES] * 3)
    found = info(tiff(planes, photometric="rgb", planarconfig="separate", software="GIMP"))
    assert [found["min"], found["max"]] == [BYTES.min(), BYTES.max()]


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
def test_a_fourth_band_with_no_tag_is_alpha_as_opencv_writes_it(kind, tiff, voxpix, tmp_path):
    drawing = np.zeros((8, 8, 4), kind)
    drawing[3, 3, 3] = np.iinfo(kind).max
    file = tiff(drawing, photometric="rgb", byteorder="<")
    extra_samples, sample_format = (
        struct.pack("<2HIH", 338, 3, 1, 2),
        struct.pack("<2HIH", 339, 3, 1, 1),
    )
    assert extra_samples in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(extra_samples, sample_format))
    assert json.loads(voxpix("edge", file, "-o", tmp_path / "e.png", "--json").stdout)["edges"] == 8


def test_packed_counts_are_not_rescaled(tiff, info):
    bits = np.unpackbits((COUNTS // 4).astype(">u2").view("u1")).reshape(-1, 16)[:, 4:]
    file = tiff(np.packbits(bits).reshape(80, 144))
    with tifffile.TiffFile(file, mode="r+b") as opened:
        opened.pages[0].tags["BitsPerSample"].overwrite(12)
        opened.pages[0].tags["ImageWidth"].overwrite(96)
    found = info(file)
    assert [found["min"], found["max"]] == [COUNTS.min() // 4, COUNTS.max() // 4]


@pytest.mark.parametrize(
    ("pixels", "options", "cause"),
    [
        (
            np.stack([COUNTS] * 3),
            {"photometric": "rgb", "planarconfig": "separate"},
            "3 separate bands",
        ),
        (
            np.dstack([COUNTS] * 5),
            {"photometric": "minisblack", "planarconfig": "contig"},
            "5 bands",
        ),
        (np.stack([BYTES] * 3), {"photometric": "rgb", "planarconfig": "separate"}, "3 separate"),
        (np.stack([BYTES] * 4), {"photometric": "rgb", "planarconfig": "separate"}, "4 separate"),
        (np.dstack([BYTES] * 4), {"photometric": "rgb", "extrasamples": [0]}, "4 bands"),
        (np.stack([COUNTS] * 5), {"imagej": True, "truncate": True}, "stack in a single page"),
        (np.stack([COUNTS] * 2), {"truncate": True}, "stack in a single page"),
        (np.stack([COUNTS] * 5), {"volumetric": True}, "5 slices"),
        (COUNTS, {"colormap": np.zeros((3, 65536), np.uint16)}, "16-bit palette"),
        (COUNTS.astype(np.float32), {"photometric": "miniswhite"}, "min-is-white"),
    ],
)
def test_a_layout_in_doubt_is_named(pixels, options, cause, tiff, refusal):
    assert cause in refusal(tiff(pixels, **options))


@pytest.mark.parametrize("place", [0.2, 0.5, 0.8])
def test_damage_inside_compressed_pixels_is_found(place, tiff, refusal):
    file = tiff(COUNTS, compression="zlib")
    content = bytearray(file.read_bytes())
    at = int(len(content) * place)
    content[at : at + 64] = bytes(64)
    file.write_bytes(content)
    assert "damaged" in refusal(file)


@pytest.mark.parametrize("flags", [[], ["--method", "mpcm", "-k", 10]])
def test_each_page_of_a_stack_is_a_frame(flags, tiff, voxpix):
    stack = np.random.default_rng(1).normal(20, 0.05, (5, 80, 96)).astype(np.float32)
    for page in range(5):
        stack[page, 29:32, 19 + 10 * page : 22 + 10 * page] += 5
    frames = json.loads(voxpix("lcm", tiff(stack), "--json", *flags).stdout)
    found = [(frame["page"], *(round(each["x"]) for each in frame["targets"])) for frame in frames]
    assert found == [(1, 20), (2, 30), (3, 40), (4, 50), (5, 60)]
