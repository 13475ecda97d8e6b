"""The module in training mode, and the training loop on a network small enough to run it many times."""

import copy
import dataclasses

import numpy as np
import pytest
import torch
import torchvision
from PIL import Image
from run_support import design, pack_rows
from stimkiln import StimulusSet, model_graph
from stimkiln.graph import Graph, Layer, Node
from stimkiln.network import Network
from stimkiln.train.batches import Batches, random_crop, resized
from stimkiln.train.regimen import REGIMENS, Regimen, finder_rates, one_cycle, valley
from stimkiln.train.trainer import Trainer
from support import PROGRAM
from torch.nn import functional


def graph_of(model, **options):
    return model_graph(model, classes=3, pruned=True, program=PROGRAM, **options)


@pytest.mark.parametrize("model", ["resnet18", "alexnet"])
def test_batch_norm_and_dropout_train_as_in_torchvision(model):
    original = torchvision.models.get_model(model, num_classes=3)
    with torch.device("meta"):
        ours = Network(graph_of(model))
    ours.load_state_dict(copy.deepcopy(original.state_dict()), assign=True)
    images = torch.randn(2, 3, 224, 224)
    for network in (original, ours):
        torch.manual_seed(1)
        functional.cross_entropy(network(images), torch.tensor([0, 2])).backward()
    torch.testing.assert_close(dict(ours.named_buffers()), dict(original.named_buffers()))
    for key, parameter in original.named_parameters():
        assert (ours.get_parameter(key).grad - parameter.grad).norm() <= 1e-4 * parameter.grad.norm(), key


@pytest.mark.parametrize("model", ["vgg16", "vgg16_bn", "inception_v3"])
def test_dropout_is_where_torchvision_has_it(model):
    with torch.device("meta"):
        modules = list(torchvision.models.get_model(model, init_weights=False).named_modules())
    wanted = {
        modules[place + 1][0]: module.p
        for place, (_, module) in enumerate(modules)
        if isinstance(module, torch.nn.Dropout)
    }
    assert wanted == {name: layer.dropout for name, layer in graph_of(model).layers.items() if layer.dropout}


def test_a_step_changes_a_tied_weight_once_by_the_sum_over_its_time_steps():
    graph, tied = graph_of("cornet_itit"), "IT.conv1"
    uses = [index for index, node in enumerate(graph.nodes) if node.layer == tied]
    nodes = [dataclasses.replace(n, layer=f"copy{i}") if i in uses else n for i, n in enumerate(graph.nodes)]
    copies = {f"copy{index}": graph.layers[tied] for index in uses}
    network, untied = Network(graph), Network(dataclasses.replace(graph, nodes=nodes, layers=graph.layers | copies))
    weight = network.get_parameter(f"{tied}.weight")
    untied.load_state_dict(network.state_dict() | {f"{name}.weight": weight for name in copies})
    images, before = torch.randn(1, 3, 224, 224), weight.detach().clone()
    for one in (network, untied):
        functional.cross_entropy(one(images), torch.tensor([1])).backward()
    by_step = [untied.get_parameter(f"{name}.weight").grad for name in copies]
    assert len(by_step) == 5 and all(gradient.norm() > 1e-3 * weight.grad.norm() for gradient in by_step)
    torch.optim.SGD(network.parameters(), lr=1).step()
    torch.testing.assert_close(before - weight, sum(by_step), rtol=0, atol=1e-4 * weight.grad.abs().max())


@pytest.mark.parametrize("model", ["cornet_z", "cornet_rt", "cornet_lt"])
def test_a_fresh_network_keeps_its_signal_and_has_no_huge_gradients(model):
    torch.manual_seed(0)
    network = Network(graph_of(model))
    features = network.head_input(torch.randn(1, 3, 224, 224))
    assert 0.2 < features.square().mean().sqrt() < 20
    head = network.get_submodule(network.architecture.head)
    head(features)[0, 0].backward()
    assert max(one.grad.abs().max() for one in network.parameters() if one.grad is not None) < 100


