import json

import numpy as np
import pytest
from coco_files import SOURCE, annotation, rectangle, save_coco, take, unscaled
from PIL import Image
from pycocotools import mask as reference
from scipy import ndimage
from support import read_csv, refusal, run

from recipes import build, refused, save_objects, save_scenes, texture, write_recipe

CONTROL = {"control": []}
FILTERS = {
    "min_area": 50,
    "max_area": 1000,
    "min_margin": 1,
    "max_fragments": 1,
    "licences": ["Open"],
    "exclude": ["8"],
}


@pytest.fixture
def folder(tmp_path):
    fit = rectangle(5, 5, 10, 10)
    shapes = [
        [fit],
        [rectangle(5, 5, 7, 7)],
        [rectangle(2, 2, 40, 40)],
        [rectangle(50, 5, 10, 10)],
        [fit, rectangle(30, 30, 2, 2)],
    ]
    annotations = [annotation(n + 1, 1, rings) for n, rings in enumerate(shapes)]
    annotations += [annotation(6, 2, [fit]), annotation(7, 1, [fit], iscrowd=1), annotation(8, 3, [fit])]
    save_coco(tmp_path, [*annotations, annotation(9, 3, [fit, rectangle(15, 15, 2, 2)])])
    return tmp_path


@pytest.mark.parametrize("per_category", ["all", 1])
def test_each_filter_says_what_it_removed(folder, per_category):
    recipe = write_recipe(folder, CONTROL, **unscaled([SOURCE], per_category=per_category, **FILTERS))
    message = run("build", recipe, "-o", folder / "set").stderr
    keys = ["exclude", "crowds", "licences", "min_area", "max_area", "min_margin", "max_fragments"]
    assert "of 9 objects; removed " + ", ".join(f"1 by {key}" for key in keys) + "." in message
    removed = json.loads((folder / "set/set.json").read_text())["selection"]["removed_by"]
    assert [key for key, count in removed.items() if count] == keys
    assert {row["source_id"] for row in read_csv(folder / "set/objects.csv")} <= {"1", "9"}


def test_a_shortfall_gives_the_count_and_the_filters(folder):
    message = refused(folder, CONTROL, **unscaled([SOURCE], per_category=3, **FILTERS))
    assert "needs 3 objects, but 'cat' has 2" in message and "1 by max_area" in message
    assert "'hot dog' has 0" in refused(folder, CONTROL, **unscaled([SOURCE], categories=["cat", "hot dog"]))


def test_fragments_are_counted_as_scipy_counts_them(tmp_path):
    masks = [texture((48, 60), n, blur=3) > 110 + n for n in range(60)]
    encoded = [reference.encode(np.asfortranarray(mask, np.uint8)) for mask in masks]
    save_coco(tmp_path, [annotation(n, 1, one | {"counts": one["counts"].decode()}) for n, one in enumerate(encoded)])
    pieces = [ndimage.label(mask, np.ones((3, 3)))[1] for mask in masks]
    for limit in (4, 6, 8):
        expected = {str(n) for n, count in enumerate(pieces) if count <= limit}
        assert set(take(tmp_path, [SOURCE], max_fragments=limit)) == expected


def test_lists_take_ids_files_and_tables(folder):
    assert list(take(folder, [SOURCE], include=["cat_2", "4", "3.png"], exclude=["8"])) == ["2", "4", "9"]
    (folder / "set/objects.csv").rename(folder / "earlier.csv")
    assert list(take(folder, [SOURCE], include="earlier.csv")) == ["2", "4", "9"]
    (folder / "poor.txt").write_text('\ufeff# blurred\r\n\r\n 1.png \r\n"cat_6";; # why, too\r\n', newline="")
    assert list(take(folder, [SOURCE], exclude="poor.txt")) == ["8", "9"]


@pytest.mark.parametrize("line", ["cat_2, cat_4", '"cat_2";"cat_4"', "cat_2\tcat_4", ",cat_4"])
def test_a_second_name_on_a_line_of_a_list_is_not_passed_over(folder, line):
    (folder / "poor.txt").write_text(f"cat_6\n{line}\n")
    assert "one name to a line" in refused(folder, CONTROL, **unscaled([SOURCE], exclude="poor.txt"))


@pytest.mark.parametrize(
    ("slip", "expected"),
    [
        ({"exclude": ["cat_99"]}, "objects.exclude names 'cat_99'"),
        ({"exclude": "cat_1"}, "taken for a file"),
        ({"include": []}, "is empty"),
        ({"licences": ["Opne"]}, "Closed; Open"),
        ({"avoid": ["people"]}, "build this set first"),
    ],
)
def test_a_slip_in_a_list_is_an_error(folder, slip, expected):
    assert expected in refused(folder, CONTROL, **unscaled([SOURCE], **slip))


def test_dropping_an_object_changes_no_other(tmp_path):
    save_coco(tmp_path, [annotation(n, n, [rectangle(5, 5, 20 + n, 30)]) for n in range(1, 13)])
    blobs = {"blobs": [{"blobs": {"hidden": 0.4, "radius": [3, 9]}}]}
    objects = {"from": [SOURCE], "per_category": 6}
    before = {row["object"]: image for row, image in zip(*build(tmp_path, blobs, objects=objects), strict=True)}
    (tmp_path / "set").rename(tmp_path / "first")
    objects |= {"exclude": [min(before)], "equalise_to": "first"}
    after = {row["object"]: image for row, image in zip(*build(tmp_path, blobs, objects=objects), strict=True)}
    assert before.keys() - after.keys() == {min(before)} and len(after) == 6
    assert all(np.array_equal(before[name], after[name]) for name in before.keys() & after.keys())


