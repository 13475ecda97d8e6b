#!/usr/bin/env python3
"""`eval --device cuda` beside PyTorch, at equal precision. It runs in the folder that `make gpu-check` makes.

stimkiln's rate is from shard to logits: the extra time of the whole command for the set over that for one batch, so
that its start-up is left out, as PyTorch's is. "Usual" is PyTorch as people write it: eager, every step run, and a
DataLoader. "Best" has the pruned graph, channels last, torch.compile and the data already on the card. "Peak" is
stimkiln's rate in direct multiply-adds, as a share of what the card reaches on a large matrix product.
"""

import argparse
import gc
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import geometric_mean, median

import torch
from stimkiln.graph import Graph, model_graph
from stimkiln.network import Network
from torch import Tensor
from torch.utils.data import DataLoader, TensorDataset

HERE = Path(__file__).resolve().parent
PROGRAM = HERE / "bin/stimkiln"
BATCH = 256
BEST_BATCHES = 8  # in each timing of the compiled network


def library_folders() -> str:
    """Where pip puts the CUDA libraries that come with PyTorch."""
    return ":".join(map(str, Path(torch.__file__).parent.parent.glob("nvidia/*/lib")))


def stimkiln(*arguments: object) -> str:
    libraries = ":".join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), library_folders()]))
    command = [str(part) for part in (PROGRAM, *arguments)]
    result = subprocess.run(command, env=os.environ | {"LD_LIBRARY_PATH": libraries}, capture_output=True, text=True)
    if result.returncode:
        raise SystemExit(result.stderr)
    return result.stdout


@cache
def packed_set(side: int, count: int, scratch: Path) -> Path:
    images, table = sorted((HERE / f"images/{side}").iterdir()), scratch / "table.csv"
    rows = (f"{images[row % len(images)]},any,control,o{row}\n" for row in range(count))
    table.write_text("path,category,condition,object\n" + "".join(rows))
    stimkiln("pack", table, "-o", scratch / f"set-{side}-{count}")
    return scratch / f"set-{side}-{count}"


def pixels_of(folder: Path) -> Tensor:
    """Read without the safetensors package, which the host may lack."""
    parts = []
    for shard in sorted(folder.glob("shards/*.safetensors")):
        data = bytearray(shard.read_bytes())
        start = 8 + int.from_bytes(data[:8], "little")
        entry = json.loads(data[8:start])["images"]
        first, end = entry["data_offsets"]
        parts.append(torch.frombuffer(data, dtype=torch.uint8)[start + first : start + end].view(entry["shape"]))
    return torch.cat(parts)


def median_seconds(args: argparse.Namespace, *jobs: Callable[[], object], fewest_rounds: int = 1) -> list[float]:
    """In turns, after a round that warms caches, tunes and compiles."""

    def seconds(job: Callable[[], object]) -> float:
        start = time.perf_counter()
        job()
        torch.get_device_module(args.torch_device).synchronize()
        return time.perf_counter() - start

    rounds = [[seconds(job) for job in jobs] for _ in range(1 + max(args.rounds, fewest_rounds))]
    return [median(times) for times in zip(*rounds[1:], strict=True)]


def usual_job(args: argparse.Namespace, graph: Graph, pixels: Tensor) -> Callable[[], object]:
    network = Network(graph).eval().to(args.torch_device, args.dtype)
    workers = min(len(os.sched_getaffinity(0)), 8)
    loader = DataLoader(
        TensorDataset(pixels), args.batch, num_workers=workers, pin_memory=True, persistent_workers=True
    )
    return lambda: [
        network(network.normalise(batch.to(args.torch_device, non_blocking=True)).to(args.dtype).contiguous()).cpu()
        for (batch,) in loader
    ]


def best_job(args: argparse.Namespace, graph: Graph, pixels: Tensor) -> Callable[[], object]:
    network = Network(graph).eval().to(args.torch_device, args.dtype)
    for weight in network.parameters():
        if weight.dim() == 4:
            weight.data = weight.data.contiguous(memory_format=torch.channels_last)
    images = network.normalise(pixels[: args.batch].to(args.torch_device)).to(args.dtype)
    images = images.contiguous(memory_format=torch.channels_last)
    compiled = torch.compile(network)
    return lambda: [compiled(images) for _ in range(BEST_BATCHES)]


