"""Each distortion against its formula in NumPy and SciPy: one thread's CPU time, on images in memory."""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from bench import distortions_numpy as formulas
from bench.distortions_numpy import Array

ROUNDS = 3
GREY = 100


def contests(size: int) -> dict[str, tuple[Any, Callable[[Array], Array]]]:
    """A recipe's step, and the same in NumPy."""
    rng = np.random.default_rng(0)
    half = (size, size // 2 + 1)
    return {
        "contrast": ({"contrast": {"factor": 0.3}}, lambda x: formulas.contrast(x, 0.3)),
        "uniform_noise": (
            {"uniform_noise": {"width": 0.2}},
            lambda x: formulas.uniform_noise(x, 0.2, rng.uniform(-1, 1, x.shape)),
        ),
        "low_pass 1": ({"low_pass": {"sd_px": 1}}, lambda x: formulas.low_pass(x, 1, GREY)),
        "low_pass 10": ({"low_pass": {"sd_px": 10}}, lambda x: formulas.low_pass(x, 10, GREY)),
        "high_pass": ({"high_pass": {"sd_px": 1.5}}, lambda x: formulas.high_pass(x, 1.5, GREY)),
        "phase_noise": (
            {"phase_noise": {"width_deg": 90}},
            lambda x: formulas.phase_noise(x, 90, rng.uniform(-1, 1, half)),
        ),
        "rotate 90": ({"rotate": {"degrees": 90}}, lambda x: formulas.rotate(x, 90)),
        "rotate 180": ({"rotate": {"degrees": 180}}, lambda x: formulas.rotate(x, 180)),
        "silhouette": ("silhouette", lambda x: formulas.silhouette(x, 0, GREY)),
    }


def seconds_each(work: Callable[[Any], Array], inputs: Any) -> float:
    start = time.thread_time()
    for one in inputs:
        work(one)
    return (time.thread_time() - start) / len(inputs)


def compare(program: Path, objects: Path, size: int, folder: Path) -> None:
    pairs = contests(size)
    steps = {name: [step] for name, (step, _) in pairs.items()} | {"equalise_power": ["equalise_power"]}
    recipe = {
        "canvas": {"size": size},
        "objects": {"from": str(objects.resolve()), "size": size // 2, "per_category": 4},
        "conditions": {"load": [], "copy": []} | steps,
        "masks": {"from": "pink_noise", "count": 1, "range": "clip"},
    }
    (folder / "recipe.yaml").write_text(json.dumps(recipe))
    subprocess.run([program, "build", folder / "recipe.yaml", "-o", folder / "set"], check=True, capture_output=True)
    shard = load_file(next(folder.glob("set/shards/*")))["images"]
    images = shard[:: len(steps) + 2, ..., 0].copy()
    amplitudes, rng = formulas.pink_amplitudes(size), np.random.default_rng(0)

    def pink_noise(_: Array) -> Array:
        return formulas.pink_noise(amplitudes, GREY, 35, rng.uniform(-1, 1, amplitudes.shape))

    ours, theirs = [], []
    for _ in range(ROUNDS):
        timer = [program.parent / "bench/time_conditions", folder / "recipe.yaml"]
        load, copy, *conditions, mask, pooling = map(float, subprocess.check_output(timer).split())
        conditions[-1] += pooling - load
        ours.append([one - copy for one in conditions] + [mask])
        theirs.append([seconds_each(formula, images) for _, formula in pairs.values()])
        theirs[-1] += [
            seconds_each(formulas.equalise_power, [images]) / len(images),
            seconds_each(pink_noise, images),
        ]
    for name, own, peer in zip([*steps, "pink_noise"], np.median(ours, 0), np.median(theirs, 0), strict=True):
        print(f"{size:4} px  {name:15} {1e3 * own:7.3f} ms   NumPy {1e3 * peer:7.3f} ms   {peer / own:5.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--objects", type=Path, required=True)
    arguments = parser.parse_args()
    for size in (224, 700):
        with tempfile.TemporaryDirectory() as folder:
            compare(arguments.program, arguments.objects, size, Path(folder))


if __name__ == "__main__":
    main()
