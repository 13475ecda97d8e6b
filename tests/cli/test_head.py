"""The readouts head and map, preprocessing, and several runs in one call."""

import json

import numpy as np
import pytest
from PIL import Image
from pth_files import save_zip, state_dict
from run_support import CATEGORIES, cornet_z_weights, design, evaluate, index_of, logits_of, pack_rows, write_csv
from safetensors.numpy import save_file
from scipy.special import softmax
from support import read_csv, run

CLASSES = ["cow", "ape", "ant", "bee"]
ROWS = design(2, conditions=("control",))
FULL = cornet_z_weights()
WEIGHTS = FULL | {key: 30 * values[: len(CLASSES)] for key, values in FULL.items() if key.startswith("decoder")}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A set, weights with and without the names of their classes, and the network's own logits."""
    folder = tmp_path_factory.mktemp("head")
    save_file(WEIGHTS, folder / "plain.safetensors")
    save_file(WEIGHTS, folder / "named.safetensors", {"classes": json.dumps(CLASSES)})
    save_zip(folder / "named.pth", {"model": state_dict(WEIGHTS), "classes": CLASSES})
    pack_rows(folder / "set", ROWS)
    evaluate(folder / "set", folder / "own", "--readout", "none", weights=folder / "plain.safetensors")
    return folder


@pytest.fixture
def attempt(home, tmp_path):
    def run_with(*options, weights="plain.safetensors", status=0):
        return evaluate(home / "set", tmp_path / "run", *options, weights=home / weights, status=status).stderr

    return run_with


@pytest.mark.parametrize(
    ("weights", "options"),
    [("named.safetensors", []), ("named.pth", []), ("plain.safetensors", ["--classes", ", ".join(CLASSES)])],
)
def test_a_head_with_names_is_the_default_and_is_matched_by_name(home, attempt, tmp_path, weights, options):
    attempt(*options, weights=weights)
    index, own = index_of(tmp_path / "run"), logits_of(home / "own")
    assert (index["readout"]["kind"], index["classes"]) == ("head", [*CATEGORIES, "ape"])
    np.testing.assert_array_equal(logits_of(tmp_path / "run"), own[:, [2, 3, 0, 1]])
    assert [row["response"] for row in read_csv(tmp_path / "run/trials.csv")] == [CLASSES[k] for k in own.argmax(1)]


def test_a_head_of_other_categories_falls_back_to_cv_and_says_so(attempt, tmp_path):
    save_file(WEIGHTS, tmp_path / "other.safetensors", {"classes": json.dumps(["a", "ant", "bee", "d"])})
    assert "lack the category 'cow', so the readout is cv" in attempt(weights=tmp_path / "other.safetensors")
    assert index_of(tmp_path / "run")["readout"]["kind"] == "cv"


@pytest.mark.parametrize(
    ("weights", "options", "words"),
    [
        ("plain.safetensors", "--readout head", "do not say what the head's 4 outputs stand for"),
        ("plain.safetensors", "--classes ant,bee,cow", "the head has 4 outputs, and --classes names 3"),
        ("plain.safetensors", "--classes ant,bee,cows,ape", "lack the category 'cow'"),
        ("plain.safetensors", "--classes ant,bee,cow,bee", "named twice"),
        ("plain.safetensors", "--classes ant,bee,cow,ape --readout cv", "no use for --classes"),
        ("named.safetensors", "--classes ant,bee,cow,ape", "calls output 0 'ant', and the checkpoint's metadata"),
        ("plain.safetensors", "--mean 0.5", "go together"),
        ("plain.safetensors", "--mean 128 --sd 64", "Divide grey levels by 255"),
        ("plain.safetensors", "--crop 224", "--crop takes a number above 0 and up to 1"),
        ("plain.safetensors", "--model cornet_z", "asked for twice"),
        ("plain.safetensors", "--model resnet18 --name mine", "several models one name"),
        ("plain.safetensors", "--model resnet18", "The file fits --model cornet_z"),
        ("plain.safetensors", "--weights random:3-1", "must rise"),
    ],
)
def test_refuses_before_any_run(attempt, tmp_path, weights, options, words):
    assert words in attempt(*options.split(), weights=weights, status=2)
    assert not list(tmp_path.iterdir())


def write_map(folder, pairs):
    rows = [dict(zip(("class", "category"), pair.split(":"), strict=True)) for pair in pairs.split()]
    return f"map:{write_csv(folder / 'map.csv', rows)}"


