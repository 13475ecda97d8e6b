"""Exports as stock torchvision and webdataset load them, against the shards as stock safetensors reads them."""

import numpy as np
import pytest
import webdataset
from exports import build_with_masks, export, pack_with_splits
from safetensors.numpy import load_file
from support import read_csv
from torchvision.datasets import ImageFolder


@pytest.fixture(params=["grey", "rgb", "splits"])
def source(request, tmp_path):
    return pack_with_splits(tmp_path) if request.param == "splits" else build_with_masks(tmp_path, request.param)


def stored(source):
    """Each stimulus's pixels as RGB, and its label."""
    found = {}
    for row in read_csv(source / "stimuli.csv"):
        shard = load_file(source / row["shard"])
        image = shard["images"][int(row["row"])]
        found[row["id"]] = (np.broadcast_to(image, (*image.shape[:2], 3)).tolist(), shard["labels"][int(row["row"])])
    return found


def test_imagefolder_gives_the_pixels_and_through_classes_csv_the_labels(source):
    folder, _ = export(source)
    ids = {str(folder / row["path"]): row["id"] for row in read_csv(folder / "stimuli.csv")}
    classes = read_csv(folder / "classes.csv")
    loaded = {}
    for group in {row["folder"].split("/")[0] for row in classes}:
        labels = {int(r["imagefolder_index"]): int(r["label"]) for r in classes if r["folder"].startswith(group + "/")}
        images = ImageFolder(folder / group, target_transform=labels.__getitem__)
        for (path, _), (image, label) in zip(images.samples, images, strict=True):
            loaded[ids[path]] = (np.asarray(image).tolist(), label)
    assert loaded == stored(source)


def test_webdataset_gives_the_pixels_labels_and_rows(source):
    folder, _ = export(source, "webdataset")
    tars = sorted(map(str, folder.glob("*.tar")))
    samples = list(webdataset.WebDataset(tars, shardshuffle=False).decode("rgb8"))
    assert len(samples) == len(stored(source))
    assert {one["__key__"]: (one["png"].tolist(), one["cls"]) for one in samples} == stored(source)
    assert all((one["json"]["id"], one["json"]["label"]) == (one["__key__"], one["cls"]) for one in samples)
