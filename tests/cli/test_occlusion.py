import numpy as np
import pytest

from recipes import build, ellipse, opacities, refused, save, save_scenes

FULL_SIZE = {"canvas": {"size": 700}, "objects": {"size": 350, "equalise": "none"}}


def save_white_objects(folder, count):
    """No pixel of these is black or of the background's grey, so the pixels show what was hidden."""
    for n in range(count):
        shape = (400 - 17 * (n % 12), 400)
        save(folder / f"objects/a/a{n}.png", np.dstack([np.full(shape, 255), ellipse(*shape)]))


@pytest.mark.parametrize("tolerance", [0.01, 0.001])
@pytest.mark.parametrize("edges", ["smooth", "hard"])
def test_hidden_share_in_the_pixels_is_within_tolerance(tmp_path, tolerance, edges):
    save_white_objects(tmp_path, 3)
    conditions = {
        f"{op} {radius} {hidden}": [{op: {"hidden": hidden, "radius": radius, "tolerance": tolerance}}]
        for op in ("blobs", "deletion", "apertures")
        for radius in ([10, 39], [70, 299])
        for hidden in (0.01, 0.4, 0.8)
    }
    rows, images = build(
        tmp_path, conditions, canvas=FULL_SIZE["canvas"], objects=FULL_SIZE["objects"] | {"edges": edges}
    )
    weights = np.repeat(opacities(tmp_path), len(conditions), axis=0)
    for row, image, weight in zip(rows, images, weights, strict=True):
        paint = 100 if row["condition"].startswith("deletion") else 0
        hidden = weight[image[..., 0] == paint].sum() / weight.sum()
        assert hidden > 0
        assert abs(hidden - float(row["condition"].split()[-1])) < tolerance
        assert hidden == pytest.approx(float(row["hidden"]), abs=1e-7)


def test_disks_cover_the_canvas_as_the_published_rule_does(tmp_path):
    # Published: 12.8% and 44.7%. Carrying the count over gives 19.8 and 57.5, and adding disks one by one 25 and 58.
    save_white_objects(tmp_path, 24)
    _, images = build(tmp_path, {str(h): [{"blobs": {"hidden": h}}] for h in (0.2, 0.6)}, **FULL_SIZE)
    assert (images[0::2] == 0).mean() == pytest.approx(0.14, abs=0.03)
    assert (images[1::2] == 0).mean() == pytest.approx(0.48, abs=0.04)


def test_a_disk_holds_the_pixels_within_its_radius(tmp_path):
    save_white_objects(tmp_path, 1)
    _, images = build(tmp_path, {"one": [{"blobs": {"hidden": 0.0006, "radius": 4, "tolerance": 0.0005}}]}, **FULL_SIZE)
    y, x = np.mgrid[-5:6, -5:6]
    windows = np.lib.stride_tricks.sliding_window_view(images[0, ..., 0] == 0, (11, 11))
    assert (windows == (x * x + y * y <= 16)).all((2, 3)).any()


def test_none_all_and_tiny_disks(tmp_path):
    save_white_objects(tmp_path, 1)
    conditions = {f"{op}{h}": [{op: {"hidden": h}}] for op in ("blobs", "apertures") for h in (0, 1)}
    conditions["tiny"] = [{"blobs": {"hidden": 0.5, "radius": 1}}]
    rows, _ = build(tmp_path, conditions, canvas={"size": 200})
    assert [float(row["hidden"]) for row in rows] == [0, 1, 0, 1, pytest.approx(0.5, abs=0.01)]


def test_chained_occlusions_report_their_union(tmp_path):
    save_white_objects(tmp_path, 1)
    rows, images = build(tmp_path, {"two": [{"blobs": {"hidden": 0.4}}, {"apertures": {"hidden": 0.4}}]}, **FULL_SIZE)
    weight = opacities(tmp_path)[0]
    assert float(rows[0]["hidden"]) == pytest.approx(weight[images[0, ..., 0] == 0].sum() / weight.sum(), abs=1e-7)
    assert float(rows[0]["hidden"]) > 0.45


def test_clutter_shows_through_deletion_but_not_through_blobs(tmp_path):
    save_white_objects(tmp_path, 1)
    save_scenes(tmp_path / "scenes", 2)
    conditions = {
        op: [{op: {"hidden": 0.5}}, {"clutter": {"level": "heavy", "sd": 10}}] for op in ("blobs", "deletion")
    }
    _, (blobs, deletion) = build(tmp_path, conditions, scenes={"from": "scenes"}, **FULL_SIZE)
    solid = opacities(tmp_path)[0] == 255
    assert set(np.unique(blobs[solid])) == {0, 255}
    assert (blobs[~solid] == 0).mean() > 0.2
    assert deletion[solid][deletion[solid] < 255].std() == pytest.approx(10, abs=3)


def test_an_unreachable_target_is_an_error(tmp_path):
    save(tmp_path / "objects/a/speck.png", np.full((1, 3, 2), 255))
    message = refused(tmp_path, {"some": [{"blobs": {"hidden": 0.4}}]}, objects={"size": 3})
    assert "recipe.yaml:" in message and "a_speck" in message and "tolerance" in message
    assert not (tmp_path / "set").exists()
