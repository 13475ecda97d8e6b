"""One job in a fresh interpreter, as a user's script would do it. The arguments are a function and its own."""

import runpy
import sys
import time
from pathlib import Path

import stimkiln
from stimkiln.program import call


def open_set(folder: str) -> None:
    stimkiln.StimulusSet(folder).where(condition="control").images[0].max()


def read_set(folder: str) -> None:
    for image in stimkiln.StimulusSet(folder).images:
        image.max()


def read_run(folder: str) -> None:
    run = stimkiln.Run(folder)
    run.logits.max(), run.trials["correct"].mean()


def load_batches(folder: str) -> None:
    from stimkiln.dataset import StimulusDataset
    from torch.utils.data import DataLoader

    for _ in DataLoader(StimulusDataset(stimkiln.StimulusSet(folder)), batch_size=64, shuffle=True):
        pass


def forward(folder: str, program: str) -> None:
    """The controls, cut to the network's input."""
    import torch
    from stimkiln.network import Network

    network = Network(stimkiln.model_graph("cornet_z", pruned=True, program=program)).eval()
    images = stimkiln.StimulusSet(folder).where(condition="control").images
    with torch.inference_mode():
        for first in range(0, len(images), 16):
            network(network.normalise(torch.from_numpy(images[first : first + 16][:, :224, :224])))


def train(folder: str, program: str, weights: str) -> None:
    """One epoch in which only the last layers learn."""
    sys.argv[1:] = [folder, "--model", "cornet_z", "--weights", "random", "-o", weights, "--program", program]
    sys.argv += ["--regimen", "fine-tuning", "--cycles", "1", "--partial-epochs", "1", "--full-epochs", "0"]
    sys.argv += ["--learning-rate", "0.001", "--seed", "1"]
    runpy.run_module("stimkiln.train", run_name="__main__")


def command(*arguments: str) -> None:
    """Runs the program, prints its seconds and peak kilobytes, and reads all of any set or run that it made."""
    start = time.perf_counter()
    call("-f", "%M", "-o", "peak", *arguments, program="time")
    print(time.perf_counter() - start, Path("peak").read_text())
    if Path("out/set.json").exists():
        read_set("out")
    if Path("out/run.json").exists():
        read_run("out")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
