import json

import numpy as np
import pytest
from coco_files import assert_taken, take, unscaled
from PIL import Image
from scipy import ndimage

from recipes import refused, save, texture

CONTROL = {"control": []}
PHOTOGRAPH = texture((40, 50, 3), 1)
PAIRS = {"masks": "masks", "images": "images"}


def patch(top, left):
    mask = np.zeros((40, 50), bool)
    mask[top : top + 9, left : left + 12] = texture((9, 12), top) > 70
    return mask


A, B, C = patch(2, 3), patch(15, 20), patch(28, 35)


def save_palette(path, values):
    """Its colours are the reverse of its indexes, so reading colours would show."""
    path.parent.mkdir(parents=True, exist_ok=True)
    image = Image.fromarray(values.astype(np.uint8))
    image.putpalette([255 - n // 3 for n in range(768)])
    image.save(path)


@pytest.mark.parametrize("pixels", [255 * A, 1 * A, np.dstack([200 * A, 0 * A, 0 * A]), np.dstack([0 * A, 255 * A])])
def test_a_mask_of_one_object_in_any_common_form(tmp_path, pixels):
    save(tmp_path / "images/été 1.PNG", PHOTOGRAPH)
    save(tmp_path / "masks/cat/été 1.png", pixels)
    (tmp_path / "masks/cat/.DS_Store").write_text("x")
    taken = take(tmp_path, [PAIRS])["été 1"]
    assert_taken(taken, A, PHOTOGRAPH)
    assert taken[0]["category"] == "cat"


@pytest.mark.parametrize(
    "labels", ["background\ncat\ndog\n", "\ufeff2: dog\r\n\r\n1, cat", "__ignore__\n_background_\ncat\ndog"]
)
def test_labels_name_palette_indexes(tmp_path, labels):
    save(tmp_path / "images/a.png", PHOTOGRAPH)
    save_palette(tmp_path / "masks/a.png", 1 * A + 2 * B + 255 * C)
    (tmp_path / "labels.txt").write_text(labels, newline="")
    taken = take(tmp_path, [PAIRS | {"labels": "labels.txt"}])
    assert [row["category"] for row, _, _ in taken.values()] == ["cat", "dog"]
    assert_taken(taken["a_1"], A, PHOTOGRAPH)
    assert_taken(taken["a_2"], B, PHOTOGRAPH)


@pytest.mark.parametrize(
    ("source", "labels", "cause"),
    [
        ({"category": "cat"}, "", "3 values beside black"),
        ({}, "", "in no category"),
        ({"labels": "labels.txt"}, "cat\ndog", "value 0 is the background"),
        ({"labels": "labels.txt"}, "background\ncat", "value 2, which the labels do not name"),
        ({"labels": "labels.txt", "images": "others"}, "background\ncat\ndog", "exactly one image called a"),
    ],
)
def test_masks_that_could_be_misread_are_refused(tmp_path, source, labels, cause):
    save(tmp_path / "images/a.png", PHOTOGRAPH)
    save(tmp_path / "others/b.png", PHOTOGRAPH)
    save(tmp_path / "masks/a.png", 1 * A + 2 * B + 255 * C)
    (tmp_path / "labels.txt").write_text(labels)
    assert cause in refused(tmp_path, CONTROL, **unscaled([PAIRS | source]))


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (np.repeat([0, *range(1, 9), 255], 200).reshape(40, 50), "9 values beside black"),
        (np.dstack([255 * A, 255 * ~B]), "both alpha and brightness"),
        (255 * ~A, "black on white"),
    ],
)
def test_a_mask_that_could_mean_another_region_is_refused(tmp_path, pixels, cause):
    save(tmp_path / "images/a.png", PHOTOGRAPH)
    save(tmp_path / "masks/cat/a.png", pixels)
    assert cause in refused(tmp_path, CONTROL, **unscaled([PAIRS]))


@pytest.mark.parametrize("extension", ["png", "jpg"])
def test_a_soft_or_noisy_mask_is_cut_at_half(tmp_path, extension):
    save(tmp_path / "images/a.png", PHOTOGRAPH)
    save(
        tmp_path / f"masks/cat/a.{extension}",
        ndimage.gaussian_filter(255.0 * np.pad(np.ones((20, 20)), [(10, 10), (10, 20)]), 1.5),
    )
    assert_taken(
        take(tmp_path, [PAIRS])["a"], np.array(Image.open(tmp_path / f"masks/cat/a.{extension}")) > 127, PHOTOGRAPH
    )


