"""`eval --model FILE.onnx` on small models whose outputs NumPy gives too."""

import json
import os

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from run_support import CATEGORIES, design, index_of, logits_of, pack_rows, reference_readout
from safetensors.numpy import load_file
from studies import changed, stamps, write_study
from support import read_csv, read_images, run

pytestmark = pytest.mark.usefixtures("onnx_runtime")
SIDE, HIDDEN = 12, 20
MEAN, SD = np.array([0.5, 0.4, 0.3]), np.array([0.2, 0.3, 0.4])
DESCRIBED = {"mean": json.dumps(list(MEAN)), "sd": json.dumps(list(SD)), "classes": json.dumps(CATEGORIES[::-1])}
RANDOM = np.random.default_rng(0)
WEIGHTS = {
    name: RANDOM.normal(0, 0.1, shape).astype(np.float32)
    for name, shape in {"body": (3 * SIDE**2, HIDDEN), "head": (HIDDEN, 3), "bias": (3,)}.items()
}
HIDDEN_NAME = "/body/" + "long" * 40  # its length takes two bytes in the file
GEMM = [("Gemm", [HIDDEN_NAME, "head", "bias"], "out")]
HEADS = {
    "gemm": GEMM,
    "matmul": [("MatMul", [HIDDEN_NAME, "head"], "a"), ("Identity", ["bias"], "b"), ("Add", ["b", "a"], "out")],
    "softmax": [("Gemm", [HIDDEN_NAME, "head", "bias"], "a"), ("Softmax", ["a"], "b"), ("Flatten", ["b"], "out")],
}
UNKNOWN_HEAD = [("Gemm", [HIDDEN_NAME, "head", "bias"], "a"), ("Neg", ["a"], "out")]


