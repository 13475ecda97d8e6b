"""Steps, masks, reaction times and recorded layers, and how `report` shows them."""

from collections import Counter

import numpy as np
import pytest
from PIL import Image
from run_support import evaluate, index_of, logits_of, pack_rows, write_csv
from safetensors.numpy import load_file
from scipy.special import softmax
from support import read_csv, read_images, refusal, run

STEPS, FIRST_SIGHTED = 6, 3
MASK = ("--mask-step", 2)


def recurrent(home, name, *options, **keywords):
    return evaluate(home / "set", home / name, *options, model="cornet_rt", **keywords)


@pytest.fixture(scope="module")
def home(masked_set):
    """A set with masks, and CORnet-RT's runs over it with and without them."""
    folder = masked_set.parent
    recurrent(folder, "runs/plain", "--steps", STEPS)
    recurrent(folder, "runs/masked", "--steps", STEPS, *MASK, "--features", "V1.conv_input")
    return folder


def step_logits_of(folder):
    return load_file(folder / "outputs.safetensors")["step_logits"]


def layer_of(folder, name):
    return load_file(folder / f"features/{name}.safetensors")


def test_each_step_is_scored_as_if_it_were_the_last(home):
    recurrent(home, "default")
    steps = step_logits_of(home / "runs/plain")
    np.testing.assert_array_equal(steps[:, 4], logits_of(home / "default"))
    np.testing.assert_array_equal(steps[:, -1], logits_of(home / "runs/plain"))
    assert np.ptp(steps[:, :FIRST_SIGHTED]) == 0
    trials = read_csv(home / "runs/plain/trials.csv")
    assert [row["step"] for row in trials] == [str(step) for step in range(STEPS)] * 4
    assert [row["response"] for row in trials] == [("cat", "dog")[k] for k in steps.argmax(2).ravel()]


def test_a_mask_changes_only_the_steps_that_it_reaches_and_teaches_nothing(home):
    plain, masked = step_logits_of(home / "runs/plain"), step_logits_of(home / "runs/masked")
    np.testing.assert_array_equal(masked[:, :5], plain[:, :5])
    assert (masked[:, 5] != plain[:, 5]).all()
    assert index_of(home / "runs/masked")["readout"] == index_of(home / "runs/plain")["readout"]


def test_the_recorded_input_is_the_stimulus_and_then_the_listed_mask(home, tmp_path):
    stimuli, masks = read_images(home / "set")[1], read_images(home / "set", "masks.csv")[1]
    chosen = [int(row["mask"]) for row in read_csv(home / "runs/masked/masks.csv")]
    assert len(set(chosen)) > 1
    images = [Image.fromarray(pixels[..., 0]) for pixels in [*stimuli, *masks]]
    pack_rows(tmp_path / "set", [{"category": "any", "condition": "control", "image": image} for image in images])
    recurrent(tmp_path, "run", "--readout", "none", "--features", "V1.conv_input,IT")
    alone, recorded = layer_of(tmp_path / "run", "V1.conv_input"), layer_of(home / "runs/masked", "V1.conv_input")
    assert recorded["step_1"].shape == (4, 64, 56, 56)
    np.testing.assert_array_equal(recorded["step_1"], alone["step_0"][:4])
    np.testing.assert_array_equal(recorded["step_2"], alone["step_0"][4:][chosen])
    assert sorted(layer_of(tmp_path / "run", "IT")) == [f"step_{step}" for step in range(5)]


def test_a_sweep_sees_the_image_at_once_and_is_another_observer(home, tmp_path):
    recurrent(home, "sweep", "--steps", 2, "--schedule", "sweep")
    assert np.ptp(step_logits_of(home / "sweep")[:, 0]) > 0
    assert "[2 steps, sweep]" in run("report", home / "sweep", home / "runs", "-o", tmp_path / "report").stdout


