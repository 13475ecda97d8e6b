"""The parametric distortions against their formulas in NumPy, and sweeps."""

import json
from collections import Counter

import numpy as np
import pytest
from support import instruction_sets, read_images, run
from xxhash import xxh3_64_intdigest

from bench import distortions_numpy as formulas
from recipes import build, contents, opacities, refused, save_objects

GREY = 100
GOLDEN = np.uint64(0x9E3779B97F4A7C15)
CONDITIONS = {
    "control": [],
    "c": [{"contrast": {"factor": {"sweep": [1, 0.3, 0.01]}}}],
    "n": [{"uniform_noise": {"width": {"sweep": [0, 0.1, 0.9]}}}],
    "l": [{"low_pass": {"sd_px": {"sweep": [0, 0.4, 1, 3, 7, 40]}, "outside": 113}}],
    "h": [{"high_pass": {"sd_px": {"sweep": [0.4, 0.7, 3, 15]}}}],
    "p": [{"phase_noise": {"width_deg": {"sweep": [0, 30, 180]}}}],
    "r": [{"rotate": {"degrees": {"sweep": {"from": -90, "to": 180, "steps": 4}}}}],
    "s": [{"silhouette": {"grey": {"sweep": [0, 255]}}}],
    "faint": [{"contrast": {"factor": 0.5}}],
    "power": [{"contrast": {"factor": 0.5}}, "equalise_power"],
}


def splitmix(state, count):
    z = np.uint64(state) + GOLDEN * np.arange(1, count + 1, dtype=np.uint64)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return z ^ z >> np.uint64(31)


