"""Weight files as users have them, good and bad."""

import json

import numpy as np
import pytest
from run_support import cornet_z_weights
from safetensors.numpy import save_file
from support import ROOT, instruction_sets

KEY = "V2.conv.weight"


def save_as_bfloat16(tensors, path):
    """NumPy has no such type, so the upper halves are saved as I16 and the header is given the longer name."""
    save_file({key: (values.view(np.int32) >> 16).astype(np.int16) for key, values in tensors.items()}, path)
    content = path.read_bytes()
    end = 8 + int.from_bytes(content[:8], "little")
    header = content[8:end].replace(b'"I16"', b'"BF16"')
    path.write_bytes(len(header).to_bytes(8, "little") + header + content[end:])
    return path


def flat_weights(model="resnet18"):
    golden = json.loads((ROOT / f"tests/golden/{model}.json").read_text())
    return {
        key: np.full(shape, 0.01, np.float32) if shape else np.zeros((), np.int64) for key, shape in golden["tensors"]
    }


def test_a_module_prefix_changes_nothing(use):
    weights = cornet_z_weights()
    np.testing.assert_array_equal(use({f"module.{key}": values for key, values in weights.items()}), use(weights))


@pytest.mark.parametrize("isa", instruction_sets())
def test_every_finite_f16_value_is_read_exactly(use, isa):
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    halves = halves[np.isfinite(halves)]
    head = {"decoder.linear.weight": np.zeros((len(halves), 512), np.float16), "decoder.linear.bias": halves}
    np.testing.assert_array_equal(use(cornet_z_weights() | head, env={"STIMKILN_ISA": isa})[0], halves)


def test_bf16_gives_what_the_same_values_give_in_f32(use, tmp_path):
    weights = {key: (values.view(np.int32) >> 16 << 16).view(np.float32) for key, values in cornet_z_weights().items()}
    np.testing.assert_array_equal(use(save_as_bfloat16(weights, tmp_path / "bf16.safetensors")), use(weights))


def test_the_head_decides_the_number_of_classes(use):
    weights = cornet_z_weights()
    few = {key: values[:3] for key, values in weights.items() if key.startswith("decoder")}
    np.testing.assert_array_equal(use(weights | few), use(weights)[:, :3])


def with_last(value, dtype=np.float32):
    values = np.zeros((128, 64, 3, 3), dtype)
    values.flat[-1] = value
    return values


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({KEY: None}, f"no tensor '{KEY}'"),
        ({"decoder.linear.weight": None}, "no tensor 'decoder.linear.weight'"),
        ({KEY: np.zeros((64, 128, 3, 3), np.float32)}, "[64, 128, 3, 3] where cornet_z needs [128, 64, 3, 3]"),
        ({KEY: np.zeros((128, 576), np.float32)}, f"'{KEY}' has shape [128, 576]"),
        ({"decoder.linear.bias": np.zeros(8, np.float32)}, "'decoder.linear.bias' has shape [8]"),
        ({"decoder.linear.weight": np.zeros((0, 512), np.float32)}, "'decoder.linear.weight' has shape [0, 512]"),
        ({KEY: with_last(0, np.float64)}, f"'{KEY}' has type F64"),
        ({"V2.norm.weight": np.ones(128, np.float32)}, "no use for tensor 'V2.norm.weight'"),
        ({f"module.{KEY}": with_last(0)}, f"no use for tensor 'module.{KEY}'"),
        ({KEY: with_last(np.nan)}, f"'{KEY}' holds a value that is not finite"),
        ({KEY: with_last(-np.inf)}, f"'{KEY}' holds a value that is not finite"),
        ({KEY: with_last(np.inf, np.float16)}, f"'{KEY}' holds a value that is not finite"),
    ],
)
def test_a_wrong_tensor_is_named(use, changes, words):
    message = use({key: value for key, value in (cornet_z_weights() | changes).items() if value is not None}, 2)
    assert words in message
    assert "weights.safetensors" in message


def test_batch_norm_counters_are_optional(use):
    weights = flat_weights()
    without = {key: values for key, values in weights.items() if not key.endswith("num_batches_tracked")}
    np.testing.assert_array_equal(use(without, model="resnet18"), use(weights, model="resnet18"))


def test_a_file_for_another_model_says_which(use):
    assert "no tensor 'V1.conv.weight', which cornet_z needs. The file fits --model resnet18" in use(flat_weights(), 2)


@pytest.mark.parametrize(("name", "metadata"), [("cornet_r-5930a990.pth", None), ("tuned", {"model": "cornet_r"})])
def test_a_file_that_says_it_is_for_a_model_with_the_same_tensors_is_refused(use, tmp_path, name, metadata):
    save_file(flat_weights("cornet_r"), tmp_path / name, metadata)
    assert "Use --model cornet_r\n" in use(tmp_path / name, 2, model="cornet_rt")


def test_a_negative_variance_is_named(use):
    weights = flat_weights()
    weights["bn1.running_var"][5] = -1e-6
    assert "'bn1.running_var' holds a value that is negative" in use(weights, 2, model="resnet18")


def test_a_file_cut_short_is_refused(use, tmp_path):
    path = tmp_path / "cut.safetensors"
    save_file(cornet_z_weights(), path)
    path.write_bytes(path.read_bytes()[:-1])
    assert "cut.safetensors" in use(path, 2)


@pytest.mark.parametrize("weights", ["random:", "random:-1", "random:1.5", "random:one", f"random:{2**63}"])
def test_a_seed_must_be_a_whole_number(use, weights):
    assert f"the seed in '{weights}'" in use(weights, 2)


def test_seeds_give_different_networks(use):
    assert not np.allclose(use("random:1"), use("random:2"), rtol=0.1)
