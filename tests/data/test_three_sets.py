"""The shipped recipes for the paper's three sets, scaled down to the reference data."""

import json
from collections import Counter

import pytest
from support import ROOT, SHARED, read_csv, refusal, run

DATA = SHARED / "data"
INSTANCES = DATA / "coco/annotations/instances_subset2017.json"
SOURCES = [
    f"objects.from.0.coco={INSTANCES}",
    f"objects.from.0.images={DATA}/coco/images",
    f"objects.from.1.ade20k={DATA}/ade20k/ADEChallengeData2016",
    f"scenes={{from: '{DATA}/coco/images', credits: '{INSTANCES}', count: 20}}",
]


def build(folder, name, *settings, output=None):
    overrides = (f"--set={one}" for one in (*SOURCES, *settings))
    run("build", ROOT / f"recipes/maniquet2025-{name}.yaml", "-o", folder / (output or name), *overrides)


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets")
    loose = ["objects.min_margin=0", "objects.max_fragments=none", "objects.min_area=500"]
    build(folder, "people", "objects.per_category=1", *loose)
    build(folder, "test", "objects.per_category=2", f"objects.equalise_to={folder}/people", *loose)
    small = [
        "fine_tuning={images_per_category: 20, repeats: 2}",
        f"objects.equalise_to={folder}/test",
        "objects.min_area=100",
    ]
    build(folder, "fine-tuning", *small, f"objects.avoid=[{folder}/people, {folder}/test]")
    build(folder, "fine-tuning", *small, "objects.avoid=null", output="leaky")
    return folder


def photographs(folder, split=""):
    sources = {row["object"]: row["source"] for row in read_csv(folder / "objects.csv")}
    return {sources[row["object"]] for row in read_csv(folder / "stimuli.csv") if row["split"] == split}


def test_balance(sets):
    for name, each in (("people", 1), ("test", 2)):
        cells = Counter((row["category"], row["condition"]) for row in read_csv(sets / name / "stimuli.csv"))
        assert list(cells.values()) == [each] * 8 * 17
    rows = read_csv(sets / "fine-tuning/stimuli.csv")
    for split, each in (("train", 4), ("validation", 1)):
        cells = Counter((row["category"], row["background"], row["colour"]) for row in rows if row["split"] == split)
        assert list(cells.values()) == [each] * 8 * 4


def test_splits_and_sets_share_no_photograph(sets):
    train, validation = (photographs(sets / "fine-tuning", split) for split in ("train", "validation"))
    assert photographs(sets / "people") < photographs(sets / "test")
    assert train and validation and not train & validation and not (train | validation) & photographs(sets / "test")


def test_one_equalisation_target_and_a_licence_for_everything(sets):
    names = ("people", "test", "fine-tuning")
    targets = [json.loads((sets / name / "set.json").read_text())["equalisation_target"] for name in names]
    assert targets[0] == targets[1] == targets[2]
    assert all(row["licence"] for name in names for row in read_csv(sets / name / "attribution.csv"))


def test_fit_takes_the_fine_tuning_set_and_refuses_a_leaky_one(sets):
    evaluation = [
        "eval",
        sets / "test",
        "--model",
        "cornet_z",
        "--weights",
        "random:1",
        "-o",
        sets / "run",
        "--readout",
    ]
    run(*evaluation, f"fit:{sets}/fine-tuning")
    assert "photograph" in refusal(*evaluation, f"fit:{sets}/leaky")
