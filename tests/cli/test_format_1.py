"""Files of format version 1 stay readable, and those of a newer version are refused and left alone."""

import json
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from run_support import evaluate, index_of, logits_of, reference_readout
from stimkiln import InputError, Run, StimulusSet
from support import ROOT, read_csv, read_images, refusal, run

from recipes import contents

FIXTURE = ROOT / "tests/fixtures/format-1"
SET, RUN = "study/sets/test", "study/runs/test/cornet_z-1"
SET_HASH = "9806f3d1e871274791b55740c2e1096a"
ACCURACIES = {"control": 4 / 6, "blobs": 3 / 6, "low_pass": 3 / 6}


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "copy")


def accuracies(report):
    return {row["condition"]: float(row["accuracy"]) for row in read_csv(report / "accuracy.csv")}


def test_the_set_is_described_verified_and_exported(tmp_path):
    text = run("info", FIXTURE / SET).stdout
    assert SET_HASH in text and "18 stimuli" in text and "control (unmanipulated)" in text
    assert "all 7 files match" in run("verify", FIXTURE / SET).stdout
    run("export", FIXTURE / SET, "--to", "png", "-o", tmp_path / "png")
    for table in ("stimuli.csv", "masks.csv"):
        exported = read_csv(tmp_path / "png" / table)
        for stored, image, row in zip(*read_images(FIXTURE / SET, table), exported, strict=True):
            assert stored.items() <= row.items()
            assert_array_equal(Image.open(tmp_path / "png" / row["path"]), image[..., 0])
    run("export", FIXTURE / SET, "--to", "psychopy", "-o", tmp_path / "kit")
    assert float(index_of(tmp_path / "kit", "experiment.json")["experiment"]["background"]) == 100


def test_the_set_gives_the_stored_run_again(tmp_path):
    """Its classifier had no floor on the features' SD, so that one is fitted here to today's features and folds."""
    evaluate(FIXTURE / SET, tmp_path / "run", "--device", "cpu", "--features", "avgpool")
    features, stimuli = Run(tmp_path / "run").features("avgpool")[0][..., 0, 0], StimulusSet(FIXTURE / SET)
    of_object = {row["object"]: row["fold"] for row in read_csv(tmp_path / "run/folds.csv")}
    folds = np.array([of_object[name] for name in stimuli.stimuli["object"]])
    for fold in set(folds):
        taught = (folds != fold) & (stimuli.stimuli["condition"] == "control")
        known = features[:, features[taught].std(axis=0) > 0].astype(float)
        _, scores = reference_readout(known[taught], stimuli.labels[taught], known[folds == fold], least_sd=0)
        assert_allclose(scores, logits_of(FIXTURE / RUN)[folds == fold, 1], rtol=0.02, atol=0.002)
    assert index_of(tmp_path / "run")["set"]["hash"] == SET_HASH


def test_the_run_is_reported_with_its_set(tmp_path):
    run("report", FIXTURE / RUN, "-o", tmp_path / "report")
    assert accuracies(tmp_path / "report") == pytest.approx(ACCURACIES)
    assert (tmp_path / "report/stimuli.svg").exists()
    assert (
        f"Each is a {index_of(FIXTURE / RUN)['readout']['classifier']}." in (tmp_path / "report/index.html").read_text()
    )


def test_python_reads_the_set_and_the_run():
    stimuli, stored = StimulusSet(FIXTURE / SET), Run(FIXTURE / RUN)
    rows, images = read_images(FIXTURE / SET)
    assert list(stimuli.stimuli["id"]) == [row["id"] for row in rows] and list(stimuli.labels) == [0] * 9 + [1] * 9
    assert_array_equal(stimuli.images[:], images)
    assert_array_equal(stimuli.masks[:], read_images(FIXTURE / SET, "masks.csv")[1])
    assert_array_equal(stored.logits, logits_of(FIXTURE / RUN))
    assert stored.trials["correct"].sum() == 10 and stored.classes == ["bus", "cat"]


def test_the_recipe_builds_the_same_stimuli(tmp_path):
    """A grey level may differ, as it does between processors."""
    run("build", FIXTURE / "recipe.yaml", "-o", tmp_path / "set")
    for table in ("stimuli.csv", "masks.csv"):
        (old_rows, old), (rows, new) = read_images(FIXTURE / SET, table), read_images(tmp_path / "set", table)
        assert [row["id"] for row in rows] == [row["id"] for row in old_rows]
        assert np.abs(new.astype(int) - old).max() <= 1


def test_the_study_goes_on_in_its_folder(copy):
    run("run", copy / "study.yaml", "-o", copy / "study")
    assert accuracies(copy / "study/report").keys() == ACCURACIES.keys()
    assert not list(copy.rglob("*-edited-*"))


@pytest.mark.parametrize("folder", [SET, RUN])
def test_a_newer_set_or_run_is_neither_read_nor_replaced(copy, folder):
    """Nothing but the version's key can be counted on."""
    kind, newer = "set" if folder == SET else "run", copy / folder
    (newer / f"{kind}.json").write_text(json.dumps({"format_version": 2, "checksum": "of another kind"}))
    before, network = contents(newer), ["--model", "cornet_z", "--weights", "random:1"]
    commands = {
        "set": [
            ["info", newer],
            ["verify", newer],
            ["export", newer, "--to", "png", "-o", copy / "out"],
            ["eval", newer, *network, "-o", copy / "out"],
            ["build", copy / "recipe.yaml", "-o", newer],
        ],
        "run": [["report", newer, "-o", copy / "out"], ["eval", copy / SET, *network, "-o", newer]],
    }
    for command in [*commands[kind], ["run", copy / "study.yaml", "-o", copy / "study"]]:
        assert "has format version 2; this stimkiln reads up to 1" in refusal(*command)
    with pytest.raises(InputError, match="format version 2"):
        (StimulusSet if kind == "set" else Run)(newer)
    assert contents(newer) == before and not (copy / "out").exists()


def test_a_newer_study_folder_is_left_alone(copy):
    (copy / "study/.study/format_version").write_text("2\n")
    before = contents(copy)
    assert "has format version 2" in refusal("run", copy / "study.yaml", "-o", copy / "study")
    assert contents(copy) == before
