"""The PyTorch modules against the golden outputs, and against the program."""

import hashlib
import json
import math

import numpy as np
import pytest
import torch
from run_support import design, evaluate, logits_of, pack_rows
from safetensors.torch import save_file
from stimkiln import model_graph, read_graph
from stimkiln.network import Network
from support import PROGRAM, ROOT, read_images, run

GOLDENS = {path.stem: json.loads(path.read_text()) for path in sorted((ROOT / "tests/golden").glob("*.json"))}


def draws(key, shape):
    """The stream of docs/models.md for seed 0."""
    state = 0xCBF29CE484222325
    for byte in key.encode():
        state = (state ^ byte) * 0x100000001B3 % 2**64
    z = np.arange(1, math.prod(shape) + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(state)
    z = (z ^ z >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> 27) * np.uint64(0x94D049BB133111EB)
    return (z ^ z >> 31).reshape(shape)


def golden_tensor(key, shape):
    if not shape:
        return torch.tensor(0)
    rules = [
        (key.endswith(("bias", "running_mean")), 0, 1 / 16),
        (key.endswith("running_var"), 1.25, 0.5),
        (".norm3_" in key, 0.25, 1 / 16),
        (len(shape) == 1, 1, 0.25),
        (True, 0, math.sqrt(6 / math.prod(shape[1:]))),
    ]
    centre, radius = next(rule[1:] for rule in rules if rule[0])
    return torch.from_numpy(centre + radius * ((draws(key, shape) >> 40) / 2**23 - 1)).float()


def golden_pixels(golden):
    side = golden["input_size"]
    fine = draws("image.fine", (2, 3, side, side)) >> 56
    coarse = (draws("image.tiles", (2, 3, 4, 4)) >> 56).repeat(side // 4, 2).repeat(side // 4, 3)
    pixels = (np.stack([15 * coarse[0] + fine[0], coarse[1] + 15 * fine[1]]) // 16).astype(np.uint8)
    assert hashlib.sha256(pixels.tobytes()).hexdigest() == golden["images_sha256"]
    return torch.from_numpy(pixels).permute(0, 2, 3, 1)


def network_of(model, **options):
    return Network(model_graph(model, program=PROGRAM, **options)).eval()


def golden_network(model, **options):
    network = network_of(model, **options)
    network.load_state_dict({key: golden_tensor(key, shape) for key, shape in GOLDENS[model]["tensors"]})
    return network.requires_grad_(False)


def assert_same_logits(got, wanted):
    for row, wanted_row in zip(np.asarray(got), np.asarray(wanted), strict=True):
        np.testing.assert_allclose(row, wanted_row, rtol=0, atol=1e-4 * np.abs(wanted_row).max())


@pytest.mark.parametrize("pruned", [False, True])
@pytest.mark.parametrize("model", GOLDENS)
def test_keys_and_logits_are_those_of_the_original(model, pruned):
    golden, network = GOLDENS[model], golden_network(model, pruned=pruned)
    assert [[key, list(tensor.shape)] for key, tensor in network.state_dict().items()] == golden["tensors"]
    assert sum(parameter.numel() for parameter in network.parameters()) == golden["parameters"]
    assert_same_logits(network(network.normalise(golden_pixels(golden))), golden["logits"])


@pytest.mark.parametrize("model", GOLDENS)
def test_the_program_agrees_on_grey_stimuli(model, tmp_path):
    stimuli = pack_rows(tmp_path / "set", design(1, conditions=("control",), size=(224, 224), channels=1))
    network = golden_network(model)
    save_file(network.state_dict(), tmp_path / "weights.safetensors")
    evaluate(stimuli, tmp_path / "run", "--readout", "none", model=model, weights=tmp_path / "weights.safetensors")
    pixels = torch.from_numpy(read_images(stimuli)[1])
    assert pixels.shape[-1] == 1
    assert_same_logits(logits_of(tmp_path / "run"), network(network.normalise(pixels)))


def test_features_are_the_input_of_the_head():
    network, images = network_of("cornet_z", classes=8), torch.randn(2, 3, 224, 224)
    assert network(images).shape == (2, 8)
    torch.testing.assert_close(network.decoder.linear(network.features(images)), network(images))


def test_a_graph_is_read_from_a_file(tmp_path):
    run("graph", "cornet_s", "-o", tmp_path / "graph.json")
    assert read_graph(tmp_path / "graph.json") == model_graph("cornet_s", program=PROGRAM)


@pytest.mark.parametrize(
    ("text", "words"), [("[", "is not a graph"), ("{}", "is not a graph"), ('{"format": 2}', "format 2")]
)
def test_another_file_is_refused(tmp_path, text, words):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(ValueError, match=f"other.json.*{words}"):
        read_graph(tmp_path / "other.json")


def test_an_unknown_model_gives_the_programs_message():
    with pytest.raises(ValueError, match="resnet18"):
        network_of("resnet")


def test_pixels_that_are_not_bytes_are_refused():
    with pytest.raises(ValueError, match="bytes"):
        network_of("cornet_z").normalise(torch.rand(1, 224, 224, 3))
