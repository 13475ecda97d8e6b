"""Feeding PyTorch from a set's shards, beside ImageFolder on the same images as PNG. All give batches of bytes."""

import argparse
import shutil
import time
from functools import partial
from pathlib import Path
from typing import Any

from stimkiln.dataset import StimulusDataset
from torch.utils.data import DataLoader, Dataset
from torchvision.datasets import ImageFolder
from torchvision.io import decode_image
from torchvision.transforms import PILToTensor

from bench.export import ROOT, pack_photographs
from bench.timing import Timing, in_turns, time_command


def build_stimuli(args: argparse.Namespace, folder: Path) -> None:
    settings = [f"--set=objects.from={args.objects}", f"--set=scenes.from={args.scenes}", "--set=output.size=224"]
    recipe = ROOT / "recipes/maniquet2025-published.yaml"
    time_command([args.program, "build", recipe, "-o", folder, *settings, "--set=masks=null"])


def epoch(loader: DataLoader[Any]) -> Timing:
    start = time.perf_counter()
    images = sum(len(pixels) for pixels, _ in loader)
    return Timing((time.perf_counter() - start) / images, 0)


def compare(datasets: dict[str, Dataset[Any]], workers: int, rounds: int) -> list[float]:
    """Images a second. The first epoch, which starts the workers and fills the page cache, is not timed."""
    loaders = {
        name: DataLoader(dataset, 64, shuffle=True, num_workers=workers, persistent_workers=workers > 0)
        for name, dataset in datasets.items()
    }
    for loader in loaders.values():
        epoch(loader)
    timings = in_turns({name: partial(epoch, loader) for name, loader in loaders.items()}, rounds)
    return [1 / timing.seconds for timing in timings.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--objects", type=Path, required=True)
    parser.add_argument("--scenes", type=Path, required=True)
    parser.add_argument("--photographs", type=int, default=1024)
    parser.add_argument("--scratch", type=Path, default=ROOT / "out/bench")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    print(f"{'images/s':<20}{'workers':>8}{'stimkiln':>10}{'rgb=True':>10}{'ImageFolder':>13}{'decode_image':>14}")
    for label, make in {"grey stimuli": build_stimuli, "colour photographs": pack_photographs}.items():
        source, files = args.scratch / "fed", args.scratch / "fed_png"
        make(args, source)
        time_command([args.program, "export", source, "--to", "png", "-o", files])
        datasets = {
            "ours": StimulusDataset(source),
            "ours in RGB": StimulusDataset(source, rgb=True),
            "stock": ImageFolder(files, PILToTensor()),  # always RGB
            "fastest": ImageFolder(files, loader=decode_image),  # grey stays grey
        }
        for workers in (0, 2):
            ours, rgb, stock, fastest = compare(datasets, workers, args.rounds)
            print(f"{label:<20}{workers:8}{ours:10.0f}{rgb:10.0f}{stock:13.0f}{fastest:14.0f}", flush=True)
        shutil.rmtree(source)
        shutil.rmtree(files)


if __name__ == "__main__":
    main()
