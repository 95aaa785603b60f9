"""Maps in the map server's format, as it and as people save them."""

import math
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from table_robot.geometry import Pose
from table_robot.task.maps import read_map
from table_robot.task.occupancy import OccupancyMap

ABOUT = """image: {image}
resolution: 0.5
origin: [1.0, 2.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""
SHADES = np.array([[0, 254, 254], [254, 205, 255]], np.uint8)  # as a picture: the top row first
OCCUPIED = [[False, True, False], [True, False, False]]


def read(folder, image="map.pgm", about=ABOUT):
    (folder / "map.yaml").write_text(about.format(image=image))
    return read_map(folder / "map.yaml")


def read_picture(folder, picture, name="map.png", about=ABOUT, **options):
    picture.save(folder / name, **options)
    return read(folder, name, about)


@pytest.mark.parametrize(
    ("mode", "name"),
    [
        *(("L", f"map.{ending}") for ending in ("pgm", "png", "bmp", "tif")),
        *((mode, "map.png") for mode in ("LA", "RGB", "RGBA", "P")),
        ("RGB", "my map.PPM"),
    ],
)
def test_every_kind_of_picture_gives_the_same_cells(tmp_path, mode, name):
    grid = read_picture(tmp_path, Image.fromarray(SHADES).convert(mode), name)
    assert grid.occupied.tolist() == OCCUPIED
    assert (grid.resolution, grid.origin) == (0.5, (1, 2, 0))


@pytest.mark.parametrize(
    "data",
    [
        b"P5\n# Created by GIMP version 2.10.36 PNM plug-in\n3 2\n255\n" + SHADES.tobytes(),
        b"P2\r\n# Created by GIMP\r\n3 2\r\n255\r\n0\r\n254\r\n254\r\n254\r\n205\r\n255\r\n",
        b"P2 3 2 100\n0 99 99\n99 80 100\n",
        b"P5 3 2 65535\n" + (SHADES.astype(int) * 257).astype(">u2").tobytes(),
        b"P2 3 2 1023\n0 1020 1020\n1020 820 1023\n",
        b"P1 3 2\n1 0 0\n0 1 0\n",
    ],
    ids=["gimp", "ascii", "up to 100", "16 bits", "10 bits", "1 bit"],
)
def test_every_kind_of_pgm_gives_the_same_cells(tmp_path, data):
    (tmp_path / "map.pgm").write_bytes(data)
    assert read(tmp_path).occupied.tolist() == OCCUPIED


@pytest.mark.parametrize("name", ["map.png", "map.tif"])
def test_16_bits_are_scaled_and_not_clipped(tmp_path, name):
    deep = Image.fromarray(SHADES.astype(np.uint16) * 257)
    assert read_picture(tmp_path, deep, name).occupied.tolist() == OCCUPIED


@pytest.mark.parametrize(("mode", "free"), [("trinary", 255), ("raw", 0)])
def test_what_was_erased_to_transparency_is_not_free(tmp_path, mode, free):
    picture = Image.new("LA", (3, 1), (free, 255))
    picture.putpixel((1, 0), (free, 0))
    grid = read_picture(tmp_path, picture, about=f"{ABOUT}mode: {mode}")
    assert grid.occupied.tolist() == [[False, True, False]]


@pytest.mark.parametrize(
    ("kind", "tags", "message"),
    [
        (np.uint8, {274: 3}, "turns or mirrors"),
        (np.uint16, {262: 0}, "0 for black"),
        (np.int32, {}, "0 for black"),
        (np.float32, {}, "floating-point"),
    ],
)
def test_a_tiff_that_would_be_misread_is_refused(tmp_path, kind, tags, message):
    with pytest.raises(ValueError, match=f"{message}.*save it as a PNG"):
        read_picture(tmp_path, Image.fromarray(SHADES.astype(kind)), "map.tif", tiffinfo=tags)


def test_a_gif_is_read_only_if_its_layer_fills_it(tmp_path):
    assert read_picture(tmp_path, Image.fromarray(SHADES), "map.gif").occupied.tolist() == OCCUPIED
    data = (tmp_path / "map.gif").read_bytes()
    (tmp_path / "map.gif").write_bytes(data[:6] + struct.pack("<HH", 5, 5) + data[10:])
    with pytest.raises(ValueError, match="does not fill"):
        read(tmp_path, "map.gif")


def test_tabs_within_a_line_are_spaces(tmp_path):
    about = ABOUT.replace(": ", ":\t").replace("\n", "\t# a note\r\n")
    assert read_picture(tmp_path, Image.fromarray(SHADES), about=about).origin == (1, 2, 0)


@pytest.mark.parametrize(
    ("old", "new", "free"),
    [
        ("", "", range(206, 256)),
        ("0.196", "0.25", range(192, 256)),
        ("negate: 0", "negate: 1", range(50)),
        ("negate: 0", "negate: true\nmode: trinary", range(50)),
        ("0.196", "0.25\nmode: scale", range(191, 256)),  # 191 rounds to 0%
        ("negate: 0", "negate: 1\nmode: Scale", range(51)),
        ("negate: 0", "negate: 0\nmode: raw", range(1)),
    ],
)
def test_each_mode_frees_the_shades_that_the_map_server_does(tmp_path, old, new, free):
    ramp = Image.fromarray(np.arange(256, dtype=np.uint8)[None])
    grid = read_picture(tmp_path, ramp, about=ABOUT.replace(old, new))
    assert np.flatnonzero(~grid.occupied).tolist() == list(free)


def test_a_turned_origin_turns_the_cells_about_it(tmp_path):
    about = ABOUT.replace("0.0]", f"{math.pi / 2}]")
    grid = read_picture(tmp_path, Image.fromarray(SHADES), about=about)
    assert grid.in_cells(np.array([0.25 + 2.25j])) == pytest.approx([0.5 + 1.5j])
    assert grid.covers(Pose(0.1, 3.4, 0)) and not grid.covers(Pose(1.1, 2.1, 0))


def test_the_image_may_be_anywhere(tmp_path, monkeypatch):
    (tmp_path / "maps").mkdir()
    Image.fromarray(SHADES).save(tmp_path / "map.pgm")
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in (tmp_path / "map.pgm", "../map.pgm", "~/map.pgm"):
        assert read(tmp_path / "maps", name).occupied.tolist() == OCCUPIED


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{image}", "/home/me/map.pgm", "there is no image /home/me/map.pgm"),
        ("{image}", "map.yaml", "cannot be read as a map: it is damaged, or not a PGM"),
        ("{image}", r"C:\maps\map.png", "write `image: map.png`"),
        ("{image}", r'"C:\Users\map.png"', "line 1: .*write / between folders"),
        (": 0.5", ":0.5", "line 2: .*'resolution:0.5'.*a plain space"),
        ("negate", "\tnegate", "line 4: .*use spaces, not tabs"),
        ("[1.0, 2.0, 0.0]", "(1, 2, 0)", "origin .* should be a list"),
        ("resolution: 0.5\n", "", "resolution is missing"),
        ("0.5", "0,5", "decimals with a point"),
        ("0.5", "5", "resolution is '5'"),
        ("0.0]", "90]", "radians"),
        (", 0.0]", "]", "origin.2 is missing"),
        ("0.0]", "nan]", "origin.2"),
        ("0.196", "0.9", "free_thresh is above"),
        ("negate: 0", "negate: 0\nmode: binary", "mode is 'binary'"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    with pytest.raises(ValueError, match=f"map.yaml.*{message}"):
        read_picture(tmp_path, Image.fromarray(SHADES), about=ABOUT.replace(old, new))


def png_header(side):
    chunks = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0), b"IDAT"
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.parametrize(
    "header", [b"P5 9000 9000 255\n", png_header(9000), png_header(100_000)], ids=len
)
def test_a_huge_image_is_refused_by_its_header_alone(tmp_path, header):
    (tmp_path / "map.pgm").write_bytes(header)
    with pytest.raises(ValueError, match="more than 64,000,000 pixels"):
        read(tmp_path)


@settings(max_examples=100)
@given(st.sampled_from(["pgm", "png"]), st.integers(0, 80), st.binary(max_size=3), st.booleans())
def test_a_damaged_image_is_read_or_refused(tmp_path_factory, ending, at, junk, cut):
    path = (folder := tmp_path_factory.mktemp("damaged")) / f"map.{ending}"
    Image.fromarray(SHADES).save(path)
    data = path.read_bytes()
    path.write_bytes(data[:at] + junk + (b"" if cut else data[at + len(junk) :]))
    try:
        assert read(folder, path.name).occupied.size
    except ValueError as error:
        assert path.name in str(error)


@given(st.integers(0, 2**32), st.tuples(*[st.integers(-3, 3)] * 2, *[st.integers(4, 12)] * 2))
def test_rectangles_cover_each_obstacle_once_and_all_outside_the_map(seed, window):
    rng = np.random.default_rng(seed)
    occupied = rng.random(rng.integers(1, 10, 2)) < rng.random()
    covered = np.zeros((18, 18), int)
    for left, bottom, right, top in OccupancyMap.of(occupied, 1, (0, 0, 0)).rectangles(*window) + 3:
        covered[bottom:top, left:right] += 1
    expected, (left, bottom, right, top) = np.zeros_like(covered), np.add(window, 3)
    surrounded = np.pad(occupied, (3, 15), constant_values=True)
    expected[bottom:top, left:right] = surrounded[bottom:top, left:right]
    assert (covered == expected).all()


@pytest.mark.parametrize(
    ("name", "yaw", "is_free"),
    [
        ("stata/stata_basement", 3.14, lambda shades: shades > 205),
        ("depot/depot", 0, lambda shades: shades >= 205),
        ("negated/testmap2", -1, lambda shades: shades < 51),
    ],
)
def test_other_peoples_maps(test_data, name, yaw, is_free):
    path = test_data / "rooms" / f"{name}.yaml"
    with Image.open(next(path.parent.glob("*.p*"))) as picture:
        free = is_free(np.asarray(picture.convert("RGB")).mean(axis=2))
    grid = read_map(path)
    assert grid.origin[2] == yaw and 0 < free.mean() < 1
    assert (grid.occupied == ~free[::-1]).all()
