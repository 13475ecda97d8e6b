import json
import struct
import zlib

import numpy as np
import pytest
from coco_files import trim, unscaled
from PIL import Image, ImageOps
from support import instruction_sets, read_csv, read_images, refusal, run

from recipes import contents, opacities, save, texture, write_recipe


def pack(folder, source="in", *arguments):
    run("pack", folder / source, "-o", folder / "set", *arguments)
    return (*read_images(folder / "set"), json.loads((folder / "set/set.json").read_text()))


def test_a_folder_keeps_its_pixels_in_the_order_of_its_paths(tmp_path):
    names = ["noise/cat/1", "intact/dog/1", "intact/cat/10", "intact/cat/1", "noise/dog/1"]
    for seed, name in enumerate(names):
        save(tmp_path / f"in/{name}.png", texture((20, 31), seed))
    rows, images, index = pack(tmp_path, "in", "--control", "intact")
    assert np.array_equal(images[..., 0], [texture((20, 31), names.index(name)) for name in sorted(names)])
    assert [row["object"] for row in rows] == ["cat_1", "cat_10", "dog_1", "cat_1", "dog_1"]
    assert (index["control"], index["identity_problem"], rows[0]["hidden"]) == ("intact", None, "")
    assert "mean 'intact'" in refusal("pack", tmp_path / "in", "-o", tmp_path / "set", "--control", "intakt")


def test_names_that_differ_between_conditions_leave_identity_unknown(tmp_path):
    save(tmp_path / "in/control/cat/control_cat1.png", texture((9, 9), 1))
    save(tmp_path / "in/noise/cat/noisy_cat1.png", texture((9, 9), 2))
    assert "noisy_cat1 has no namesake" in pack(tmp_path)[2]["identity_problem"]


def test_a_set_is_grey_unless_some_pixel_has_colour(tmp_path):
    grey, colour = texture((9, 9), 1), texture((9, 9, 3), 2)
    save(tmp_path / "in/control/a/1.png", grey)
    save(tmp_path / "in/control/a/2.png", np.dstack([grey, grey, grey, np.full_like(grey, 255)]))
    assert np.array_equal(pack(tmp_path)[1][..., 0], [grey, grey])
    save(tmp_path / "in/control/a/3.png", colour)
    assert np.array_equal(pack(tmp_path)[1], [np.dstack([grey] * 3)] * 2 + [colour])
    run("verify", tmp_path / "set")


TABLE = """\
path,category,condition,object,source
b.png,dog,blur,rex,p1
a.png,dog,control,rex,p1
sub/c.png,cat,blur,tom,p1
"""


@pytest.fixture
def table(tmp_path):
    for seed, name in enumerate(("b.png", "a.png", "sub/c.png")):
        save(tmp_path / name, texture((9, 9), seed))
    (tmp_path / "table.csv").write_text(TABLE)
    return tmp_path / "table.csv"


def test_a_table_keeps_its_order_objects_and_sources(table):
    rows, images, index = pack(table.parent, table)
    assert [row["id"] for row in rows] == ["rex__blur", "rex__control", "tom__blur"]
    assert np.array_equal(images[..., 0], [texture((9, 9), seed) for seed in range(3)])
    assert index["identity_problem"] is None
    assert len({row["source_hash"] for row in read_csv(table.parent / "set/objects.csv")}) == 1
    table.write_text("path,category,condition\n" + "a.png,dog,control\n" * 3)
    rows, _, index = pack(table.parent, table)
    assert len({row["id"] for row in rows}) == 3 and "object" in index["identity_problem"]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TABLE.replace(",", ";").replace("\n", "\r\n").replace("/", "\\"),
        "My stimuli\t\t\n\n" + TABLE.replace(",", "\t").replace("\na.png", "\n\t\t\na.png"),
        TABLE.replace(",", " , ").replace("path", "Path").replace("dog", '"dog"').rstrip(),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_set(table, saved):
    pack(table.parent, table)
    clean = contents(table.parent / "set")
    table.write_text(saved, newline="")
    pack(table.parent, table)
    assert contents(table.parent / "set") == clean


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("category", "class", "no column 'category'"),
        ("a.png", "gone.png", "table.csv:3: cannot read"),
        ("a.png,dog", "a.png,", "table.csv:3: the category is empty"),
        ("a.png,dog", "a.png,Dog", "table.csv:3: 'Dog' differs from 'dog'"),
        ("a.png,dog", "a.png,dog.", "table.csv:3: 'dog.' differs from 'dog'"),
        ("control,rex,p1", "control,rex,p2", "table.csv:3: object 'rex' has the source"),
        ("tom", "tom,jr", "table.csv:4: this row has 6 cells"),
        ("tom", '"tom', "table.csv:4: a quoted cell is not closed"),
        ("tom", "tôm", "table.csv:4: this is not UTF-8"),
    ],
)
def test_a_bad_table_names_the_line(table, old, new, expected):
    table.write_text(TABLE.replace(old, new), encoding="latin-1")
    assert expected in refusal("pack", table, "-o", table.parent / "set")