@pytest.mark.parametrize(
    ("model", "layers"),
    [
        ("resnet18", {"layer4.1.conv2", "layer4.1.bn2", "fc"}),
        ("cornet_rt", {"IT.conv1", "IT.norm1", "decoder.linear"}),
        ("bl", {"it.bottom_up", "it.lateral", "it_ln", "gap.lateral", "gap_ln", "readout"}),
        ("alexnet", {"features.10", "classifier.1", "classifier.4", "classifier.6"}),
    ],
)
def test_partial_epochs_train_the_last_convolution_and_what_follows(model, layers):
    assert graph_of(model).last_layers() == layers


def test_the_regimens_are_the_papers():
    assert [(one.partial, one.epochs) for one in REGIMENS["fine-tuning"].phases()] == [(True, 6), (False, 3)] * 3
    assert [(one.partial, one.epochs) for one in REGIMENS["pretraining"].phases()] == [(False, 25)]


def test_one_cycle_is_pytorchs():
    optimiser = torch.optim.Adam([torch.zeros(1)])
    steps = 4000  # PyTorch peaks one step earlier
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1, steps, pct_start=0.25, final_div_factor=1e5 / 25)
    for step in range(steps):
        group = optimiser.param_groups[0]
        assert one_cycle(1, step / steps) == pytest.approx((group["lr"], group["betas"][0]), abs=2e-3)
        optimiser.step()
        schedule.step()


def test_the_finder_takes_the_middle_of_the_longest_descent():
    # Steps 39 to 69 fall: 31 losses, and fastai goes 31 // 3 + 31 // 6 on from the step before them.
    losses = [9 - step for step in range(10)] + [2.0] * 30 + list(np.linspace(1.9, 0.5, 30)) + [1, 2, 3, 4, 5, 0.1]
    assert valley(losses, 100) == 38 + 10 + 5
    assert valley([2, float("nan")], 100) == 0
    assert finder_rates(100)[::25] == pytest.approx([1e-7, 1e-5, 1e-3, 1e-1])


@pytest.mark.parametrize("shape", [(700, 700, 1), (300, 410, 3), (40, 48, 3)])
def test_resizing_is_within_a_grey_level_of_pillows(shape):
    pixels = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    wanted = np.array(Image.fromarray(pixels.squeeze()).resize((224, 224), Image.Resampling.BILINEAR), int)
    got = resized(torch.from_numpy(pixels).permute(2, 0, 1)[None], 224)[0].permute(1, 2, 0).squeeze().numpy()
    assert np.abs(got - wanted).max() <= 1


def test_crops_cover_their_range():
    random = np.random.default_rng(0)
    sides = np.array([random_crop(torch.empty(200, 200), 0.35, random).shape for _ in range(500)])
    areas, ratios = sides.prod(1) / 200**2, sides[:, 0] / sides[:, 1]
    assert 0.34 < areas.min() < 0.37 and areas.max() > 0.9 and 0.74 < ratios.min() < 0.77 < 1.3 < ratios.max() < 1.35


@pytest.fixture(scope="module")
def stimuli(tmp_path_factory):
    rows = design(6, ("ant", "bee"), ("control",), size=(16, 16))
    return StimulusSet(pack_rows(tmp_path_factory.mktemp("trainer") / "set", rows))


def test_each_epoch_has_its_own_order_and_no_image_twice(stimuli):
    batches = Batches(stimuli, 16, 5, stream=(1,))
    labels = {image.tobytes(): label for image, label in zip(stimuli.images, stimuli.labels, strict=True)}
    seen = [
        (image.permute(1, 2, 0).numpy().tobytes(), label)
        for pixels, shown, _ in batches.load(range(4), workers=0)
        for image, label in zip(pixels, shown.tolist(), strict=True)
    ]
    assert all(labels[image] == label for image, label in seen)
    assert len(set(seen[:10])) == len(set(seen[10:])) == 10 and seen[:10] != seen[10:]