def save_model(path, head=GEMM, shape=("N", 3, SIDE, SIDE), metadata=DESCRIBED, outputs=("out",), **options):
    steps = [("Flatten", ["in"], "flat"), ("MatMul", ["flat", "body"], "sum"), ("Relu", ["sum"], HIDDEN_NAME), *head]
    graph = helper.make_graph(
        [helper.make_node(op, inputs, [output]) for op, inputs, output in steps],
        "small",
        [helper.make_tensor_value_info("in", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(values, name) for name, values in WEIGHTS.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, metadata)
    onnx.save(model, os.fspath(path), **options)
    return path


@pytest.fixture(scope="module")
def stimuli(tmp_path_factory):
    return pack_rows(tmp_path_factory.mktemp("onnx") / "set", design(size=(SIDE, SIDE)))


@pytest.fixture
def attempt(stimuli, tmp_path):
    def run_with(*options, status=0, env=None, **model):
        path = save_model(tmp_path / "small.onnx", **model)
        return run("eval", stimuli, "--model", path, "-o", tmp_path / "run", *options, status=status, env=env).stderr

    return run_with


def by_numpy(stimuli, arrange=lambda images: images.transpose(0, 3, 1, 2)):
    """The features and the logits."""
    images = arrange((read_images(stimuli)[1] / 255 - MEAN) / SD)
    features = np.maximum(images.reshape(len(images), -1) @ WEIGHTS["body"], 0)
    return features, features @ WEIGHTS["head"] + WEIGHTS["bias"]


@pytest.mark.parametrize("head", HEADS)
def test_the_head_and_its_input_are_found_and_a_softmax_is_undone(attempt, stimuli, tmp_path, head):
    assert "Warning" not in attempt("--features", f"features,{HIDDEN_NAME}", head=HEADS[head])
    features, logits = by_numpy(stimuli)
    np.testing.assert_allclose(logits_of(tmp_path / "run"), logits[:, ::-1], atol=1e-5)
    for name in ("features", HIDDEN_NAME.replace("/", "_")):
        saved = load_file(tmp_path / f"run/features/{name}.safetensors")["step_0"]
        np.testing.assert_allclose(saved, features[..., None, None], atol=1e-5)
    index = index_of(tmp_path / "run")
    assert (index["observer"], index["readout"]["kind"]) == ("small", "head")
    assert index["runtime"].startswith("ONNX Runtime 1.")


@pytest.mark.parametrize(
    ("model", "options", "arrange"),
    [
        ({"shape": (4, 3, SIDE, SIDE)}, (), None),
        ({"shape": ("N", "C", "H", "W")}, ("--input-size", SIDE), None),
        ({"shape": (1, SIDE, SIDE, 3)}, (), lambda images: images),
        ({"metadata": DESCRIBED | {"Image.BitmapPixelFormat": "Bgr8"}}, (), lambda x: x.transpose(0, 3, 1, 2)[:, ::-1]),
        ({"metadata": {}}, ("--mean", "0.5,0.4,0.3", "--sd", "0.2,0.3,0.4"), None),
        ({"save_as_external_data": True, "location": "small.data", "size_threshold": 0}, (), None),
    ],
)
def test_forms_of_model(attempt, stimuli, tmp_path, model, options, arrange):
    attempt("--readout", "none", *options, **model)
    wanted = by_numpy(stimuli, arrange) if arrange else by_numpy(stimuli)
    np.testing.assert_allclose(logits_of(tmp_path / "run"), wanted[1], atol=1e-5)


def test_grey_stands_for_three_channels(tmp_path):
    grey = pack_rows(tmp_path / "set", design(1, size=(SIDE, SIDE), channels=1))
    run("eval", grey, "--model", save_model(tmp_path / "small.onnx"), "--readout", "none", "-o", tmp_path / "run")
    np.testing.assert_allclose(logits_of(tmp_path / "run"), by_numpy(grey)[1], atol=1e-5)


@pytest.mark.parametrize("model", [{}, {"head": [*UNKNOWN_HEAD, ("Identity", [HIDDEN_NAME], "features")]}])
def test_cv_learns_from_the_input_of_the_head(attempt, stimuli, tmp_path, model):
    attempt("--readout", "cv", **model, outputs=("features", "out") if model else ("out",))
    rows, features = read_images(stimuli)[0], by_numpy(stimuli)[0]
    folds = {row["object"]: row["fold"] for row in read_csv(tmp_path / "run/folds.csv")}
    held_out = np.array([folds[row["object"]] == "0" for row in rows])
    taught = ~held_out & [row["condition"] == "control" for row in rows]
    labels = np.array([row["category"] for row in rows])
    _, wanted = reference_readout(features[taught], labels[taught], features[held_out])
    np.testing.assert_allclose(logits_of(tmp_path / "run")[held_out], wanted, atol=1e-4)


def test_beside_other_models_and_in_a_report(stimuli, tmp_path):
    models = f"{save_model(tmp_path / 'small.onnx', metadata={})},cornet_z"
    said = run("eval", stimuli, "--model", models, "--weights", "random:1-2", "-o", tmp_path / "runs").stderr
    assert "ImageNet's mean and SD" in said
    assert sorted(os.listdir(tmp_path / "runs")) == ["cornet_z-random_1", "cornet_z-random_2", "small"]
    run("report", tmp_path / "runs", "-o", tmp_path / "report")
    assert {row["observer"] for row in read_csv(tmp_path / "report/accuracy.csv")} == {"small", "cornet_z (untrained)"}


@pytest.mark.parametrize("as_constants", [False, True])
def test_the_hash_covers_the_data_file(stimuli, tmp_path, as_constants):
    path, hashes = save_model(tmp_path / "small.onnx"), set()
    model = onnx.load(path)
    while as_constants and model.graph.initializer:
        weights = model.graph.initializer.pop()
        model.graph.node.insert(0, helper.make_node("Constant", [], [weights.name], value=weights))
    onnx.save(model, os.fspath(path), save_as_external_data=True, location="small.data", convert_attribute=True)
    for first in (b"\0", b"\1"):
        (tmp_path / "small.data").write_bytes(first + (tmp_path / "small.data").read_bytes()[1:])
        run("eval", stimuli, "--model", "small.onnx", "-o", "run", cwd=path.parent)
        hashes.add(index_of(tmp_path / "run")["weights"]["hash"])
    assert len(hashes) == 2


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        ({"head": UNKNOWN_HEAD}, ("--readout", "cv"), "an output called 'features'"),
        ({"outputs": ("sum", "out")}, (), "none is called 'logits'"),
        ({"outputs": ("map",), "head": [("Relu", ["in"], "map")]}, (), "not a classifier"),
        ({"shape": ("N", 3, "H", "W")}, (), "Give --input-size"),
        ({"shape": ("N", 3, "H", "W")}, ("--input-size", 16), "ONNX Runtime says"),
        ({"shape": (1024, 3, "H", "W")}, ("--input-size", 4096), "the limit is 67108864 pixels"),
        ({"shape": ("N", 3, 6, 24)}, (), "square"),
        ({"shape": ("N", 3 * SIDE**2)}, (), "square"),
        ({"head": [("Nonsense", ["sum"], "out")]}, (), "Nonsense"),
        ({}, ("--input-size", 224), "12 px only"),
        ({}, ("--features", "flit"), "Did you mean 'flat'"),
        ({}, ("--steps", 3), "no time steps"),
        ({}, ("--weights", "pretrained"), "Leave out --weights"),
        ({}, ("--device", "cuda"), "CPU"),
        ({}, ("--model", "resnet18"), "--weights is missing: resnet18"),
    ],
)
def test_refusals(attempt, tmp_path, model, options, words):
    assert words in attempt(*options, status=2, **model)
    assert not (tmp_path / "run").exists()


def test_a_damaged_file_and_a_missing_library(attempt, stimuli, tmp_path):
    assert "cannot load ONNX Runtime" in attempt(status=1, env={"STIMKILN_ONNXRUNTIME": str(tmp_path / "absent.so")})
    whole = (tmp_path / "small.onnx").read_bytes()
    for content in (b"", b"<html>", whole[:100], whole[:-1], b"\x3a" + b"\xff" * 20):
        (tmp_path / "small.onnx").write_bytes(content)
        assert "small.onnx" in run("eval", stimuli, "--model", "small.onnx", "-o", "run", status=2, cwd=tmp_path).stderr


def test_a_study_notices_a_change_in_weights_that_are_stored_beside_the_model(stimuli, tmp_path):
    save_model(tmp_path / "small.onnx", save_as_external_data=True, location="small.data")
    study = write_study(tmp_path, sets={"test": {"built": str(stimuli)}}, models={"mine": {"model": "small.onnx"}})
    run("run", study, "-o", tmp_path / "out")
    assert {row["observer"] for row in read_csv(tmp_path / "out/report/accuracy.csv")} == {"mine"}
    before = stamps(tmp_path / "out")
    (tmp_path / "small.data").write_bytes((-WEIGHTS["body"]).tobytes())
    run("run", study, "-o", tmp_path / "out")
    assert changed(before, tmp_path / "out") == {"runs/test/mine", "report"}
