"""The shipped table of the authors' released stimuli, against their files."""

import json
import re

import numpy as np
from PIL import Image
from support import ROOT, SHARED, read_csv, read_images, run

DATA = SHARED / "data/maniquet"
TABLE = ROOT / "recipes/maniquet2025-released.csv"
ROWS = read_csv(TABLE)


def test_it_lists_exactly_the_released_files():
    assert sorted(row["path"] for row in ROWS) == sorted((DATA / "published_files.txt").read_text().split())


def test_every_object_has_the_conditions_of_the_recipe_in_its_order():
    conditions = re.findall(r"^  (\w+): \[", (ROOT / "recipes/maniquet2025.yaml").read_text(), re.MULTILINE)
    assert len(conditions) == 17 and [row["condition"] for row in ROWS] == conditions * 80
    assert len({(row["object"], row["condition"]) for row in ROWS}) == 17 * 80


def test_each_path_spells_out_its_row():
    for row in ROWS:
        path = row["path"].replace("occluder", "partial_viewing")
        assert set(row["condition"].split("_")) <= set(re.split("[/_]", path))
        assert path.endswith(row["object"] + ".png") and row["object"].rstrip("0123456789") == row["category"]


def test_the_real_files_pack_to_their_own_pixels(tmp_path):
    header, *lines = TABLE.read_text().splitlines(keepends=True)
    present = [line for line in lines if (DATA / "published" / line.split(",")[0]).exists()]
    (tmp_path / "table.csv").write_text("".join([header, *present]))
    run("pack", tmp_path / "table.csv", "--root", DATA / "published", "-o", tmp_path / "set")
    rows, images = read_images(tmp_path / "set")
    assert images.shape == (51, 700, 700, 1)
    for row, image, listed in zip(rows, images, read_csv(tmp_path / "table.csv"), strict=True):
        assert row["id"] == f"{listed['object']}__{listed['condition']}"
        assert (image == np.asarray(Image.open(DATA / "published" / listed["path"]).convert("RGB"))).all()
    index = json.loads((tmp_path / "set/set.json").read_text())
    assert (index["control"], index["identity_problem"]) == ("control", None)
