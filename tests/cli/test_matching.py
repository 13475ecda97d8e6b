import numpy as np
import pytest
import shine
from PIL import Image
from support import instruction_sets, read_images, refusal, run

from recipes import build, contents, refused, save, save_objects, texture, write_recipe

SIZE = 45


def save_photographs(folder, channels=(), size=SIZE):
    images = [texture((size, size, *channels), n, blur=0.6 + n / 2, least=12 * n, most=255 - 20 * n) for n in range(5)]
    for n, image in enumerate(images):
        save(folder / f"photographs/cat/a{n}.png", image)
    return np.array(images)


def matched(folder, match, colour="grey", size=SIZE):
    objects = {"from": [{"photographs": "photographs"}], "size": size, "equalise": "none"}
    rows, images = build(
        folder, {"a": ["photograph"]}, objects=objects, canvas={"size": size, "colour": colour}, match=match
    )
    return rows, images.squeeze()


def packed_and_matched(folder, images, *options):
    for n, image in enumerate(images):
        save(folder / f"in/control/cat/a{n}.png", np.array(image))
    run("pack", folder / "in", "-o", folder / "packed")
    run("match", folder / "packed", "-o", folder / "matched", *options)
    return read_images(folder / "matched")[1][..., 0]


@pytest.mark.parametrize(
    ("kind", "images", "expected"),
    [
        ("luminance", [[[0, 100]], [[100, 140]]], [50, 120]),
        ("histogram", [[[10, 20, 30, 40]], [[10, 20, 50, 60]]], [10, 30, 40, 60]),
    ],
)
def test_the_worked_checks(tmp_path, kind, images, expected):
    assert packed_and_matched(tmp_path, images, "--equal", kind).tolist() == [[expected]] * 2


@pytest.mark.parametrize("kind", ["spectrum", "spatial_frequency"])
def test_a_packed_set_need_not_be_square(tmp_path, kind):
    images = np.array([texture((21, 50), n, blur=1 + n) for n in range(3)])
    errors = np.abs(
        packed_and_matched(tmp_path, images, "--equal", kind) - shine.frequencies(images, kind != "spectrum")
    )
    assert errors.max() <= 1 and errors.mean() < 2e-3


def test_the_command_gives_what_the_recipe_does_and_keeps_the_rest(tmp_path):
    save_objects(tmp_path / "objects")
    conditions = {"control": [], "a": [{"place": {"x_deg": [-1, 1]}}, {"occluder": {"from": "objects", "hidden": 0.3}}]}
    run("build", write_recipe(tmp_path, conditions), "-o", tmp_path / "plain")
    build(tmp_path, conditions, match={"equal": ["luminance", "spectrum", "histogram"], "sd": 90, "rescale": "none"})
    options = ["--equal", "luminance, spectrum,histogram", "--sd", 90, "--rescale", "none"]
    run("match", tmp_path / "plain", "-o", tmp_path / "matched", *options)
    run("verify", tmp_path / "matched")
    matched, built, plain = (contents(tmp_path / name) for name in ("matched", "set", "plain"))
    assert matched.keys() == plain.keys() - {".fingerprint"} and matched["objects.csv"] == plain["objects.csv"]
    assert {name for name in matched if matched[name] != built[name]} <= {"set.json", "objects.csv", ".stimkiln"}
    assert "would be lost" in refusal("match", tmp_path / "plain", "-o", tmp_path / "set/../plain", *options)
    for option, message in ("--rounds=0", "--rounds: rounds must be"), ("--mean=9", "which is not matched"):
        assert message in refusal("match", tmp_path / "plain", "-o", tmp_path / "no", "--equal=spectrum", option)
    assert "nothing to match" in refusal("match", tmp_path / "plain", "-o", tmp_path / "no", "--equal=none")


def test_luminance_is_the_mean_mean_and_the_mean_sd_or_those_given(tmp_path):
    images = save_photographs(tmp_path)
    assert (matched(tmp_path, {"equal": "luminance"})[1] == shine.luminance(images)).all()
    rows, given = matched(tmp_path, {"equal": "Luminance", "mean": 40, "sd": 30})
    assert (given == shine.luminance(images, 40, 30)).all()
    standard = (images[0] - images[0].mean()) / images[0].std(ddof=1)
    assert float(rows[0]["clipped"]) == pytest.approx((40 + 30 * standard < -0.5).mean(), 1e-5)