@pytest.mark.parametrize(
    ("name", "pixels", "expected"),
    [
        ("control/a/2.png", (9, 8), "is 8 x 9"),
        ("control/a/2.png", (9, 9, 4), "transparent"),
        ("control/2.png", (9, 9), "is not at"),
    ],
)
def test_images_that_do_not_fit_are_named(tmp_path, name, pixels, expected):
    save(tmp_path / "in/control/a/1.png", texture((9, 9), 1))
    save(tmp_path / "in" / name, texture(pixels, 2))
    message = refusal("pack", tmp_path / "in", "-o", tmp_path / "set")
    assert name in message and expected in message


@pytest.mark.parametrize("extension", ["png", "jpg"])
def test_a_file_cut_anywhere_is_refused(tmp_path, extension):
    path = tmp_path / f"in/control/a/1.{extension}"
    save(path, texture((60, 60), 1))
    whole = path.read_bytes()
    for length in (0, 1, 30, len(whole) // 2, len(whole) - 20):
        path.write_bytes(whole[:length])
        assert path.name in refusal("pack", tmp_path / "in", "-o", tmp_path / "set")


@pytest.mark.parametrize("extension", ["png", "jpg"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_as_pillow_does(tmp_path, extension, orientation):
    path, exif = tmp_path / f"in/control/a/1.{extension}", Image.Exif()
    exif[0x0112] = orientation
    save(path, texture((16, 24, 3), 1), exif=exif)
    assert np.abs(pack(tmp_path)[1][0].astype(int) - ImageOps.exif_transpose(Image.open(path))).max() <= 2


def png_bytes(filtered, width, colour_type):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    data = zlib.compress(filtered.astype(np.uint8).tobytes())
    header = struct.pack(">IIBBBBB", width, len(filtered), 8, colour_type, 0, 0, 0)
    pieces = [(b"IHDR", header), (b"IDAT", data[:50]), (b"IDAT", data[50:]), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*piece) for piece in pieces)


@pytest.mark.parametrize(("colour_type", "channels"), [(0, 1), (4, 2), (2, 3), (6, 4)])
def test_every_png_filter_is_undone_as_pillow_does(tmp_path, colour_type, channels):
    random = np.random.default_rng(channels)
    filtered = random.integers(0, 256, (128, 1 + 128 * channels))
    filtered[random.random(filtered.shape) < np.linspace(0.8, 1, 128)[:, None]] = 0
    filtered[:, 0] = random.integers(0, 5, 128)
    path = tmp_path / "in/a/1.png"
    path.parent.mkdir(parents=True)
    path.write_bytes(png_bytes(filtered, 128, colour_type))
    expected = np.array(Image.open(path).convert("RGBA"))
    recipe = write_recipe(tmp_path, {"control": []}, **unscaled([{"photographs": "in"}]))
    for isa in instruction_sets():
        run("build", recipe, "-o", tmp_path / "set", env={"STIMKILN_ISA": isa})
        assert np.array_equal(trim(opacities(tmp_path)[0]), trim(expected[..., 3]))
        solid = read_images(tmp_path / "set")[1][0][opacities(tmp_path)[0] == 255]
        assert np.array_equal(solid, expected[expected[..., 3] == 255, :3])
    filtered[70, 0] = 5
    for damaged in (
        png_bytes(filtered, 128, colour_type),
        png_bytes(filtered[:70, :-1], 128, colour_type),
        path.read_bytes().replace(b"IEND", b"IDAT"),
    ):
        path.write_bytes(damaged)
        assert "damaged PNG" in refusal("build", recipe, "-o", tmp_path / "set")


def test_a_cmyk_jpeg_of_pure_cyan(tmp_path):
    (tmp_path / "in/control/a").mkdir(parents=True)
    Image.new("CMYK", (8, 8), (255, 0, 0, 0)).save(tmp_path / "in/control/a/1.jpg")
    assert pack(tmp_path)[1][0, 0, 0].tolist() == pytest.approx([0, 255, 255], abs=2)
