"""What a checkpoint's metadata says of its training, in `eval`, `report` and `weights`."""

import json

import numpy as np
import pytest
from pth_files import save_zip, state_dict
from run_support import cornet_z_weights, design, evaluate, index_of, logits_of, pack_rows
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from support import read_csv, refusal, run

WEIGHTS = cornet_z_weights()
CLASSES = json.dumps(["ant", "bee", *map(str, range(510))])


def checkpoint(folder, name="weights", **metadata):
    save_file(WEIGHTS, folder / f"{name}.safetensors", {"classes": CLASSES, **metadata})
    return folder / f"{name}.safetensors"


def test_only_seeds_of_one_training_are_pooled(two_stimuli, tmp_path):
    tuned = {"regimen": "fine-tuning", "training": "as in the paper"}
    files = {
        "tuned_0": tuned | {"seed": "0"},
        "tuned_1": tuned | {"seed": "1"},
        "longer": tuned | {"seed": "2", "training": "for longer"},
        "pretrained": tuned | {"seed": "42", "regimen": "pretraining"},
        "public": {},
        "bare_3": {"seed": "3"},
        "bare_4": {"seed": "4"},
    }
    for name, metadata in files.items():
        evaluate(two_stimuli, tmp_path / "runs" / name, weights=checkpoint(tmp_path, name, **metadata))
        assert {row["seed"] for row in read_csv(tmp_path / "runs" / name / "trials.csv")} == {metadata.get("seed", "")}
    weights = index_of(tmp_path / "runs/tuned_1")["weights"]
    assert weights["training"]["seed"] == 1 and not weights["untrained"]
    run("report", tmp_path / "runs", "-o", tmp_path / "report")
    seeds = {row["observer"]: row["seeds"] for row in read_csv(tmp_path / "report/accuracy.csv")}
    assert seeds.pop(f"cornet_z [fine-tuning #{weights['training']['hash'][:8]}]") == "2"
    assert list(seeds.values()) == ["1"] * 5


def test_the_metadatas_normalisation_is_the_default(use, two_stimuli, tmp_path):
    options = ("--readout", "none", "--mean", "0.5,0.25,0", "--sd", "1,0.5,0.5")
    evaluate(two_stimuli, tmp_path / "told", *options, weights=checkpoint(tmp_path, mean="[0, 0, 0]", sd="[1, 1, 1]"))
    got = use(checkpoint(tmp_path, mean="[0.5, 0.25, 0]", sd="[1, 0.5, 0.5]"))
    np.testing.assert_array_equal(got, logits_of(tmp_path / "told"))
    assert index_of(tmp_path / "run")["preprocessing"]["mean"] == [0.5, 0.25, 0]


@pytest.mark.parametrize(
    "metadata",
    [
        {"seed": "-1"},
        {"seed": "one"},
        {"mean": "[0.5, 0.5, 0.5]"},
        {"mean": "[0.5, 0.5, 0.5]", "sd": "[0, 1, 1]"},
        {"mean": "[124, 116, 104]", "sd": "[1, 1, 1]"},
        {"mean": "0.5", "sd": "0.5"},
    ],
)
def test_wrong_metadata_is_named(use, tmp_path, metadata):
    assert f"the metadata '{next(iter(metadata))}'" in use(checkpoint(tmp_path, **metadata), 2)


def test_photographs_of_the_training_are_not_scored(two_stimuli, tmp_path):
    def trained_on(name, rows):
        identity = json.loads(run("verify", pack_rows(tmp_path / name, rows), "--json").stdout)
        return checkpoint(tmp_path, photographs=identity["photographs"])

    others = design(1, ("ant", "bee"), ("control",), prefix="other_")
    assert "Warning" not in evaluate(two_stimuli, tmp_path / "run", weights=trained_on("apart", others)).stderr
    leaky = trained_on("leaky", [others[0], others[1] | {"source": "bee0.jpg"}])
    assert "object bee0" in evaluate(two_stimuli, tmp_path / "run", weights=leaky, status=2).stderr
    evaluate(two_stimuli, tmp_path / "logits", "--readout", "none", weights=leaky)
    unknown = trained_on("unknown", [row | {"source": ""} for row in others])
    assert "may share some" in evaluate(two_stimuli, tmp_path / "run", weights=unknown).stderr
    assert "may share some" in run("report", tmp_path / "run", "-o", tmp_path / "report").stderr


def test_weights_converts_a_checkpoint_and_keeps_its_metadata(tmp_path):
    save_zip(tmp_path / "model.pth", state_dict(WEIGHTS))
    run("weights", "cornet_z", "--weights", tmp_path / "model.pth", "-o", tmp_path / "plain")
    np.testing.assert_equal(load_file(tmp_path / "plain"), WEIGHTS)
    assert set(safe_open(tmp_path / "plain", "np").metadata()) == {"model", "converted_from"}
    metadata = {"seed": "7", "regimen": "a", "training": "b", "photographs": "?", "mean": "[0,0,0]", "sd": "[1,1,0.1]"}
    run("weights", "cornet_z", "--weights", checkpoint(tmp_path, **metadata), "-o", tmp_path / "described")
    kept = safe_open(tmp_path / "described", "np").metadata()
    assert metadata.items() <= kept.items() and json.loads(kept["classes"]) == json.loads(CLASSES)
    assert "already there" in refusal("weights", "cornet_z", "--weights", tmp_path / "plain", "-o", tmp_path / "plain")
    assert "pass for trained" in refusal("weights", "cornet_z", "--weights", "random:1", "-o", tmp_path / "random")
