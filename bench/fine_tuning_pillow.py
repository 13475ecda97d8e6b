"""The peer for fine-tuning sets: the same images with pycocotools and Pillow, on every core. Prints its seconds."""

import argparse
import multiprocessing
import os
import random
import time
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageChops
from pycocotools.coco import COCO

GREY, OUTPUT, MIN_AREA, CHUNK = 100, 224, 1000, 200
RENDERINGS = [(original, mode) for original in (False, True) for mode in ("L", "RGB")]
job: dict[str, Any] = {}  # read-only state that forked workers inherit


def equalised(cutout: Image.Image, mask: Image.Image) -> Image.Image:
    luma = cutout.convert("L")
    counts = np.array(luma.histogram(mask))
    table = np.interp(np.cumsum(counts) / max(counts.sum(), 1), job["target"], np.arange(256)).round()
    shifted = luma.point(table.astype(int).tolist())
    if cutout.mode == "L":
        return shifted
    change = ImageChops.subtract(shifted, luma, offset=128)
    return ImageChops.add(cutout, change.convert("RGB"), offset=-128)


def render(annotation: Any, original: bool, mode: str) -> bytes:
    coco, size = job["coco"], job["canvas"]
    photograph: Image.Image = Image.open(job["images"] / coco.imgs[annotation["image_id"]]["file_name"])
    photograph.draft(mode, None)
    photograph = photograph.convert(mode) if photograph.mode != mode else photograph
    whole_mask = Image.fromarray(coco.annToMask(annotation) * 255)
    left, top, right, bottom = box = whole_mask.getbbox() or (0, 0, 1, 1)
    scale = size / 2 / max(right - left, bottom - top)
    shape = (max(1, round((right - left) * scale)), max(1, round((bottom - top) * scale)))
    x, y = (size - shape[0]) // 2, (size - shape[1]) // 2
    canvas = Image.new(mode, (size, size), (GREY,) * len(mode))
    if original:
        x0, y0 = max(0, left - x / scale), max(0, top - y / scale)
        x1, y1 = min(photograph.width, left + (size - x) / scale), min(photograph.height, top + (size - y) / scale)
        seen = (round((x1 - x0) * scale), round((y1 - y0) * scale))
        corner = (round(x - (left - x0) * scale), round(y - (top - y0) * scale))
        canvas.paste(photograph.resize(seen, Image.Resampling.BILINEAR, (x0, y0, x1, y1)), corner)
    mask = whole_mask.resize(shape, Image.Resampling.BILINEAR, box)
    canvas.paste(equalised(photograph.resize(shape, Image.Resampling.BILINEAR, box), mask), (x, y), mask)
    return canvas.resize((OUTPUT, OUTPUT), Image.Resampling.BILINEAR).convert("RGB").tobytes()


def write_chunk(first: int) -> None:
    with open(job["out"] / f"{first}.raw", "wb") as file:
        for item in job["items"][first : first + CHUNK]:
            file.write(render(*item))
        file.flush()
        os.fsync(file.fileno())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("annotations", "images", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--per-category", type=int, required=True, help="0 only loads the file")
    parser.add_argument("--canvas", type=int, default=700)
    args = parser.parse_args()
    args.out.mkdir(parents=True)
    start = time.perf_counter()
    coco, items = COCO(args.annotations), []
    for category in coco.getCatIds() if args.per_category else []:
        fit = coco.getAnnIds(catIds=[category], areaRng=[MIN_AREA, 1e9], iscrowd=False)
        chosen = coco.loadAnns(random.sample(fit, args.per_category))
        items += [(annotation, *RENDERINGS[n % 4]) for n, annotation in enumerate(chosen)]
    random.shuffle(items)
    target = np.linspace(0, 1, 256) ** 0.6  # stands for a test set's; its shape costs nothing
    job.update(coco=coco, items=items, images=args.images, out=args.out, canvas=args.canvas, target=target)
    if items:
        with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
            pool.map(write_chunk, range(0, len(items), CHUNK), 1)
    print(f"{time.perf_counter() - start:.3f}")


if __name__ == "__main__":
    main()
