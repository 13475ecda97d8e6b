"""The networks, beside ONNX Runtime and PyTorch on the same pruned graph, weights and cores, in float32.

stimkiln's time is that of a whole `eval`, from outside: start-up, weights, checking and reading the shards, logits.
The peer is the faster of the two, each at the best of several batch sizes, with the cores sharing one batch or each
taking its own. It is too slow to be given the whole set, so its time is its warm time for one ready-made tensor, times
the number of images: "bare". "With load" adds ONNX Runtime's time to load the model. Neither charges the peer for
reading or resizing. On 17 images both run the whole job, and only starting Python and importing are off the peer's
clock. Peers take grey stimuli as three equal channels. PyTorch runs eagerly, with channels last.
"""

import argparse
import shutil
import subprocess
import sys
import warnings
from functools import cache, partial
from itertools import chain
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import torch
from PIL import Image, ImageOps
from safetensors.numpy import load_file
from safetensors.torch import save_file
from stimkiln import Graph, read_graph
from stimkiln.network import Network

from bench.network_peers import ENGINES, Job, Peer, bare_inference, stored_pixels, try_settings
from bench.timing import Timing, in_turns, time_command

FEW_IMAGES = 17
FEWEST_IN_A_JOB = 64  # so that start-up does not dominate the largest networks
# A peer's work in the trial of a setting, in the largest batches that are tried, and in a timed round.
TUNING_MACS, BATCH_MACS, PEER_MACS = 20e9, 135e9, 70e9


def listed_models(program: Path) -> dict[str, bool]:
    """For each, whether it is one of the 15 of Maniquet et al."""
    table = time_command([program, "models"]).output.split("\n\n")[0]
    return {row[0]: row[1] != "-" for row in map(str.split, table.splitlines()[1:])}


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


@cache
def pack_sample(program: Path, source: Path, count: int, colour: str, scratch: Path) -> Path:
    """A set of `count` stimuli from all over `source`, at their stored size: grey, or tinted."""
    readers, images = stored_pixels(source), scratch / "images"
    (images / "control/any").mkdir(parents=True)
    for index in range(count):
        image = Image.fromarray(readers[index * len(readers) // count]().squeeze()).convert("L")
        image = ImageOps.colorize(image, "navy", "gold") if colour == "rgb" else image
        image.save(images / f"control/any/s{index}.png", compress_level=0)
    time_command([program, "pack", images, "-o", scratch / f"set{count}"])
    shutil.rmtree(images)
    return scratch / f"set{count}"


def check_agreement(folder: Path, set_folder: Path) -> None:
    ours = load_file(folder / f"{set_folder.name}-run/outputs.safetensors")["logits"]
    theirs = load_file(folder / f"{set_folder.name}-logits.safetensors")["logits"]
    error = np.abs(ours - theirs).max() / np.abs(theirs).max()
    if not error <= 1e-4:
        raise SystemExit(f"{folder}: the logits differ from ONNX Runtime's by {error:.1e} of the largest")


def job_size(args: argparse.Namespace, macs: int) -> int:
    """The whole set, halved until it is affordable."""
    count = len(stored_pixels(args.set))
    while count * macs > args.gmacs * 1e9 and count // 2 >= FEWEST_IN_A_JOB:
        count //= 2
    return count


def compare(args: argparse.Namespace, model: str, folder: Path) -> tuple[float, float]:
    """Prints the model's line, and gives its ratios to the bare peer and to the peer with its load."""
    graph = export_model(args.program, model, folder)
    macs, side = graph.multiply_adds(), graph.input_size
    count = job_size(args, macs)
    many, few = (pack_sample(args.program, args.set, size, args.colour, folder.parent) for size in (count, FEW_IMAGES))
    trial = round(TUNING_MACS / macs), round(BATCH_MACS / macs)
    tried = {engine: try_settings(engine, folder, side, *trial) for engine in ENGINES}
    ranked = sorted(chain(*tried.values()), key=lambda peer: peer.seconds_each)
    # Trials are short, so the best of each way to divide the cores goes on to the timed rounds.
    finalists = {f"{peer.setting.workers} workers": peer for peer in reversed(ranked)}

    def ours(stimuli: Path) -> Timing:
        command = [args.program, "eval", stimuli, "--model", model, "--weights", folder / "model.safetensors"]
        return time_command([*command, "--readout", "none", "-o", folder / f"{stimuli.name}-run"])

    def bare(peer: Peer) -> Timing:
        return Timing(count * bare_inference(peer.infer, side, peer.setting, round(PEER_MACS / macs)), 0)

    contenders = {"many": partial(ours, many), "few": partial(ours, few)}
    timings = in_turns(contenders | {name: partial(bare, peer) for name, peer in finalists.items()}, args.rounds)
    winner = min(finalists, key=lambda name: timings[name].seconds)
    best, bare_seconds, onnx = finalists[winner], timings[winner].seconds, tried["onnxruntime"][0].setting
    # Seventeen images fill no large batch evenly.
    setting = (min(onnx.batch, 4) if onnx.workers == 1 else 1, onnx.workers)
    printed = time_command(
        [sys.executable, "-m", "bench.network_peers", "onnxruntime", folder, few, *map(str, setting)]
    )
    job = Job(*map(float, printed.output.split()))
    check_agreement(folder, few)

    seconds, few_seconds = timings["many"].seconds, timings["few"].seconds
    ratios = bare_seconds / seconds, (bare_seconds + job.loading_seconds) / seconds
    peer_seconds = job.loading_seconds + job.running_seconds
    print(
        f"{model:<15}{count:6}{count / seconds:8.1f}/s{timings['many'].peak_mb:6.0f}"
        f"{best.engine:>13}{best.setting.workers:3} x{best.setting.batch:3}{count / bare_seconds:8.1f}/s"
        f"{ratios[0]:7.2f}x{ratios[1]:9.2f}x"
        f"{few_seconds:11.2f} s{peer_seconds:7.2f} s{peer_seconds / few_seconds:7.2f}x",
        flush=True,
    )
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--set", type=Path, required=True)
    parser.add_argument("--models", nargs="+", help="default: all")
    parser.add_argument("--colour", choices=["grey", "rgb"], default="grey")
    parser.add_argument("--gmacs", type=float, default=1800, help="the most work in a job, which sets its images")
    parser.add_argument("--scratch", type=Path, default=Path(__file__).parent.parent / "out/bench")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    in_paper, scratch = listed_models(args.program), args.scratch / "networks"
    shutil.rmtree(scratch, ignore_errors=True)
    print(
        f"{'network':<15}{'images':>6}{'stimkiln':>10}{'MB':>6}{'fastest peer, batches':>21}{'its rate':>10}"
        f"{'bare':>8}{'with load':>10}{f'{FEW_IMAGES} images':>13}{'ORT':>9}{'ratio':>8}"
    )
    ratios = {}
    for model in args.models or in_paper:
        (scratch / model).mkdir(parents=True)
        ratios[model] = compare(args, model, scratch / model)
        shutil.rmtree(scratch / model)
    shutil.rmtree(scratch)
    if papers := [pair for model, pair in ratios.items() if in_paper[model]]:
        bare, loaded = map(geometric_mean, zip(*papers, strict=True))
        print(
            f"Geometric mean over {len(papers)} networks of Maniquet et al.: {bare:.2f}x bare, {loaded:.2f}x with load"
        )


if __name__ == "__main__":
    main()