SMALL = Regimen(cycles=2, partial_epochs=1, full_epochs=2, batch_size=4, least_crop=0.5, finder_steps=20)


def small_trainer(stimuli, seed=1, workers=0, **departures):
    layers = {
        "first": Layer("conv", 3, 8, False, [8, 3, 3, 3]),
        "norm": Layer("batch_norm", 8, 8, True, [8], epsilon=1e-5),
        "last": Layer("conv", 8, 8, True, [8, 8, 3, 3]),
        "head": Layer("linear", 8, 2, True, [2, 8], dropout=0.2),
    }
    chain = [("image", ""), ("conv", "first"), ("batch_norm", "norm"), ("relu", ""), ("conv", "last"), ("relu", "")]
    chain += [("mean", ""), ("linear", "head")]
    nodes = [Node(op, [i - 1] * bool(i), [8 if i else 3, 1, 1], False, name) for i, (op, name) in enumerate(chain)]
    torch.manual_seed(0)
    network = Network(Graph("small", 1, "default", 16, [0.5] * 3, [0.25] * 3, layers, nodes, {"logits": 7}, []))
    regimen = dataclasses.replace(SMALL, **departures)
    return Trainer(network, stimuli, stimuli[::2], regimen, seed, torch.device("cpu"), workers)


def trained(trainer):
    trainer.run(lambda: None)
    return {key: value.tolist() for key, value in trainer.network.state_dict().items()}, trainer.progress.history


def test_resuming_at_any_step_gives_the_same_bits(stimuli):
    whole, states = small_trainer(stimuli), []
    whole.run(lambda: states.append(copy.deepcopy(whole.state())))
    wanted = trained(whole)
    assert len(states) == 2 + 6 * 3 and [one["layers"] for one in wanted[1]] == ["last", "all", "all"] * 2
    for state in states:
        resumed = small_trainer(stimuli)
        resumed.restore(state)
        assert trained(resumed) == wanted
    assert trained(small_trainer(stimuli, seed=2)) != wanted


def test_workers_change_nothing(stimuli):
    short = {"cycles": 1, "partial_epochs": 0, "learning_rate": 0.01}
    assert trained(small_trainer(stimuli, workers=2, **short)) == trained(small_trainer(stimuli, **short))


def test_the_finder_leaves_no_trace(stimuli):
    weights, history = trained(small_trainer(stimuli, cycles=1))
    assert trained(small_trainer(stimuli, cycles=1, learning_rate=history[0]["peak_rate"])) == (weights, history)


@pytest.mark.parametrize(("full_epochs", "changed"), [(0, {"last", "head"}), (1, {"first", "norm", "last", "head"})])
def test_which_layers_change(stimuli, full_epochs, changed):
    trainer = small_trainer(stimuli, full_epochs=full_epochs, learning_rate=0.01)
    before = {key: value.tolist() for key, value in trainer.network.named_parameters()}
    after, _ = trained(trainer)
    assert {key.split(".")[0] for key in before if before[key] != after[key]} == changed


def test_it_learns_at_the_rate_that_it_finds(stimuli):
    _, history = trained(small_trainer(stimuli, cycles=1, partial_epochs=0, full_epochs=25, finder_steps=100))
    assert history[-1]["loss"] < history[0]["loss"] / 3 and history[-1]["validation_accuracy"] == 1


def test_batch_norms_end_with_the_statistics_of_the_final_weights(stimuli):
    trainer = small_trainer(stimuli, cycles=1, batch_size=len(stimuli), least_crop=1, learning_rate=0.1)
    trained(trainer)
    maps = trainer.network.first(trainer.network.normalise(torch.from_numpy(stimuli.images[:])))
    torch.testing.assert_close(trainer.network.norm.running_var, maps.var((0, 2, 3)))


def test_divergence_is_an_error(stimuli):
    with pytest.raises(FloatingPointError, match="--learning-rate"):
        trained(small_trainer(stimuli, learning_rate=1e30))
