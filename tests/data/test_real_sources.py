"""Every mask of the reference data against its area and checksum, and its place against the photograph's pixels."""

import shutil
import zlib
from collections import Counter
from functools import lru_cache

import numpy as np
import pytest
from coco_files import trim, unscaled
from PIL import Image
from safetensors import safe_open
from support import SHARED, read_csv, run

from recipes import write_recipe

DATA = SHARED / "data"


@lru_cache(maxsize=64)
def photograph(path):
    return np.array(Image.open(path).convert("RGB"))


def objects_of(folder, source, size):
    """Each object's row, its mask within its box, and its pixels."""
    run("build", write_recipe(folder, {"control": []}, **unscaled([source], size)), "-o", folder / "set")

    def image(row):
        with safe_open(folder / "set" / row["shard"], "numpy") as file:
            return file.get_slice("images")[int(row["row"])]

    pairs = zip(read_csv(folder / "set/objects.csv"), read_csv(folder / "set/stimuli.csv"), strict=True)
    for row, stimulus in sorted(pairs, key=lambda pair: pair[0]["source"]):
        mask = image(row)[..., 0] > 0
        yield row, trim(mask), trim(mask, image(stimulus))
    shutil.rmtree(folder / "set")


def matches(taken, expected, images):
    row, mask, pixels = taken
    x, y, width, height = (int(expected[f"bbox_{name}"]) for name in "xywh")
    area = int(expected.get("mask_area") or expected["area"])
    if mask.shape != (height, width) or int(row["source_area"]) != area:
        return False
    whole = photograph(images / row["source"])
    placed = np.zeros(whole.shape[:2], np.uint8)
    placed[y : y + height, x : x + width] = mask
    same_pixels = np.array_equal(pixels[mask], whole[y : y + height, x : x + width][mask])
    return f"{zlib.crc32(placed):08x}" == expected["crc32"] and same_pixels


@pytest.mark.parametrize(
    ("file", "images", "table"),
    [
        ("coco/annotations/instances_subset2017.json", "coco/images", "coco/expected_masks.csv"),
        ("coco/annotations/stuff_subset2017.json", "coco/images", "coco/expected_stuff_masks.csv"),
        ("other/labelme_coco/annotations.json", "other/labelme_coco", "other/expected_labelme_coco.csv"),
    ],
)
def test_coco(tmp_path, file, images, table):
    expected = {row["annotation_id"]: row for row in read_csv(DATA / table)}
    source = {"coco": str(DATA / file), "images": str(DATA / images), "crowds": "keep"}
    for taken in objects_of(tmp_path, source, 640):
        assert matches(taken, expected.pop(taken[0]["source_id"]), DATA / images), taken[0]
    assert all(row["mask_area"] == "0" for row in expected.values())


def check_all(folder, source, size, images, expected):
    """`expected` has each mask's row under its photograph's name. Gives the pairs of rows."""
    pairs = []
    for taken in objects_of(folder, source, size):
        rows = expected[taken[0]["source"].split("/")[-1].removesuffix(".jpg")]
        found = next((row for row in rows if matches(taken, row, images)), None)
        assert found, taken[0]
        rows.remove(found)
        pairs.append((taken[0], found))
    assert pairs and not any(expected.values())
    return pairs


def by_photograph(rows):
    grouped = {}
    for row in rows:
        grouped.setdefault(row["file"].split("/")[-1].removesuffix(".png").removesuffix("_seg"), []).append(row)
    return grouped


@pytest.mark.parametrize(
    ("release", "images", "table", "size"),
    [
        ("ADE20K_2021_17_01", "", "expected_full.csv", 2200),
        ("ADEChallengeData2016", "images", "expected_sceneparsing.csv", 1024),
    ],
)
def test_ade20k(tmp_path, release, images, table, size):
    root = DATA / "ade20k" / release
    expected = by_photograph(row for row in read_csv(DATA / "ade20k" / table) if row["class_index"] != "0")
    for ours, theirs in check_all(tmp_path, {"ade20k": str(root)}, size, root / images, expected):
        assert theirs["name"].startswith(ours["category"])


@pytest.mark.parametrize("dataset", ["voc", "labelme_voc"])
def test_voc(tmp_path, dataset):
    root = DATA / "other" / dataset
    rows = [row for row in read_csv(DATA / "other/expected_palette.csv") if row["index"] not in ("0", "255")]
    instances = by_photograph(row for row in rows if row["file"].startswith(f"{dataset}/SegmentationObject"))
    found = Counter(
        ours["category"] for ours, _ in check_all(tmp_path, {"voc": str(root)}, 500, root / "JPEGImages", instances)
    )
    assert found == (
        {"chair": 1, "dog": 1}
        if dataset == "voc"
        else {"person": 6, "bus": 2, "bottle": 1, "car": 1, "chair": 1, "sofa": 1}
    )
    classes = by_photograph(row for row in rows if row["file"].startswith(f"{dataset}/SegmentationClass"))
    source = {"masks": str(root / "SegmentationClass"), "images": str(root / "JPEGImages")}
    source["labels"] = str(DATA / "other/labelme_voc/class_names.txt")
    check_all(tmp_path, source, 500, root / "JPEGImages", classes)
