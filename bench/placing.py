"""Placing, matching and measuring, each as a whole command beside the same job in OpenCV, NumPy and SciPy. Both write
to memory by default, since a disk can be slower than either."""

import argparse
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from bench.timing import Timing, in_turns, time_command

VIEW = [{"place": {"x_deg": [-1, 1], "y_deg": [-1, 1], "size_deg": [2.5, 5], "rotation_deg": [-90, 90]}}, "scene"]
CHAINS: dict[str, list[Any]] = {
    "place": VIEW,
    "deform": [{"deform": {"strength": [0.02, 0.06]}}],
    "blur": [{"blur": {"sd_deg": [0.03, 0.25]}}],
    "occluder": [{"occluder": {"from": "objects", "hidden": [0.2, 0.5], "rotation_deg": [-90, 90]}}],
    "stencil": [{"stencil": {"from": "stencils"}}],
    "masks": VIEW,
    "photograph": [{"photograph": {"fit": "stretch"}}],
}
MATCHINGS = ["luminance", "histogram", "spatial_frequency", "spectrum"]


def write_recipe(args: argparse.Namespace, name: str, draws: int) -> Path:
    coco = {"coco": f"{args.coco}/annotations/instances_subset2017.json", "images": f"{args.coco}/images"}
    source = {"from": [coco], "min_area": 5000} if name == "photograph" else {"from": str(args.objects)}
    recipe = {
        "canvas": {"size": args.size, "degrees": 8, "background": 128},
        "objects": source | {"size": args.size * 5 // 8, "equalise": "none"},
        "scenes": {"from": f"{args.coco}/images", "count": 32},
        "conditions": {name: CHAINS[name]},
        "draws": {name: 1 if name == "photograph" else draws},
        "masks": {"from": "stimuli", "range": "clip"} if name == "masks" else {},
    }
    path: Path = args.scratch / "recipe.yaml"
    path.write_text(json.dumps(recipe))
    return path


def make_inputs(args: argparse.Namespace) -> None:
    (args.scratch / "stencils").mkdir(parents=True)
    for number in range(32):
        noise = Image.fromarray(np.random.default_rng(number).integers(0, 256, (12, 12), np.uint8))
        noise.resize((512, 512)).point(lambda grey: 255 * (grey > 140)).save(args.scratch / f"stencils/{number}.png")
    time_command([args.program, "build", write_recipe(args, "place", args.draws // 4), "-o", args.scratch / "set"])


def compare(args: argparse.Namespace, name: str) -> dict[str, Timing]:
    out, given = args.scratch / "out", args.scratch / ("stencils" if name in CHAINS else "set")
    if name in CHAINS:
        command = ["build", write_recipe(args, name, args.draws), "-o", out]
    elif name in MATCHINGS:
        command = ["match", given, "--equal", name, "-o", out]
    else:
        command = ["measure", given, "-o", out / "table.csv"]
    options = {"cutouts": args.objects, "coco": args.coco, "input": given, "out": out, "size": args.size}

    def afresh(arguments: list[Any]) -> Timing:
        timing = time_command(arguments)
        shutil.rmtree(out)
        return timing

    def peer() -> Timing:
        flags = [f"--{key}={value}" for key, value in options.items()]
        timing = afresh([sys.executable, "-m", "bench.placing_opencv", name, *flags, f"--draws={args.draws}"])
        return Timing(float(timing.output), timing.peak_mb)  # its own clock, which leaves out Python's start

    return in_turns({"ours": lambda: afresh([args.program, *command]), "peer": peer}, args.rounds)


def main() -> None:
    names = [*CHAINS, *MATCHINGS, "measure"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--objects", type=os.path.abspath, required=True)
    parser.add_argument("--coco", type=os.path.abspath, required=True)
    parser.add_argument("--jobs", nargs="+", choices=names, default=names)
    parser.add_argument("--size", type=int, default=256)
    parser.add_argument("--draws", type=int, default=64, help="stimuli for each object; a quarter as many are matched")
    parser.add_argument("--scratch", type=Path, default="/dev/shm", help="where to make a temporary folder")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    print(f"{f'at {args.size} px':<20}{'stimkiln':>19}{'OpenCV':>19}{'ratio':>8}")
    with tempfile.TemporaryDirectory(dir=args.scratch) as scratch:
        args.scratch = Path(scratch)
        make_inputs(args)
        for name in args.jobs:
            timings = compare(args, name)
            cells = "".join(f"{one.seconds:9.2f} s{one.peak_mb:5.0f} MB" for one in timings.values())
            print(f"{name:<20}{cells}{timings['peer'].seconds / timings['ours'].seconds:7.1f}x", flush=True)


if __name__ == "__main__":
    main()
