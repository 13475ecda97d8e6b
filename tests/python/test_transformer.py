"""A vision transformer as PyTorch exports it, through `eval --model FILE.onnx`."""

import json

import numpy as np
import pytest
import torch
from run_support import CATEGORIES, design, pack_rows
from stimkiln import Run, StimulusSet
from support import run
from torchvision.models import VisionTransformer


@pytest.mark.usefixtures("onnx_runtime")
@pytest.mark.filterwarnings("ignore")  # the exporter's
def test_a_vit_gives_pytorchs_logits_and_features(tmp_path):
    torch.manual_seed(0)
    network = VisionTransformer(32, 8, num_layers=2, num_heads=2, hidden_dim=16, mlp_dim=32, num_classes=3).eval()
    for parameter in network.requires_grad_(False).heads.parameters():
        parameter.normal_()  # torchvision starts them at 0
    program = torch.onnx.export(network, (torch.zeros(1, 3, 32, 32),), verbose=False)
    program.model.metadata_props.update(mean="[0.5, 0.5, 0.5]", sd="[0.5, 0.5, 0.5]", classes=json.dumps(CATEGORIES))
    program.save(tmp_path / "vit.onnx", external_data=True)
    stimuli = StimulusSet(pack_rows(tmp_path / "set", design(size=(32, 32))))
    run("eval", stimuli.path, "--model", tmp_path / "vit.onnx", "--features", "features", "-o", tmp_path / "run")
    result, images = Run(tmp_path / "run"), torch.from_numpy(stimuli.images[:]).permute(0, 3, 1, 2) / 127.5 - 1
    assert result.logits.std(0).min() > 0.01
    np.testing.assert_allclose(result.logits, network(images), atol=1e-4)
    network.heads = torch.nn.Identity()
    np.testing.assert_allclose(result.features("features")[0].squeeze(), network(images), atol=1e-4)
