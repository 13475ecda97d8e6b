"""Converts the dataset.h5 of Kar et al. (2019): python -m stimkiln.kar2019 dataset.h5 -o DIR. It needs h5py and Pillow.

The file has the images, and for each its category, the monkeys' I1 and its solution time. It has no recordings.
"""

import argparse
import csv
import tempfile
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from stimkiln.program import InputError, StrPath, call

CATEGORIES = ("bear", "elephant", "person", "car", "dog", "apple", "chair", "plane", "bird", "zebra")


def _column(file: h5py.File, name: str, count: int) -> NDArray[np.float64]:
    if name not in file or file[name].size != count:
        raise InputError(f"{file.filename} needs a dataset '{name}' with a value for each of its {count} images")
    return np.asarray(file[name], np.float64).ravel()


def _gain(images: h5py.Dataset) -> int:
    """MATLAB keeps images as doubles from 0 to 1 or from 0 to 255, and the file does not say which."""
    ranges = np.array([(image.min(), image.max()) for image in images])
    if not (ranges.min() >= 0 and ranges.max() <= 255):
        raise InputError(f"{images.file.filename} has pixels that are not between 0 and 255")
    return 255 if ranges.max() <= 1 else 1


def _write_table(path: Path, /, **columns: list[str]) -> None:
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])


def _cells(values: NDArray[np.float64]) -> list[str]:
    return [str(value) if np.isfinite(value) else "" for value in values]


def _convert(file: h5py.File, folder: Path, program: StrPath) -> None:
    images = file.get("images")
    # MATLAB's rows x columns x channels x images arrives with its axes reversed.
    if not isinstance(images, h5py.Dataset) or images.ndim != 4 or images.shape[1] != 3 or not images.size:
        raise InputError(f"{file.filename} needs a dataset 'images' that MATLAB shows as rows x columns x 3 x images")
    numbers, i1, ost = (_column(file, name, len(images)) for name in ("obj", "i1", "ost"))
    if not np.isin(numbers, np.arange(len(CATEGORIES)) + 1).all():
        raise InputError(f"{file.filename} has an 'obj' that is not a whole number from 1 to {len(CATEGORIES)}")
    names = [f"image{number + 1:04}" for number in range(len(images))]
    categories = [CATEGORIES[int(number) - 1] for number in numbers]
    gain = _gain(images)
    with tempfile.TemporaryDirectory() as scratch:
        paths = [f"{name}.png" for name in names]
        for path, image in zip(paths, images, strict=True):
            Image.fromarray(np.rint(gain * image.T).astype(np.uint8)).save(Path(scratch, path), compress_level=0)
        table = Path(scratch, "kar2019.csv")
        _write_table(table, path=paths, id=names, object=names, category=categories, condition=["control"] * len(names))
        call("pack", table, "-o", folder / "set", program=program)
    _write_table(folder / "i1.csv", image=names, category=categories, i1=_cells(i1))
    _write_table(folder / "solution_times.csv", image=names, category=categories, ost_ms=_cells(ost))


def convert(dataset: StrPath, folder: StrPath, program: StrPath = "stimkiln") -> None:
    """Writes `set`, `i1.csv` and `solution_times.csv` in a folder that is new or empty. Images count from 1."""
    folder = Path(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is there already, and is not an empty folder. Choose another")
    try:
        file = h5py.File(dataset, "r")
    except OSError as cause:
        raise InputError(f"cannot read {dataset} as HDF5: {cause}") from cause
    with file:
        _convert(file, folder, program)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m stimkiln.kar2019", description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--program", default="stimkiln", help="the path of stimkiln, if it is not on the PATH")
    args = parser.parse_args()
    try:
        convert(args.dataset, args.output, args.program)
    except (InputError, OSError) as error:
        parser.exit(2 if isinstance(error, InputError) else 1, f"stimkiln.kar2019: {error}\n")


if __name__ == "__main__":
    main()
