"""Exporting PNG files, beside OpenCV's imwrite on the same shards and cores. Both sync their output to disk."""

import argparse
import os
import random
import shutil
import sys
from pathlib import Path

from PIL import Image

from bench.timing import Timing, in_turns, time_command

ROOT = Path(__file__).parent.parent


def build_published(args: argparse.Namespace, folder: Path) -> None:
    sources = [f"--set=objects.from={args.objects}", f"--set=scenes.from={args.scenes}"]
    time_command([args.program, "build", ROOT / "recipes/maniquet2025-published.yaml", "-o", folder, *sources])


def pack_photographs(args: argparse.Namespace, folder: Path) -> None:
    """Square crops of the scenes, of half to all of their shorter side."""
    crops, draws = args.scratch / "crops", random.Random(1)
    paths = sorted(args.scenes.glob("*.jpg"))
    for category, path in enumerate(paths):
        photograph = Image.open(path).convert("RGB")
        (crops / f"control/c{category % 8}").mkdir(parents=True, exist_ok=True)
        for number in range(category, args.photographs, len(paths)):
            side = min(photograph.size) * draws.uniform(0.5, 1)
            x, y = (draws.uniform(0, length - side) for length in photograph.size)
            crop = photograph.resize((224, 224), Image.Resampling.BILINEAR, (x, y, x + side, y + side))
            crop.save(crops / f"control/c{category % 8}/{number}.png", compress_level=0)
    time_command([args.program, "pack", crops, "-o", folder])
    shutil.rmtree(crops)


def compare(args: argparse.Namespace, source: Path) -> tuple[dict[str, Timing], dict[str, int]]:
    """Each contender's timing, and the bytes of its PNG files."""
    out, sizes = args.scratch / "exported", {}

    def afresh(name: str, command: list[str | Path]) -> Timing:
        os.sync()
        timing = time_command(command)
        sizes[name] = sum(path.stat().st_size for path in out.rglob("*.png"))
        shutil.rmtree(out)
        return timing

    def ours() -> Timing:
        return afresh("ours", [args.program, "export", source, "--to", "png", "-o", out])

    def peer() -> Timing:
        timing = afresh("peer", [sys.executable, ROOT / "bench/export_opencv.py", source, out])
        return Timing(float(timing.output), timing.peak_mb)  # its own clock, which leaves out Python's start

    return in_turns({"ours": ours, "peer": peer}, args.rounds), sizes


def main() -> None:
    makers = {"published": build_published, "photographs": pack_photographs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--objects", type=Path, required=True)
    parser.add_argument("--scenes", type=Path, required=True)
    parser.add_argument("--sets", nargs="+", choices=makers, default=list(makers))
    parser.add_argument("--photographs", type=int, default=2048)
    parser.add_argument("--scratch", type=Path, default=ROOT / "out/bench")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    print(f"{'export, with size of files':<30}{'stimkiln':>20}{'OpenCV':>20}{'ratio':>8}")
    for label in args.sets:
        source = args.scratch / label
        makers[label](args, source)
        timings, sizes = compare(args, source)
        shutil.rmtree(source)
        cells = "".join(f"{timings[name].seconds:9.2f} s{sizes[name] / 1e6:6.1f} MB" for name in timings)
        print(f"{label:<30}{cells}{timings['peer'].seconds / timings['ours'].seconds:7.1f}x", flush=True)


if __name__ == "__main__":
    main()
