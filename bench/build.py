"""Building the published set, beside the same job in NumPy, SciPy and OpenCV. Both sync their output to disk."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from bench.timing import Timing, in_turns, time_command

ROOT = Path(__file__).parent.parent
WITHOUT_CLUTTER = ["conditions.clutter_light=null", "conditions.clutter_heavy=null"]


def compare(args: argparse.Namespace, with_clutter: bool) -> dict[str, Timing]:
    out = args.scratch / "built"
    # The peer makes no backward masks.
    settings = [f"objects.from={args.objects}", f"scenes.from={args.scenes}", "masks=null"]
    settings += [] if with_clutter else WITHOUT_CLUTTER

    def afresh(command: list[str | Path]) -> Timing:
        os.sync()
        timing = time_command(command)
        shutil.rmtree(out)
        return timing

    def ours() -> Timing:
        return afresh([args.program, "build", args.recipe, "-o", out, *(f"--set={one}" for one in settings)])

    def peer() -> Timing:
        scenes = ["--scenes", args.scenes] if with_clutter else []
        timing = afresh([sys.executable, ROOT / "bench/stimuli_numpy.py", args.objects, out, *scenes])
        return Timing(float(timing.output), timing.peak_mb)  # its own clock, which leaves out Python's start

    def disk() -> Timing:
        """Only writing as many bytes."""
        out.mkdir()
        count = f"count={(17 if with_clutter else 15) * 80 * 700 * 700 >> 22}"
        return afresh(["dd", "if=/dev/zero", f"of={out}/zeros", "bs=4M", count, "oflag=direct", "conv=fsync"])

    return in_turns({"ours": ours, "peer": peer, "disk": disk}, args.rounds if with_clutter else 3 * args.rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--objects", type=Path, required=True)
    parser.add_argument("--scenes", type=Path, required=True)
    parser.add_argument("--recipe", type=Path, default=ROOT / "recipes/maniquet2025-published.yaml")
    parser.add_argument("--scratch", type=Path, default=ROOT / "out/bench")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    print(f"{'build':<30}{'stimkiln':>18}{'NumPy':>18}{'ratio':>8}{'disk alone':>12}")
    for label, with_clutter in (("15 conditions", False), ("17 conditions, ranking scenes", True)):
        timings = compare(args, with_clutter)
        ours, peer, disk = timings.values()
        cells = "".join(f"{one.seconds:9.2f} s{one.peak_mb:4.0f} MB" for one in (ours, peer))
        print(f"{label:<30}{cells}{peer.seconds / ours.seconds:7.1f}x{disk.seconds:10.2f} s", flush=True)


if __name__ == "__main__":
    main()
