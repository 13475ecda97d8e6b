"""One command: from a set and starting weights to a checkpoint, with the state to resume from kept beside it."""

import argparse
import errno
import fcntl
import hashlib
import json
import os
import shutil
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors import SafetensorError

from stimkiln.checkpoints import load_network, read_metadata, serialise, whole_file
from stimkiln.graph import model_graph
from stimkiln.network import Network
from stimkiln.program import InputError, call
from stimkiln.sets import StimulusSet
from stimkiln.train.regimen import Regimen
from stimkiln.train.trainer import Trainer, say

MOST_WORKERS = 8


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def _choose_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("PyTorch finds no GPU here. Use --device cpu")
    torch.backends.cudnn.deterministic = True
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def _split(stimuli: StimulusSet) -> tuple[StimulusSet, StimulusSet]:
    held_out = stimuli.stimuli["split"] == "validation"
    training = stimuli[~held_out]
    if len(stimuli.categories) < 2:
        raise InputError(f"{stimuli.path} has one category, so there is nothing to learn. Add one")
    if untaught := set(stimuli.categories) - set(training.stimuli["category"]):
        raise InputError(f"{stimuli.path} has no stimulus of '{min(untaught)}' outside its validation split. Add some")
    return training, stimuli[held_out]


def _earlier_result(output: Path, weights: str) -> dict[str, str]:
    """The metadata of the file that the output would replace."""
    if not output.exists():
        return {}
    if os.path.exists(weights) and output.samefile(weights):
        raise InputError(f"{output} holds the starting weights. Give -o another name")
    try:
        metadata = read_metadata(output)
    except (OSError, SafetensorError):
        metadata = {}
    if "trained_with" not in metadata:
        raise InputError(f"{output} is already there, and training did not write it. Give -o another name")
    return metadata


def _starting_network(args: argparse.Namespace, classes: int) -> tuple[Network, dict[str, str]]:
    torch.manual_seed(args.seed)
    if args.weights == "random":
        return Network(model_graph(args.model, classes=classes, pruned=True, program=args.program)), {}
    return load_network(args.model, args.weights, new_classes=classes, program=args.program)


def _workshop_path(output: Path) -> Path:
    return output.with_name(f".{output.name}.partial")


@contextmanager
def _workshop(output: Path) -> Iterator[Path]:
    """A locked folder beside the output, which stays unless the work is finished."""
    folder = _workshop_path(output)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "lock").touch()
    except OSError as cause:
        if cause.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise InputError(f"cannot write in {output.parent}: {cause.strerror}") from cause
    with open(folder / "lock", "w") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # not flock, which a loader's orphaned workers would hold
        except (BlockingIOError, PermissionError) as cause:
            raise InputError(f"another command is writing {output}. Wait for it, or give -o another name") from cause
        yield folder
    shutil.rmtree(folder, ignore_errors=True)


def _clear_finished(output: Path, identity: dict[str, str]) -> None:
    """A command that was killed just after it wrote the output leaves its folder. Other settings' work is spared."""
    folder = _workshop_path(output)
    if folder.exists() and all(state.stem == _digest(identity) for state in folder.glob("*.state")):
        with _workshop(output):
            pass


def _save(state: object, path: Path) -> None:
    with whole_file(path, path.with_suffix(".partial")) as file:
        try:
            torch.save(state, file)
        except RuntimeError as fault:  # after a failed write, PyTorch fails again as it closes the archive
            if isinstance(fault.__context__, OSError):
                raise fault.__context__ from None
            raise


class _Saver:
    """Saves now and then. After a signal it saves at the next step, and ends the process by that signal."""

    def __init__(self, trainer: Trainer, path: Path, interval_s: float) -> None:
        self._trainer, self._path, self._interval_s = trainer, path, interval_s
        self._saved_at, self._signal = time.monotonic(), 0

    def __enter__(self) -> "_Saver":
        self._handlers = {number: signal.signal(number, self._on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def _on_signal(self, number: int, _frame: object) -> None:
        self._signal = number
        # A second Ctrl-C ends it at once. SIGTERM comes twice anyway: from Slurm, and from the study that it stops.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def __call__(self) -> None:
        stopping = self._signal
        if stopping or time.monotonic() - self._saved_at >= self._interval_s:
            _save(self._trainer.state(), self._path)
            self._saved_at = time.monotonic()
        if stopping:
            say("Stopped. The same command resumes.")
            signal.signal(stopping, signal.SIG_DFL)
            signal.raise_signal(stopping)


def train(args: argparse.Namespace, regimen: Regimen) -> None:
    device, earlier = _choose_device(args.device), _earlier_result(args.output, args.weights)
    torch.set_num_threads(args.threads)
    verified = json.loads(
        call("verify", "--json", "--threads", args.threads, os.path.abspath(args.set), program=args.program)
    )
    stimuli = StimulusSet(args.set, verify=False)
    training, validation = _split(stimuli)
    network, start = _starting_network(args, len(stimuli.categories))
    settings = {
        "model": args.model,
        "set": stimuli.index["name"],
        # Not the hash of set.json, which also changes with the recipe's paths, the libraries and the processor.
        "set_data": _digest([stimuli.categories, stimuli.index["files"]]),
        "start": start.get("converted_from", "random"),
        **asdict(regimen),
        "version": call("--version", program=args.program).split()[1],
    }
    identity = {"seed": str(args.seed), "regimen": args.regimen, "training": json.dumps(settings)}
    if identity.items() <= earlier.items():
        _clear_finished(args.output, identity)
        say(f"{args.output} is already trained in this way.")
        return
    workers = min(args.threads - 1, MOST_WORKERS) if device.type == "cuda" else 0
    trainer = Trainer(network, training, validation, regimen, args.seed, device, workers)
    with _workshop(args.output) as folder:
        state = folder / f"{_digest(identity)}.state"
        if state.exists():
            trainer.restore(torch.load(state, map_location="cpu", weights_only=True))
            say(f"Resuming after {len(trainer.progress.history)} epochs and {len(trainer.progress.losses)} steps.")
        elif any(folder.glob("*.state")):
            say("Note: an unfinished training here had other inputs or settings, so this one starts afresh.")
        say(f"{args.model}, seed {args.seed}: {args.regimen} on {len(training)} images, on the {device.type} device")
        with _Saver(trainer, state, args.save_every) as saver:
            trainer.run(saver)
        photographs = {*verified["photographs"].split(), *start.get("photographs", "").split()}
        metadata = identity | {
            "photographs": " ".join(sorted(photographs)),
            "history": json.dumps(trainer.progress.history),
            "trained_with": f"PyTorch {torch.__version__}, {device.type}",
        }
        with whole_file(args.output, folder / "result") as file:
            file.write(serialise(network, stimuli.categories, metadata))
    say(f"Wrote {args.output}" + (", in place of an earlier result" if earlier else ""))