def test_avoiding_a_set_leaves_out_its_photographs_under_any_name(folder):
    take(folder, [SOURCE], include=["1"])
    (folder / "set").rename(folder / "people")
    (folder / "images/2.png").write_bytes((folder / "images/1.png").read_bytes())
    assert list(take(folder, [SOURCE], avoid=["people"])) == ["8", "9"]


def test_a_photograph_is_recognised_however_each_set_knows_it(folder):
    (folder / "credits.csv").write_text("file,photograph\n1.png,one\n2.png,two\n3.png,three\n")
    named = SOURCE | {"credits": "credits.csv"}
    (folder / "table.csv").write_text("path,category,condition,source\nimages/2.png,cat,control,1.png\n")
    run("pack", folder / "table.csv", "-o", folder / "packed")
    for name, source in (("plain", SOURCE), ("named", named)):
        take(folder, [source], include=["1"])
        (folder / "set").rename(folder / name)
    for other, source in (("plain", named), ("named", SOURCE), ("packed", SOURCE)):
        assert list(take(folder, [source], avoid=[other])) == ["6", "8", "9"]
    dataset = json.loads((folder / "coco.json").read_text())
    dataset["annotations"] = [annotation(n, 1, [rectangle(9, 9, 9, 9)], 2) for n in (1, 2)]
    (folder / "other.json").write_text(json.dumps(dataset))
    sources = [SOURCE | {"coco": "other.json"}, named]
    build(folder, CONTROL, **unscaled(sources, include=["hot_dog_1", "cat_2"]))
    assert len({row["source_hash"] for row in read_csv(folder / "set/objects.csv")}) == 1
    evaluation = ["eval", folder / "packed", "--model", "cornet_z", "--weights", "random:1", "-o", folder / "run"]
    assert "share a photograph" in refusal(*evaluation, "--readout", f"fit:{folder}/set")
    assert "is in several sources" in refused(folder, CONTROL, **unscaled(sources, exclude=["1"]))
    assert "from two sources" in refused(folder, CONTROL, **unscaled([SOURCE, SOURCE]))
    (folder / "table.csv").write_text("path,category,condition\nimages/2.png,cat,control\n")
    run("pack", folder / "table.csv", "-o", folder / "packed")
    assert "does not say which photographs" in refused(folder, CONTROL, **unscaled([SOURCE], avoid=["packed"]))


def test_avoided_photographs_are_no_scenes_either(folder):
    take(folder, [SOURCE], include=["1"])
    (folder / "set").rename(folder / "people")
    build(folder, CONTROL, scenes={"from": "images"}, masks={"count": 9}, **unscaled([SOURCE], avoid=["people"]))
    assert {row["scene"] for row in read_csv(folder / "set/masks.csv")} == {"2.png", "3.png"}


def test_attribution_names_every_object_and_scene(folder):
    save_scenes(folder / "scenes", 3)
    save_objects(folder / "objects", ["dog"], 2)
    (folder / "scenes.csv").write_text("File;License\n" + "".join(f"scene{n}.png;CC{n}\n" for n in range(3)))
    (folder / "dogs.csv").write_text("file,photograph,url\ndog/dog1.png,kennel,u1\ndog2.png,kennel,u2\n")
    sources = [SOURCE, {"cutouts": "objects", "licence": "Mine", "credits": "dogs.csv"}]
    keys = {"objects": {"from": sources, "include": ["1", "dog1", "dog2"]}, "masks": {"count": 1}}
    keys["scenes"] = {"from": "scenes", "credits": "scenes.csv", "count": 2}
    rows, _ = build(folder, {"clutter": [{"clutter": {"level": "light"}}]}, **keys)
    table = [list(row.values()) for row in read_csv(folder / "set/attribution.csv")]
    assert table[0] == [
        "cat_1__clutter",
        "object",
        "1.png",
        "1",
        "Open",
        "https://example.org/open",
        "https://example.org/1",
    ]
    assert table[1] == ["cat_1__clutter", "scene", rows[0]["scene"], "", "CC" + rows[0]["scene"][5], "", ""]
    assert table[2] == ["dog1__clutter", "object", "dog/dog1.png", "dog1", "Mine", "", "u1"]
    assert table[6][:2] == ["mask1", "scene"] and len(table) == 7
    assert len(read_csv(folder / "set/scenes.csv")) == 2
    assert len({row["source_hash"] for row in read_csv(folder / "set/objects.csv")}) == 2
    (folder / "dogs.csv").write_text("file,url\ndog2.png\n")
    assert "does not list the file dog/dog1.png" in refusal("build", folder / "recipe.yaml", "-o", folder / "set")


def test_the_sheet_of_ids_has_a_hundred_objects_to_a_page(tmp_path):
    save_coco(tmp_path, [annotation(n, 1, [rectangle(5, 5, 9, 9)]) for n in range(103)])
    recipe = write_recipe(tmp_path, CONTROL, objects={"from": [SOURCE]})
    assert "page 2 of 2" in run("preview", recipe, "-o", tmp_path / "ids.png", "--ids", "--page", 2).stderr
    sheet = np.array(Image.open(tmp_path / "ids.png"))
    assert ndimage.label(sheet[100] < 255)[1] == 3 and (sheet[:64] == 0).any()
    assert "no page 3" in refusal("preview", recipe, "-o", tmp_path / "ids.png", "--page", 3)