def test_a_map_takes_the_mean_probability_of_each_categorys_classes(home, attempt, tmp_path):
    attempt("--readout", write_map(tmp_path, "3:cow ant:Ant 0:ant 1:bee"), weights="named.safetensors")
    own = softmax(logits_of(home / "own").astype(float), axis=1)
    pooled = np.stack([own[:, [0, 2]].mean(1), own[:, 1], own[:, 3]], axis=1)
    np.testing.assert_allclose(softmax(logits_of(tmp_path / "run"), 1), pooled / pooled.sum(1, keepdims=True), 1e-4)
    run("report", tmp_path / "run", "-o", tmp_path / "report")
    assert "The map readout" in (tmp_path / "report/index.html").read_text()


@pytest.mark.parametrize(
    ("pairs", "words"),
    [
        ("1:ant 2:bee 4:cow", "map.csv:4: the class '4' is none of the head's outputs. Give its number, from 0 to 3"),
        ("0:ant 1.5:bee 2:cow", "map.csv:3: the class '1.5'"),
        ("0:ant 1:bee 1:cow", "map.csv:4: the class '1' is listed twice"),
        ("0:ant 1:bee 2: 3:cows", "no class to the category 'cow'"),
    ],
)
def test_a_wrong_map_is_refused(attempt, tmp_path, pairs, words):
    assert words in attempt("--readout", write_map(tmp_path, pairs), status=2)


def test_a_crop_and_a_normalisation_are_what_pillow_and_folded_weights_give(home, attempt, tmp_path):
    mean, sd = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
    attempt("--readout", "none", "--crop", 0.75, "--mean", ",".join(map(str, mean)), "--sd", 0.5)
    folded = (WEIGHTS["V1.conv.weight"] * (sd / 0.5)[:, None, None]).astype(np.float32)
    save_file(WEIGHTS | {"V1.conv.weight": folded}, tmp_path / "folded.safetensors")
    cropped = [row | {"image": row["image"].resize((224, 224), Image.BILINEAR, box=(9, 5, 39, 35))} for row in ROWS]
    stimuli = pack_rows(tmp_path / "set", cropped)
    evaluate(stimuli, tmp_path / "pillow", "--readout", "none", weights=tmp_path / "folded.safetensors")
    np.testing.assert_allclose(logits_of(tmp_path / "run"), logits_of(tmp_path / "pillow"), atol=2e-4)


def test_several_runs_are_those_of_single_calls_and_report_finds_them(home, attempt, tmp_path):
    attempt("--weights", home / "named.pth", "--weights", "random:1-2", weights="named.safetensors")
    runs = {path.name: index_of(path)["readout"]["kind"] for path in (tmp_path / "run").iterdir()}
    assert runs == {
        "cornet_z-named": "head",
        "cornet_z-named-2": "head",
        "cornet_z-random_1": "cv",
        "cornet_z-random_2": "cv",
    }
    evaluate(home / "set", tmp_path / "alone", weights="random:2")
    assert index_of(tmp_path / "run/cornet_z-random_2")["files"] == index_of(tmp_path / "alone")["files"]
    run("report", tmp_path / "run", "-o", tmp_path / "report")
    assert [row["seeds"] for row in read_csv(tmp_path / "report/accuracy.csv")] == ["1", "1", "2"]
    message = evaluate(home / "set", tmp_path / "alone", weights="random:1-2", status=2).stderr
    assert "itself a run" in message


@pytest.mark.parametrize("classes", [set(CLASSES), frozenset(CLASSES), dict.fromkeys(CLASSES), [0, 1, 2, 3], "cow"])
def test_classes_that_are_no_list_of_names_give_no_order_and_a_warning(attempt, tmp_path, classes):
    weights = save_zip(tmp_path / "odd.pth", {"model": state_dict(WEIGHTS), "classes": classes}, protocol=4)
    assert "is not a list of names, so it is ignored" in attempt(weights=weights)
    assert index_of(tmp_path / "run")["readout"]["kind"] == "cv"


def test_a_misspelt_category_of_a_map_and_mixed_readouts_are_noted(home, attempt, tmp_path):
    rows = [{"class": number, "category": name} for number, name in enumerate([*CATEGORIES, "cows"])]
    said = attempt("--readout", f"map:{write_csv(tmp_path / 'map.csv', rows)}")
    alone = run("report", tmp_path / "run", "-o", tmp_path / "report").stderr
    assert all("always wrong: 1, the first 'cows'" in text for text in (said, alone))
    assert "scored by" not in alone
    evaluate(home / "set", tmp_path / "fitted")
    mixed = run("report", tmp_path / "run", tmp_path / "fitted", "-o", tmp_path / "report").stderr
    assert "'cornet_z': scored by the map readout" in mixed
    assert "'cornet_z (untrained)': scored by the cv readout" in mixed
