import numpy as np
import pytest
from PIL import Image
from support import read_csv, read_images, run

from recipes import build, opacities, radii, refused, save, save_objects, save_scenes, texture, write_recipe


def spectrum(image):
    return np.fft.fft2(image.astype(float), axes=(0, 1))


def rms(values):
    return np.sqrt(np.mean(np.abs(values) ** 2))


def coherence(a, b):
    return np.cos(np.angle(a / b)).mean()


@pytest.mark.parametrize(("size", "colour"), [(128, "grey"), (127, "grey"), (90, "rgb"), (75, "rgb")])
def test_amplitudes_mean_and_kept_phases_survive(tmp_path, size, colour):
    save_objects(tmp_path / "objects", ["cat"], 1, colour=True)
    conditions = {"control": []} | {keep: [{"scramble": {"keep": keep}}] for keep in ("low", "high")}
    rows, images = build(tmp_path, conditions, canvas={"size": size, "colour": colour})
    original, low, high = map(spectrum, images)
    circle = radii(size)[0]
    rounding = 0.31 * size  # bytes add noise of 1 / sqrt(12) to each pixel
    for row, result, kept in ((rows[1], low, circle <= 15), (rows[2], high, (circle > 15) | (circle == 0))):
        assert float(row["clipped"]) == 0
        assert float(row["mean"]) == pytest.approx(float(rows[0]["mean"]), abs=0.02)
        assert rms(np.abs(result) - np.abs(original)) < rounding
        assert rms((result - original)[kept]) < rounding
        assert abs(coherence(result[~kept], original[~kept])) < 0.15
    if colour == "rgb":
        turn = (high / original)[circle <= 15]
        assert coherence(turn[:, 0], turn[:, 2]) > 0.95


def test_the_square_band_turns_its_edge_halfway_and_keeps_its_amplitude(tmp_path):
    save_objects(tmp_path / "objects", each=4)
    _, images = build(tmp_path, {"control": [], "low": [{"scramble": {"keep": "low", "band": "square"}}]})
    before, after = np.fft.fft2(images[0::2, ..., 0]), np.fft.fft2(images[1::2, ..., 0])
    square = radii(128)[1]
    for ring, expected in ((14, 1), (15, 2 / np.pi), (16, 0)):
        assert coherence(after[:, square == ring], before[:, square == ring]) == pytest.approx(expected, abs=0.08)
        assert rms(after[:, square == ring]) == pytest.approx(rms(before[:, square == ring]), rel=0.02)


def test_ways_into_the_range_of_bytes(tmp_path):
    save(tmp_path / "objects/a/a1.png", np.dstack([255 * (texture((64, 64), 1) > 125), np.full((64, 64), 255)]))
    ranges = ("clip", "fit", "centre", "stretch")
    conditions = {"control": []} | {name: [{"scramble": {"keep": "high", "range": name}}] for name in ranges}
    rows, (control, clip, fit, centre, stretch) = build(tmp_path, conditions)
    at_the_ends = np.isin(clip, (0, 255)).mean()
    assert 0.9 * at_the_ends < float(rows[1]["clipped"]) <= at_the_ends
    assert [float(row["clipped"]) for row in rows[2:]] == [0, 0, 0]
    assert fit.mean() == pytest.approx(control.mean(), abs=0.02) and fit.std() < control.std()
    assert (stretch.min(), stretch.max(), int(centre.min()) + int(centre.max())) == (0, 255, 255)


def test_a_cutoff_that_scrambles_nothing_is_refused(tmp_path):
    for keep, cutoff, size in (("low", 8.5, 128), ("low", 3, 32), ("high", 15, 128), ("high", 0.05, 128)):
        scramble = {"x": [{"scramble": {"keep": keep, "cutoff_cpd": cutoff}}]}
        assert "one band is empty" in refused(tmp_path, scramble, output={"size": size})


def test_heavy_clipping_is_pointed_out(tmp_path):
    save_objects(tmp_path / "objects", ["cat"], 1)
    recipe = write_recipe(tmp_path, {"low": [{"scramble": {"keep": "low"}}]}, canvas={"size": 128, "background": 255})
    assert "of the values in low were clipped" in run("build", recipe, "-o", tmp_path / "set").stderr


