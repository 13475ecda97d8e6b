"""The package as pip installs it, and its Dataset."""

import subprocess
import sys

import pytest
import torch
from exports import build_with_masks
from stimkiln.dataset import StimulusDataset
from support import ROOT, read_images, run
from torch.utils.data import DataLoader, DistributedSampler


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return build_with_masks(tmp_path_factory.mktemp("package"))


def test_pip_installs_it_and_reading_imports_no_pytorch(folder, tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "--target", tmp_path / "site", ROOT / "python"], check=True)
    script = (
        "import sys; sys.modules['torch'] = None; import importlib.metadata, stimkiln.train.__main__;"
        "print(importlib.metadata.version('stimkiln'), stimkiln.StimulusSet(sys.argv[1]).images[:].sum())"
    )
    said = subprocess.check_output([sys.executable, "-c", script, folder], cwd=tmp_path / "site", text=True)
    assert said.split() == [run("--version").stdout.split()[1], str(read_images(folder)[1].sum())]


def test_ranks_and_workers_give_each_stimulus_once(folder):
    dataset, (rows, images) = StimulusDataset(folder), read_images(folder)
    dataset[0][0].zero_()  # as a transform might
    loaded = [
        (image.tolist(), dataset.classes[label])
        for rank in range(2)
        for batch in DataLoader(dataset, 3, sampler=DistributedSampler(dataset, 2, rank), num_workers=2)
        for image, label in zip(*batch, strict=True)
    ]
    wanted = [([image[..., 0].tolist()], row["category"]) for row, image in zip(rows, images, strict=True)]
    assert sorted(loaded) == sorted(wanted)


def test_a_transform_gets_bytes_with_channels_first(folder):
    image, _ = StimulusDataset(folder, lambda image: (image.dtype, image.shape), rgb=True)[-1]
    assert image == (torch.uint8, (3, 128, 128))
