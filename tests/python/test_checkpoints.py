"""Files that PyTorch itself writes."""

import argparse
import collections

import numpy as np
import pytest
import torch
from run_support import cornet_z_weights


class Subclass(torch.Tensor):
    pass


def as_cornet_wraps(state):
    prefixed = collections.OrderedDict((f"module.{key}", value) for key, value in state.items())
    return {
        "flags": argparse.Namespace(lr=0.1),
        "epoch": 25,
        "optimizer": {"state": {0: state}},
        "state_dict": prefixed,
    }


def as_fastai_wraps(state):
    hypers = collections.UserList([{"lr": np.float64(0.01)}])
    state = {key: value.as_subclass(Subclass) for key, value in state.items()}
    return {"model": state, "opt": {"state": [{"grad_avg": torch.ones(3, dtype=torch.float64)}], "hypers": hypers}}


def as_parameters(state):
    return {key: torch.nn.Parameter(value) for key, value in state.items()}


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize(
    ("wrap", "dtype", "protocol"),
    [(as_cornet_wraps, torch.float32, 2), (as_fastai_wraps, torch.float16, 2), (as_parameters, torch.bfloat16, 4)],
)
def test_torch_save_gives_what_safetensors_gives(use, tmp_path, zipped, wrap, dtype, protocol):
    state = {key: torch.from_numpy(values).to(dtype) for key, values in cornet_z_weights().items()}
    state["V2.conv.weight"] = state["V2.conv.weight"].contiguous(memory_format=torch.channels_last)
    state["V4.conv.bias"] = state["V4.conv.weight"][:, 3, 1, 2]
    torch.save(wrap(state), tmp_path / "model.pth", pickle_protocol=protocol, _use_new_zipfile_serialization=zipped)
    wanted = use({key: value.float().contiguous().numpy() for key, value in state.items()})
    np.testing.assert_array_equal(use(tmp_path / "model.pth"), wanted)


def test_a_whole_pickled_model_is_refused(use, tmp_path):
    torch.save(torch.nn.Linear(2, 2), tmp_path / "model.pth")
    assert "state_dict()" in use(tmp_path / "model.pth", 2)
