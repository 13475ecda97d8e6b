import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from support import ROOT, read_csv, read_images, refusal, run

from recipes import contents, ellipse, save, save_objects, write_recipe

RECIPES = sorted(set(ROOT.glob("recipes/*.yaml")) - set(ROOT.glob("recipes/*-study.yaml")))
BASE = """\
canvas: {size: 64}
objects:
  from: [{cutouts: objects}]
  size: 32
conditions:
  control: []
  blobs: [{blobs: {hidden: 0.4, radius: [2, 5]}}]
"""


@pytest.fixture
def base(tmp_path):
    save_objects(tmp_path / "objects")
    (tmp_path / "base.yaml").write_text(BASE)
    return tmp_path / "base.yaml"


def resolved(recipe, *arguments, **options):
    run("build", recipe, "-o", recipe.parent / "set", *arguments, **options)
    return json.loads((recipe.parent / "set/set.json").read_text())["recipe"]


def test_defaults_are_filled_in_and_the_result_is_a_recipe(base):
    recipe = resolved(base)
    assert recipe["name"] == "base"
    assert recipe["canvas"] == {"size": 64, "degrees": 10, "background": 100, "colour": "grey"}
    assert recipe["conditions"]["blobs"] == [{"blobs": {"hidden": 0.4, "radius": [2, 5], "tolerance": 0.01}}]
    first = contents(base.parent / "set")
    (base.parent / "again.yaml").write_text(json.dumps(recipe))
    resolved(base.parent / "again.yaml")
    assert contents(base.parent / "set") == first


def test_extends_merges_maps_replaces_lists_and_removes_nulls(base):
    child = base.parent / "elsewhere/child.yaml"
    child.parent.mkdir()
    child.write_text(
        "format_version: 1\nextends: ../base.yaml\ncanvas: {background: 7}\n"
        "conditions: {control: null, blobs: [{deletion: &d {hidden: 0.2}}], more: [{blobs: *d}]}\n"
    )
    recipe = resolved(child, "--set", "conditions.more[0].blobs.hidden=0.3")
    assert (recipe["canvas"]["size"], recipe["canvas"]["background"]) == (64, 7)
    assert recipe["conditions"] == {
        "blobs": [{"deletion": {"hidden": 0.2, "radius": [10, 39], "tolerance": 0.01}}],
        "more": [{"blobs": {"hidden": 0.3, "radius": [10, 39], "tolerance": 0.01}}],
    }


def test_a_map_may_borrow_entries_as_in_pyyaml(base):
    steps = "a: [{blobs: &a {hidden: 0.2, tolerance: 0.02}}], b: [{blobs: {hidden: 0.3, <<: [*a, {tolerance: 0.1}]}}]"
    base.write_text(BASE.split("conditions")[0] + f"conditions: {{{steps}}}")
    assert resolved(base)["conditions"]["b"] == [{"blobs": {"hidden": 0.3, "radius": [10, 39], "tolerance": 0.02}}]


def test_a_condition_that_is_removed_takes_its_draws_along(base):
    base.write_text(BASE + "draws: {blobs: 2, control: 3}")
    assert resolved(base, "--set", "conditions.blobs=null")["draws"] == {"control": "3"}


@pytest.mark.parametrize("override", ["from=my #1: a", "from.0.cutouts=my #1: a", "from=[{cutouts: 'my #1: a'}]"])
def test_paths_in_overrides_start_at_the_working_folder(base, override):
    save_objects(base.parent / "here/my #1: a", ["emu"])
    resolved(base, "--set", f"objects.{override}", cwd=base.parent / "here")
    assert {row["category"] for row in read_csv(base.parent / "set/objects.csv")} == {"emu"}


