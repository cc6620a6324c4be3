import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest

GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
CHANNELS = {GREY: 1, RGB: 3, PALETTE: 1, GREY_ALPHA: 2, RGBA: 4}
SIGNATURE = b"\x89PNG\r\n\x1a\n"
# Each pass of Adam7: its first column and row, and its steps along them.
ADAM7 = [
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
]
HEIGHT, WIDTH = 9, 11


def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def save_png(path, pixels, colour, bits=8, interlaced=False, extra=b""):
    """Writes (height, width, channels) as the PNG specification says, with no filtering."""
    data = b""
    for x, y, across, down in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        for row in pixels[y::down, x::across]:
            digits = row.reshape(-1, 1) >> np.arange(bits - 1, -1, -1) & 1
            data += b"\0" + np.packbits(digits).tobytes() if row.size else b""
    header = struct.pack(">IIBBBBB", *pixels.shape[1::-1], bits, colour, 0, 0, interlaced)
    body = chunk(b"IHDR", header) + extra + chunk(b"IDAT", zlib.compress(data))
    Path(path).write_bytes(SIGNATURE + body + chunk(b"IEND", b""))


def load_png(path):
    """Reads a file whose rows have no filter, or the one that subtracts the row above."""
    file, at, data = Path(path).read_bytes(), len(SIGNATURE), b""
    width, height, bits, colour = struct.unpack(">IIBB", file[16:26])
    while at < len(file):
        size, name = struct.unpack(">I4s", file[at : at + 8])
        data += file[at + 8 : at + 8 + size] if name == b"IDAT" else b""
        at += size + 12
    rows = np.frombuffer(zlib.decompress(data), "u1").reshape(height, -1).copy()
    assert set(rows[:, 0]) <= {0, 2}
    for y in range(1, height):
        rows[y, 1:] += rows[y - 1, 1:] * (rows[y, 0] == 2)
    pixels = np.frombuffer(rows[:, 1:].tobytes(), f">u{bits // 8}")
    return pixels.reshape(height, width, CHANNELS[colour])


def noise(limit, *shape):
    return np.random.default_rng(limit).integers(0, limit, shape)


def copier(shoal, source="sampler2D", target="rgba32f) writeonly uniform image2D"):
    return shoal.glsl(
        f"uniform {source} a; layout({target} b;",
        "ivec2 at = ivec2(gl_GlobalInvocationID); imageStore(b, at, texelFetch(a, at, 0));",
    )


def copy(shoal, kernel, source, out, run=None):
    size = f"b=zeros:{WIDTH}x{HEIGHT}"
    line = ["run", kernel, "--threads", f"{WIDTH},{HEIGHT}", f"a={source}", size, "--out"]
    return (run or shoal)(*line, f"b={out}")


def keep(shoal, layout, source, out, status=0):
    """Passes a file through a storage image of the given type, and gives the messages."""
    kernel = shoal.glsl(f"layout({layout} a;")
    return shoal.call(
        status, ["run", kernel, "--threads", "1", f"a={source}", "--out", f"a={out}"]
    )[1]


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize(
    ("colour", "bits"),
    [(GREY, 1), (GREY, 4), (GREY, 16), (GREY_ALPHA, 8), (RGB, 8), (RGB, 16), (RGBA, 8), (RGBA, 16)],
)
def test_every_kind_of_png_reaches_a_texture_with_all_its_bits(shoal, colour, bits, interlaced):
    pixels = noise(1 << bits, HEIGHT, WIDTH, CHANNELS[colour])
    gamma = chunk(b"gAMA", struct.pack(">I", 100000))
    save_png("é in.PNG", pixels, colour, bits, interlaced, gamma)
    copy(shoal, copier(shoal), "é in.PNG", "b.npy")
    expected = np.ones((HEIGHT, WIDTH, 4))
    fractions = pixels / ((1 << bits) - 1)
    expected[..., :3] = fractions[..., : 3 if colour & RGB else 1]
    if colour & GREY_ALPHA:
        expected[..., 3] = fractions[..., -1]
    np.testing.assert_allclose(np.load("b.npy"), expected, atol=1e-6)


@pytest.mark.parametrize("bits", [2, 8])
def test_a_palette_gives_its_colours_and_transparency(shoal, bits):
    table, indices = noise(256, 4, 4).astype("u1"), noise(4, HEIGHT, WIDTH, 1)
    extra = chunk(b"PLTE", table[:, :3].tobytes()) + chunk(b"tRNS", table[:, 3].tobytes())
    save_png("in.png", indices, PALETTE, bits, extra=extra)
    copy(shoal, copier(shoal, target="rgba8) writeonly uniform image2D"), "in.png", "out.png")
    np.testing.assert_array_equal(load_png("out.png"), table[indices[..., 0]])


