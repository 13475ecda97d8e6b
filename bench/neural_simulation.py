"""Simulated recordings with a planted lag, and a network that predicts their early part."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Design:
    """The defaults are the paper's size."""

    sites: int = 424
    categories: int = 10
    images: int = 1320
    repetitions: int = 50
    bins: int = 25
    bin_ms: float = 10
    units: int = 4096
    lag_ms: float = 30
    signal: float = 0.15  # the SD of the categories' effect on a log rate
    missing: float = 0.05  # the share of trials
    seed: int = 1


def rise(time_ms: Floats, middle_ms: Floats | float, width_ms: float) -> Floats:
    return np.asarray(1 / (1 + np.exp((middle_ms - time_ms) / width_ms)))


def simulate(design: Design, folder: Path) -> None:
    """Writes recordings.safetensors, features.safetensors and groups.csv.

    Every image drives the sites at the same time. What tells its category rises over 30 ms, at a time of its own, which
    for the challenge images is later by the lag. They are a fifth of the images and the controls a ninth, as in the
    paper.
    """
    random = np.random.default_rng(design.seed)
    names = [f"image{number}" for number in range(design.images)]
    categories = np.arange(design.images) % design.categories
    place = random.permutation(design.images) / design.images
    groups = np.where(place < 266 / 1320, "challenge", np.where(place < 415 / 1320, "control", ""))
    solved_ms = random.normal(105, 8, design.images) + design.lag_ms * (groups == "challenge")
    time_ms = (np.arange(design.bins) + 0.5) * design.bin_ms
    shapes = random.normal(size=(design.images, 40)) / np.sqrt(40)
    driven = rise(time_ms, 75, 6) * (1 - 0.5 * rise(time_ms, 170, 25))
    early = driven * (1 - 0.8 * rise(time_ms, 140, 15))
    solving = np.clip((time_ms - solved_ms[:, None]) / 30 + 0.5, 0, 1)
    rate = np.empty((design.sites, design.images, design.repetitions, design.bins), np.uint8)
    for site in range(design.sites):
        from_shape = (shapes @ random.normal(size=40))[:, None] * early
        unpredictable = random.normal(size=(design.images, 1)) * (driven - early)
        from_category = random.normal(0, design.signal, design.categories)[categories, None] * solving
        mean = random.uniform(0.3, 0.7) * np.exp(0.8 * driven + 0.3 * (from_shape + unpredictable) + from_category)
        rate[site] = random.poisson(mean[:, None], rate.shape[1:])
    folder.mkdir(parents=True, exist_ok=True)
    labels = {"image": json.dumps(names), "category": json.dumps([f"object{number}" for number in categories])}
    present = random.random(rate.shape[:3], np.float32) >= design.missing
    save_file({"rate": rate, "present": present, "time_ms": time_ms}, folder / "recordings.safetensors", labels)
    seen = np.hstack([shapes, 0.6 * np.eye(design.categories)[categories] * (groups != "challenge")[:, None]])
    drive = seen @ random.normal(size=(seen.shape[1], design.units))
    features = np.maximum(drive + 0.5 * random.normal(size=drive.shape), 0).astype(np.float32)
    save_file({"features": features}, folder / "features.safetensors", labels)
    rows = [f"{name},{group}\n" for name, group in zip(names, groups, strict=True)]
    (folder / "groups.csv").write_text("image,group\n" + "".join(rows))