def test_a_recipe_saved_on_windows_is_the_same(base):
    clean = resolved(base)
    base.write_bytes(b"\xef\xbb\xbf---\r\n" + BASE.replace("\n", "\r\n").encode())
    assert resolved(base) == clean


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("  size: 32", "  sise: 32", [":4:", "'sise'", "mean 'size'"]),
        ("canvas", "Canvas", [":1:", "mean 'canvas'"]),
        ("{blobs:", "{blob:", [":7:", "operation 'blob'", "mean 'blobs'"]),
        ("cutouts:", "cutout:", [":3:", "mean 'cutouts'"]),
        ("0.4", "40", [":7:", "hidden must be a number from 0 to 1, not '40'"]),
        ("0.4", "0.005", [":7:", "tolerance of 0.005 or less"]),
        ("control: []", "Blobs: []", [":7:", "only in case"]),
        ("0.4", ".nan", [":7:", "hidden must be"]),
        ("hidden: 0.4, ", "", [":7:", "hidden is missing"]),
        ("[2, 5]", "[5, 2]", [":7:", "[least, most]"]),
        ("64}", "64.5}", [":1:", "whole number"]),
        ("64}", "99999}", [":1:", "to 4096"]),
        ("64}", "64, colour: red}", [":1:", "one of grey, rgb"]),
        ("size: 32", "size: 65", [":4:", "does not fit"]),
        ("size: 32", "size:", [":4:", "no value"]),
        ("control: []", "control:", [":6:", "[] for no operation"]),
        ("control: []", "contrl: null", [":6:", "no such condition"]),
        ("control: []", "blobs: []", [":7:", "given twice"]),
        ("control: []", "c: [{clutter: {level: light}}]", [":6:", "needs scenes"]),
        ("control: []", "control: [", ["not valid YAML", "line 6"]),
        ("  size: 32", "\tsize: 32", [":4:", "indent with spaces"]),
        ("objects}", "nowhere}", [":3:", "nowhere", "No such file"]),
        ("canvas:", "extends: base.yaml\ncanvas:", ["in a circle"]),
        ("canvas:", "extends: gone.yaml\ncanvas:", [":1:", "gone.yaml"]),
        ("canvas:", "masks: {count: 3}\ncanvas:", [":1:", "masks need scenes"]),
        ("conditions:", "---\nconditions:", ["second YAML document"]),
        (
            "conditions:",
            "scenes: {from: x}\nconditions:\n  c: [{scramble: {keep: low}}, {clutter: {level: light}}]",
            [":7:", "cannot follow scramble"],
        ),
        ("canvas:", "masks: {from: scenes, sd: 30}\ncanvas:", [":1:", "masks need a count"]),
        ("canvas:", "novelty: 1\nformat_version: 2\ncanvas:", [":2 has format version 2", "newer"]),
        ("control: []", "<<: [control]", [":6:", "takes a map"]),
        (BASE, "", ["not a recipe"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_recipe_names_the_place_and_the_remedy(base, old, new, expected):
    base.write_text(BASE.replace(old, new, 1))
    message = refusal("build", base, "-o", base.parent / "set")
    assert "base.yaml" in message
    assert all(piece in message for piece in expected), message


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("canvas.sise=3", "mean 'size'"),
        ("seed", "KEY=VALUE"),
        ("objects.from.1.cutouts=x", "list of 1"),
        ("seed=", "no value"),
        (".=3", "KEY=VALUE"),
        ("canvas.size.px=32", "canvas.size.px: canvas.size must be"),
    ],
)
def test_a_bad_override_is_refused(base, override, expected):
    assert expected in refusal("build", base, "-o", base.parent / "set", "--set", override)


def test_shipped_recipes_have_the_same_17_conditions_at_their_own_levels(tmp_path):
    small = [f"objects.from={ROOT}/assets/objects", f"scenes.from={tmp_path}/scenes", "masks.count=1"]
    small += ["objects.categories=[cat]", "objects.per_category=1", "output.size=32"]
    (tmp_path / "scenes").mkdir()
    for name in ("sky.jpg", "forest.jpg"):
        (tmp_path / "scenes" / name).symlink_to(ROOT / "assets/scenes" / name)
    hidden = {}
    for name in ("maniquet2025", "maniquet2025-published"):
        run("build", ROOT / f"recipes/{name}.yaml", "-o", tmp_path / name, *(f"--set={one}" for one in small))
        hidden[name] = {
            row["condition"]: round(float(row["hidden"]), 1) for row in read_csv(tmp_path / name / "stimuli.csv")
        }
    assert list(hidden["maniquet2025"]) == list(hidden["maniquet2025-published"])
    assert list(hidden["maniquet2025"].values()) == [0] * 5 + [0.4, 0.8] * 6
    assert list(hidden["maniquet2025-published"].values()) == [0] * 5 + [0.2, 0.6, 0.2, 0.6, 0.4, 0.8] * 2


@pytest.mark.parametrize("path", RECIPES, ids=lambda path: path.stem)
def test_a_shipped_recipe_lacks_nothing_but_its_data(path, tmp_path):
    copy = shutil.copytree(ROOT / "recipes", tmp_path / "recipes") / path.name
    whole = ["--set=objects.from=absent", "--set=conditions.control=[]"] if path.stem.endswith("experiment") else []
    assert re.search("No such file|no such folder", refusal("build", copy, "--dry-run", *whole))


def test_preview_shows_what_build_makes(base):
    resolved(base)
    run("preview", base, "-o", base.parent / "sheet.png", "--objects", 1)
    sheet = np.array(Image.open(base.parent / "sheet.png"))
    for image in read_images(base.parent / "set")[1][:2]:
        tile = Image.fromarray(image[..., 0]).resize((216, 216), Image.BILINEAR)
        assert any(np.array_equal(sheet[68:284, x : x + 216], tile) for x in range(sheet.shape[1]))
    assert "must end in .png" in refusal("preview", base, "-o", base)


def test_preview_shows_each_category_however_small(tmp_path):
    for name, grey in [*((f"cat/{n}", 30) for n in range(9)), ("dog/1", 170), ("emu/1", 210)]:
        save(tmp_path / f"objects/{name}.png", np.dstack([np.full((40, 40), grey), ellipse(40, 40)]))
    recipe = write_recipe(tmp_path, {"control": []}, {"equalise": "none"})
    run("preview", recipe, "-o", tmp_path / "sheet.png")
    areas = np.bincount(np.ravel(Image.open(tmp_path / "sheet.png")))[[30, 170, 210]]
    assert areas.min() > 1000 and areas.max() < 1.2 * areas.min()


def test_the_reference_page_is_current():
    assert run("ops", "--markdown").stdout == (ROOT / "docs/recipe-reference.md").read_text()
