import csv

import numpy as np
import pytest
from congestion import feature_congestion
from scipy import ndimage
from support import instruction_sets, read_csv, refusal, run

from recipes import build, opacities, save, save_objects, texture

COLUMNS = ["id", "contrast", "blur_px", "feature_congestion", "ce", "sc", "object_size_deg", "eccentricity_deg"]


def measure(*paths, isa=""):
    return list(csv.DictReader(run("measure", *paths, env={"STIMKILN_ISA": isa}).stdout.splitlines()))


def test_an_even_image_has_the_congestion_of_the_worked_check(tmp_path):
    for name, pixels in {
        "a": np.zeros((40, 50)),
        "b": np.full((64, 64), 255),
        "c": np.full((9, 70, 3), (250, 9, 99)),
    }.items():
        save(tmp_path / f"{name}.png", pixels)
    for row in measure(*tmp_path.iterdir()):
        assert float(row["feature_congestion"]) == pytest.approx(1.2483, abs=1e-4)
        assert (row["contrast"], row["blur_px"]) == ("0", "")


@pytest.mark.parametrize("shape", [(64, 80), (75, 49, 3), (5, 3, 3), (1, 20)])
def test_congestion_follows_its_definition_on_every_instruction_set(tmp_path, shape):
    pixels = texture(shape, 1, blur=1, least=0, most=255)
    pixels[: shape[0] // 2, : shape[1] // 2] = 254  # where single precision would lose the colour's floor
    save(tmp_path / "a.png", pixels)
    expected = feature_congestion(pixels)
    for isa in instruction_sets():
        assert float(measure(tmp_path / "a.png", isa=isa)[0]["feature_congestion"]) == pytest.approx(expected, 5e-5)


def test_blur_is_the_width_of_a_gaussian_that_blurred_noise_whatever_its_contrast(tmp_path):
    for sd, least in (3, 0), (3, 64), (6, 0):
        save(tmp_path / "a.png", texture((400, 400), sd, blur=sd, least=least, most=255 - least))
        assert float(measure(tmp_path / "a.png")[0]["blur_px"]) == pytest.approx(sd, 0.08)


def test_a_set_is_measured_as_its_images_are_and_knows_its_objects(tmp_path):
    save_objects(tmp_path / "objects", each=1, colour=True)
    conditions = {"control": [], "moved": [{"place": {"x_deg": 1.5, "y_deg": -2, "size_deg": 2.5}}]}
    rows, images = build(tmp_path, conditions, canvas={"size": 100, "colour": "rgb"}, output={"size": 50})
    run("measure", tmp_path / "set", "-o", tmp_path / "new/table.csv")
    table = read_csv(tmp_path / "new/table.csv")
    assert list(table[0]) == COLUMNS and [row["id"] for row in table] == [row["id"] for row in rows]
    assert table == measure(tmp_path / "set", "--threads", 1)
    for row, image in zip(table, images, strict=True):
        save(tmp_path / "a.png", image)
        alone = measure(tmp_path / "a.png")[0]
        assert all(row[column] == alone[column] for column in COLUMNS[1:6])
        assert float(row["contrast"]) == pytest.approx(np.rint(image @ [0.299, 0.587, 0.114]).var(), 1e-3)
    for control, moved, opacity in zip(table[::2], table[1::2], opacities(tmp_path), strict=True):
        size = np.sqrt(opacity.sum() / 255) / 5
        assert np.hypot(*np.subtract(ndimage.center_of_mass(opacity), 24.5)) < 0.05
        assert [float(control[column]) for column in COLUMNS[6:]] == pytest.approx([size, 0], abs=0.01)
        assert [float(moved[column]) for column in COLUMNS[6:]] == pytest.approx([size * 2.5 / 6.4, 2.5], abs=0.01)

    run("export", tmp_path / "set", "--to", "png", "-o", tmp_path / "png")
    run("pack", tmp_path / "png/stimuli.csv", "-o", tmp_path / "packed")
    assert measure(tmp_path / "packed") == table


def test_a_packed_set_has_no_object_sizes_unless_its_table_does(tmp_path):
    save(tmp_path / "in/control/cat/a.png", texture((30, 44), 1))
    run("pack", tmp_path / "in", "-o", tmp_path / "set")
    (row,) = measure(tmp_path / "set")
    assert all(float(row[column]) > 0 for column in COLUMNS[1:6]) and row[COLUMNS[6]] == row[COLUMNS[7]] == ""
    assert "inside a set" in refusal("measure", tmp_path / "set", "-o", tmp_path / "set/stimuli.csv")
    assert "must end in .csv" in refusal("measure", tmp_path / "set", "-o", tmp_path / "in/control/cat/a.png")
    assert "one set or image files" in refusal("measure", tmp_path / "set", tmp_path / "set")
    (tmp_path / "in/t.csv").write_text("path;category;condition;Object_Size_Deg\ncontrol/cat/a.png;cat;control;2,5\n")
    assert "t.csv:2: object_size_deg is '2,5'" in refusal("pack", tmp_path / "in/t.csv", "-o", tmp_path / "set")
