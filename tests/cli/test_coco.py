import json
import shutil

import numpy as np
import pytest
from coco_files import SOURCE, annotation, assert_taken, rectangle, save_coco, take, unscaled
from PIL import Image
from pycocotools import mask as reference
from support import read_csv, run

from recipes import build, refused, save, texture, write_recipe

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")
CONTROL = {"control": []}
BOX = [rectangle(5, 6, 20, 10)]


def test_polygons_give_the_pixels_of_pycocotools(tmp_path):
    random = np.random.default_rng(1)
    shapes = [
        [random.uniform(-8, 66, 2 * random.integers(3, 9)).round(n % 3).tolist() for _ in range(1 + n % 2)]
        for n in range(300)
    ]
    shapes.append([[5, 5, 5, 5, 30, 5, 30, 30, 30, 30]])
    save_coco(tmp_path, [annotation(n, 1, rings) for n, rings in enumerate(shapes)])
    taken = take(tmp_path, [SOURCE])
    for n, rings in enumerate(shapes):
        mask = reference.decode(reference.merge(reference.frPyObjects(rings, 48, 60))) > 0
        if mask.any():
            assert_taken(taken.pop(str(n)), mask, texture((48, 60, 3), 1))
    assert not taken


def test_compressed_run_lengths_give_the_pixels_of_pycocotools(tmp_path):
    masks = [texture((48, 60), n, blur=n / 2) > 60 + 5 * n for n in range(30)] + [np.ones((48, 60), bool)]
    encoded = [reference.encode(np.asfortranarray(mask, np.uint8)) for mask in masks]
    assert any(b"\\" in one["counts"] for one in encoded) and any(b"]" in one["counts"] for one in encoded)
    save_coco(tmp_path, [annotation(n, 1, one | {"counts": one["counts"].decode()}) for n, one in enumerate(encoded)])
    taken = take(tmp_path, [SOURCE])
    for n, mask in enumerate(masks):
        assert_taken(taken[str(n)], mask, texture((48, 60, 3), 1))


@pytest.mark.parametrize("counts", [[1, 2, 2, 2, 1], [1.0, 2.0, 2.0, 2.0, 1.0], "1220O"])
def test_runs_go_down_the_columns(tmp_path, counts):
    save_coco(tmp_path, [annotation(1, 1, {"size": [2, 4], "counts": counts})], shape=(2, 4))
    assert take(tmp_path, [SOURCE])["1"][1].astype(int).tolist() == [[0, 1, 0, 1], [1, 0, 1, 0]]


def test_crowds_are_left_out_unless_asked_for(tmp_path):
    save_coco(tmp_path, [annotation(1, 1, BOX), annotation(900100000001, 1, BOX, iscrowd=1)])
    assert list(take(tmp_path, [SOURCE])) == ["1"]
    assert list(take(tmp_path, [SOURCE | {"crowds": "keep"}])) == ["1", "900100000001"]


def test_an_export_with_other_habits_gives_the_same_objects(tmp_path):
    dataset = save_coco(tmp_path, [annotation(0, 1, BOX), annotation(7, 2, [rectangle(1, 1, 9, 30)], 2)])
    clean = take(tmp_path, [SOURCE])
    for image in dataset["images"]:
        image |= {"id": f"image-{image['id']}", "width": 60.0, "height": "48", "license": None}
        image |= {"file_name": "images\\" + image["file_name"], "extra": {"id": 5, "segmentation": [[1]]}}
    for one in dataset["annotations"]:
        one |= {"image_id": f"image-{one['image_id']}", "iscrowd": False, "segmentation": one["segmentation"][0]}
        one |= {"note": 'a "segmentation": [', "attributes": {"id": 3, "segmentation": []}, "kind": "segmentation"}
    text = json.dumps(dict(reversed(dataset.items())) | {"info": None}, indent=2)
    (tmp_path / "coco.json").write_text("\ufeff" + text.replace("\n", "\r\n"), newline="")
    exported = take(tmp_path, [SOURCE | {"images": "."}])
    assert exported.keys() == clean.keys()
    for key, (row, _, pixels) in clean.items():
        assert exported[key][0]["object"] == row["object"] and np.array_equal(exported[key][2], pixels)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"segmentation": [[1, 2, 3, 4, 5]]}, "x, y pairs"),
        ({"segmentation": [[1, 2, 3, 4, 5, None]]}, "no number"),
        ({"segmentation": [[1, 2, 3, 4, 5, 1e12]]}, "far outside"),
        ({"segmentation": []}, "is empty"),
        ({"segmentation": None}, "no segmentation"),
        ({"segmentation": {"size": [60, 48], "counts": [0, 2880]}}, "[48, 60]"),
        ({"segmentation": {"size": [48, 60], "counts": [9, 9]}}, "less than the image"),
        ({"segmentation": {"size": [48, 60], "counts": [9, 9999]}}, "more than the image"),
        ({"segmentation": {"size": [48, 60], "counts": "0oooooooooooooo"}}, "cannot be read"),
        ({"image_id": 99}, "names no image"),
        ({"category_id": 99}, "names no one category"),
    ],
)
def test_a_damaged_annotation_is_named_and_refused_or_skipped(tmp_path, change, cause):
    dataset = save_coco(tmp_path, [annotation(1, 1, BOX), annotation(4242, 1, BOX)])
    dataset["annotations"][1] |= change
    (tmp_path / "coco.json").write_text(json.dumps(dataset))
    message = refused(tmp_path, CONTROL, **unscaled([SOURCE]))
    assert "coco.json: annotation 4242" in message and cause in message and "damaged: skip" in message
    recipe = write_recipe(tmp_path, CONTROL, **unscaled([SOURCE], damaged="skip"))
    assert "annotation 4242" in run("build", recipe, "-o", tmp_path / "set").stderr
    assert [row["source_id"] for row in read_csv(tmp_path / "set/objects.csv")] == ["1"]