@pytest.mark.parametrize(
    ("layout", "colour", "bits"),
    [
        ("rgba8) uniform image2D", RGBA, 8),
        ("rgba16f) uniform image2D", RGBA, 8),
        ("r32f) uniform image2D", GREY, 8),
        ("rgba16ui) uniform uimage2D", RGBA, 16),
        ("r32ui) uniform uimage2D", GREY, 16),
        ("r32i) uniform iimage2D", GREY, 8),
    ],
)
def test_a_png_comes_back_unchanged_from_a_format_that_holds_it(shoal, layout, colour, bits):
    pixels = noise(1 << bits, HEIGHT, WIDTH, CHANNELS[colour])
    save_png("in.png", pixels, colour, bits)
    assert keep(shoal, layout, "in.png", "out.png") == ""
    np.testing.assert_array_equal(load_png("out.png"), pixels)


@pytest.mark.parametrize(
    ("layout", "texel", "bits", "words"),
    [
        ("rgba8", [0x1234, 0x8080, 0, 0xFFFF], 16, "would round 1 value;"),
        ("rgba8", [0x1212, 0x8080, 0, 0xFFFF], 16, None),
        ("r32f", [1, 2, 3, 255], 8, "only its red"),
        ("r32f", [9, 9, 9, 128], 8, "only its red"),
        ("r32f", [9, 0, 0, 255], 8, None),
        ("rg32f", [9, 9, 9, 255], 8, None),
        ("rgba8", [0, 0.2, 1, 1], None, None),
        ("rgba8", [0, 0.5, 1, 1], None, "would round 1 value; give it as uint8"),
        ("rgba8", [-1, 0, 7, np.nan], None, "would clamp 3 values"),
        ("rgba16f", [1e6, 0.5, np.inf, np.nan], None, "would clamp 1 value"),
    ],
)
def test_a_file_is_refused_only_if_the_format_would_lose_some_of_it(
    shoal, layout, texel, bits, words
):
    if bits:
        save_png("in.png", np.array([[texel]]), RGBA, bits)
    else:
        np.save("in.npy", np.array([[texel]], "f4"))
    source = "in.png" if bits else "in.npy"
    message = keep(shoal, f"{layout}) uniform image2D", source, "a.npy", status=int(bool(words)))
    assert words in message if words else message == ""
    assert Path("a.npy").exists() != bool(words)


def test_a_png_takes_only_values_that_round_into_its_range(shoal):
    np.save("near.npy", np.array([[-1e-4, 0.2, 1.0001]], "f4"))
    assert keep(shoal, "r32f) uniform image2D", "near.npy", "a.png") == ""
    assert load_png("a.png").ravel().tolist() == [0, 51, 255]
    np.save("wild.npy", np.array([[-1, 0.2, 7, np.nan]], "f4"))
    assert "3 values outside" in keep(shoal, "r32f) uniform image2D", "wild.npy", "b.png", status=1)
    np.save("large.npy", np.array([[70000]], "u4"))
    assert "65535" in keep(shoal, "r32ui) uniform uimage2D", "large.npy", "b.png", status=1)
    assert not Path("b.png").exists()


@pytest.mark.parametrize(
    ("layout", "shape", "dtype"),
    [
        ("r32f) uniform image2D", (3, 4), "f4"),
        ("rgba16f) uniform image2DArray", (2, 3, 5, 4), "f2"),
        ("rgba8i) uniform iimage3D", (4, 3, 2, 4), "i1"),
        ("r32ui) uniform uimageCube", (6, 2, 2), "u4"),
    ],
)
def test_an_array_keeps_its_shape_and_type(shoal, layout, shape, dtype):
    array = noise(100, *shape).astype(dtype)
    np.save("in.npy", np.asfortranarray(array))
    keep(shoal, layout, "in.npy", "out.npy")
    assert np.load("out.npy").dtype == dtype
    np.testing.assert_array_equal(np.load("out.npy"), array)
    keep(shoal, layout, "in.npy", "out.bin")
    assert Path("out.bin").read_bytes() == array.tobytes()


def test_an_array_of_three_channels_is_an_opaque_texture(shoal):
    pixels = noise(256, HEIGHT, WIDTH, 3).astype("u1")
    np.save("in.npy", pixels)
    copy(shoal, copier(shoal), "in.npy", "out.png")
    np.testing.assert_array_equal(load_png("out.png")[..., :3], pixels)
    assert (load_png("out.png")[..., 3] == 255).all()


def test_zeros_are_width_first_and_print_a_row_to_a_line(shoal):
    kernel = shoal.glsl(
        "layout(r32ui) uniform uimage3D a;", "imageStore(a, ivec3(i, 0, 1), uvec4(i + 1));"
    )
    line = ["--threads", "3", "a=zeros:3x1x2", "--print", "a"]
    assert shoal("run", kernel, *line) == "0 0 0\n1 2 3\n"