def peak_macs(args: argparse.Namespace) -> float:
    side = 32 * args.batch
    matrix = torch.randn(side, side, device=args.torch_device, dtype=args.dtype)
    return 10 * float(side) ** 3 / median_seconds(args, lambda: [matrix @ matrix for _ in range(10)])[0]


def compare(args: argparse.Namespace, model: str, peak: float, scratch: Path) -> float:
    """Prints the model's line, and gives its ratio to usual PyTorch."""
    whole, pruned = (model_graph(model, pruned=pruned, program=PROGRAM) for pruned in (False, True))
    one_batch = min(BATCH, args.images // 2)
    many, few = (packed_set(whole.input_size, count, scratch) for count in (args.images, one_batch))
    pixels = pixels_of(many)

    def ours(stimuli: Path) -> Callable[[], object]:
        options = ["--weights", "random:1", "--readout", "none", "--device", "cuda", "--precision", args.precision]
        return lambda: stimkiln("eval", stimuli, "--model", model, *options, "-o", scratch / "run")

    # First, and with the last network's memory handed back, or stimkiln would fit its batch into what PyTorch left.
    torch.compiler.reset()
    gc.collect()
    torch.cuda.empty_cache()
    seconds, start_up = median_seconds(args, ours(many), ours(few), fewest_rounds=3)  # start-up is noisy
    rate = (args.images - one_batch) / (seconds - start_up) if seconds > start_up else args.images / seconds

    jobs = [usual_job(args, whole, pixels)]
    jobs += [best_job(args, pruned, pixels)] if model in args.best else []
    usual_seconds, *best_seconds = median_seconds(args, *jobs)
    usual = args.images / usual_seconds
    best = [BEST_BATCHES * args.batch / one for one in best_seconds]
    print(
        f"{model:<15}{seconds:7.2f} s{rate:9.0f}/s{rate * pruned.multiply_adds() / peak:7.0%}",
        *(f"{theirs:9.0f}/s{rate / theirs:6.2f}x" for theirs in (usual, *best)),
        flush=True,
    )
    return float(rate / usual)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", help="default: the 15 of Maniquet et al.")
    parser.add_argument("--best", nargs="*", default=["cornet_z", "cornet_rt", "cornet_s", "blt", "vgg16_bn"])
    parser.add_argument("--precision", choices=["fp32", "tf32", "fp16"], default="fp32")
    parser.add_argument("--images", type=int, default=13600)
    parser.add_argument("--batch", type=int, default=BATCH, help="PyTorch's")
    parser.add_argument("--rounds", type=int, default=1, help="timings to take the median of")
    parser.add_argument("--torch-device", default="cuda")
    parser.add_argument("--libraries", action="store_true", help="only print the folders of PyTorch's CUDA libraries")
    args = parser.parse_args()
    if args.libraries:
        print(library_folders())
        return
    args.dtype = torch.float16 if args.precision == "fp16" else torch.float32
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = args.precision == "tf32"
    torch.backends.cudnn.benchmark = True
    torch.set_grad_enabled(False)
    listed = map(str.split, stimkiln("models").split("\n\n")[0].splitlines()[1:])
    models, peak = args.models or [row[0] for row in listed if row[1] != "-"], peak_macs(args)
    card = torch.cuda.get_device_name() if args.torch_device == "cuda" else args.torch_device
    print(f"{card}, {args.precision}: {2 * peak / 1e12:.1f} TFLOP/s on a matrix product. PyTorch {torch.__version__}")
    print(f"{'network':<15}{'command':>9}{'stimkiln':>11}{'peak':>7}{'usual PyTorch':>19}{'its best':>19}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        ratios = [compare(args, model, peak, Path(scratch)) for model in models]
    print(f"Geometric mean over {len(ratios)} networks: {geometric_mean(ratios):.2f}x usual PyTorch")


if __name__ == "__main__":
    main()