def test_reaction_time_is_the_first_confident_step_that_can_see_the_image(home, tmp_path):
    table = write_csv(tmp_path / "map.csv", [{"class": 0, "category": "cat"}, {"class": 1, "category": "dog"}])
    options = ("--readout", f"map:{table}", "--steps", STEPS, "--threshold")
    recurrent(home, "eager", *options, 0.5)
    assert {row["rt_step"] for row in read_csv(home / "eager/trials.csv")} == {str(FIRST_SIGHTED)}
    probabilities = softmax(step_logits_of(home / "eager").astype(float), axis=2)
    sighted = probabilities.max(2)[:, FIRST_SIGHTED:]
    threshold = np.sort(sighted.max(1))[:2].mean()
    recurrent(home, "timed", *options, threshold)
    decided, first = (sighted >= threshold).any(1), FIRST_SIGHTED + (sighted >= threshold).argmax(1)
    trials = read_csv(home / "timed/trials.csv")
    assert [row["rt_step"] for row in trials[::STEPS]] == list(np.where(decided, first.astype(str), ""))
    np.testing.assert_allclose([float(row["confidence"]) for row in trials], probabilities.max(2).ravel(), 1e-7)
    run("report", home / "timed", "-o", tmp_path / "report")
    (row,) = read_csv(tmp_path / "report/reaction_times.csv")
    right = probabilities.argmax(2)[range(4), first] == [0, 0, 1, 1]
    assert (row["n"], row["decided"]) == ("4", "3")
    assert [float(row["mean_step"]), float(row["accuracy"])] == pytest.approx(
        [first[decided].mean(), right[decided].mean()]
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [(MASK, "it needs 6 steps"), (("--threshold", 0.9), "needs the probabilities"), (("--features", "TI"), "V4, IT")],
)
def test_refuses_what_would_mislead(home, options, words):
    assert words in recurrent(home, "refused", *options, status=2).stderr


def test_a_mask_needs_a_set_with_masks(two_stimuli, tmp_path):
    assert "has no masks" in evaluate(two_stimuli, tmp_path / "run", *MASK, model="cornet_rt", status=2).stderr


def test_report_keeps_steps_and_masks_apart(home, tmp_path):
    result = run("report", home / "runs", "-o", tmp_path / "report")
    correct = Counter()
    for row in read_csv(home / "runs/plain/trials.csv") + read_csv(home / "runs/masked/trials.csv"):
        correct[row["masking"], row["step"]] += int(row["correct"])
    rows = read_csv(tmp_path / "report/accuracy.csv")
    assert {(row["observer"], row["n"], row["seeds"]) for row in rows} == {("cornet_rt (untrained)", "4", "1")}
    assert {(row["masking"], row["step"]): 4 * float(row["accuracy"]) for row in rows} == correct
    means = dict(line.rsplit(maxsplit=1) for line in result.stdout.splitlines() if line.startswith("Mean"))
    assert means == {
        "Mean of the rows, unmasked": f"{25 * correct['', '5']:.1f}",
        "Mean of the rows, masking from step 2": f"{25 * correct['from step 2', '5']:.1f}",
    }
    assert result.stderr.count("cannot depend on the image at steps 0, 1, 2,") == 1
    assert (tmp_path / "report/steps_1.svg").read_text().count('fill="#fff"><title>cannot depend') == 2 * FIRST_SIGHTED
    for name in ("confusion_1.svg", "confusion_1_2.svg"):
        assert (tmp_path / "report" / name).read_text().count(" of 2</title>") == 4
    assert "given twice" in refusal("report", home / "runs", home / "runs/masked", "-o", tmp_path / "twice")


def test_report_says_what_a_reconstruction_cannot_show(home, tmp_path):
    evaluate(home / "set", tmp_path / "runs/short", "--name", "short", model="cornet_t")
    evaluate(home / "set", tmp_path / "runs/long", "--name", "long", "--steps", 6, model="cornet_t")
    notes = run("report", tmp_path / "runs", home / "runs/plain", "-o", tmp_path / "report").stderr
    assert "Observer 'short (untrained)': no top-down signal that depends on the image reaches the output in 5" in notes
    assert "Observers 'long (untrained)', 'short (untrained)': the network is a reconstruction" in notes


def test_masked_runs_do_not_replace_unmasked_ones(home, tmp_path):
    def several(*options):
        return evaluate(home / "set", tmp_path / "runs", *options, model="cornet_rt", weights="random:1-2").stderr

    assert "replaced" not in several() + several("--mask-step", 1)
    assert {path.name for path in (tmp_path / "runs").iterdir()} == {
        f"cornet_rt-random_{seed}{mask}" for seed in (1, 2) for mask in ("", "-mask_1")
    }
    assert several("--steps", 4).count("was replaced") == 2


def test_report_names_the_mask_that_leaves_nothing_of_the_image(home, tmp_path):
    evaluate(home / "set", tmp_path / "b", "--steps", 2, "--mask-step", 1, model="b")
    notes = run("report", tmp_path / "b", "-o", tmp_path / "report").stderr
    assert "with the mask from step 1, the output cannot depend on the image at step 1," in notes


@pytest.mark.parametrize(("model", "last", "step"), [("resnet18", "layer4", "step_0"), ("cornet_rt", "IT", "step_4")])
def test_the_pooled_features_can_be_recorded(home, model, last, step):
    evaluate(home / "set", home / model, "--features", f"avgpool,{last}", model=model)
    pooled, whole = (load_file(home / model / f"features/{name}.safetensors")[step] for name in ("avgpool", last))
    assert pooled[..., 0, 0] == pytest.approx(whole.mean((2, 3)), abs=1e-5)
