"""ONNX Runtime and PyTorch on a stimkiln graph. As a program, it times one whole job and prints the result."""

import argparse
import csv
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from safetensors import safe_open
from safetensors.numpy import save_file
from stimkiln import read_graph

Floats = NDArray[np.float32]
Infer = Callable[[Floats], Floats]
CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Setting:
    batch: int
    workers: int  # batches in flight; they divide the cores among them


def load_onnxruntime(folder: Path, threads: int) -> Infer:
    import onnxruntime  # type: ignore[import-untyped]

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(folder / "model.onnx", options)
    return lambda images: session.run(None, {"images": images})[0]


def load_pytorch(folder: Path, threads: int) -> Infer:
    import torch
    from safetensors.torch import load_file
    from stimkiln.network import Network

    module = Network(read_graph(folder / "graph.json")).eval()
    module.load_state_dict(load_file(folder / "model.safetensors"))
    for weight in module.parameters():
        if weight.dim() == 4:
            weight.data = weight.data.contiguous(memory_format=torch.channels_last)

    def infer(images: Floats) -> Floats:
        torch.set_num_threads(threads)  # the setting belongs to the calling thread
        with torch.inference_mode():
            logits: Floats = module(torch.from_numpy(images)).numpy()
        return logits

    return infer


ENGINES = {"onnxruntime": load_onnxruntime, "torch": load_pytorch}


def stored_pixels(set_folder: Path) -> list[Callable[[], NDArray[np.uint8]]]:
    """For each stimulus, a function that reads it from its mapped shard."""
    with open(set_folder / "stimuli.csv", newline="", encoding="utf-8") as file:
        places = [(row["shard"], int(row["row"])) for row in csv.DictReader(file)]
    files: dict[str, Any] = {name: safe_open(set_folder / name, "np") for name in dict(places)}
    shards = {name: file.get_slice("images") for name, file in files.items()}

    def reader(shard: str, row: int) -> Callable[[], NDArray[np.uint8]]:
        return lambda: shards[shard][row]

    return [reader(*place) for place in places]


@dataclass(frozen=True)
class Job:
    loading_seconds: float
    running_seconds: float  # reading, resizing and normalising every stimulus, inferring, and writing the logits


def whole_job(engine: str, folder: Path, setting: Setting, set_folder: Path) -> Job:
    start = time.perf_counter()
    graph = read_graph(folder / "graph.json")
    infer = ENGINES[engine](folder, CORES // setting.workers)
    loaded = time.perf_counter()
    readers, side = stored_pixels(set_folder), graph.input_size
    mean, sd = (np.array(values, np.float32)[:, None, None] for values in (graph.mean, graph.sd))
    gain, offset = 1 / (255 * sd), -mean / sd

    def run_batch(first: int) -> Floats:
        batch = readers[first : first + setting.batch]
        images = np.empty((len(batch), 3, side, side), np.float32)
        for image, read in zip(images, batch, strict=True):
            resized = Image.fromarray(read().squeeze()).resize((side, side), Image.Resampling.BILINEAR)
            np.multiply(np.atleast_3d(np.asarray(resized)).transpose(2, 0, 1), gain, out=image)
            image += offset
        return infer(images)

    with ThreadPoolExecutor(setting.workers) as pool:
        logits = np.concatenate(list(pool.map(run_batch, range(0, len(readers), setting.batch))))
    save_file({"logits": logits}, folder / f"{set_folder.name}-logits.safetensors")
    return Job(loaded - start, time.perf_counter() - loaded)


def bare_inference(infer: Infer, side: int, setting: Setting, count: int) -> float:
    """Seconds for each of about `count` ready-made tensors, once every worker is warm."""
    images = np.random.default_rng(0).standard_normal((setting.batch, 3, side, side), np.float32)
    batches_each = max(count // (setting.batch * setting.workers), 1)
    warm = threading.Barrier(setting.workers)

    def work(_: int) -> float:
        infer(images)
        warm.wait()
        start = time.perf_counter()
        for _ in range(batches_each):
            infer(images)
        return time.perf_counter() - start

    with ThreadPoolExecutor(setting.workers) as pool:
        seconds = list(pool.map(work, range(setting.workers)))
    return 1 / sum(batches_each * setting.batch / one for one in seconds)


@dataclass(frozen=True)
class Peer:
    engine: str
    setting: Setting
    infer: Infer
    seconds_each: float


def try_settings(engine: str, folder: Path, side: int, count: int, most: int) -> list[Peer]:
    """The engine at each setting, fastest first, tried on about `count` images, with at most `most` in flight."""
    tried = []
    for workers in {1, CORES}:
        infer = ENGINES[engine](folder, CORES // workers)
        for setting in (Setting(batch, workers) for batch in (1, 4, 16)):
            if setting.batch == 1 or setting.batch * workers <= most:
                tried.append(Peer(engine, setting, infer, bare_inference(infer, side, setting, count)))
    return sorted(tried, key=lambda peer: peer.seconds_each)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=ENGINES)
    parser.add_argument("folder", type=Path, help="holds graph.json, model.onnx and model.safetensors")
    parser.add_argument("set", type=Path)
    parser.add_argument("batch", type=int)
    parser.add_argument("workers", type=int)
    args = parser.parse_args()
    __import__(args.engine)  # off the clock
    print(*astuple(whole_job(args.engine, args.folder, Setting(args.batch, args.workers), args.set)))


if __name__ == "__main__":
    main()
