"""Every command and manipulation on tiny, paper-size and ten-times inputs that nothing was tuned to."""

import argparse
import contextlib
import os
import re
import resource
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.scale import jobs
from bench.scale.inputs import ROOT, SIZES, Inputs
from bench.timing import time_command

OUTPUTS = {"info": [], "verify": [], "ops": [], "models": [], "init": ["out"]}
OUTPUTS |= {"preview": ["-o", "out.png"], "measure": ["-o", "out.csv"]}
GROUPS = {"Command": jobs.COMMANDS | jobs.OF_ONE_SIZE, "Manipulation": jobs.OPERATIONS, "In Python": jobs.PYTHON}


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float
    python_seconds: float
    processor_seconds: float  # of Python and the program together


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(name: str, job: jobs.Job, inputs: Inputs, scratch: Path) -> Cost:
    """A command is called from Python, so that one run times it through both."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder, contextlib.chdir(folder):
        arguments = [str(one) for one in job(inputs, Path(folder))]
        if name not in jobs.PYTHON:
            arguments = [str(inputs.program), *arguments, *OUTPUTS.get(arguments[0], ["-o", "out"])]
        function, before = name if name in jobs.PYTHON else "command", processor_seconds()
        whole = time_command([sys.executable, "-m", "bench.scale.through_python", function, *arguments])
        if name in jobs.KEPT_AS and not (inputs.folder / jobs.KEPT_AS[name]).exists():
            Path("out").rename(inputs.folder / jobs.KEPT_AS[name])
    used = processor_seconds() - before
    if name in jobs.PYTHON:
        return Cost(whole.seconds, whole.peak_mb, whole.seconds, used)
    seconds, kilobytes = map(float, whole.output.split())
    return Cost(seconds, kilobytes * 1024 / 1e6, whole.seconds, used)


def row(name: str, costs: dict[str, Cost], with_processor: bool) -> str:
    cells = [name]
    for size in SIZES:
        cost = costs.get(size.name)
        through_python = f" ({cost.python_seconds:.2f})" if cost and name not in jobs.PYTHON else ""
        processor = f", CPU {cost.processor_seconds:.2f}" if cost and with_processor else ""
        cells.append(f"{cost.seconds:.2f}{through_python} s, {cost.peak_mb:.0f} MB{processor}" if cost else "")
    growth = f"{costs['ten'].seconds / costs['paper'].seconds:.1f}x" if {"ten", "paper"} <= costs.keys() else ""
    return "| " + " | ".join([*cells, growth]) + " |"


def main() -> None:
    names = [size.name for size in SIZES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--coco", type=Path, required=True, help="a folder whose images/ holds photographs")
    parser.add_argument("--scratch", type=Path, default=ROOT / "out/bench/scale", help="keeps 6 GB, and needs 10")
    parser.add_argument("--sizes", nargs="+", choices=names, default=names)
    parser.add_argument("--only", default=".*", help="a regular expression for the jobs' whole names")
    parser.add_argument("--cpu", action="store_true", help="also print processor seconds, for a busy machine")
    args = parser.parse_args()
    os.environ["PYTHONPATH"] = os.pathsep.join([str(ROOT), str(ROOT / "python")])
    scratch, originals = args.scratch.resolve(), sorted((args.coco / "images").resolve().glob("*.jpg"))
    scratch.mkdir(parents=True, exist_ok=True)
    inputs = [Inputs(size, scratch / size.name, args.program.resolve(), originals) for size in SIZES]
    for title, group in GROUPS.items():
        print(f"\n| {title} | Tiny | Paper | Ten times | Growth |\n|---|---|---|---|---|")
        for name, job in group.items():
            if re.fullmatch(args.only, name):
                chosen = [one for one in inputs[: 1 if name in jobs.OF_ONE_SIZE else 3] if one.size.name in args.sizes]
                costs = {one.size.name: measure(name, job, one, scratch) for one in chosen}
                print(row(name, costs, args.cpu), flush=True)


if __name__ == "__main__":
    main()
