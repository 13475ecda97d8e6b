"""A report on simulated trials of the paper's size, beside pandas and SciPy making the same tables."""

import argparse
import csv
import shutil
import sys
from pathlib import Path

import numpy as np

from bench.timing import Timing, in_turns, time_command

ROOT = Path(__file__).parent.parent
HEADER = "observer,seed,stimulus,category,condition,masking,step,distractor,response,correct,rt_ms\n"
CATEGORIES = ("banana", "bird", "building", "bus", "cat", "firehydrant", "person", "tree")
MODELS, SEEDS, OBJECTS, PARTICIPANTS, CONDITIONS_EACH, OBJECTS_EACH = 15, 20, 100, 225, 5, 10


def simulate(folder: Path, scale: float) -> None:
    """At scale 1, 4,080,000 model trials and 90,000 human ones. Seeds and participants grow with the scale."""
    with open(ROOT / "recipes/maniquet2025-released.csv") as file:
        conditions = list(dict.fromkeys(row["condition"] for row in csv.DictReader(file)))
    random = np.random.default_rng(1)
    category, number, condition = np.indices((len(CATEGORIES), OBJECTS, len(conditions))).reshape(3, -1)
    shown = [
        f"{CATEGORIES[c]}{n}__{conditions[k]},{CATEGORIES[c]},{conditions[k]}"
        for c, n, k in zip(category, number, condition, strict=True)
    ]
    ease = random.normal(0, 0.9, len(conditions))[condition] + random.normal(0, 0.7, len(shown))
    answers = [f"{name},{right}" for name in CATEGORIES for right in (0, 1)]

    def respond(stimuli: np.ndarray, skill: float | np.ndarray) -> list[int]:
        right = random.logistic(size=len(stimuli)) < ease[stimuli] + skill
        response = (category[stimuli] + ~right * np.minimum(random.geometric(0.3, len(stimuli)), 7)) % len(CATEGORIES)
        return list((2 * response + right).tolist())

    folder.mkdir(parents=True, exist_ok=True)
    sizes = "".join(f"net{model:02},{model % 2},{(model + 1) ** 2 * 500000}\n" for model in range(MODELS))
    (folder / "models.csv").write_text("model,recurrent,parameters\n" + sizes)
    with open(folder / "networks.csv", "w") as file:
        file.write(HEADER)
        for model, seed in np.ndindex(MODELS, round(SEEDS * scale)):
            given, start = (
                respond(np.arange(len(shown)), 0.5 + model / 20 + random.normal(0, 0.05)),
                f"net{model:02},{seed}",
            )
            file.write("".join([f"{start},{one},,,,{answers[i]},\n" for one, i in zip(shown, given, strict=True)]))
    with open(folder / "people.csv", "w") as file:
        file.write(HEADER)
        for person in range(round(PARTICIPANTS * scale)):
            theirs = random.choice(len(conditions), CONDITIONS_EACH, replace=False)
            stimuli = np.flatnonzero(np.isin(condition, theirs) & (number < OBJECTS_EACH))
            masked, times = random.integers(2, size=len(stimuli)), random.normal(950 - 40 * ease[stimuli], 120)
            for stimulus, mask, i, rt in zip(stimuli, masked, respond(stimuli, 2.8 - 0.5 * masked), times, strict=True):
                file.write(f"p{person},,{shown[stimulus]},{'masked' if mask else 'unmasked'},,,{answers[i]},{rt:.1f}\n")


def check_agreement(ours: Path, theirs: Path) -> None:
    with open(ours / "human_fit.csv") as first, open(theirs / "human_fit.csv") as second:
        for our_row, their_row in zip(csv.DictReader(first), csv.DictReader(second), strict=True):
            for column in list(their_row)[1:]:
                if abs(float(our_row[column]) - float(their_row[column])) > 1e-9:
                    raise RuntimeError(f"{column} differs: {our_row[column]} and {their_row[column]}")


def measure(args: argparse.Namespace, scale: float) -> None:
    folder = args.scratch / f"trials-{scale:g}"
    networks, people, models = (folder / f"{name}.csv" for name in ("networks", "people", "models"))
    if not people.exists():
        simulate(folder, scale)
    (folder / "peer").mkdir(exist_ok=True)
    without_resampling = []

    def peer() -> Timing:
        timing = time_command(
            [sys.executable, ROOT / "bench/report_pandas.py", networks, people, models, folder / "peer"]
        )
        without_resampling.append(float(timing.output.split()[0]))
        return Timing(float(timing.output.split()[1]), timing.peak_mb)  # its own clock leaves out Python's start

    command = [args.program, "report", networks, "--human", people, "--models", models, "-o", folder / "ours"]
    timings = in_turns({"ours": lambda: time_command(command)} | ({"peer": peer} if scale <= 1 else {}), args.rounds)
    line = f"{scale:>5g}" + "".join(f"{one.seconds:9.2f} s{one.peak_mb:6.0f} MB" for one in timings.values())
    if "peer" in timings:
        check_agreement(folder / "ours", folder / "peer")
        line += f"{timings['peer'].seconds / timings['ours'].seconds:7.1f}x{np.median(without_resampling):9.2f} s"
    print(line, flush=True)
    if not args.keep:
        shutil.rmtree(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--scales", type=float, nargs="+", default=[0.1, 1, 10], help="the peer runs up to 1")
    parser.add_argument("--scratch", type=Path, default=ROOT / "out/bench")
    parser.add_argument("--keep", action="store_true", help="leave the trials for the next call")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    print(f"{'scale':>5}{'stimkiln':>20}{'pandas':>20}{'ratio':>8}  pandas without resampling")
    for scale in args.scales:
        measure(args, scale)


if __name__ == "__main__":
    main()
