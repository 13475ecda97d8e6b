"""`stimkiln graph` and `stimkiln models`. tests/python runs the graphs."""

import json

import pytest
from stimkiln import model_graph
from support import PROGRAM, ROOT, refusal, run

MODELS = sorted(path.stem for path in (ROOT / "tests/golden").glob("*.json"))


def graph(*arguments):
    return json.loads(run("graph", *arguments).stdout)


def golden_of(model):
    return json.loads((ROOT / f"tests/golden/{model}.json").read_text())


@pytest.mark.parametrize("model", MODELS)
def test_layers_and_work_are_those_of_the_original(model):
    golden = golden_of(model)
    network = model_graph(model, every_step="step_logits" in golden, program=PROGRAM)
    assert list(network.layers) == list(dict.fromkeys(key.rsplit(".", 1)[0] for key, _ in golden["tensors"]))
    assert network.multiply_adds(with_constants=True) == golden["macs_as_run"]


def test_pruning_drops_work_and_keeps_the_layers():
    whole, pruned = (model_graph("cornet_rt", pruned=pruned, program=PROGRAM) for pruned in (False, True))
    assert pruned.layers == whole.layers
    assert pruned.multiply_adds(with_constants=True) < whole.multiply_adds(with_constants=True)
    assert all(source < index for index, node in enumerate(pruned.nodes) for source in node.inputs)


def test_models_lists_each_with_its_size_and_origin():
    lines = {line.split()[0]: line for line in run("models").stdout.split("\n\n")[0].splitlines()[1:]}
    assert sorted(lines) == MODELS
    for model, line in lines.items():
        golden = golden_of(model)
        assert f" {golden['parameters']:,} " in line
        assert f" {golden['paper_name'] or '-'} " in line
        assert line.endswith("reconstruction") == (golden["origin"] == "reconstructed")
    for model, work in {"cornet_rt": "1,302", "cornet_t": "1,179", "b": "3,395", "blt": "36,950"}.items():
        assert work in lines[model].split()


def test_models_lists_the_layers_of_one():
    rows = [line.split() for line in run("models", "blt").stdout.splitlines()]
    assert ["v4", "256", "32", "32"] in rows
    assert ["v2.top_down", "128", "64", "64"] in rows
    assert "v1.lateral" not in [row[0] for row in rows]


def test_options_of_time():
    network = graph("cornet_t", "--steps", 2, "--schedule", "sweep", "--every-step")
    assert (network["steps"], network["schedule"], len(network["step_logits"])) == (2, "sweep", 2)
    assert "needs 4 steps" in refusal("graph", "cornet_t", "--steps", 2)
    assert "default or sweep" in refusal("graph", "cornet_t", "--schedule", "fast")
    assert "same step" in refusal("graph", "blt", "--schedule", "sweep")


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
