import shutil

import numpy as np
import pytest
from PIL import Image
from scipy import stats
from support import read_csv

from recipes import build, ellipse, opacities, refused, save, save_objects, texture

CONTROL = {"control": []}
LUMA = [0.299, 0.587, 0.114]


def test_object_is_cropped_averaged_by_area_and_centred(tmp_path):
    grey = texture((128, 256), 1)
    picture = np.zeros((200, 300, 2))
    picture[30:158, 10:266] = np.dstack([grey, np.full_like(grey, 255)])
    save(tmp_path / "objects/a/a1.png", picture)
    rows, images = build(tmp_path, CONTROL, objects={"equalise": "none"})
    expected = np.full((128, 128), 100.0)
    expected[48:80, 32:96] = grey.reshape(32, 4, 64, 4).mean((1, 3))
    assert np.abs(images[0, ..., 0] - expected).max() <= 0.5001
    assert float(rows[0]["mean"]) == pytest.approx(images[0].mean())
    assert float(rows[0]["sd"]) == pytest.approx(images[0].std())
    assert read_csv(tmp_path / "set/objects.csv")[0]["source_area"] == str(128 * 256)


@pytest.mark.parametrize(("source", "expected"), [((100, 33), (64, 22)), ((50, 100), (32, 64)), ((1, 500), (2, 64))])
def test_shorter_side_is_rounded_down_then_up_to_even(tmp_path, source, expected):
    save(tmp_path / "objects/a/a1.png", np.full((*source, 2), 255))
    build(tmp_path, CONTROL)
    opaque = opacities(tmp_path)[0] == 255
    assert (opaque.any(1).sum(), opaque.any(0).sum()) == expected


@pytest.mark.parametrize("side", [31, 301])
def test_colour_under_transparent_pixels_does_not_bleed(tmp_path, side):
    alpha = ellipse(side, side)
    save(tmp_path / "objects/a/a1.png", np.dstack([np.where(alpha, 200, 0), alpha]))
    _, images = build(tmp_path, CONTROL, objects={"equalise": "none"})
    opacity = opacities(tmp_path)[0] / 255
    assert ((opacity > 0) & (opacity < 1)).sum() > 100
    assert np.abs(images[0, ..., 0] - (100 + 100 * opacity)).max() <= 0.51


def test_an_object_within_the_size_tolerance_keeps_its_pixels(tmp_path):
    grey = texture((33, 60), 1)
    save(tmp_path / "objects/a/a1.png", np.dstack([grey, np.full_like(grey, 255)]))
    _, images = build(tmp_path, CONTROL, objects={"equalise": "none", "size_tolerance": 4})
    assert np.array_equal(images[0, 47:80, 34:94, 0], grey)
    build(tmp_path, CONTROL, objects={"size_tolerance": 3})
    assert opacities(tmp_path)[0].any(0).sum() == 64


def test_hard_edges_keep_only_opaque_pixels(tmp_path):
    save_objects(tmp_path / "objects")
    build(tmp_path, CONTROL)
    smooth = opacities(tmp_path)
    _, images = build(tmp_path, CONTROL, objects={"edges": "hard"})
    assert np.array_equal(opacities(tmp_path), 255 * (smooth == 255))
    assert (images[..., 0][smooth < 255] == 100).all()


def object_pixels(folder, **objects):
    _, images = build(folder, CONTROL, objects={"edges": "hard"} | objects)
    return [image[..., 0][opacity > 0] for image, opacity in zip(images, opacities(folder), strict=True)]


def test_histograms_match_the_pool_of_object_pixels(tmp_path):
    save_objects(tmp_path / "objects")
    before, after = object_pixels(tmp_path, equalise="none"), object_pixels(tmp_path)
    pool = np.concatenate(before)
    for old, new in zip(before, after, strict=True):
        expected = np.quantile(pool, (stats.rankdata(old) - 0.5) / len(old), method="inverted_cdf")
        assert np.array_equal(new, expected)


def test_only_objects_outside_the_tolerance_are_equalised(tmp_path):
    save_objects(tmp_path / "objects")
    before, after = object_pixels(tmp_path, equalise="none"), object_pixels(tmp_path, equalise_tolerance=15)
    moments = np.array([(one.mean(), one.std()) for one in before])
    near = (np.abs(moments - moments.mean(0)) < 15).all(1).tolist()
    assert [np.array_equal(old, new) for old, new in zip(before, after, strict=True)] == near
    assert any(near) and not all(near)


def test_mean_and_sd_match_even_when_values_clip(tmp_path):
    save_objects(tmp_path / "objects", each=1)
    skewed = 255 * (texture((64, 64), 5, least=0, most=255) / 255) ** 12
    save(tmp_path / "objects/cat/cat9.png", np.dstack([skewed, ellipse(64, 64)]))
    before, after = object_pixels(tmp_path, equalise="none"), object_pixels(tmp_path, equalise="mean_sd")
    for pixels in after:
        assert pixels.mean() == pytest.approx(np.mean([one.mean() for one in before]), abs=0.5)
        assert pixels.std() == pytest.approx(np.mean([one.std() for one in before]), abs=0.3)


