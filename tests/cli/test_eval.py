"""`stimkiln eval`: its files, its readouts against scikit-learn, and what it refuses."""

import shutil

import numpy as np
import pytest
from PIL import Image
from run_support import (
    CATEGORIES,
    cornet_z_weights,
    design,
    evaluate,
    index_of,
    logits_of,
    pack_rows,
    picture,
    reference_readout,
)
from safetensors.numpy import save_file
from support import read_csv, run


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A set, weights that show the features, and a cv run of the two."""
    folder = tmp_path_factory.mktemp("eval")
    save_file(cornet_z_weights(), folder / "weights.safetensors")
    evaluate(pack_rows(folder / "set", design()), folder / "run", weights=folder / "weights.safetensors")
    return folder


def logits_for(home, stimuli, output, readout="cv"):
    evaluate(stimuli, output, "--readout", readout, weights=home / "weights.safetensors")
    return logits_of(output)


@pytest.fixture(scope="module")
def features(home):
    return logits_for(home, home / "set", home / "features", "none").astype(float)


def column(stimuli, name):
    return np.array([row[name] for row in read_csv(stimuli / "stimuli.csv")])


def stimulus_folds(stimuli, output):
    folds = {row["object"]: int(row["fold"]) for row in read_csv(output / "folds.csv")}
    return np.array([folds[name] for name in column(stimuli, "object")])


def test_cv_agrees_with_scikit_learn_trained_on_other_objects_controls(home, features):
    folds, labels = stimulus_folds(home / "set", home / "run"), column(home / "set", "category")
    penalties = index_of(home / "run")["readout"]["penalties"]
    assert sorted(set(folds)) == [0, 1, 2]
    for fold, penalty in enumerate(penalties):
        training = (folds != fold) & (column(home / "set", "condition") == "control")
        ridge, scores = reference_readout(features[training], labels[training], features[folds == fold])
        assert penalty == pytest.approx(ridge.alpha_)
        np.testing.assert_allclose(logits_of(home / "run")[folds == fold], scores, atol=1e-5)


def test_fit_agrees_with_scikit_learn_and_matches_categories_by_name(home, features, tmp_path):
    rows = design(2, categories=("cow", "ape", "ant", "bee"), prefix="other_")[:-1]
    training = pack_rows(tmp_path / "training", rows)
    logits = logits_for(home, home / "set", tmp_path / "run", f"fit:{training}")
    known = logits_for(home, training, tmp_path / "features", "none").astype(float)
    ridge, scores = reference_readout(known, column(training, "category"), features)
    classes = index_of(tmp_path / "run")["classes"]
    assert classes == [*CATEGORIES, "ape"]
    np.testing.assert_allclose(logits, scores[:, [list(ridge.classes_).index(name) for name in classes]], atol=1e-5)
    assert [row["response"] for row in read_csv(tmp_path / "run/trials.csv")] == list(ridge.classes_[scores.argmax(1)])


def test_no_image_of_a_photograph_teaches_the_readout_that_scores_it(home, tmp_path):
    rows = design(4)
    for row in rows:
        if row["object"] in ("ant0", "ant1", "bee2"):
            row["source"] = "shared.jpg"
    before = logits_for(home, pack_rows(tmp_path / "a", rows), tmp_path / "before")
    rows[0]["image"] = picture("replaced", "cow")
    after = logits_for(home, pack_rows(tmp_path / "b", rows), tmp_path / "after")
    changed = (before != after).any(axis=1)
    from_the_photograph = np.array([row["source"] == "shared.jpg" for row in rows])
    assert list(np.flatnonzero(changed & from_the_photograph)) == [0]
    folds = stimulus_folds(tmp_path / "a", tmp_path / "before")
    assert changed[folds != folds[0]].all()


def test_a_manipulated_image_teaches_nothing(home, tmp_path):
    rows = design()
    rows[-1]["image"] = picture("replaced", "ant")
    logits = logits_for(home, pack_rows(tmp_path / "set", rows), tmp_path / "run")
    assert list(np.flatnonzero((logits != logits_of(home / "run")).any(axis=1))) == [len(rows) - 1]


def test_objects_without_a_control_are_spread_over_the_folds_with_a_warning(home, tmp_path):
    rows = [row | {"object": row["object"] + row["condition"], "source": ""} for row in design()]
    stimuli = pack_rows(tmp_path / "set", rows)
    assert "9 objects have no control image" in evaluate(stimuli, tmp_path / "run").stderr
    assert "9 objects have no control image" in run("report", tmp_path / "run", "-o", tmp_path / "report").stderr
    assert list(np.bincount(stimulus_folds(stimuli, tmp_path / "run"))) == [6, 6, 6]
    assert index_of(home / "run")["readout"]["objects_without_control"] == 0


def test_the_files_follow_the_contract(home):
    index, trials = index_of(home / "run"), read_csv(home / "run/trials.csv")
    responses = np.array(CATEGORIES)[logits_of(home / "run").argmax(axis=1)]
    expected = [
        {"observer": "cornet_z", "seed": "", "stimulus": row["id"], "category": row["category"]}
        | {"condition": row["condition"], "masking": "", "step": "", "distractor": "", "response": response}
        | {"correct": str(int(response == row["category"])), "rt_ms": ""}
        for row, response in zip(read_csv(home / "set/stimuli.csv"), responses, strict=True)
    ]
    assert trials == expected
    assert list(trials[0]) == list(expected[0])
    assert (index["format_version"], index["model"], index["weights"]["untrained"]) == (1, "cornet_z", False)
    assert (home / "run" / index["set"]["relative_path"]).samefile(home / "set")
    assert index["preprocessing"]["mean"] == [0.485, 0.456, 0.406]
    assert set(index["files"]) == {"trials.csv", "outputs.safetensors", "folds.csv"}
    assert all((home / "run" / name).stat().st_size == file["bytes"] for name, file in index["files"].items())


def test_readout_none_gives_logits_and_no_trials(home, features):
    assert features.shape == (18, 512)
    assert not (home / "features/trials.csv").exists()


@pytest.mark.parametrize(("size", "channels"), [((300, 260), 1), ((48, 40), 3)])
def test_the_network_sees_what_pillow_makes_of_the_whole_stimulus(home, tmp_path, size, channels):
    rows = design(1, conditions=("control",), size=size, channels=channels)[:2]
    resized = [row | {"image": row["image"].resize((224, 224), Image.BILINEAR).convert("RGB")} for row in rows]
    ours = logits_for(home, pack_rows(tmp_path / "a", rows), tmp_path / "ours", "none")
    pillows = logits_for(home, pack_rows(tmp_path / "b", resized), tmp_path / "pillows", "none")
    np.testing.assert_allclose(ours, pillows, atol=1e-4)
    assert np.abs(ours[0] - ours[1]).max() > 1e-2


def test_results_do_not_depend_on_threads(home, tmp_path):
    for threads in (1, 5):
        evaluate(home / "set", tmp_path / "run", "--threads", threads, weights=home / "weights.safetensors")
        assert index_of(tmp_path / "run")["files"] == index_of(home / "run")["files"]


def test_untrained_weights_are_labelled_whatever_the_name(tmp_path):
    stimuli = pack_rows(tmp_path / "set", design(2, conditions=("control",)))
    result = evaluate(stimuli, tmp_path / "run", "--name", "mine", weights="random:7")
    assert "mine (untrained)" in result.stderr
    assert {(row["observer"], row["seed"]) for row in read_csv(tmp_path / "run/trials.csv")} == {
        ("mine (untrained)", "7")
    }
    assert index_of(tmp_path / "run")["weights"]["untrained"]


def test_a_tie_goes_to_the_lowest_class(tmp_path):
    weights = cornet_z_weights()
    weights["IT.conv.weight"][:] = 0
    save_file(weights, tmp_path / "blind.safetensors")
    stimuli = pack_rows(tmp_path / "set", design(2, conditions=("control",)))
    evaluate(stimuli, tmp_path / "run", weights=tmp_path / "blind.safetensors")
    assert np.ptp(logits_of(tmp_path / "run")) == 0
    assert {row["response"] for row in read_csv(tmp_path / "run/trials.csv")} == {"ant"}


def refused(stimuli, tmp_path, *options, **keywords):
    message = evaluate(stimuli, tmp_path / "refused", *options, status=2, **keywords).stderr
    assert not list(tmp_path.glob("*refused*"))
    return message


@pytest.mark.parametrize("readout", ["cv", "none"])
def test_outputs_that_overflow_are_an_error(tmp_path, readout):
    weights = cornet_z_weights()
    weights["IT.conv.weight"][3] = 1e37
    save_file(weights, tmp_path / "huge.safetensors")
    stimuli = pack_rows(tmp_path / "set", design(2, conditions=("control",)))
    assert "not finite" in refused(stimuli, tmp_path, "--readout", readout, weights=tmp_path / "huge.safetensors")


@pytest.mark.parametrize(
    ("options", "weights", "expected"),
    [
        (["--device", "cpu", "--precision", "fp16"], "random:1", "only in fp32"),
        (["--precision", "int8"], "random:1", "'int8'"),
        (["--device", "tpu"], "random:1", "'tpu'"),
        (["--readout", "head"], "random:1", "--classes"),
        (["--readout", "map:classes.csv"], "random:1", "classes.csv"),
        (["--readout", "fit:"], "random:1", "cv, fit:SET or none"),
        (["--name", " "], "random:1", "--name"),
        (["--name", "a\nb"], "random:1", "--name"),
        ([], "random", "write random:SEED"),
    ],
)
def test_refuses_arguments(home, tmp_path, options, weights, expected):
    assert expected in refused(home / "set", tmp_path, *options, weights=weights)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (design(conditions=("blurred", "noisy")), "no unmanipulated condition"),
        (design(categories=("ant",)), "one category"),
        ([row | {"source": "one.jpg"} if row["category"] == "bee" else row for row in design()], "'bee' has 1"),
        ([{key: row[key] for key in ("category", "condition", "image")} for row in design()], "same object"),
    ],
)
def test_cv_refuses_a_set_that_it_cannot_score_fairly(tmp_path, rows, expected):
    assert expected in refused(pack_rows(tmp_path / "set", rows), tmp_path)


@pytest.mark.parametrize("shared", ["source", "image"])
def test_fit_refuses_a_shared_photograph(home, tmp_path, shared):
    rows = design(1, conditions=("control",), prefix="other_")
    rows[1][shared] = design()[4][shared]
    message = refused(home / "set", tmp_path, "--readout", f"fit:{pack_rows(tmp_path / 'training', rows)}")
    assert "share a photograph" in message
    assert "bee1" in message


@pytest.mark.parametrize("training_channels", [1, 3])
def test_fit_refuses_a_shared_manipulated_image_but_not_a_blank_or_mirrored_one(tmp_path, training_channels):
    tested, trained = design(1, channels=1), design(1, prefix="other_", channels=training_channels)
    tested[3]["image"] = trained[3]["image"] = Image.new("L", tested[0]["image"].size)
    trained[4]["image"] = tested[4]["image"].transpose(Image.FLIP_LEFT_RIGHT)
    stimuli = pack_rows(tmp_path / "set", tested)
    evaluate(stimuli, tmp_path / "run", "--readout", f"fit:{pack_rows(tmp_path / 'training', trained)}")
    trained[5]["image"] = tested[5]["image"]
    message = refused(stimuli, tmp_path, "--readout", f"fit:{pack_rows(tmp_path / 'training', trained)}")
    assert "stimulus other_cow0__noisy in the first and cow0__noisy in the second" in message


@pytest.mark.parametrize("sourceless", ["set", "training", None])
def test_fit_warns_if_either_set_does_not_know_its_photographs(tmp_path, sourceless):
    for name in ("set", "training"):
        rows = design(1, conditions=("control",), prefix=name)
        pack_rows(tmp_path / name, [row | {"source": ""} for row in rows] if name == sourceless else rows)
    said = evaluate(tmp_path / "set", tmp_path / "run", "--readout", f"fit:{tmp_path}/training").stderr
    reported = run("report", tmp_path / "run", "-o", tmp_path / "report").stderr
    for text in (said, reported, (tmp_path / "report/index.html").read_text()):
        assert ("could rule out only identical images" in text) == bool(sourceless)


def test_fit_refuses_a_missing_category(home, tmp_path):
    training = pack_rows(tmp_path / "training", design(1, categories=("ant", "Bee", "cow"), prefix="other_"))
    assert "lacks the category 'bee'" in refused(home / "set", tmp_path, "--readout", f"fit:{training}")


def test_refuses_a_damaged_test_or_training_set(home, tmp_path):
    damaged = pack_rows(tmp_path / "set", design(2, prefix="other_"))
    shard = next((damaged / "shards").iterdir())
    content = bytearray(shard.read_bytes())
    content[len(content) // 2] ^= 1
    shard.write_bytes(content)
    assert shard.name in refused(damaged, tmp_path)
    assert shard.name in refused(home / "set", tmp_path, "--readout", f"fit:{damaged}")


def test_does_not_replace_its_set(home, tmp_path):
    stimuli = shutil.copytree(home / "set", tmp_path / "set")
    assert "left alone" in evaluate(stimuli, stimuli, status=2).stderr
    run("verify", stimuli)