@pytest.mark.parametrize(
    ("declarations", "sampled", "name"),
    [
        ("uniform sampler2D a;", "a", "a.sampler"),
        ("uniform texture2D a; uniform sampler s;", "sampler2D(a, s)", "s"),
    ],
)
@pytest.mark.parametrize(
    ("words", "expected"),
    [(None, [0.25, 1]), ("nearest", [0, 1]), ("repeat,clamp", [0.25, 0]), ("mirror", [0.25, 1])],
)
def test_a_sampler_is_linear_and_clamped_unless_it_is_given(
    shoal, declarations, sampled, name, words, expected
):
    kernel = shoal.glsl(
        f"{declarations} layout(set = 0) buffer B {{ float r[]; }};",
        f"r[i] = textureLod({sampled}, vec2(0.375 + 0.875 * i, 0.5), 0).r;",
    )
    save_png("in.png", np.array([[[0], [255]]]), GREY)
    given = [f"{name}={words}"] if words else []
    printed = shoal(
        "run", kernel, "--threads", "2", "a=in.png", "r=zeros:2", *given, "--print", "r"
    )
    np.testing.assert_allclose([float(word) for word in printed.split()], expected, atol=0.01)


def test_the_example_sharpens_a_spot(shoal):
    pixels = np.full((5, 5, 1), 100)
    pixels[2, 2] = 164
    save_png("in.png", pixels, GREY)
    example = Path(__file__).parents[2] / "examples" / "sharpen.wgsl"
    line = ["--threads", "5,5", "photo=in.png", "result=zeros:5x5", "--out", "result=out.png"]
    shoal("run", example, *line)
    expected = np.full((5, 5), 100)
    expected[1:4, 1:4] = [[96, 92, 96], [92, 212, 92], [96, 92, 96]]
    np.testing.assert_allclose(load_png("out.png")[..., 0], expected, atol=2)


def test_a_damaged_png_is_refused_with_the_cause(shoal):
    save_png("good.png", noise(256, HEIGHT, WIDTH, 4), RGBA)
    good = Path("good.png").read_bytes()
    vast = SIGNATURE + chunk(b"IHDR", struct.pack(">IIBBBBB", 900000, 900000, 16, RGBA, 0, 0, 0))
    flipped = good[:-13] + bytes([good[-13] ^ 1]) + good[-12:]
    for contents, words in [
        (b"", "empty"),
        (b"\xff\xd8\xff\xe0 a JPEG", "not a PNG"),
        (good[:4], "truncated"),
        (good[:-40], "truncated"),
        (flipped, "CRC"),
        (vast + good[33:], "image_size"),
    ]:
        Path("bad.png").write_bytes(contents)
        message = copy(shoal, copier(shoal), "bad.png", "out.png", shoal.error)
        assert message.startswith("bad.png: error: ")
        assert words in message
    assert not Path("out.png").exists()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("a=zeros:4", "'a' (2d rgba8unorm) takes zeros:WxH"),
        ("a=zeros:4x0", "no size of 0"),
        ("a=zeros:4x4x4", "takes zeros:WxH"),
        ("a=zeros:999999x1", "image_size"),
        ("a=1,2,3", "not FILE.png"),
        ("a=double.npy", "astype('uint8')"),
        ("a=two.npy", "it has 2 channels"),
        ("a=flat.npy", "its shape is (4,)"),
        ("a=zeros:1x1 a=zeros:1x1", "twice"),
        ("", "the image 'a' is used, but is not given"),
        ("--out a=a.png", "not given as an image"),
        ("a=zeros:1x1 s=smooth", "give linear or nearest"),
        ("a=zeros:1x1 x=1 --out x=x.png", "'x' is not an image"),
        ("a=zeros:1x1 v=zeros:1x1x2 --out v=v.png", "save it as .npy"),
        ("a=zeros:1x1 v=v.png", "use a .npy file"),
    ],
)
def test_a_wrong_value_for_an_image_says_what_is_wanted(shoal, line, words):
    kernel = shoal.glsl(
        "layout(rgba8) writeonly uniform image2D a; uniform sampler s; uniform sampler3D v;"
        "layout(set = 0) buffer B { float x; };",
        "imageStore(a, ivec2(0), vec4(1));",
    )
    np.save("double.npy", np.zeros((1, 1, 4)))
    np.save("two.npy", np.zeros((1, 1, 2), "u1"))
    np.save("flat.npy", np.zeros(4, "u1"))
    assert words in shoal.error("run", kernel, "--threads", "1", *line.split())


def test_check_describes_images(shoal):
    kernel = copier(shoal, "usampler2D", "r32ui) writeonly uniform uimage2D")
    assert "2d, r32uint" in shoal("check", kernel)
    images = {
        b["name"]: b["image"] for b in json.loads(shoal("check", kernel, "--json"))["bindings"]
    }
    assert images["a"] == {"shape": "2d", "type": "u32"}
    assert images["b"] == {"shape": "2d", "format": "r32uint", "type": "u32"}