def scene_on_canvas(folder, name):
    return np.array(Image.open(folder / "scenes" / name).resize((128, 128), Image.BILINEAR))


def test_clutter_has_its_scenes_spectrum_at_one_mean_and_contrast(tmp_path):
    save_objects(tmp_path / "objects")
    save_scenes(tmp_path / "scenes")
    # Deleting the whole object leaves the background alone.
    levels = {
        level: [{"deletion": {"hidden": 1}}, {"clutter": {"level": level, "sd": 15}}] for level in ("light", "heavy")
    }
    rows, images = build(tmp_path, levels, scenes={"from": "scenes"})
    ranking = read_csv(tmp_path / "set/scenes.csv")
    assert [row["level"] for row in ranking] == ["light", "", "", "heavy"]
    most = {name: max(float(row[name]) for row in ranking) for name in ("ce", "sc")}
    scores = [sum(float(row[name]) / most[name] for name in most) for row in ranking]
    assert scores == sorted(scores) == pytest.approx([float(row["score"]) for row in ranking], abs=1e-5)
    assert [row["scene"] for row in rows] == [ranking[0]["scene"], ranking[-1]["scene"]] * 4
    assert len({image.tobytes() for image in images}) == len(images)
    for row, image in zip(rows, images[..., 0], strict=True):
        scene = scene_on_canvas(tmp_path, row["scene"])
        assert (image.mean(), image.std()) == pytest.approx((100, 15), abs=0.05)
        expected = np.abs(spectrum(scene - scene.mean())) * 15 / scene.std()
        assert rms(np.abs(spectrum(image - 100.0)) - expected) < 0.31 * 128


def test_clutter_leaves_the_object_alone_and_blends_its_edge(tmp_path):
    save_objects(tmp_path / "objects", ["cat"], 1)
    save_scenes(tmp_path / "scenes", 2)
    conditions = {"control": [], "clutter": [{"clutter": {"level": "heavy"}}]}
    _, (control, cluttered) = build(tmp_path, conditions, scenes={"from": "scenes"})
    opacity = opacities(tmp_path)[0][..., None] / 255
    _, (_, behind) = build(tmp_path, conditions, scenes={"from": "scenes"}, objects={"edges": "hard"})
    assert np.abs(cluttered - (control + (1 - opacity) * (behind - 100.0))).max() <= 0.51


def test_masks_keep_their_scenes_mean_and_spectrum(tmp_path):
    save_objects(tmp_path / "objects", ["cat"], 1)
    save_scenes(tmp_path / "scenes")
    build(tmp_path, {"control": []}, scenes={"from": "scenes"}, masks={"count": 6})
    rows, masks = read_images(tmp_path / "set", "masks.csv")
    assert len({row["scene"] for row in rows[:4]}) == 4 and len({mask.tobytes() for mask in masks}) == 6
    for row, mask in zip(rows, masks[..., 0], strict=True):
        scene = scene_on_canvas(tmp_path, row["scene"])
        gain = mask.std() / scene.std()
        assert mask.mean() == pytest.approx(scene.mean(), abs=0.02) and 0.5 < gain < 1.001
        assert rms(np.abs(spectrum(mask - mask.mean())) - gain * np.abs(spectrum(scene - scene.mean()))) < 0.31 * 128
        assert abs(coherence(spectrum(mask), spectrum(scene))) < 0.05


def test_scenes_that_cannot_serve_are_named(tmp_path):
    save_objects(tmp_path / "objects", ["cat"], 1)
    clutter = {"x": [{"clutter": {"level": "light"}}]}
    save(tmp_path / "scenes/one.png", texture((50, 50), 1))
    assert build(tmp_path, clutter, scenes={"from": "scenes"})[0][0]["scene"] == "one.png"
    clutter["y"] = [{"clutter": {"level": "heavy"}}]
    assert "at least two" in refused(tmp_path, clutter, scenes={"from": "scenes"})
    save(tmp_path / "scenes/blank.png", np.full((50, 50), 9))
    assert "blank.png is one even grey" in refused(tmp_path, clutter, scenes={"from": "scenes"})