def test_voc_gives_instances_with_their_classes(tmp_path):
    save(tmp_path / "voc/JPEGImages/a.png", PHOTOGRAPH)
    save_palette(tmp_path / "voc/SegmentationClass/a.png", 8 * (A | B) + 15 * C)
    save_palette(tmp_path / "voc/SegmentationObject/a.png", 3 * A + 1 * B + 2 * C)
    taken = take(tmp_path, [{"voc": "voc"}])
    assert [row["object"] for row, _, _ in taken.values()] == ["cat_a_8_1", "cat_a_8_3", "person_a_15_2"]
    for one, mask in zip(taken.values(), (B, A, C), strict=True):
        assert_taken(one, mask, PHOTOGRAPH)


def save_ade20k(folder):
    """Both layouts, of one photograph."""
    full, parsing, name = folder / "full/images/street", folder / "parsing", "ADE_train_00000007"
    save(full / f"{name}.jpg", PHOTOGRAPH)
    classes = 312 * (A | B) + 2855 * C
    save(full / f"{name}_seg.png", np.dstack([classes // 256 * 10, classes % 256, 40 * A + 20 * B + 60 * C]))
    save(full / f"{name}_parts_1.png", PHOTOGRAPH)
    listed = [("building, edifice", 312, 0)] * 3 + [("tree", 2855, 0), ("window", 3055, 1)]
    objects = [{"name": n, "name_ndx": i, "parts": {"part_level": level}, "raw_name": "café"} for n, i, level in listed]
    (full / f"{name}.json").write_text(json.dumps({"annotation": {"object": objects}}, ensure_ascii=False), "latin-1")
    save(parsing / f"images/training/{name}.jpg", PHOTOGRAPH, quality=50)
    save(parsing / f"annotations/training/{name}.png", 1 * A + 2 * B + 3 * C)
    (parsing / "objectInfo150.txt").write_text(
        "Idx\tRatio\tName\n1\t0.1 \tcar, auto \n2\t0.1\tcar, railcar\n3\t0\ttree\n"
    )
    return np.array(Image.open(full / f"{name}.jpg")), np.array(Image.open(parsing / f"images/training/{name}.jpg"))


def test_ade20k_in_both_layouts(tmp_path):
    large, small = save_ade20k(tmp_path)
    taken = list(take(tmp_path, [{"ade20k": "full"}, {"ade20k": "parsing", "rename": {"car, auto": "car"}}]).values())
    assert [row["category"] for row, _, _ in taken] == ["building", "building", "car", "car, railcar", "tree", "tree"]
    for one, mask, photograph in zip(
        taken, (B, A, A, B, C, C), (large, large, small, small, small, large), strict=True
    ):
        assert_taken(one, mask, photograph)
    assert len({row["source_hash"] for row, _, _ in taken}) == 1
    assert "one release" in refused(tmp_path, CONTROL, **unscaled([{"ade20k": "."}]))


def test_an_ade20k_index_may_not_name_two_classes(tmp_path):
    save_ade20k(tmp_path)
    (tmp_path / "parsing/objectInfo150.txt").write_text("Idx\tName\n1\tcar\n2\tbus\n3\ttree\n1\tcat\n")
    assert "objectInfo150.txt:5: Idx" in refused(tmp_path, CONTROL, **unscaled([{"ade20k": "parsing"}]))


def test_whole_photographs_and_cutouts_mix_and_merge(tmp_path):
    save(tmp_path / "whole/cat/1.png", PHOTOGRAPH)
    save(tmp_path / "whole/kitten/1.png", PHOTOGRAPH[:20])
    save(tmp_path / "whole/dog/1.png", PHOTOGRAPH)
    save(tmp_path / "cut/cat/2.png", np.dstack([PHOTOGRAPH, 255 * A]))
    whole = {"photographs": "whole", "rename": {"kitten": "cat"}, "categories": ["cat"]}
    taken = take(tmp_path, [whole, {"cutouts": "cut"}])
    assert [row["object"] for row, _, _ in taken.values()] == ["cat_1", "cat_2", "cat_kitten_1"]
    assert_taken(taken["1"], np.ones((40, 50), bool), PHOTOGRAPH)
    assert_taken(taken["2"], A, PHOTOGRAPH)
    for slip, nearest in (({"rename": {"kiten": "cat"}}, "kitten"), ({"categories": ["dogs"]}, "dog")):
        assert f"nearest is '{nearest}'" in refused(tmp_path, CONTROL, **unscaled([whole | slip]))
