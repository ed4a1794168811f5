import random
import struct
import zlib

import pytest
from PIL import Image


def png(width, height, depth, colour_type, rows, *extras):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = struct.pack(">2I5B", width, height, depth, colour_type, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    chunks = [(b"IHDR", header), *extras, (b"IDAT", pixels), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*each) for each in chunks)


def facts(found):
    return [found[key] for key in ("width", "height", "bits", "min", "max")]


@pytest.fixture
def jpeg(voxpix, saved, tmp_path):
    """16 pixels wide and 8 high."""
    voxpix("edge", saved("a.pgm", b"P5 16 8 255 " + bytes(range(128))), "-o", tmp_path / "a.jpg")
    return (tmp_path / "a.jpg").read_bytes()


def test_sixteen_bits_stay_sixteen(saved, info):
    file = saved("热 图.PNG", png(2, 1, 16, 0, [struct.pack(">2H", 300, 16000)]))
    assert facts(info(file)) == [2, 1, 16, 300, 16000]


def test_colour_becomes_grey(saved, info):
    file = saved("a.png", png(2, 1, 8, 2, [bytes([255, 0, 0, 0, 0, 255])]))
    assert facts(info(file)) == [2, 1, 8, 29, 76]


def test_exif_rotation_is_honoured(jpeg, saved, info):
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
    turned = jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + jpeg[2:]
    assert facts(info(saved("turned.jpg", turned)))[:2] == [8, 16]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.png", b"", "empty"),
        ("words.png", b"not a picture", "not an image"),
        ("short.png", png(64, 64, 8, 0, [bytes(range(64))] * 64)[:-30], "cut short"),
        ("short.pgm", b"P5 16 8 255 " + bytes(100), "cut short"),
        ("promise.png", png(32000, 32000, 16, 0, [bytes(9)]), "promises"),
        ("promise.pgm", b"P5 32000 32000 65535 " + bytes(9), "promises"),
        ("limit.pgm", b"P5 40000 40000 255 " + bytes(9), "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_image_gets_its_name_and_the_cause(name, content, cause, saved, refusal):
    assert cause in refusal(saved(name, content)).partition(name)[2]


def test_a_jpeg_that_is_cut_short_is_not_padded_with_grey(jpeg, saved, refusal):
    assert "cut short" in refusal(saved("short.jpg", jpeg[:-4]))


def test_a_flat_webp_is_not_taken_for_cut_short(tmp_path, info):
    Image.new("L", (8200, 8200), 7).save(tmp_path / "flat.webp", lossless=True, method=0)
    assert facts(info(tmp_path / "flat.webp")) == [8200, 8200, 8, 7, 7]


def test_further_pages_are_not_left_out_silently(tmp_path, voxpix):
    first, *others = (Image.new("L", (4, 4), grey) for grey in (1, 2, 3))
    first.save(tmp_path / "stack.tif", save_all=True, append_images=others)
    assert "only the first of its 3 pages" in voxpix("info", tmp_path / "stack.tif").stderr


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.webp", "a.jp2", "a.j2k"])
def test_a_transparent_ground_is_white(name, tmp_path, voxpix):
    drawing = Image.new("RGBA", (8, 8))
    drawing.putpixel((3, 3), (0, 0, 0, 255))
    drawing.save(tmp_path / name, lossless=True)
    Image.alpha_composite(Image.new("RGBA", (8, 8), "white"), drawing).save(tmp_path / "white.png")
    edges = []
    for file in (name, "white.png"):
        voxpix("edge", tmp_path / file, "-o", tmp_path / "edges.pgm")
        edges.append((tmp_path / "edges.pgm").read_bytes()[-64:])
    assert edges[0] == edges[1] and edges[0].count(255) == 8


@pytest.mark.parametrize("name", ["a.tif", "a.webp"])
def test_other_formats_are_turned_too(name, tmp_path, info):
    exif = Image.Exif()
    exif[0x112] = 6
    Image.new("RGB", (16, 8)).save(tmp_path / name, exif=exif)
    assert facts(info(tmp_path / name))[:2] == [8, 16]


@pytest.mark.parametrize("mode", ["P", "RGB"])
def test_a_png_without_alpha_may_name_a_transparent_colour(mode, tmp_path, voxpix):
    drawing = Image.new("RGB", (8, 8))
    drawing.putpixel((3, 3), (255, 255, 255))
    drawing = drawing.convert(mode)
    drawing.save(tmp_path / "opaque.png")
    drawing.save(tmp_path / "clear.png", transparency=drawing.getpixel((0, 0)))
    for name, edges in ("opaque.png", 8), ("clear.png", 0):
        voxpix("edge", tmp_path / name, "-o", tmp_path / "edges.pgm")
        assert (tmp_path / "edges.pgm").read_bytes()[-64:].count(255) == edges


@pytest.fixture
def edges(voxpix, tmp_path):
    def find(file):
        assert voxpix("edge", file, "-o", tmp_path / "edges.pgm").returncode == 0
        return (tmp_path / "edges.pgm").read_bytes()

    return find


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_transparent_png_is_turned_like_an_opaque_one(orientation, tmp_path, edges):
    exif = Image.Exif()
    exif[0x112] = orientation
    for name, ground in ("clear.png", (0, 0, 0, 0)), ("white.png", "white"):
        drawing = Image.new("RGBA", (16, 8), ground)
        drawing.putpixel((3, 2), (0, 0, 0, 255))
        drawing.save(tmp_path / name, exif=exif)
    assert edges(tmp_path / "clear.png") == edges(tmp_path / "white.png")


@pytest.mark.parametrize(
    ("depth", "ground", "drawn"),
    [(2, b"\x55\x55", b"\x54\x55"), (8, b"\1" * 8, b"\1\1\1\0\1\1\1\1")]
    + [(16, b"\0\1" * 8, b"\0\1" * 3 + b"\0\0" + b"\0\1" * 4)],
)
def test_a_transparent_grey_is_white(depth, ground, drawn, saved, edges):
    rows = [ground] * 3 + [drawn] + [ground] * 4
    file = saved("a.png", png(8, 8, depth, 0, rows, (b"tRNS", b"\0\1")))
    assert edges(file).count(255) == 8


@pytest.mark.parametrize(
    ("dot", "ground"), [(b"\0\0\0\xff", bytes(4)), (bytes(4), b"\xff\xff\xff\0")]
)
def test_a_bmp_has_alpha_unless_it_is_all_zero(dot, ground, saved, edges):
    header = struct.pack("<3I2i2HI20x", 0, 122, 108, 8, 8, 1, 32, 3)
    masks = struct.pack("<4I52x", 0xFF0000, 0xFF00, 0xFF, dot[3] << 24)
    file = saved("a.bmp", b"BM" + bytes(4) + header + masks + ground * 27 + dot + ground * 36)
    assert edges(file).count(255) == 8


@pytest.mark.parametrize("name", ["a.png", "a.webp"])
def test_an_animation_is_named(name, tmp_path, refusal):
    first, *others = (Image.new("L", (4, 4), grey) for grey in (0, 100, 200))
    first.save(tmp_path / name, save_all=True, append_images=others)
    assert "it is an animation" in refusal(tmp_path / name, "lcm")


def test_a_jpeg_2000_in_grey_with_alpha_is_not_called_damaged(tmp_path, refusal):
    Image.new("LA", (8, 8)).save(tmp_path / "a.jp2")
    assert "grey with alpha" in refusal(tmp_path / "a.jp2")


@pytest.fixture
def photo(tmp_path):
    noise = Image.frombytes("L", (64, 64), random.Random(1).randbytes(64 * 64))
    noise.save(tmp_path / "photo.jpg")
    return (tmp_path / "photo.jpg").read_bytes()


def test_a_jpeg_whose_decoder_ends_early_is_damaged(photo, saved, refusal):
    repeated = photo[:1500] + photo[1000:]
    assert "damaged: Corrupt JPEG data" in refusal(saved("a.jpg", repeated))


@pytest.mark.parametrize(
    ("marker", "padding"),
    [(b"\xff\xd9", b"camera's end"), (b"\xff\xd9", bytes(500)), (b"\xff\xdb", b"maker" * 20)],
    ids=["few", "zeros", "header"],
)
def test_a_padded_jpeg_is_read_with_a_word(marker, padding, photo, saved, edges, voxpix):
    file = saved("padded.jpg", photo.replace(marker, padding + marker, 1))
    assert edges(file) == edges(saved("a.jpg", photo))
    assert "extraneous bytes" in voxpix("info", file).stderr


def test_running_out_of_memory_is_named(saved, refusal, program, tmp_path):
    if b"__asan_init" in program.read_bytes():
        pytest.skip("the sanitizer allows no cap on memory")
    file = saved("a.png", png(16000, 16000, 8, 0, [bytes(16000)] * 16000))
    outputs = ["-o", tmp_path / "edges.png", "--dx", tmp_path / "dx.tif"]
    assert "not enough memory" in refusal(file, "edge", *outputs)