def test_histograms_become_equal_and_keep_the_order_of_greys(tmp_path):
    images = save_photographs(tmp_path)
    for before, after in zip(images, matched(tmp_path, {"equal": "histogram"})[1], strict=True):
        assert (after.ravel()[np.lexsort([after.ravel(), before.ravel()])] == shine.sorted_greys(images)).all()


def test_ties_are_broken_at_random_and_not_by_place(tmp_path):
    save_photographs(tmp_path)
    save(tmp_path / "photographs/cat/a0.png", np.full((SIZE, SIZE), 9))
    even = matched(tmp_path, {"equal": "histogram"})[1][0].ravel()
    assert abs(np.corrcoef(even, np.arange(even.size))[0, 1]) < 0.08 > abs(np.corrcoef(even[1:], even[:-1])[0, 1])


@pytest.mark.parametrize(("kind", "size"), [("spectrum", 45), ("spatial_frequency", 45), ("spatial_frequency", 32)])
@pytest.mark.parametrize("rescale", ["extremes", "average", "none"])
def test_frequencies_are_matched_as_defined(tmp_path, monkeypatch, kind, size, rescale):
    expected = shine.frequencies(save_photographs(tmp_path, size=size), kind != "spectrum", rescale)
    for isa in instruction_sets():
        monkeypatch.setenv("STIMKILN_ISA", isa)
        errors = np.abs(matched(tmp_path, {"equal": kind, "rescale": rescale}, size=size)[1] - expected)
        assert errors.max() <= 1 and errors.mean() < 1e-3


def test_steps_follow_one_another_for_so_many_rounds(tmp_path):
    expected = save_photographs(tmp_path)
    for _ in range(2):
        expected = shine.luminance(shine.frequencies(expected, True))
    images = matched(tmp_path, {"equal": ["spatial frequency", "luminance"], "rounds": 2})[1]
    assert np.abs(images - expected).mean() < 0.02


def test_an_even_image_has_no_phase_or_ring_to_amplify(tmp_path):
    save_photographs(tmp_path)
    save(tmp_path / "photographs/cat/a0.png", np.full((SIZE, SIZE), 77))
    assert np.ptp(matched(tmp_path, {"equal": "spatial_frequency"})[1][0]) == 0
    amplitudes = np.abs(np.fft.fft2(matched(tmp_path, {"equal": "spectrum"})[1]))
    assert np.abs(amplitudes - amplitudes.mean(0)).max() < SIZE * 4


def test_colour_images_get_equal_lumas_and_keep_their_chroma(tmp_path):
    before = save_photographs(tmp_path, (3,)).astype(int)
    after = matched(tmp_path, {"equal": ["luminance", "histogram"], "sd": 70}, "rgb")[1]
    lumas = np.sort([np.array(Image.fromarray(image).convert("L")).ravel() for image in after])
    assert (lumas == lumas[0]).all()
    within_gamut = (after.min(-1) > 2) & (after.max(-1) < 253)
    assert within_gamut.mean() > 0.5 and (np.diff(after.astype(int)) == np.diff(before))[within_gamut].all()


def test_threads_parts_and_previews_agree(tmp_path):
    save_objects(tmp_path / "objects")
    chain = [{"place": {"x_deg": [-1, 1]}}, {"occluder": {"from": "objects", "hidden": 0.3}}]
    keys = {"match": {"equal": ["spectrum", "histogram"], "rounds": 2}, "masks": {"from": "stimuli"}}
    recipe = write_recipe(tmp_path, {"a": chain}, draws={"a": 3}, output={"size": 216}, **keys)
    run("build", recipe, "-o", tmp_path / "whole", "--threads", 1)
    for part in 2, 0, 1:
        run("build", recipe, "-o", tmp_path / "parts", "--threads", 2 + part, "--part", f"{part}/3")
    assert contents(tmp_path / "parts") == contents(tmp_path / "whole")
    run("preview", recipe, "-o", tmp_path / "sheet.png", "--objects", 1)  # its tiles are not among the kept stimuli
    sheet = np.array(Image.open(tmp_path / "sheet.png"))
    for left, table in (224, "stimuli.csv"), (444, "masks.csv"):
        assert (sheet[-220:-4, left : left + 216] == read_images(tmp_path / "whole", table)[1][0, ..., 0]).all()


@pytest.mark.parametrize(
    ("match", "message"),
    [
        ({"equal": "histogramme"}, "Did you mean 'histogram'?"),
        ({"equal": "spectrum", "mean": 100}, "luminance, which is not matched"),
        ({"rounds": 2}, "match needs equal"),
    ],
)
def test_bad_requests_are_refused(tmp_path, match, message):
    assert message in refused(tmp_path, {"a": []}, match=match)
