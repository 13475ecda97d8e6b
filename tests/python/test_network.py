"""The PyTorch modules against the golden outputs, and against the program."""

import functools
import hashlib
import json
import math
import subprocess
import sys

import numpy as np
import pytest
import torch
from run_support import design, evaluate, logits_of, pack_rows
from safetensors.torch import load_file, save_file
from stimkiln import model_graph, read_graph
from stimkiln.network import Network
from support import PROGRAM, ROOT, read_images, run
from torch.nn import functional

GOLDENS = {path.stem: json.loads(path.read_text()) for path in sorted((ROOT / "tests/golden").glob("*.json"))}


def draw_blocks(key, count):
    """The stream of docs/models.md for seed 0, in blocks that fit the processor's cache."""
    state = 0xCBF29CE484222325
    for byte in key.encode():
        state = (state ^ byte) * 0x100000001B3 % 2**64
    for start in range(0, count, 8192):
        z = np.arange(start + 1, min(start + 8192, count) + 1, dtype=np.uint64)
        z = z * np.uint64(0x9E3779B97F4A7C15) + np.uint64(state)
        z = (z ^ z >> 30) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ z >> 27) * np.uint64(0x94D049BB133111EB)
        yield slice(start, start + len(z)), z ^ z >> 31


def draws(key, shape):
    return np.concatenate([block for _, block in draw_blocks(key, math.prod(shape))]).reshape(shape)


def golden_tensor(key, shape):
    if not shape:
        return torch.tensor(0)
    rules = [
        (key.endswith(("bias", "running_mean")), 0, 1 / 16),
        (key.endswith("running_var"), 1.25, 0.5),
        (".bn3." in key or ".norm3_" in key, 0.25, 1 / 16),
        (len(shape) in (1, 3), 1, 0.25),
        (True, 0, math.sqrt(6 / math.prod(shape[1:]))),
    ]
    centre, radius = next(rule[1:] for rule in rules if rule[0])
    values = np.empty(math.prod(shape), np.float32)
    for place, block in draw_blocks(key, len(values)):
        values[place] = centre + radius * ((block >> 40).view(np.int64) / 2**23 - 1)
    return torch.from_numpy(values).view(shape)


