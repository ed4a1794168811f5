import json

import numpy as np
import pytest
import tifffile

COUNTS = np.random.default_rng(2).integers(7000, 9000, (80, 96)).astype(np.uint16)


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
