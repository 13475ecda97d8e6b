"""Names in recipes, studies and annotations: none leads a write astray, and no two are confused."""

import json
import re

import pytest
from coco_files import SOURCE, annotation, rectangle, save_coco
from studies import write_study
from support import read_csv, refusal, run

from recipes import build, contents, refused, save_objects, write_recipe

AWKWARD = ["..", "../../up", "/absolute", "a/b", "a_b", "x" * 300, "x" * 300 + "y"]
CONTROL = {"control": []}
BOX = [rectangle(5, 6, 20, 10)]


def save_changed_coco(folder, change):
    dataset = save_coco(folder, [annotation(1, 1, BOX), annotation(2, 1, BOX, category=2)])
    change(dataset)
    (folder / "coco.json").write_text(json.dumps(dataset))


def test_awkward_categories_conditions_and_ids_stay_text(tmp_path):
    home = tmp_path / "a/b"
    names = [*AWKWARD, "Case", "case"]
    dataset = save_coco(home, [annotation(id, 1, BOX, n) for n in range(len(AWKWARD)) for id in names])
    dataset["categories"] = [{"id": n, "name": name} for n, name in enumerate(AWKWARD)]
    dataset["images"][0]["file_name"] = "../images/1.png"
    (home / "coco.json").write_text(json.dumps(dataset))
    recipe = write_recipe(home, {name: [] for name in AWKWARD}, {"from": SOURCE, "size": 8}, canvas={"size": 8})
    before = contents(tmp_path)
    run("build", recipe, "-o", home / "set")
    assert {name for name in contents(tmp_path) if not name.startswith("a/b/set/")} == set(before)
    rows = read_csv(home / "set/stimuli.csv")
    assert {row["category"] for row in rows} == {row["condition"] for row in rows} == set(AWKWARD)
    assert all(row["id"].isidentifier() and len(row["id"]) < 200 for row in rows)
    assert len({row["id"].lower() for row in rows}) == len(rows) == len(names) * len(AWKWARD) ** 2


@pytest.mark.parametrize(
    ("records", "key", "value", "expected"),
    [
        ("categories", "name", "Hot Dog", "'Hot Dog' and 'hot dog' differ only in case"),
        ("categories", "name", "hot dog\0s", "annotation 1: its category_id names no one category"),
        ("categories", "name", "\udc00", "annotation 1: its category_id names no one category"),
        ("categories", "name", " ", "annotation 1: its category_id names no one category"),
        ("images", "file_name", "1.png\0.txt", "names no image with a file_name"),
        ("annotations", "id", "1\0", "it has no id"),
    ],
)
def test_a_name_in_an_annotation_that_would_be_confused(tmp_path, records, key, value, expected):
    save_changed_coco(tmp_path, lambda dataset: dataset[records][0].update({key: value}))
    assert expected in refused(tmp_path, CONTROL, objects={"from": SOURCE})


def test_a_nul_or_bytes_that_are_no_text_in_a_recipe(tmp_path):
    assert "control character" in refused(tmp_path, {"a\0b": []})
    recipe = write_recipe(tmp_path, CONTROL)
    assert "UTF-8" in refusal("build", recipe, "--dry-run", "--set", "conditions.\udcff=[]")


def test_a_studys_outputs_stay_in_its_folder_and_apart(tmp_path):
    sets, models = dict.fromkeys(AWKWARD, "recipe.yaml"), {name: {"model": "cornet_z"} for name in AWKWARD}
    plan = run("run", write_study(tmp_path, sets=sets, models=models), "-o", "out", "--dry-run", cwd=tmp_path).stdout
    places = [line.split()[1].lower() for line in plan.splitlines()]
    assert len(set(places)) == len(places) == len(AWKWARD) + len(AWKWARD) ** 2 + 1
    assert all(re.fullmatch(r"(sets|runs)(/[a-z][\w-]{0,99})+|report", place) for place in places)


@pytest.mark.parametrize("names", [("test", "Test"), ("a b", "A B"), ("é", "e\u0301")])
def test_sets_and_models_that_differ_only_in_form(tmp_path, names):
    for keys in {"sets": dict.fromkeys(names, "recipe.yaml")}, {"models": {n: {"model": "b"} for n in names}}:
        assert "there is already a" in refusal("run", write_study(tmp_path, **keys), "-o", tmp_path / "out")


@pytest.mark.parametrize("name", ["1", "1.png"])
def test_a_list_cannot_take_several_objects_by_a_name_that_they_share(tmp_path, name):
    save_objects(tmp_path / "objects")
    for category in ("cat", "dog"):
        (tmp_path / f"objects/{category}/{category}1.png").rename(tmp_path / f"objects/{category}/1.png")
    assert "is in several" in refused(tmp_path, CONTROL, objects={"exclude": [name]})
    rows, _ = build(tmp_path, CONTROL, objects={"exclude": ["cat/1.png"]})
    assert {row["object"] for row in rows} == {"cat2", "dog_1", "dog2"}


def test_credits_go_by_the_whole_path_where_file_names_repeat(tmp_path):
    save_objects(tmp_path / "objects", each=1)
    for category in ("cat", "dog"):
        (tmp_path / f"objects/{category}/{category}1.png").rename(tmp_path / f"objects/{category}/1.png")
    images = [{"id": n, "file_name": file, "license": n} for n, file in enumerate(["cat/1.png", "dog\\1.png"])]
    licences = [{"id": 0, "name": "Open"}, {"id": 1, "name": "Closed"}]
    (tmp_path / "credits.json").write_text(json.dumps({"images": images, "licenses": licences}))
    build(tmp_path, CONTROL, objects={"from": {"cutouts": "objects", "credits": "credits.json"}})
    assert [row["licence"] for row in read_csv(tmp_path / "set/objects.csv")] == ["Open", "Closed"]
    (tmp_path / "credits.csv").write_text("file,terms\ncat/1.png,Open\ndog/1.png,Closed\n")
    source = {"cutouts": "objects", "credits": "credits.csv"}
    assert "none of the columns" in refused(tmp_path, CONTROL, objects={"from": source})


def test_accents_match_whether_a_disk_or_a_keyboard_wrote_them(tmp_path):
    save_objects(tmp_path / "objects", ["cafe\u0301"])
    (tmp_path / "credits.csv").write_text("file,licence\ncafé/café1.png,Open\ncafé2.png,Closed\n")
    source = {"cutouts": "objects", "credits": "credits.csv", "categories": ["café"]}
    build(tmp_path, CONTROL, objects={"from": source, "categories": ["café"], "exclude": ["café2"]})
    assert [(row["category"], row["licence"]) for row in read_csv(tmp_path / "set/objects.csv")] == [("café", "Open")]