def golden_pixels(golden):
    side = golden["input_size"]
    fine = draws("image.fine", (2, 3, side, side)) >> 56
    tile = 4 * np.arange(side) // side
    coarse = (draws("image.tiles", (2, 3, 4, 4)) >> 56)[:, :, tile[:, None], tile]
    pixels = (np.stack([15 * coarse[0] + fine[0], coarse[1] + 15 * fine[1]]) // 16).astype(np.uint8)
    assert hashlib.sha256(pixels.tobytes()).hexdigest() == golden["images_sha256"]
    return torch.from_numpy(pixels).permute(0, 2, 3, 1)


def network_of(model, **options):
    return Network(model_graph(model, program=PROGRAM, **options)).eval()


@functools.lru_cache(maxsize=1)
def golden_weights(model):
    return {key: golden_tensor(key, shape) for key, shape in GOLDENS[model]["tensors"]}


@pytest.fixture(scope="module", params=GOLDENS)
def model(request):
    """Runs a model's tests together, so that its weights are drawn once."""
    return request.param


def golden_network(model, **options):
    with torch.device("meta"):
        network = network_of(model, **options)
    network.load_state_dict(golden_weights(model), assign=True)
    return network.requires_grad_(False)


def assert_same_logits(got, wanted):
    for row, wanted_row in zip(np.asarray(got), np.asarray(wanted), strict=True):
        np.testing.assert_allclose(row, wanted_row, rtol=0, atol=1e-4 * np.abs(wanted_row).max())


def test_keys_and_logits_are_those_of_the_original(model):
    golden, whole, pruned = GOLDENS[model], golden_network(model), golden_network(model, pruned=True)
    for network in [whole] if whole.architecture == pruned.architecture else [whole, pruned]:
        assert [[key, list(tensor.shape)] for key, tensor in network.state_dict().items()] == golden["tensors"]
        assert sum(parameter.numel() for parameter in network.parameters()) == golden["parameters"]
        assert_same_logits(network(network.normalise(golden_pixels(golden))), golden["logits"])


def test_the_program_agrees_on_grey_stimuli(model, tmp_path):
    size = (GOLDENS[model]["input_size"],) * 2
    stimuli = pack_rows(tmp_path / "set", design(1, ("ant", "bee"), ("control",), size=size, channels=1))
    network = golden_network(model, pruned=True)
    save_file(network.state_dict(), tmp_path / "weights.safetensors")
    evaluate(stimuli, tmp_path / "run", "--readout", "none", model=model, weights=tmp_path / "weights.safetensors")
    (tmp_path / "weights.safetensors").unlink()  # together they would fill gigabytes
    pixels = torch.from_numpy(read_images(stimuli)[1])
    assert pixels.shape[-1] == 1
    assert_same_logits(logits_of(tmp_path / "run"), network(network.normalise(pixels)))


def test_logits_at_every_step():
    golden, network = GOLDENS["blt"], golden_network("blt", every_step=True, pruned=True)
    steps = network.step_logits(network.normalise(golden_pixels(golden)))
    for got, wanted in zip(steps.unbind(1), golden["step_logits"], strict=True):
        assert_same_logits(got, wanted)
    with pytest.raises(ValueError, match="every_step"):
        network_of("b").step_logits(torch.zeros(1, 3, 128, 128))


def sweep_by_its_equations(weights, images, steps):
    """CL, CT or CLT, with each area reading the one below at the same step. Gives [N, steps, classes]."""
    areas = {"V1": (64, 56, 4), "V2": (128, 28, 2), "V4": (256, 14, 2), "IT": (512, 7, 2)}

    def unit(area, suffix, x, stride=1):
        kernel, bias = weights[f"{area}.conv{suffix}.weight"], weights.get(f"{area}.conv{suffix}.bias")
        x = functional.conv2d(x, kernel, bias, stride, kernel.shape[-1] // 2)
        return functional.group_norm(
            x, 32, *(weights[f"{area}.norm{suffix}.{role}"] for role in ("weight", "bias"))
        ).relu()

    state = {area: torch.zeros(len(images), channels, side, side) for area, (channels, side, _) in areas.items()}
    logits = []
    for _ in range(steps):
        before, x = dict(state), images
        for index, (area, (_, side, stride)) in enumerate(areas.items()):
            if f"{area}.conv1.weight" in weights:
                x = unit(area, "1", unit(area, "_input", x, stride) + before[area])
            else:
                higher = [before[above].mean(1, keepdim=True) for above in list(areas)[index + 1 :]]
                maps = [functional.adaptive_avg_pool2d(one, side * stride) for one in higher or [0 * x[:, :1]]]
                lateral = [unit(area, "_rr", before[area])] if f"{area}.conv_rr.weight" in weights else []
                parts = [unit(area, "_ff", x, stride), *lateral, unit(area, "_td", torch.cat(maps, 1), stride)]
                x = unit(area, "_out", torch.cat(parts, 1))
            state[area] = x
        logits.append(
            functional.linear(x.mean((2, 3)), weights["decoder.linear.weight"], weights["decoder.linear.bias"])
        )
    return torch.stack(logits, 1)


@pytest.mark.parametrize("name", ["cornet_rt", "cornet_t", "cornet_lt"])
def test_a_sweep_follows_its_equations(name, tmp_path):
    network = golden_network(name, schedule="sweep", steps=3, every_step=True, pruned=True)
    stimuli = pack_rows(tmp_path / "set", design(1, conditions=("control",), size=(224, 224), channels=3))
    images = network.normalise(torch.from_numpy(read_images(stimuli)[1]))
    wanted = sweep_by_its_equations(golden_weights(name), images, 3)
    assert (wanted[:, 2] - wanted[:, 1]).abs().max() > 1e-3 * wanted.abs().max()
    assert_same_logits(network.step_logits(images).flatten(0, 1), wanted.flatten(0, 1))
    options = ("--readout", "none", "--schedule", "sweep", "--steps", 3)
    evaluate(stimuli, tmp_path / "run", *options, model=name, weights="random:0")
    got = load_file(tmp_path / "run/outputs.safetensors")["step_logits"]
    assert_same_logits(got.flatten(0, 1), wanted.flatten(0, 1))


def test_memory_is_bounded_for_any_thread_count(tmp_path):
    """Here and not among the program's own tests, which also run under a sanitizer that adds to its memory."""
    stimuli = pack_rows(tmp_path / "set", design(100, conditions=("control",), size=(16, 16), channels=1))
    command = [PROGRAM, "eval", stimuli, "--model", "b", "--weights", "random:1", "--readout", "none"]
    # A child starts with its parent's peak memory, so a small process stands between this one and the program.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak_kb = subprocess.check_output(
        [sys.executable, "-c", measure, *command, "--threads", "1000", "-o", tmp_path / "run"]
    )
    assert int(peak_kb) * 1024 < 3e9


def test_features_are_the_input_of_the_head():
    network, images = network_of("cornet_z", classes=8), torch.randn(2, 3, 224, 224)
    assert network(images).shape == (2, 8)
    torch.testing.assert_close(network.decoder.linear(network.head_input(images)), network(images))


def test_a_graph_is_read_from_a_file(tmp_path):
    run("graph", "cornet_s", "-o", tmp_path / "graph.json")
    assert read_graph(tmp_path / "graph.json") == model_graph("cornet_s", program=PROGRAM)


@pytest.mark.parametrize(
    ("text", "words"), [("[", "is not a graph"), ("{}", "is not a graph"), ('{"format": 1}', "format 1")]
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
