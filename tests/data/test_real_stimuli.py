"""Placing real objects, and matching real photographs."""

import shutil

import numpy as np
import pytest
import shine
from PIL import Image
from support import SHARED, read_images, run

from recipes import build, save

SIZE = 128


@pytest.fixture(scope="module")
def photographs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photographs")
    (folder / "in/any").mkdir(parents=True)
    for path in sorted((SHARED / "data/coco/images").iterdir())[:48]:
        shutil.copy(path, folder / "in/any")
    objects = {"from": [{"photographs": "in"}], "equalise": "none"}
    return folder, build(folder, {"control": ["photograph"]}, objects=objects)[1][..., 0]


def matched(folder, kind):
    run("match", folder / "set", "--equal", kind, "-o", folder / kind)
    return read_images(folder / kind)[1][..., 0]


def spread(values):
    """How far the images' values are from their mean, as a share of it."""
    return np.abs(values - values.mean(0)).sum() / values.sum()


def test_histograms_are_equal(photographs):
    folder, before = photographs
    assert (np.sort(matched(folder, "histogram").reshape(len(before), -1)) == shine.sorted_greys(before)).all()


def test_spectra_are_equal_but_for_rounding(photographs):
    folder, before = photographs
    amplitudes = np.abs(np.fft.fft2(matched(folder, "spectrum")))
    assert spread(np.abs(np.fft.fft2(before))) > 0.4 and spread(amplitudes) < 0.05
    # Rounding to bytes adds noise of variance 1/12, half of which lies along each frequency's phase.
    assert (amplitudes - amplitudes.mean(0)).std() == pytest.approx(SIZE / np.sqrt(24), 0.03)


def test_rings_are_equal_but_for_rounding(photographs):
    folder, before = photographs
    images = matched(folder, "spatial_frequency")
    totals = np.array([shine.ring_totals(one)[: SIZE // 2 + 1] for one in np.abs(np.fft.fft2(images))])
    counts = shine.ring_totals(np.ones((SIZE, SIZE)))[: SIZE // 2 + 1]
    # On average, no frequency of a ring is off by more than the noise that rounding puts in one.
    assert (np.abs(totals - totals.mean(0)) / counts)[:, 4:].max() < SIZE / np.sqrt(12)
    assert np.abs(totals / totals.mean(0) - 1)[:, :4].max() < 0.002
    assert np.abs(images - shine.frequencies(before, True)).mean() < 1e-3


def moments(opacity):
    """The area, the centre of mass, and the second and third moments about it, as complex numbers with y up."""
    y, x = np.nonzero(opacity)
    points, weights = x + 0.5 - len(opacity) / 2 + 1j * (len(opacity) / 2 - y - 0.5), opacity[y, x] / 255
    centre = np.average(points, weights=weights)
    return weights.sum(), centre, [np.average((points - centre) ** n, weights=weights) for n in (2, 3)]


def test_real_outlines_lie_as_their_rows_say(tmp_path):
    for path in (SHARED / "data/maniquet/objects").rglob("*.png"):
        opacity = np.array(Image.open(path))[..., -1]
        save(tmp_path / "objects/any" / path.name, np.dstack([np.full_like(opacity, 255), opacity]), compress_level=1)
    view = {"place": {"x_deg": [-2, 2], "y_deg": [-2, 2], "size_deg": [2, 6], "rotation_deg": [-180, 180]}}
    keys = {"canvas": {"size": 256, "degrees": 8, "background": 0}, "objects": {"size": 160, "equalise": "none"}}
    rows, images = build(tmp_path, {"control": [], "view": [view]}, draws={"view": 5}, **keys)
    errors = []
    for index, row in enumerate(rows):
        if index % 6 == 0:
            own_area, own_centre, own = moments(images[index, ..., 0])
            continue
        area, centre, turned = moments(images[index, ..., 0])
        x, y, size, rotation = (float(row[f"{name}_deg"]) for name in ("x", "y", "size", "rotation"))
        scale, turn = np.sqrt(area / own_area), np.exp(1j * np.radians(rotation))
        which = int(abs(own[1]) ** (1 / 3) > abs(own[0]) ** (1 / 2))  # a round object has no long axis
        angle = np.angle(turned[which] / own[which] / turn ** (2 + which), deg=True) / (2 + which)
        errors.append([centre - scale * turn * own_centre - 32 * (x + 1j * y), 160 * scale - 32 * size, angle])
    worst = np.abs(errors).max(0)
    print("worst errors of position (px), size (px) and angle (degrees):", worst)
    assert len(errors) == 400 and (worst < [0.1, 0.2, 0.3]).all()
