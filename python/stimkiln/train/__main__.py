"""Train a network on a stimulus set. The same command resumes after a kill. See docs/training.md."""

import argparse
import dataclasses
import importlib.util
import math
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from stimkiln.program import BAD_INPUT, InputError
from stimkiln.train.regimen import LEAST_FINDER_STEPS, REGIMENS, Regimen


def _number(kind: type, least: float, most: float = math.inf) -> Callable[[str], float]:
    def number(text: str) -> float:
        value: float = kind(text)
        if not least <= value <= most:
            raise argparse.ArgumentTypeError(
                f"{text} is not from {least} " + ("up" if most == math.inf else f"to {most}")
            )
        return value

    return number


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python3 -m stimkiln.train", description=__doc__, allow_abbrev=False)
    add, processors = parser.add_argument, len(os.sched_getaffinity(0))
    add("set", metavar="SET", help="its validation split, if it has one, is only scored")
    add("--model", required=True, metavar="NAME", help="as `stimkiln models` lists it")
    add("--weights", required=True, metavar="FILE|pretrained|random", help="to start from; the head is always new")
    add("--seed", required=True, type=_number(int, 0, 2**63 - 1), metavar="N")
    add("--regimen", required=True, choices=REGIMENS)
    add("-o", "--output", required=True, type=Path, metavar="FILE.safetensors")
    add("--program", default="stimkiln", metavar="PATH", help="of the stimkiln program (default: on the PATH)")
    add("--threads", type=_number(int, 1, 1024), default=processors, metavar="N", help="default: all allowed")
    add("--device", choices=("auto", "cpu", "cuda"), default="auto", help="default: a GPU if there is one")
    add("--save-every", type=_number(float, 0), default=120, metavar="SECONDS", help="the state (default: 120)")
    add = parser.add_argument_group(
        "departures from the regimen (its value for fine-tuning; for pretraining)"
    ).add_argument
    for name, kind, purpose in (
        ("cycles", _number(int, 1, 1000), "each has partial epochs, then full ones"),
        ("partial_epochs", _number(int, 0), "of the last convolution and what follows it"),
        ("full_epochs", _number(int, 0), "of every layer"),
        ("batch_size", _number(int, 2), "images in a step"),
        ("least_crop", _number(float, 0.01, 1), "the smallest random crop, as a share of the area; 1 for none"),
        ("finder_steps", _number(int, LEAST_FINDER_STEPS, 10000), "of the search for a learning rate"),
    ):
        defaults = "; ".join(str(getattr(regimen, name)) for regimen in REGIMENS.values())
        add(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=f"{purpose} ({defaults})")
    add("--epochs", type=_number(int, 1), metavar="N", help="of pretraining: the same as --full-epochs")
    add("--learning-rate", type=_number(float, 1e-12, 100), metavar="RATE", help="at the peak, in place of the search")
    return parser


def _regimen(args: argparse.Namespace) -> Regimen:
    if args.epochs:
        if args.regimen != "pretraining" or args.full_epochs is not None:
            raise InputError("--epochs is for pretraining. Otherwise give --cycles, --partial-epochs and --full-epochs")
        args.full_epochs = args.epochs
    given = {field.name: getattr(args, field.name) for field in dataclasses.fields(Regimen)}
    regimen = dataclasses.replace(REGIMENS[args.regimen], **{k: v for k, v in given.items() if v is not None})
    if not regimen.phases():
        raise InputError("there are no epochs to train. Raise --partial-epochs or --full-epochs")
    return regimen


def main(arguments: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(arguments)
    try:
        regimen = _regimen(args)
        if args.weights.startswith("random:"):
            raise InputError("write --weights random: it is --seed that draws them")
        if not importlib.util.find_spec("torch"):
            raise OSError(f"training needs PyTorch. Install it: {sys.executable} -m pip install torch")
        from stimkiln.train.job import train  # PyTorch takes seconds to load, so slips are reported first

        train(args, regimen)
    except (InputError, OSError, FloatingPointError) as fault:
        print(f"stimkiln.train: {fault}", file=sys.stderr)
        return BAD_INPUT if isinstance(fault, InputError) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
