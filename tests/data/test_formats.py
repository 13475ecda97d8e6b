"""Every kind of PNG and JPEG, against Pillow's decoding of it."""

import csv
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from support import PROGRAM, SHARED, read_csv, run

DATA = SHARED / "data/formats"
EXPECTED = {row["file"]: row for row in read_csv(DATA / "expected.csv")}


def decode(path):
    """Its colour as RGB, and its alpha."""
    output = subprocess.run([Path(PROGRAM).parent / "tests/data/decode", path], stdout=subprocess.PIPE, check=True)
    shape, pixels = output.stdout.split(b"\n", 1)
    image = np.frombuffer(pixels, np.uint8).reshape(*map(int, shape.split()))
    channels = image.shape[2]
    alpha = image[..., -1] if channels % 2 == 0 else np.full(image.shape[:2], 255)
    return image[..., [0, 1, 2] if channels >= 3 else [0, 0, 0]], alpha


def test_every_file_has_expected_values():
    assert {str(path.relative_to(DATA)) for path in DATA.glob("*/*.*g")} == set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_size_pixels_and_alpha(name):
    expected, (rgb, alpha) = EXPECTED[name], decode(DATA / name)
    assert alpha.shape == (int(expected["height"]), int(expected["width"]))
    grey = np.asarray(Image.fromarray(rgb).convert("L"))
    assert grey.mean() == pytest.approx(float(expected["mean_grey"]), abs=0.001 if name.endswith(".png") else 0.1)
    assert alpha.mean() / 255 == pytest.approx(float(expected["mean_alpha"]), abs=1e-4)
    assert (alpha >= 128).mean() == pytest.approx(float(expected["alpha_coverage"]), abs=1e-4)
    # A mean would not show a wrong turn or swapped rows.
    image = ImageOps.exif_transpose(Image.open(DATA / name))
    pixels = np.atleast_3d(
        np.asarray(image) >> 8 if image.mode == "I;16" else np.asarray(image.convert("RGBA"))[..., :3]
    )
    assert np.abs(rgb.astype(int) - pixels).max() <= (0 if name.endswith(".png") else 2)


def test_the_shortcut_for_grey_gives_the_same_means():
    for row, name in zip(
        csv.DictReader(run("measure", *EXPECTED, cwd=DATA).stdout.splitlines()), EXPECTED, strict=True
    ):
        # It takes a JPEG's own luma, which the clipping of red, green and blue has not moved.
        tolerance = 0.001 if name.endswith(".png") else 0.2
        assert float(row["mean"]) == pytest.approx(float(EXPECTED[name]["mean_grey"]), abs=tolerance), name