@pytest.mark.parametrize("damage", ["missing", "cut", "garbled", "resized"])
def test_a_damaged_image_is_named_and_refused_or_skipped(tmp_path, damage):
    save_coco(tmp_path, [annotation(n, n, BOX) for n in (1, 2)], (200, 200), "jpg")
    path = tmp_path / "images/2.jpg"
    whole = path.read_bytes()
    path.unlink()
    if damage == "resized":
        save(path, texture((100, 100, 3), 1))
    elif damage != "missing":  # below the object, where nothing is drawn from
        path.write_bytes(whole[:-900] + (b"" if damage == "cut" else whole[-500:]))
    message = refused(tmp_path, CONTROL, **unscaled([SOURCE]))
    assert "2.jpg" in message and "cat_2" in message
    assert list(take(tmp_path, [SOURCE], damaged="skip")) == ["1"]


@pytest.mark.parametrize("subsampling", [0, 1, 2])
def test_decoding_part_of_a_jpeg_gives_the_pixels_of_the_whole(tmp_path, subsampling):
    random = np.random.default_rng(subsampling)
    boxes = [
        (x, y, random.integers(1, min(205 - x, 99) + 1), random.integers(1, min(171 - y, 99) + 1))
        for x, y in random.integers(0, (205, 171), (150, 2))
    ]
    annotations = [annotation(n, 1, [[int(v) for v in rectangle(*box)]]) for n, box in enumerate(boxes)]
    save_coco(tmp_path, annotations, (171, 205), "jpg", subsampling=subsampling, quality=95)
    taken, photograph = take(tmp_path, [SOURCE]), np.array(Image.open(tmp_path / "images/1.jpg"))
    for n, (x, y, width, height) in enumerate(boxes):
        assert np.array_equal(taken[str(n)][2], photograph[y : y + height, x : x + width].reshape(-1, 3))


def test_objects_are_equalised_alike_whether_or_not_they_share_a_photograph(tmp_path):
    boxes = [[rectangle(n, 20 - n, 30, 9 + n)] for n in range(19)]
    dataset = save_coco(tmp_path, [annotation(n, 1, box) for n, box in enumerate(boxes)], extension="jpg")
    together = build(tmp_path, CONTROL, objects={"from": SOURCE})[1]
    dataset["images"] = [dataset["images"][0] | {"id": n} for n in range(len(boxes))]
    dataset["annotations"] = [annotation(n, n, box) for n, box in enumerate(boxes)]
    (tmp_path / "coco.json").write_text(json.dumps(dataset))
    shutil.rmtree(tmp_path / "set")
    assert np.array_equal(build(tmp_path, CONTROL, objects={"from": SOURCE})[1], together)


@pytest.mark.parametrize(("annotated", "turns"), [((100, 40), -1), ((40, 100), 0), ((50, 50), None)])
def test_the_annotated_size_decides_whether_exif_rotation_applies(tmp_path, annotated, turns):
    save_coco(tmp_path, [annotation(1, 1, BOX)], annotated, "jpg")
    exif = Image.Exif()
    exif[0x0112] = 6
    save(tmp_path / "images/1.jpg", texture((40, 100, 3), 1), exif=exif)
    if turns is None:
        assert "100 x 40, but was annotated as 50 x 50" in refused(tmp_path, CONTROL, **unscaled([SOURCE]))
    else:
        expected = np.rot90(Image.open(tmp_path / "images/1.jpg"), turns)[6:16, 5:25]
        assert np.array_equal(take(tmp_path, [SOURCE])["1"][2], expected.reshape(-1, 3))


def test_a_file_that_is_cut_or_is_something_else_is_refused(tmp_path):
    save_coco(tmp_path, [annotation(n, 1, BOX) for n in (1, 1)])
    assert "'1' is there twice" in refused(tmp_path, CONTROL, **unscaled([SOURCE]))
    whole = (tmp_path / "coco.json").read_text()
    for text in ("", "[]", "{}", whole[:-1], whole[: whole.index("[[") + 9], whole.replace("]]", "]", 1), "[" * 99999):
        (tmp_path / "coco.json").write_text(text)
        assert "coco.json" in refused(tmp_path, CONTROL, **unscaled([SOURCE]))
