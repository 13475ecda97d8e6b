"""The operations of docs/placing.md and docs/properties.md in OpenCV, NumPy and SciPy: single precision, one process
per core, and each object cropped to its box. It prints its seconds."""

import argparse
import json
import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2 as cv
import numpy as np
from pycocotools import mask as coco_mask
from safetensors.numpy import load_file
from scipy import fft

from bench.congestion_opencv import properties
from bench.stimuli_numpy import ce_sc, parallel

Array = Any
Random = np.random.Generator
GREY, JOBS = 128, len(os.sched_getaffinity(0))
job: dict[str, Any] = {}  # filled before the workers are forked


def load_object(path: Path) -> Array:
    """Grey times opacity, and opacity."""
    pixels: Array = cv.imread(str(path), cv.IMREAD_UNCHANGED)
    x, y, width, height = cv.boundingRect(pixels[..., 3])
    pixels = pixels[y : y + height, x : x + width]
    opacity = pixels[..., 3] * np.float32(1 / 255)
    scale = job["size"] * 5 / 8 / max(width, height)
    planes = cv.merge([cv.cvtColor(pixels, cv.COLOR_BGRA2GRAY) * opacity, opacity])
    return cv.resize(planes, None, fx=scale, fy=scale, interpolation=cv.INTER_AREA if scale < 1 else cv.INTER_LINEAR)


