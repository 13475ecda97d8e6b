"""`stimkiln neural` on simulated recordings of the paper's size: the lag, and the speed beside scikit-learn.

The peer would take over ten minutes, so it does a share of the same work on every core, and its times are scaled up:
one fold of every fifth bin for the decoders, and 24 of the PLS regressions, each of which costs the same.
"""

import argparse
import csv
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from safetensors import safe_open
from safetensors.numpy import load_file

from bench import neural_sklearn as peer
from bench.neural_simulation import Design, simulate
from bench.timing import Timing, time_command

ROOT = Path(__file__).parent.parent
CORES = len(os.sched_getaffinity(0))
LEVEL = 2.45  # the I1 of the paper's monkeys, from their false-alarm rate of 0.11


def read(path: Path) -> list[dict[str, str]]:
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def analyse(program: Path, folder: Path, with_features: bool, level: float = LEVEL) -> Timing:
    inputs: list[str | Path] = [folder / "recordings.safetensors", "--groups", folder / "groups.csv"]
    inputs += ["--features", folder / "features.safetensors"] if with_features else []
    return time_command([program, "neural", *inputs, "--level", str(level), "-o", folder / "report"])


def lag_of(timing: Timing) -> str:
    return next(line for line in timing.output.splitlines() if line.startswith("lag")).split(": ")[1]


def scaled(share: Sequence[Callable[[], Any]], whole: int) -> tuple[list[Any], float]:
    """The results of some tasks, and the seconds that `whole` of them would take if no core ever stood idle."""

    def timed(task: Callable[[], Any]) -> tuple[Any, float]:
        start = time.perf_counter()
        return task(), time.perf_counter() - start

    results, seconds = zip(*Parallel(CORES)(delayed(timed)(task) for task in share), strict=True)
    return list(results), float(np.mean(seconds)) * whole / CORES


def time_peer(folder: Path, design: Design) -> dict[str, float]:
    """Takes the folds from our report, and checks that its scores are the peer's."""
    rows = read(folder / "report/decoding.csv")
    first_bin = rows[: design.images]
    labels = np.unique([row["category"] for row in first_bin], return_inverse=True)[1]
    folds, tuning_folds = (np.array([int(row[name]) for row in first_bin]) for name in ("fold", "tuning_fold"))
    fold_count = folds.max() + 1
    start = time.perf_counter()
    with safe_open(folder / "recordings.safetensors", "numpy") as file:
        rate, present = file.get_slice("rate"), file.get_tensor("present")
        means = np.stack([peer.trial_means(rate[site], present[site]) for site in range(design.sites)])
    seconds = {"trial means": (time.perf_counter() - start) / CORES}

    bins = range(2, design.bins, 5)
    decode = partial(peer.site_scores, labels=labels, held_out=folds == 0, tuning_folds=tuning_folds)
    decoded, seconds["decoding"] = scaled(
        [partial(decode, means[:, 0, :, one].T.copy()) for one in bins], design.bins * fold_count
    )
    ours = np.array([[float(value) for name, value in row.items() if name.startswith("score_")] for row in rows])
    ours = ours.reshape(design.bins, design.images, -1)[bins][:, folds == 0]
    print(f"largest difference from the peer's SVM scores: {np.abs(ours - decoded).max():.2g}")

    features = load_file(folder / "features.safetensors")["features"].astype(float)
    read_out = partial(peer.layer_scores, features, labels, tuning_folds=tuning_folds)
    _, seconds["the layer's readout"] = scaled([partial(read_out, folds == one) for one in range(2)], fold_count)
    halves, seconds["PCA"] = scaled([partial(peer.components, features, folds % 2 == one) for one in range(2)], 2)
    fits = [partial(peer.pls_predictions, halves[0], means[k, :, :, 3 * k], folds % 2 == 0) for k in range(8)]
    _, seconds["PLS"] = scaled(fits, 2 * design.sites * design.bins)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--scratch", type=Path, default=ROOT / "out/bench/neural", help="keeps 1.5 GB of recordings")
    parser.add_argument("--parts", nargs="+", choices=["lag", "speed"], default=["lag", "speed"])
    parser.add_argument("--levels", nargs="+", type=float, default=[LEVEL, 2, 1])
    args = parser.parse_args()
    design = Design()
    for lag_ms in (30, 0):
        folder = args.scratch / f"lag_{lag_ms}"
        if not (folder / "groups.csv").exists():
            simulate(replace(design, lag_ms=lag_ms), folder)
        for level in args.levels if "lag" in args.parts else []:
            found = lag_of(analyse(args.program, folder, False, level))
            print(f"planted {lag_ms} ms, found at the level {level}: {found}", flush=True)
    if "speed" not in args.parts:
        return
    folder = args.scratch / "lag_30"
    decoding, both = analyse(args.program, folder, False), analyse(args.program, folder, True)
    seconds = time_peer(folder, design)
    print("scikit-learn, scaled:", ", ".join(f"{name} {value:.1f} s" for name, value in seconds.items()))
    for name, timing, theirs in [
        ("decoding", decoding, seconds["trial means"] + seconds["decoding"]),
        ("decoding and predictivity", both, sum(seconds.values())),
    ]:
        ratio = theirs / timing.seconds
        print(f"{name:<28}{timing.seconds:6.1f} s{timing.peak_mb:6.0f} MB{theirs:8.0f} s{ratio:7.1f}x")


if __name__ == "__main__":
    main()
