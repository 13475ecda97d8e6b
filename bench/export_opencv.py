"""A set's stimuli and masks as PNG files from OpenCV at its defaults, on every core. Prints its own time."""

import csv
import ctypes
import multiprocessing
import os
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

import cv2
from safetensors import safe_open


@cache
def images_of(shard: Path) -> Any:
    file: Any = safe_open(shard, "numpy")
    return file.get_slice("images")


def write(shard: Path, row: int, path: Path) -> None:
    image = images_of(shard)[row]
    if not cv2.imwrite(str(path), cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if image.shape[2] == 3 else image):
        raise OSError(f"cannot write {path}")


def main(source: Path, out: Path) -> None:
    start = time.perf_counter()
    jobs = []
    for table in filter(Path.exists, (source / "stimuli.csv", source / "masks.csv")):
        with table.open(newline="", encoding="utf-8") as file:
            for row in csv.DictReader(file):
                folder = out / row.get("condition", "masks") / row.get("category", "")
                jobs.append((source / row["shard"], int(row["row"]), folder / f"{row['id']}.png"))
    for folder in {path.parent for _, _, path in jobs}:
        folder.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        pool.starmap(write, jobs, chunksize=32)
    ctypes.CDLL(None).syncfs(os.open(out, os.O_RDONLY))
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
