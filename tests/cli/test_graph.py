"""`stimkiln graph`. tests/python runs the graphs."""

import json
import math

import pytest
from support import ROOT, refusal, run

MODELS = sorted(path.stem for path in (ROOT / "tests/golden").glob("*.json"))


def graph(*arguments):
    return json.loads(run("graph", *arguments).stdout)


def multiply_adds(network):
    products = [node for node in network["nodes"] if node["op"] in ("conv", "linear")]
    return sum(
        math.prod(node["shape"]) * network["layers"][node["layer"]]["in_channels"] * node.get("kernel", 1) ** 2
        for node in products
    )


@pytest.mark.parametrize("model", MODELS)
def test_layers_and_work_are_those_of_the_original(model):
    golden, network = json.loads((ROOT / f"tests/golden/{model}.json").read_text()), graph(model)
    assert list(network["layers"]) == list(dict.fromkeys(key.rsplit(".", 1)[0] for key, _ in golden["tensors"]))
    assert multiply_adds(network) == golden["macs_as_run"]


def test_pruning_drops_work_and_keeps_the_layers():
    whole, pruned = graph("cornet_rt"), graph("cornet_rt", "--pruned")
    assert pruned["layers"] == whole["layers"]
    assert multiply_adds(pruned) < multiply_adds(whole)
    assert all(source < index for index, node in enumerate(pruned["nodes"]) for source in node["inputs"])


def test_classes_and_output_file(tmp_path):
    assert run("graph", "resnet18", "--classes", 8, "-o", tmp_path / "graph.json").stdout == ""
    network = json.loads((tmp_path / "graph.json").read_text())
    assert network["nodes"][network["outputs"]["logits"]]["shape"] == [8, 1, 1]
    assert network["nodes"][network["outputs"]["features"]]["shape"] == [512, 1, 1]


def test_an_unknown_model_lists_the_known_ones():
    message = refusal("graph", "cornet")
    assert all(model in message for model in MODELS)


def test_there_must_be_a_class():
    assert "--classes" in refusal("graph", "resnet18", "--classes", 0)
