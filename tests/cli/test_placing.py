"""Placing, deforming, blurring and occluding, judged by the pixels. White objects on black show their own opacity."""

import json

import numpy as np
import pytest
from PIL import Image
from run_support import evaluate
from scipy import ndimage
from stimkiln import StimulusSet
from support import ROOT, instruction_sets, read_csv, read_images, run

from recipes import build, contents, ellipse, refused, save, save_objects, save_scenes, texture, write_recipe

BLACK = {"canvas": {"size": 128, "degrees": 8, "background": 0}, "objects": {"equalise": "none"}}
PER_DEG = 16
VIEW = {"place": {"x_deg": [-2, 2], "y_deg": [-2, 2], "size_deg": [1.5, 5], "rotation_deg": [-180, 180]}}


def save_white(path, opacity, grey=255):
    save(path, np.dstack([np.full(opacity.shape, grey), opacity]))


def wedge():
    """A shape with no symmetry, 64 by 32."""
    y, x = np.mgrid[:32, :64]
    return 255 * (y >= 23 - 3 * x // 8)


def pose(opacity):
    """The centre of mass from the middle, with y up; the area; and the direction of the long axis's thin end."""
    y, x = np.indices(opacity.shape) + 0.5
    points = x - opacity.shape[1] / 2 + 1j * (opacity.shape[0] / 2 - y)
    centre = np.average(points, weights=opacity)
    axis = np.sqrt(np.average((points - centre) ** 2, weights=opacity))
    skew = np.average(((points - centre) / axis).real ** 3, weights=opacity)
    return centre, opacity.sum() / 255, np.angle(axis * np.sign(skew), deg=True)


def numbers(row, *columns):
    return [float(row[column]) for column in columns]


@pytest.mark.parametrize("isa", instruction_sets())
def test_position_size_and_angle_in_the_pixels_are_those_in_the_row(tmp_path, monkeypatch, isa):
    monkeypatch.setenv("STIMKILN_ISA", isa)
    save_white(tmp_path / "objects/cat/a.png", wedge())
    rows, images = build(tmp_path, {"control": [], "same": ["place"], "view": [VIEW]}, draws={"view": 60}, **BLACK)
    assert (images[0] == images[1]).all() and rows[0]["x_deg"] == "" and len({row["id"] for row in rows}) == 62
    own_centre, own_area, own_angle = pose(wedge())
    for row, image in zip(rows[1:], images[1:, ..., 0], strict=True):
        centre, area, angle = pose(image)
        x, y, size, rotation = numbers(row, "x_deg", "y_deg", "size_deg", "rotation_deg")
        scale = np.sqrt(area / own_area)
        assert 64 * scale == pytest.approx(size * PER_DEG, abs=0.1)
        assert (angle - own_angle - rotation + 180) % 360 == pytest.approx(180, abs=0.3)
        assert abs(centre - own_centre * scale * np.exp(1j * np.radians(rotation)) - (x + 1j * y) * PER_DEG) < 0.05
        measured = np.array([np.sqrt(area), abs(centre), 0]) / PER_DEG
        assert numbers(row, "object_size_deg", "eccentricity_deg", "hidden") == pytest.approx(measured, abs=1e-4)
    for column, (least, most) in VIEW["place"].items():
        drawn = np.array([float(row[column]) for row in rows[2:]])
        assert least <= drawn.min() and drawn.max() <= most and np.ptp(drawn) > 0.8 * (most - least)


def test_shrinking_is_anti_aliased_and_a_quarter_turn_is_exact_in_colour(tmp_path):
    stripes = np.tile([[0, 0, 0], [200, 100, 50]], (64, 32, 1))
    save(tmp_path / "objects/cat/a.png", np.dstack([stripes, np.full((64, 64), 255)]))
    save(tmp_path / "objects/cat/b.png", np.dstack([texture((40, 64, 3), 1), ellipse(40, 64)]))
    conditions = {"control": [], "turned": [{"place": {"rotation_deg": 90}}], "small": [{"place": {"size_deg": 1.3}}]}
    _, images = build(tmp_path, conditions, canvas={"size": 128, "colour": "rgb"}, objects={"equalise": "none"})
    assert (np.rot90(images[3]) == images[4]).all()
    assert np.abs(images[2, 58:70, 58:70] - np.array([100, 50, 25])).max() <= 8  # single samples miss by up to 100


def test_what_overhangs_is_hidden_and_joins_what_is_covered(tmp_path):
    save_white(tmp_path / "objects/cat/a.png", np.full((32, 64), 255))
    edge = {"place": {"x_deg": 3, "overhang": "hide"}}
    rows, images = build(tmp_path, {"cut": [edge], "both": [edge, {"blobs": {"hidden": 0.4, "radius": 5}}]}, **BLACK)
    hidden = [float(row["hidden"]) for row in rows]
    assert hidden == pytest.approx(1 - images.sum((1, 2, 3)) / 255 / 2048)
    assert hidden == pytest.approx([0.25, 0.55], abs=0.01)
    assert "never lay wholly on the canvas" in refused(tmp_path, {"a": [{"place": {"x_deg": 3}}]}, **BLACK)
    assert "nothing of the object" in refused(tmp_path, {"a": [{"place": {"x_deg": 9, "overhang": "hide"}}]}, **BLACK)


def test_hidden_stays_true_through_chains(tmp_path):
    save_white(tmp_path / "objects/cat/a.png", wedge())
    save_white(tmp_path / "dark/a.png", ellipse(70, 40), grey=0)
    save_white(tmp_path / "dark/b.png", wedge(), grey=0)
    save(tmp_path / "masks/bars.png", np.tile(255 * (np.arange(90) % 30 < 10), (50, 1)))
    occluder = {"occluder": {"from": "dark", "hidden": [0.2, 0.8], "rotation_deg": [0, 360]}}
    blobs = {"blobs": {"hidden": 0.3, "radius": [3, 9]}}
    conditions = {
        "exact": [VIEW, {"occluder": {"from": "dark", "hidden": 0.5, "tolerance": 0.005}}],
        "occluded": [VIEW, occluder],
        "control": [],
        "centred": [blobs],
        "blobs": [VIEW, blobs],
        "all": [{"deform": {"strength": 0.05}}, VIEW, blobs, occluder, {"deletion": {"hidden": 0.2, "radius": 5}}],
        "stencil": [VIEW, {"stencil": {"from": "masks"}}, {"apertures": {"hidden": 0.3, "radius": 9}}],
    }
    rows, images = build(tmp_path, conditions, draws=dict.fromkeys(conditions, 8), **BLACK)
    for row, image in zip(rows, images, strict=True):
        area = (float(row["object_size_deg"]) * PER_DEG) ** 2
        assert float(row["hidden"]) == pytest.approx(1 - image.sum() / 255 / area, abs=3e-4), row["id"]
    assert all(abs(float(row["hidden"]) - 0.5) < 0.005 for row in rows[:8])
    assert {row["occluder"] for row in rows} == {"", "dark/a.png", "dark/b.png", "masks/bars.png"}


def test_an_occluder_is_where_its_row_says_and_is_credited(tmp_path):
    save_white(tmp_path / "objects/cat/a.png", ellipse(64, 64), grey=0)
    save_white(tmp_path / "objects/dog/b.png", wedge())
    occluder = {"occluder": {"from": "objects", "hidden": 0.1, "size_deg": [2, 3], "rotation_deg": [-90, 90]}}
    conditions = {"a": [{"place": {"size_deg": 2}}, occluder]}
    rows, images = build(tmp_path, conditions, draws={"a": 6}, **BLACK)
    assert [row["occluder"] for row in rows] == ["dog_b"] * 6 + ["cat_a"] * 6
    own_centre, own_area, own_angle = pose(wedge())
    for row, image in zip(rows[:6], images[:6, ..., 0], strict=True):
        centre, area, angle = pose(image)
        x, y, size, turn = numbers(row, *(f"occluder_{name}_deg" for name in ("x", "y", "size", "rotation")))
        expected = (x + 1j * y + own_centre * size / 64 * np.exp(1j * np.radians(turn))) * PER_DEG
        assert abs(centre - expected) < 0.05 and area == pytest.approx(own_area * (size / 4) ** 2, 0.005)
        assert (angle - own_angle - turn + 180) % 360 == pytest.approx(180, abs=0.3)
    credits = [(row["role"], row["source"]) for row in read_csv(tmp_path / "set/attribution.csv")]
    assert credits[:2] == [("object", "cat/a.png"), ("occluder", "dog/b.png")]


def test_stencils_are_read_as_users_save_them_and_chosen_by_what_they_hide(tmp_path):
    save_white(tmp_path / "objects/cat/a.png", np.full((64, 64), 255))
    left = np.tile(255 * (np.arange(128) < 48), (128, 1))
    save(tmp_path / "grey/a.png", left)
    save(tmp_path / "inverted/a.png", np.dstack([255 - left] * 3 + [np.full_like(left, 255)]))
    save_white(tmp_path / "alpha/a.png", left, grey=17)
    save(tmp_path / "two/a.png", left)
    save(tmp_path / "two/b.png", 255 - left)
    save(tmp_path / "labels/a.png", left // 255)
    settings = [{"from": "grey"}, {"from": "inverted", "covers": "black"}, {"from": "alpha"}]
    settings += [{"from": "two", "hidden": [0.2, 0.3]}] * 4
    conditions = {f"c{i}": [{"stencil": one | {"grey": 50}}] for i, one in enumerate(settings)}
    rows, images = build(tmp_path, conditions, **BLACK)
    assert (images == images[0]).all() and (images[0, :, :48] == 50).all() and images[0, 64, 48] == 255
    assert {row["hidden"] for row in rows} == {"0.25"}
    assert "from 0.25 to 0.75" in refused(tmp_path, {"a": [{"stencil": {"from": "two", "hidden": 0.5}}]}, **BLACK)
    assert "only from 0 to 1" in refused(tmp_path, {"a": [{"stencil": {"from": "labels"}}]}, **BLACK)
    save(tmp_path / "two/a.png", left.T)
    assert (build(tmp_path, conditions, **BLACK)[1][-1, :48] == 50).all(), "a changed mask must rebuild the set"


def test_a_scene_is_behind_the_object_its_occluder_and_its_holes(tmp_path):
    save_white(tmp_path / "objects/cat/a.png", wedge(), grey=200)
    save_white(tmp_path / "same/a.png", ellipse(30, 40), grey=200)
    save_scenes(tmp_path / "scenes", 3)
    chain = [VIEW, {"deletion": {"hidden": 0.3, "radius": 6}}, {"occluder": {"from": "same", "hidden": 0.3}}]
    _, bare = build(tmp_path, {"a": chain}, draws={"a": 12}, **BLACK)
    rows, images = build(tmp_path, {"a": [*chain, "scene"]}, draws={"a": 12}, scenes={"from": "scenes"}, **BLACK)
    assert len({row["scene"] for row in rows}) == 3
    for row, image, opacity in zip(rows, images[..., 0], bare[..., 0] / 200, strict=True):
        scene = Image.open(tmp_path / "scenes" / row["scene"]).crop((40, 0, 280, 240))
        scene = np.array(scene.resize((128, 128), Image.BILINEAR))
        assert np.abs(image - 200 * opacity - scene * (1 - opacity)).max() <= 1.5


@pytest.mark.parametrize("strength", [0.02, 0.12])
def test_deformation_has_its_strength_and_keeps_area_and_centre(tmp_path, strength):
    y, x = np.mgrid[:120, :120]  # each point's colour says where it came from
    save(tmp_path / "objects/cat/a.png", np.dstack([2 * x, 2 * y, np.full_like(x, 255), ellipse(120, 120)]))
    keys = {"canvas": {"size": 240, "background": 0, "colour": "rgb"}, "objects": {"equalise": "none", "size": 120}}
    rows, images = build(tmp_path, {"a": [{"deform": {"strength": strength}}]}, draws={"a": 5}, **keys)
    assert len({image.tobytes() for image in images}) == 5 and {row["deformation"] for row in rows} == {str(strength)}
    for image in images:
        centre, area, _ = pose(image[..., 2])
        assert abs(centre) < 0.3 and area == pytest.approx(ellipse(120, 120).sum() / 255, 0.002)
        inside = image[..., 2] > 127
        moved = np.argwhere(inside) - 60 - image[inside][:, [1, 0]] / 2 * 255 / image[inside][:, 2:]
        assert np.sqrt((moved**2).sum(1).mean()) / 120 == pytest.approx(strength, 0.02)
        assert ndimage.label(image[..., 2] > 0, np.ones((3, 3)))[1] == 1


@pytest.mark.parametrize("isa", instruction_sets())
def test_blur_is_scipys_gaussian_to_within_rounding(tmp_path, monkeypatch, isa):
    monkeypatch.setenv("STIMKILN_ISA", isa)
    save(tmp_path / "objects/cat/a.png", np.dstack([255 * (texture((77, 77, 3), 1, 2) > 125), np.full((77, 77), 255)]))
    conditions = {"control": [], "zero": [{"blur": {"sd_deg": 0}}], "twice": [{"blur": {"sd_deg": 2}}] * 2}
    conditions |= {f"to{most}": [{"blur": {"sd_deg": [0.5, most]}}] for most in (4, 19)}
    keys = {"canvas": {"size": 77, "degrees": 77, "colour": "rgb"}, "objects": {"equalise": "none", "size": 77}}
    rows, images = build(tmp_path, conditions, draws={"to4": 8, "to19": 8}, **keys)
    for row, image in zip(rows[1:], images[1:], strict=True):
        sd = float(row["blur_deg"])
        exact = ndimage.gaussian_filter(images[0].astype(float), (sd, sd, 0), mode="mirror", truncate=6)
        assert np.abs(image - exact).max() < (1 if row["condition"] == "twice" else 0.6), sd


def test_a_photograph_fills_the_canvas_and_its_object_is_followed(tmp_path):
    photograph = texture((100, 200, 3), 1, least=60)
    save(tmp_path / "images/a.png", photograph)
    box = {"id": 1, "image_id": 1, "category_id": 1, "segmentation": [[70, 20, 190, 20, 190, 60, 70, 60]]}
    coco = {"images": [{"id": 1, "file_name": "a.png", "width": 200, "height": 100}], "annotations": [box]}
    (tmp_path / "coco.json").write_text(json.dumps(coco | {"categories": [{"id": 1, "name": "cat"}]}))
    stretch = {"photograph": {"fit": "stretch"}}
    conditions = {"crop": ["photograph"], "stretch": [stretch], "grey": [stretch, "greyscale"]}
    conditions["blobs"] = [stretch, {"blobs": {"hidden": 0.5, "radius": 4}}]
    canvas, source = {"size": 80, "degrees": 8, "colour": "rgb"}, {"coco": "coco.json", "images": "images"}
    rows, images = build(tmp_path, conditions, canvas=canvas, objects={"from": [source]})
    whole = Image.fromarray(photograph)
    assert (images[0] == whole.crop((80, 0, 180, 100)).resize((80, 80), Image.BILINEAR)).all()
    assert (images[1] == whole.resize((80, 80), Image.BILINEAR)).all()
    assert (images[2] == np.array(Image.fromarray(images[1]).convert("L"))[..., None]).all()
    columns = "hidden", "object_size_deg", "eccentricity_deg"
    assert numbers(rows[0], *columns) == pytest.approx([1 / 6, np.sqrt(8 * 3.2), 0.8], abs=0.005)
    assert numbers(rows[1], *columns) == pytest.approx([0, np.sqrt(4.8 * 3.2), np.hypot(1.2, 0.8)], abs=0.005)
    assert float(rows[3]["hidden"]) == pytest.approx((images[3, 16:48, 28:76] == 0).mean(), abs=0.01)

    save(tmp_path / "whole/cat/a.png", photograph)
    rows, images = build(tmp_path, {"a": ["photograph"]}, canvas=canvas, objects={"from": [{"photographs": "whole"}]})
    assert (images[0] == whole.crop((50, 0, 150, 100)).resize((80, 80), Image.BILINEAR)).all()
    assert "object_size_deg" not in rows[0] and rows[0]["hidden"] == "0"


def test_each_stimulus_can_have_a_mask_with_its_own_spectrum(tmp_path):
    save_objects(tmp_path / "objects", each=1)
    keys = {"masks": {"from": "stimuli"}, "output": {"size": 48}, "match": {"equal": "luminance", "sd": 15}}
    rows, images = build(tmp_path, {"control": [], "view": [VIEW]}, draws={"view": 2}, **keys)
    mask_rows, masks = read_images(tmp_path / "set", "masks.csv")
    assert [row["stimulus"] for row in mask_rows] == [row["id"] for row in rows]
    for image, mask in zip(images[..., 0], masks[..., 0], strict=True):
        assert np.abs(np.abs(np.fft.fft2(mask)) - np.abs(np.fft.fft2(image))).max() < 48 * 1.3  # rounding's share
        assert abs(np.corrcoef(mask.ravel(), image.ravel())[0, 1]) < 0.6
    sweep = ("--schedule", "sweep", "--readout", "none")
    evaluate(tmp_path / "set", tmp_path / "run", "--steps", 2, "--mask-step", 1, *sweep, model="cornet_rt")
    assert [int(row["mask"]) for row in read_csv(tmp_path / "run/masks.csv")] == list(range(len(rows)))
    assert StimulusSet(tmp_path / "set").where(condition="view").stimuli["x_deg"].dtype == float
    assert "take no count" in refused(tmp_path, {"control": []}, masks={"from": "stimuli", "count": 3})


def test_the_shipped_recipe_depends_on_neither_threads_nor_other_draws(tmp_path):
    sources = [f"--set=objects.from={ROOT}/assets/objects", f"--set=scenes.from={ROOT}/assets/scenes"]
    arguments = [ROOT / "recipes/kar2019.yaml", *sources, "--set=objects.per_category=1", "--set=scenes.count=3"]
    for threads in 1, 7:
        run("build", *arguments, "-o", tmp_path / f"set{threads}", "--threads", threads)
    assert contents(tmp_path / "set1") == contents(tmp_path / "set7")
    run("build", *arguments, "-o", tmp_path / "fewer", "--set=draws.view=2", "--set=conditions.small=null")
    rows, images = read_images(tmp_path / "set1")
    by_id = {row["id"]: image for row, image in zip(rows, images, strict=True)}
    assert len(rows) == 8 * 11
    assert all((by_id[row["id"]] == image).all() for row, image in zip(*read_images(tmp_path / "fewer"), strict=True))
    run("preview", *arguments, "-o", tmp_path / "sheet.png")


@pytest.mark.parametrize(
    ("chain", "keys", "message"),
    [
        (["scene", "place"], {}, "place cannot follow scene. A condition starts with"),
        (["place", {"deform": {"strength": 0.1}}], {}, "deform cannot follow place"),
        ([{"blur": {"sd_deg": 0.1}}, "scene"], {}, "scene needs a plain background and cannot follow blur"),
        ([{"stencil": {"from": "a"}}] * 2, {}, "a stimulus has one occluder"),
        (["scene"], {"scenes": {}}, "needs scenes"),
        (["photograph"], {}, "which cut-outs lack"),
        ([{"place": {"x_deg": [2, 1]}}], {}, "[least, most] to draw one evenly"),
        ([{"place": {"size_deg": 100}}], {}, "size_deg must be from"),
        ([{"blur": {"sd_deg": 5}}], {}, "in degrees, not pixels"),
        ([{"blur": {"sd_deg": 0.001}}], {}, "under half a pixel"),
        ([{"greyscale": {"a": 1}}], {}, "takes no values"),
        ([{"occluder": {"from": "objects", "hidden": 0.9, "size_deg": 1}}], {}, "none of 60 occluders"),
        ([{"occluder": {"from": "scenes", "hidden": 0.5}}], {}, "is no cut-out"),
        ([], {"draws": {"b": 2}}, "names 'b', which is no condition"),
        ([], {"draws": {"a": 0.5}}, "must be a whole number from 1"),
    ],
)
def test_bad_recipes_are_refused(tmp_path, chain, keys, message):
    save_objects(tmp_path / "objects", each=1)
    save(tmp_path / "scenes/a.png", texture((20, 20), 1))
    assert message in refused(tmp_path, {"a": chain}, **{"scenes": {"from": "scenes"}} | keys)


def test_the_resolved_recipe_builds_the_same_set(tmp_path):
    save_objects(tmp_path / "objects", each=1)
    chain = [{"deform": {"strength": [0, 0.1]}}, "place", {"occluder": {"from": "objects", "hidden": 0.3}}, "greyscale"]
    run(
        "build",
        write_recipe(tmp_path, {"a": chain}, draws={"a": 2}, match={"equal": "histogram"}),
        "-o",
        tmp_path / "a",
    )
    (tmp_path / "again.yaml").write_text(json.dumps(json.loads((tmp_path / "a/set.json").read_text())["recipe"]))
    run("build", tmp_path / "again.yaml", "-o", tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