def test_colour_is_equalised_in_luma_and_keeps_chroma(tmp_path):
    save_objects(tmp_path / "objects", colour=True)
    canvas = {"size": 128, "colour": "rgb"}
    _, grey = build(tmp_path, CONTROL)
    _, plain = build(tmp_path, CONTROL, canvas=canvas, objects={"equalise": "none"})
    _, colour = build(tmp_path, CONTROL, canvas=canvas)
    assert np.abs(colour @ LUMA - grey[..., 0]).max() < 1.5
    in_gamut = (opacities(tmp_path) == 255) & (colour.min(-1) > 0) & (colour.max(-1) < 255)
    assert in_gamut.sum() > 5000
    assert np.array_equal(np.diff(colour[in_gamut].astype(int)), np.diff(plain[in_gamut].astype(int)))


@pytest.mark.parametrize("method", ["histogram", "mean_sd"])
def test_a_pinned_target_makes_pixels_independent_of_other_objects(tmp_path, method):
    save_objects(tmp_path / "objects")
    conditions = {"blobs": [{"blobs": {"hidden": 0.4, "radius": [3, 9]}}]}
    _, first = build(tmp_path, conditions, objects={"equalise": method})
    (tmp_path / "set").rename(tmp_path / "people")
    shutil.rmtree(tmp_path / "objects/cat")
    assert not np.array_equal(build(tmp_path, conditions, objects={"equalise": method})[1], first[2:])
    pinned = build(tmp_path, conditions, objects={"equalise": method, "equalise_to": "people"})[1]
    assert np.array_equal(pinned, first[2:])


def test_selection_by_category_count_and_area(tmp_path):
    save_objects(tmp_path / "objects", ("ant", "bee", "cow"), each=3)
    for n in range(4, 12):
        save(tmp_path / f"objects/ant/ant{n}.png", np.full((5, 5, 2), 255))
    wanted = {"categories": ["cow", "ant"], "per_category": 3, "min_area": 26}
    rows, _ = build(tmp_path, CONTROL, objects=wanted)
    assert [row["object"] for row in rows] == ["cow1", "cow2", "cow3", "ant1", "ant2", "ant3"]
    assert "needs 4 objects, but 'cow' has 3, 'ant' has 3" in refused(
        tmp_path, CONTROL, objects=wanted | {"per_category": 4}
    )
    assert "nearest is 'bee'" in refused(tmp_path, CONTROL, objects={"categories": ["bees"]})


def test_any_names_give_distinct_plain_ids(tmp_path):
    names = ["fire hydrant/1.png", "fire_hydrant/1.png", "猫/一.PNG", "猫/二.png", "7up/été (2).png", "=a/b.c.png"]
    for name in names:
        save(tmp_path / "objects" / name, np.full((9, 9, 2), 255), format="png")
    (tmp_path / "objects/猫/.DS_Store").write_text("x")
    (tmp_path / "objects/notes.txt").write_text("x")
    rows, _ = build(tmp_path, {"40% hidden, easy": []})
    assert len({row["id"] for row in rows}) == len(names)
    assert all(row["id"].isascii() and row["id"].isidentifier() and row["id"][0].isalpha() for row in rows)
    assert {row["category"] for row in rows} == {"fire hydrant", "fire_hydrant", "猫", "7up", "'=a"}


@pytest.mark.parametrize(
    ("name", "pixels", "cause"),
    [
        ("cat/x.png", np.zeros((9, 9, 2)), "is empty"),
        ("cat/x.png", np.zeros((9, 9, 3)), "no alpha"),
        ("cat/x.jpg", np.zeros((9, 9, 3)), "no alpha"),
        ("cat/x.tif", np.full((9, 9, 4), 255), "only PNG and JPEG"),
        ("x.png", np.full((9, 9, 4), 255), "no category"),
        ("cat/cat1.PNG", np.full((9, 9, 4), 255), "both would be object cat1"),
    ],
)
def test_unusable_cutouts_are_named(tmp_path, name, pixels, cause):
    save_objects(tmp_path / "objects")
    save(tmp_path / "objects" / name, pixels)
    message = refused(tmp_path, CONTROL)
    assert name in message and cause in message


def test_output_size_scales_the_finished_canvas_as_pillow_does(tmp_path):
    save_objects(tmp_path / "objects")
    conditions = {"blobs": [{"blobs": {"hidden": 0.4, "radius": [3, 9]}}]}
    _, full = build(tmp_path, conditions)
    _, small = build(tmp_path, conditions, output={"size": 41})
    for one, other in zip(full, small, strict=True):
        assert np.array_equal(Image.fromarray(one[..., 0]).resize((41, 41), Image.BILINEAR), other[..., 0])
    assert opacities(tmp_path).shape == (4, 41, 41)
