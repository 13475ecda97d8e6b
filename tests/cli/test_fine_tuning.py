from collections import Counter

import numpy as np
import pytest
from coco_files import SOURCE, annotation, rectangle, save_coco
from PIL import Image
from safetensors.numpy import load_file
from support import read_csv, refusal, run

from recipes import build, contents, opacities, refused, save, save_scenes, texture

CONTROL = {"control": []}
BLOBS = [{"blobs": {"hidden": 0.4, "radius": [3, 9]}}]
RENDERINGS = [(background, colour) for background in ("plain", "original") for colour in ("grey", "rgb")]


def keys(images, objects=None, **fine_tuning):
    return {
        "canvas": {"size": 64, "colour": "rgb"},
        "objects": {"from": [SOURCE], "size": 32} | (objects or {}),
        "fine_tuning": {"images_per_category": images} | fine_tuning,
    }


@pytest.fixture
def folder(tmp_path):
    """50 cats, two to a photograph, and 12 hot dogs in the photographs of cats."""
    cats = [annotation(n, n // 2, [rectangle(5 + 20 * (n % 2), 9, 16, 12)]) for n in range(50)]
    save_coco(tmp_path, cats + [annotation(100 + n, n, [rectangle(9, 25, 30, 9)], 2) for n in range(12)])
    return tmp_path


def count(rows, *columns):
    return Counter(tuple(row[column] for column in columns) for row in rows)


def test_balance_reuse_splits_and_shuffling(folder):
    rows, _ = build(folder, CONTROL, **keys(40))
    assert count(rows, "split", "category", "background", "colour") == {
        (split, category, *rendering): size
        for split, size in (("train", 8), ("validation", 2))
        for category in ("cat", "hot dog")
        for rendering in RENDERINGS
    }
    uses = count(rows, "category", "object")
    assert sorted(n for (category, _), n in uses.items() if category == "cat") == [1] * 40
    assert sum(category == "hot dog" for category, _ in uses) == 12
    assert set(count(rows, "object", "background", "colour").values()) == {1}
    photographs = {row["object"]: row["source"] for row in read_csv(folder / "set/objects.csv")}
    assert len({(photographs[row["object"]], row["split"]) for row in rows}) == len(set(photographs.values()))
    assert all(row["shard"] == f"shards/{row['split']}-00000.safetensors" for row in rows)
    labels = load_file(folder / "set/shards/train-00000.safetensors")["labels"]
    assert labels.tolist() == [int(row["category"] != "cat") for row in rows[:64]]
    assert 20 < np.count_nonzero(np.diff(labels)) < 44
    run("verify", folder / "set")


@pytest.mark.parametrize("box", [(22, 18, 16, 12), (0, 2, 48, 42), (44, 30, 16, 16)])
def test_an_object_has_one_size_and_place_on_both_backgrounds(tmp_path, box):
    save_coco(tmp_path, [annotation(1, 1, [rectangle(*box)])])
    rows, images = build(tmp_path, CONTROL, **keys(4, {"equalise": "none"}, validation=0))
    shown = {(row["background"], row["colour"]): image for row, image in zip(rows, images, strict=True)}
    inside = opacities(tmp_path)[0] == 255
    for colour in ("grey", "rgb"):
        assert np.array_equal(shown["plain", colour][inside], shown["original", colour][inside])
        assert (shown["plain", colour][~inside] == 100).all()
    for background in ("plain", "original"):
        assert (
            np.abs(shown[background, "grey"] - (shown[background, "rgb"] @ [0.299, 0.587, 0.114])[..., None]).max()
            < 1.6
        )

    x, y, width, height = box
    step = width / 32
    left, top = round(32 - (x + width / 2) / step), round(32 - (y + height / 2) / step)
    expected, reached = Image.new("RGB", (64, 64), (100,) * 3), np.zeros((64, 64), bool)
    photograph = Image.fromarray(texture((48, 60, 3), 1)).resize((round(60 / step), round(48 / step)), Image.BILINEAR)
    expected.paste(photograph, (left, top))
    reached[max(top, 0) : top + photograph.height, max(left, 0) : left + photograph.width] = True
    if (y / step).is_integer():
        assert np.abs(shown["original", "rgb"].astype(int) - expected)[~inside].max() <= 1
    assert ((shown["original", "rgb"] != 100).any(-1) != reached).mean() < 0.02


def test_manipulations_are_mixed_in_by_share(folder):
    save_scenes(folder / "scenes", 2)
    conditions = CONTROL | {"blobs": BLOBS, "clutter": [{"clutter": {"level": "light"}}]}
    recipe = keys(80, repeats=2, validation=0, shares={"blobs": 0.15, "clutter": 0.25})
    rows, _ = build(folder, conditions, scenes={"from": "scenes"}, **recipe)
    shares = {"control": 48, "blobs": 12, "clutter": 20}
    assert count(rows, "category", "condition") == {
        (c, name): n for c in ("cat", "hot dog") for name, n in shares.items()
    }
    assert set(count(rows, "background", "colour").values()) == {40}
    assert {row["background"] for row in rows if row["scene"]} == {"plain"}
    rows, _ = build(folder, conditions, scenes={"from": "scenes"}, **keys(8, validation=0, shares={"blobs": 1}))
    assert {row["condition"] for row in rows} == {"blobs"}


def test_each_repeat_draws_afresh_and_threads_change_nothing(folder):
    recipe = keys(24, {"include": ["1", "2"]}, repeats=3, validation=0.5)
    rows, images = build(folder, {"blobs": BLOBS}, "--threads", 1, **recipe)
    assert len({row["id"] for row in rows}) == len({(image == 0).all(-1).tobytes() for image in images}) == 24
    first = contents(folder / "set")
    (folder / "set").rename(folder / "first")
    build(folder, {"blobs": BLOBS}, "--threads", 5, **recipe)
    assert contents(folder / "set") == first


def test_dropping_an_object_changes_no_image_that_remains(folder):
    rows, images = build(folder, {"blobs": BLOBS}, **keys(40, {"equalise": "none"}))
    before = {row["id"]: image for row, image in zip(rows, images, strict=True)}
    dropped = next(row["object"] for row in rows if row["category"] == "cat")
    rows, images = build(folder, {"blobs": BLOBS}, **keys(40, {"equalise": "none", "exclude": [dropped]}))
    same = [
        np.array_equal(image, before[row["id"]]) for row, image in zip(rows, images, strict=True) if row["id"] in before
    ]
    assert all(same) and len(same) > 50


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        (keys(80), "'hot dog' has 12 objects, and fine_tuning needs 20"),
        (keys(42), "multiple of the 4 renderings"),
        (keys(4), "cannot be split"),
        (keys(8, {"include": ["0", "1"]}, validation=0.5), "too few photographs"),
        (keys(40, shares={"contrl": 1}), "mean 'control'"),
        (keys(40, shares={"control": 0.5}), "add up to 0.5"),
        (keys(40) | {"canvas": {"size": 64}}, "canvas.colour: rgb"),
        (keys(40, {"from": [{"cutouts": "x"}]}), "backgrounds: plain"),
        (keys(40) | {"fine_tuning": {"validation": 0.1}}, "needs images_per_category"),
    ],
)
def test_what_cannot_be_balanced_is_refused(folder, recipe, expected):
    assert expected in refused(folder, CONTROL, **recipe)


def test_fit_refuses_a_shared_photograph_and_trains_on_the_training_split(folder):
    build(folder, CONTROL, objects={"from": [SOURCE], "include": ["0", "101"]})
    (folder / "set").rename(folder / "test")
    evaluation = ["eval", folder / "test", "--model", "cornet_z", "--weights", "random:1", "-o", folder / "run"]
    evaluation += ["--readout", f"fit:{folder}/set"]
    # Another object of the same photograph.
    build(folder, CONTROL, **keys(8, {"include": ["1", "20", "110", "111"]}, validation=0))
    assert "0.png" in refusal(*evaluation)
    rows, images = build(folder, CONTROL, **keys(8, {"avoid": ["test"]}, validation=0.5))
    run(*evaluation)
    logits = load_file(folder / "run/outputs.safetensors")["logits"]
    for row, image in zip(rows, images, strict=True):
        if row["split"] == "train":
            save(folder / f"train/control/{row['category']}/{row['id']}.png", image)
    run("pack", folder / "train", "-o", folder / "set")
    run(*evaluation)
    assert load_file(folder / "run/outputs.safetensors")["logits"] == pytest.approx(logits, abs=1e-5)
