"""The networks, beside ONNX Runtime and PyTorch on the same pruned graph, weights and cores, in float32.

A whole job loads the model, reads and resizes every stimulus, infers, and writes the logits. stimkiln is timed from
outside; a peer keeps its own clock, which leaves out starting Python and importing. Bare inference is a warm peer on
ready-made tensors, and is compared with stimkiln's whole job. Each peer runs at the best of several batch sizes, with
the cores sharing one batch or each taking its own. Peers take grey stimuli as three equal channels.
PyTorch runs eagerly, with channels last.
"""

import argparse
import shutil
import subprocess
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from safetensors.numpy import load_file
from safetensors.torch import save_file
from stimkiln import Graph, read_graph
from stimkiln.network import Network

from bench.network_peers import ENGINES, stored_pixels
from bench.timing import Timing, in_turns, time_command

MODELS = ["cornet_z", "cornet_rt", "cornet_s", "resnet18"]
COLOURS = ["grey", "rgb"]
FEWEST_IMAGES = 128  # so that start-up does not dominate the largest networks


def export_model(program: Path, model: str, folder: Path) -> Graph:
    """One set of weights, in each engine's own format."""
    subprocess.run([program, "graph", model, "--pruned", "-o", folder / "graph.json"], check=True)
    graph = read_graph(folder / "graph.json")
    torch.manual_seed(0)
    network = Network(graph).eval()
    for weight in network.parameters():
        if weight.dim() > 1:
            torch.nn.init.kaiming_uniform_(weight)  # keeps the image's effect on the logits large
    save_file(network.state_dict(), folder / "model.safetensors")
    example = (torch.zeros(2, 3, graph.input_size, graph.input_size),)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracing exporter is deprecated, but needs no further package
        axes = {"images": {0: "batch"}}
        torch.onnx.export(
            network, example, folder / "model.onnx", input_names=["images"], dynamic_axes=axes, dynamo=False
        )
    return graph


def pack_samples(program: Path, source: Path, count: int, folder: Path) -> None:
    """Sets of `count` stimuli from all over `source`, at their stored size: one grey and one tinted."""
    readers = stored_pixels(source)
    for colour in COLOURS:
        images = folder / f"{colour}-images/control/any"
        images.mkdir(parents=True)
        for index in range(count):
            image = Image.fromarray(readers[index * len(readers) // count]().squeeze()).convert("L")
            image = ImageOps.colorize(image, "navy", "gold") if colour == "rgb" else image
            image.save(images / f"s{index}.png", compress_level=0)
        time_command([program, "pack", images.parent.parent, "-o", folder / colour])


def check_agreement(folder: Path, colour: str) -> None:
    ours = load_file(folder / f"{colour}-run/outputs.safetensors")["logits"]
    theirs = load_file(folder / f"{colour}-logits.safetensors")["logits"]
    error = np.abs(ours - theirs).max() / np.abs(theirs).max()
    if not error <= 1e-4:
        raise SystemExit(f"{folder}: the {colour} logits differ from ONNX Runtime's by {error:.1e} of the largest")


def compare(args: argparse.Namespace, model: str, folder: Path) -> None:
    graph = export_model(args.program, model, folder)
    affordable = round(args.gmacs * 1e9 / graph.multiply_adds())
    count = max(affordable, FEWEST_IMAGES)
    pack_samples(args.program, args.set, count, folder)

    def peer(engine: str, *options: str | Path) -> Timing:
        return time_command([sys.executable, "-m", "bench.network_peers", engine, folder, *options])

    settings = {engine: peer(engine, f"--count={affordable // 8}").output.strip() for engine in ENGINES}

    def own_clock(engine: str, option: str, factor: int) -> Timing:
        timing = peer(engine, "--setting", settings[engine], option)
        return Timing(float(timing.output) * factor, timing.peak_mb)

    contenders: dict[str, Callable[[], Timing]] = {}
    for colour in COLOURS:
        command = [args.program, "eval", folder / colour, "--model", model, "--weights", folder / "model.safetensors"]
        contenders[colour] = partial(time_command, [*command, "--readout", "none", "-o", folder / f"{colour}-run"])
        contenders[f"{colour} peer"] = partial(own_clock, "onnxruntime", f"--set={folder / colour}", 1)
    for engine in ENGINES:
        contenders[engine] = partial(own_clock, engine, f"--count={affordable // 4}", count)
    timings = in_turns(contenders, args.rounds)

    for colour in COLOURS:
        check_agreement(folder, colour)
        ours, whole = timings[colour], timings[f"{colour} peer"]
        cells = f"{count / ours.seconds:9.1f}/s{ours.peak_mb:5.0f} MB"
        for other in (whole, *(timings[engine] for engine in ENGINES)):
            cells += f"{count / other.seconds:9.1f}/s{other.peak_mb:5.0f} MB{other.seconds / ours.seconds:6.2f}x"
        print(f"{model:<10}{colour:<5}{count:6}{cells}", flush=True)
    print(f"{'':<10}" + ", ".join(f"{engine} {setting}" for engine, setting in settings.items()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--set", type=Path, required=True)
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument("--gmacs", type=float, default=400, help="work in a job, which sets its number of images")
    parser.add_argument("--scratch", type=Path, default=Path(__file__).parent.parent / "out/bench")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    headings = ("ONNX Runtime, whole job", "ONNX Runtime, bare", "PyTorch, bare")
    print(f"{'network':<15}{'images':>6}{'stimkiln':>19}" + "".join(f"{heading:>26}" for heading in headings))
    for model in args.models:
        folder = args.scratch / "networks" / model
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        compare(args, model, folder)
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