def draws(names, lines, length):
    """The stream under the recipe's seed of 1, as lines of values from -1 to 1."""
    state = 1
    for name in names:
        state = xxh3_64_intdigest(name.encode(), int(splitmix(state, 1)[0]))
    return splitmix(state, lines * -(-length // 4)).view(np.int16).reshape(lines, -1)[:, :length] / 32768


def expected(row, plain, opacity):
    kind, value, size = row["condition"][0], float(row["condition"].split("=")[1]), len(plain)
    stream = ["objects", row["object"], "condition", row["condition"]]
    return {
        "c": lambda: formulas.contrast(plain, value),
        "n": lambda: formulas.uniform_noise(plain, value, draws([*stream, "uniform_noise"], size, size)),
        "l": lambda: formulas.low_pass(plain, value, 113),
        "h": lambda: formulas.high_pass(plain, value, GREY),
        "p": lambda: formulas.phase_noise(plain, value, draws([*stream, "phase_noise"], size // 2 + 1, size).T),
        "r": lambda: formulas.rotate(plain, int(value)),
        "s": lambda: formulas.silhouette(opacity, value, GREY),
    }[kind]()


def assert_close(made, formula, name):
    difference = np.abs(made.astype(int) - formula)
    assert difference.max() <= 1 and difference.mean() < 0.1, name


@pytest.mark.parametrize(("size", "colour"), [(96, "grey"), (83, "grey"), (90, "rgb")])
def test_each_agrees_with_its_formula(tmp_path, size, colour):
    save_objects(tmp_path / "objects", colour=True)
    # The object reaches the edges, where the filters' rules differ most.
    rows, images = build(tmp_path, CONDITIONS, canvas={"size": size, "colour": colour}, objects={"size": size})
    conditions = np.array([row["condition"] for row in rows])
    plain, shapes, each = images[conditions == "control"], opacities(tmp_path), len(rows) // 4
    assert each == 28
    for channel in range(images.shape[-1]):
        for i, row in enumerate(rows):
            if "=" in row["condition"]:
                formula = expected(row, plain[i // each, ..., channel], shapes[i // each])
                assert_close(images[i, ..., channel], formula, row["id"])
        formula = formulas.equalise_power(images[conditions == "faint", ..., channel])
        assert_close(images[conditions == "power", ..., channel], formula, "power")
    clipped = {row["condition"]: float(row["clipped"]) for row in rows}
    assert clipped["n width=0.9"] == pytest.approx(1 - 1 / 1.8, abs=0.03) and clipped["c factor=0.3"] == 0
    for isa in instruction_sets()[:-1]:
        run("build", tmp_path / "recipe.yaml", "-o", tmp_path / isa, env={"STIMKILN_ISA": isa})
        assert_close(read_images(tmp_path / isa)[1], images, isa)
    run("build", tmp_path / "recipe.yaml", "-o", tmp_path / "alone", "--threads", 1)
    assert contents(tmp_path / "alone") == contents(tmp_path / "set")


@pytest.mark.parametrize("size", [63, 64])
def test_pink_masks_need_no_scenes_and_fall_as_one_over_frequency(tmp_path, size):
    save_objects(tmp_path / "objects", each=1)
    masks = {"from": "pink_noise", "count": 3, "sd": 20, "range": "clip"}
    build(tmp_path, {"control": []}, masks=masks, output={"size": size})
    amplitudes = formulas.pink_amplitudes(size)
    for number, mask in enumerate(read_images(tmp_path / "set", "masks.csv")[1][..., 0]):
        assert (mask.mean(), mask.std()) == pytest.approx((GREY, 20), abs=0.05)
        assert np.abs(np.abs(np.fft.rfft2(mask - mask.mean())) - 20 * amplitudes).max() < 1.5 * size  # from rounding
        if size % 2:
            phases = draws(["masks", str(number)], size // 2 + 1, size).T
            assert_close(mask, formulas.pink_noise(amplitudes, GREY, 20, phases), number)
    assert json.loads((tmp_path / "set/set.json").read_text())["masks_from"] == "pink_noise"


@pytest.mark.parametrize("size", [2, 3, 7])
def test_a_tiny_mask_keeps_its_mean_and_sd(tmp_path, size):
    save_objects(tmp_path / "objects", ["cat"], 1)
    build(tmp_path, {"control": []}, masks={"from": "pink_noise", "count": 3, "sd": 20}, output={"size": size})
    for mask in read_images(tmp_path / "set", "masks.csv")[1]:
        assert (mask.mean(), mask.std()) == pytest.approx((GREY, 20), abs=0.5)
    run("preview", tmp_path / "recipe.yaml", "-o", tmp_path / "sheet.png")


def test_sweeps_cross_and_the_resolved_recipe_builds_the_same(tmp_path):
    save_objects(tmp_path / "objects", each=1)
    factors = {"sweep": {"from": 1, "to": 0.01, "steps": 3, "spacing": "log"}}
    steps = [{"blobs": {"hidden": {"sweep": [0.2, 0.6]}, "radius": [4, 9]}}, {"contrast": {"factor": factors}}]
    rows, images = build(tmp_path, {"x": steps}, draws={"x": 2})
    names = [f"x hidden={hidden} factor={factor}" for hidden in (0.2, 0.6) for factor in (1, 0.1, 0.01)]
    assert Counter(row["condition"] for row in rows) == dict.fromkeys(names, 4)
    for row in rows:
        assert float(row["hidden"]) == pytest.approx(float(row["condition"][9:12]), abs=0.011)
    (tmp_path / "again.yaml").write_text(json.dumps(json.loads((tmp_path / "set/set.json").read_text())["recipe"]))
    run("build", tmp_path / "again.yaml", "-o", tmp_path / "again")
    assert np.array_equal(read_images(tmp_path / "again")[1], images)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([{"contrast": {"factor": {"sweep": [0.5, 30]}}}], "from 0 to 1, not '30'"),
        ([{"contrast": {"factor": {"sweep": [0.5, "0.50"]}}}], "has 0.5 twice"),
        ([{"contrast": {"factor": {"sweep": []}}}], "is like {sweep: [0.1, 0.2]}"),
        ([{"contrast": {"factor": {"sweep": {"from": 0, "to": 1, "steps": 3, "spacing": "log"}}}}], "above 0"),
        ([{"contrast": {"factor": {"sweep": {"from": 0, "to": 1, "steps": 999}}}}] * 3, "over 10000 conditions"),
        ([{"rotate": {"degrees": 45}}], "use place with rotation_deg"),
        ([{"rotate": {"degrees": 90}}, {"blobs": {"hidden": 0.4, "radius": 5}}], "blobs cannot find the object"),
        ([{"blobs": {"hidden": 0.4, "radius": 5}}, "silhouette"], "would paint over blobs"),
        ([{"low_pass": {"sd_px": 65}}], "over half of the canvas"),
    ],
)
def test_what_makes_no_sense_is_refused(tmp_path, steps, message):
    assert message in refused(tmp_path, {"x": steps})