def load_square(path: Path) -> Array:
    pixels: Array = cv.imread(str(path), cv.IMREAD_GRAYSCALE)
    top, left = ((side - min(pixels.shape)) // 2 for side in pixels.shape)
    square = pixels[top : top + min(pixels.shape), left : left + min(pixels.shape)]
    return cv.resize(square, (job["size"],) * 2, interpolation=cv.INTER_AREA)


def posed(planes: Array, side: float, angle: float) -> Array:
    scale = side / max(planes.shape)
    planes = cv.resize(planes, None, fx=scale, fy=scale, interpolation=cv.INTER_AREA if scale < 1 else cv.INTER_LINEAR)
    height, width = planes.shape[:2]
    matrix: Array = cv.getRotationMatrix2D((width / 2, height / 2), angle, 1)
    extent = np.abs(matrix[:, :2]) @ (width, height) + 2
    matrix[:, 2] += (extent - (width, height)) / 2
    return cv.warpAffine(planes, matrix, extent.astype(int).tolist())


def meeting(shape: tuple[int, ...], other: tuple[int, ...], top: int, left: int) -> tuple[Any, Any]:
    """Where an array of the other shape, laid at top and left, meets one of this shape: as slices of each."""
    y, x = max(top, 0), max(left, 0)
    bottom, right = max(min(top + other[0], shape[0]), y), max(min(left + other[1], shape[1]), x)
    return np.s_[y:bottom, x:right], np.s_[y - top : bottom - top, x - left : right - left]


def draw(planes: Array, canvas: Array, down: float = 0, right: float = 0) -> Array:
    top, left = int((len(canvas) - len(planes)) / 2 + down), int((len(canvas) - planes.shape[1]) / 2 + right)
    under, over = meeting(canvas.shape, planes.shape, top, left)
    colour, opacity = cv.split(planes[over])
    canvas[under] = cv.convertScaleAbs(colour + canvas[under] * (1 - opacity))
    cv.moments(opacity)  # for the object's size and eccentricity
    return canvas


def blank() -> Array:
    return np.full((job["size"],) * 2, GREY, np.uint8)


def place(planes: Array, plain: Array, rng: Random) -> Array:
    turned = posed(planes, rng.uniform(2.5, 5) * job["size"] / 8, rng.uniform(-90, 90))
    scene = job["scenes"][rng.integers(len(job["scenes"]))]
    return draw(turned, scene.copy(), *rng.uniform(-1, 1, 2) * job["size"] / 8)


def deform(planes: Array, plain: Array, rng: Random) -> Array:
    """The field is worked out on a coarse grid, and scaled once to its strength."""
    side = max(planes.shape)
    margin = side // 10
    planes = cv.copyMakeBorder(planes, margin, margin, margin, margin, cv.BORDER_CONSTANT)
    height, width = planes.shape[:2]
    grid = np.mgrid[: height : height / 32, : width : width / 32][::-1].astype(np.float32)
    moved = grid.copy()
    for angle, phase in rng.uniform(0, 2 * np.pi, (6, 2)).tolist():
        cosine, sine = np.float32(np.cos(angle)), np.float32(np.sin(angle))
        wave = np.sin((cosine * moved[0] + sine * moved[1]) * (3 * np.pi / side) + phase) * (0.02 * side)
        moved[0] -= sine * wave
        moved[1] += cosine * wave
    field = moved - grid
    field *= rng.uniform(0.02, 0.06) * side / np.sqrt((field**2).sum(0).mean())
    x, y = (cv.resize(one, (width, height)) for one in field)
    x += np.arange(width, dtype=np.float32)
    y += np.arange(height, dtype=np.float32)[:, None]
    return draw(cv.remap(planes, x, y, cv.INTER_LINEAR), blank())


def blur(planes: Array, plain: Array, rng: Random) -> Array:
    """On bytes, OpenCV's quickest: its weights have 8 bits and end at 3 SD."""
    return cv.GaussianBlur(plain, (0, 0), rng.uniform(0.03, 0.25) * job["size"] / 8)


def occluder(planes: Array, plain: Array, rng: Random) -> Array:
    opacity, wanted, side = planes[..., 1].copy(), rng.uniform(0.2, 0.5), float(max(planes.shape))
    area = cv.sumElems(opacity)[0]
    while True:
        other = posed(job["objects"][rng.integers(len(job["objects"]))], side, rng.uniform(-90, 90))
        cover, angle, near, far, distance = other[..., 1].copy(), rng.uniform(0, 2 * np.pi), 0.0, 2.5 * side, 0.0
        while far - near > 0.25:
            down, right = distance * np.sin(angle), distance * np.cos(angle)
            top, left = (len(opacity) - len(cover)) / 2 + down, (opacity.shape[1] - cover.shape[1]) / 2 + right
            under, over = meeting(opacity.shape, cover.shape, int(top), int(left))
            share = np.einsum("ij,ij", opacity[under], cover[over]) / area
            if abs(share - wanted) < 0.01:
                return draw(other, plain.copy(), down, right)
            near, far = (distance, far) if share > wanted else (near, distance)
            distance = (near + far) / 2
        side *= 1.1


def stencil(planes: Array, plain: Array, rng: Random) -> Array:
    mask = job["stencils"][rng.integers(len(job["stencils"]))]
    under, _ = meeting(mask.shape, planes.shape, *((len(mask) - side) // 2 for side in planes.shape[:2]))
    np.einsum("ij,ij", mask[under].astype(np.float32), planes[..., 1])  # for `hidden`
    return cv.multiply(plain, cv.bitwise_not(mask), scale=1 / 255)


def masks(planes: Array, plain: Array, rng: Random) -> Array:
    image = place(planes, plain, rng)
    spectrum = fft.rfft2(image.astype(np.float32))
    angles = rng.random(spectrum.shape, np.float32) * np.float32(2 * np.pi)
    angles[0, 0] = 0
    turns = cv.merge([np.cos(angles), np.sin(angles)]).view(np.complex64)[..., 0]
    return np.vstack([image, cv.convertScaleAbs(fft.irfft2(spectrum * turns).clip(0))])


def write(name: int, images: Iterable[Array]) -> None:
    with open(job["out"] / f"{name}.raw", "wb") as file:
        for image in images:
            cv.meanStdDev(image)
            file.write(image.data)
        file.flush()
        os.fsync(file.fileno())


def write_object(index: int) -> None:
    planes, rng = job["objects"][index], np.random.default_rng(index)
    plain = draw(planes, blank())
    write(index, (job["operation"](planes, plain, rng) for _ in range(job["draws"])))


def photograph(image: dict[str, Any], annotation: dict[str, Any]) -> Array:
    size = (job["size"],) * 2
    mask = coco_mask.decode(
        coco_mask.merge(coco_mask.frPyObjects(annotation["segmentation"], image["height"], image["width"]))
    )
    cv.moments(cv.resize(mask.T * np.uint8(255), size, interpolation=cv.INTER_AREA))
    pixels: Array = cv.imread(str(job["coco"] / "images" / image["file_name"]), cv.IMREAD_GRAYSCALE)
    return cv.resize(pixels, size, interpolation=cv.INTER_AREA)


def write_photographs(part: int) -> None:
    write(part, (photograph(*pair) for pair in job["annotated"][part::16]))


def each(function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    """Threads, since the passes share their images, and these libraries release Python's lock."""
    with ThreadPoolExecutor(JOBS) as pool:
        return list(pool.map(function, items))


def match_luminance(images: Array) -> list[Array]:
    moments = np.array(each(cv.meanStdDev, images))[..., 0, 0]
    mean, sd = moments.mean(0)
    tables = np.rint((np.arange(256) - moments[:, :1]) / moments[:, 1:] * sd + mean).clip(0, 255).astype(np.uint8)
    return each(lambda i: cv.LUT(images[i], tables[i]), range(len(images)))


def match_histogram(images: Array) -> list[Array]:
    counts = np.mean(each(lambda image: cv.calcHist([image], [0], None, [256], [0, 256]).ravel(), images), 0)
    listed = np.repeat(np.arange(256, dtype=np.uint8), np.rint(counts).astype(int))
    greys = listed[np.rint(np.linspace(0, len(listed) - 1, images[0].size)).astype(int)]

    def ranked(index: int) -> Array:
        shuffled = np.random.default_rng(index).permutation(greys.size)
        result = np.empty_like(greys)
        result[shuffled[np.argsort(images[index].ravel()[shuffled], kind="stable")]] = greys  # a radix sort
        return result

    return each(ranked, range(len(images)))


def match_frequencies(images: Array, by_rings: bool) -> list[Array]:
    size = images.shape[1]
    spectra = each(lambda image: fft.rfft2(image.astype(np.float32)), images)
    amplitudes = each(np.abs, spectra)
    target: Array = sum(amplitudes) / len(images)
    rings = np.rint(np.hypot(np.fft.fftfreq(size, 1 / size)[:, None], np.arange(size // 2 + 1))).astype(int)
    totals = np.bincount(rings.ravel(), target.ravel()) * (np.arange(rings.max() + 1) <= size // 2)

    def inverted(i: int) -> Array:
        own = np.bincount(rings.ravel(), amplitudes[i].ravel()) if by_rings else amplitudes[i]
        gains = (totals / own).astype(np.float32)[rings] if by_rings else target / own
        result, spectra[i], amplitudes[i] = fft.irfft2(spectra[i] * gains), None, None
        return result, cv.minMaxLoc(result)[:2]

    results, ranges = zip(*each(inverted, range(len(images))), strict=True)
    gain = 255 / (np.max(ranges) - np.min(ranges))
    offset = -gain * np.min(ranges)
    return each(lambda result: cv.convertScaleAbs(result, alpha=gain, beta=offset), results)


def measure(index: int) -> list[float]:
    return [*properties(job["images"][index]), *ce_sc(job["images"][index])]


def run_on_set(name: str, folder: Path) -> None:
    shards = [load_file(path)["images"][..., 0] for path in sorted(folder.glob("shards/*"))]
    images = job["images"] = shards[0] if len(shards) == 1 else np.concatenate(shards)
    if name == "measure":
        np.savetxt(job["out"] / "table.csv", parallel(measure, range(len(images)), JOBS))
        return
    matchings = {"luminance": match_luminance, "histogram": match_histogram}
    matched = matchings[name](images) if name in matchings else match_frequencies(images, name != "spectrum")
    each(lambda part: write(part, matched[part::8]), range(8))


def run_on_photographs() -> None:
    coco = json.loads((job["coco"] / "annotations/instances_subset2017.json").read_text())
    images = {image["id"]: image for image in coco["images"]}
    large = [one for one in coco["annotations"] if one["area"] >= 5000 and not one["iscrowd"]]
    job["annotated"] = [(images[one["image_id"]], one) for one in large]
    parallel(write_photographs, range(16), JOBS)


def run_on_objects(operation: Callable[[Array, Array, Random], Array]) -> None:
    job.update(operation=operation, objects=each(load_object, sorted(job["cutouts"].rglob("*.png"))))
    if operation in (place, masks):
        job["scenes"] = each(load_square, sorted((job["coco"] / "images").iterdir())[:32])
    if operation is stencil:
        job["stencils"] = each(load_square, sorted(job["input"].iterdir()))
    parallel(write_object, range(len(job["objects"])), JOBS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    for option in "cutouts", "coco", "input", "out":
        parser.add_argument(f"--{option}", type=Path)
    parser.add_argument("--size", type=int)
    parser.add_argument("--draws", type=int)
    job.update(vars(parser.parse_args()))
    job["out"].mkdir(parents=True)
    cv.setNumThreads(1)
    operations = {operation.__name__: operation for operation in (place, deform, blur, occluder, stencil, masks)}
    start = time.perf_counter()
    if job["name"] in operations:
        run_on_objects(operations[job["name"]])
    elif job["name"] == "photograph":
        run_on_photographs()
    else:
        run_on_set(job["name"], job["input"])
    print(f"{time.perf_counter() - start:.3f}")


if __name__ == "__main__":
    main()
