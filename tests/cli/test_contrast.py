import csv

import numpy as np
import pytest
from scipy import ndimage
from support import instruction_sets, run

from recipes import save, texture

THRESHOLDS = (2.9887323944e-2, 6.1356126947e-3, 1.5922919864e-3, 4.6365043338e-4, 1.3177221815e-4, 3.6467277531e-5)


def response_map(image, scales):
    """The definition, step by step, in double precision."""
    result = np.zeros_like(image)
    for s in scales:
        x = np.arange(-3 * s, 3 * s + 1.0)
        kernel = (x**2 / s**4 - 1 / s**2) * np.exp(-(x**2) / (2 * s**2))
        kernel -= kernel.mean()
        kernel /= (x**2 * kernel).sum() / 2
        energy = np.hypot(*(ndimage.correlate1d(image, kernel, axis, mode="nearest") for axis in (0, 1)))
        window = np.exp(-((np.arange(3 * s) - (3 * s - 1) / 2) ** 2) / (2 * s**2))
        moments = np.stack([energy, energy**2])
        for axis in (1, 2):
            moments = ndimage.correlate1d(moments, window / window.sum(), axis, mode="nearest", origin=s % 2 - 1)
        variation = np.sqrt(moments[1] - moments[0] ** 2) / moments[0]
        response = energy * energy.max() / (energy + energy.max() * variation)
        response -= np.interp(s, 2 ** np.arange(6), THRESHOLDS)
        result = np.where(response > 1e-7, response, result)
    return result


def measure(path, isa=""):
    row = next(csv.DictReader(run("measure", path, env={"STIMKILN_ISA": isa}).stdout.splitlines()))
    return float(row["ce"]), float(row["sc"])


@pytest.mark.parametrize("shape", [(640, 601), (97, 530), (33, 18)])
def test_ce_and_sc_follow_their_definition_on_every_instruction_set(tmp_path, shape):
    pixels = texture(shape, 1, blur=2) // 2 + texture(shape, 2, blur=9) // 2
    save(tmp_path / "a.png", pixels)
    y, x = np.indices(shape)
    degrees = np.degrees(np.arctan(0.00035 * np.hypot(y + 1 - (shape[0] + 1) // 2, x + 1 - (shape[1] + 1) // 2)))
    wide = response_map(pixels / pixels.max(), (32, 16, 8, 4))[degrees < 5]
    narrow = response_map(pixels / pixels.max(), (24, 12, 6, 3))[degrees < 1.5]
    for isa in instruction_sets():
        assert measure(tmp_path / "a.png", isa) == pytest.approx((narrow.mean(), wide.mean() / wide.std(ddof=1)), 2e-4)


def test_even_areas_add_no_rounding_noise(tmp_path):
    # The peak is in a corner, out of the fields' reach. Without a floor, noise in the even field would pass for edges.
    pixels = np.full((900, 900), 101)
    pixels[:20, :20] = texture((20, 20), 1)
    save(tmp_path / "a.png", pixels)
    for isa in instruction_sets():
        assert measure(tmp_path / "a.png", isa) == (0, 0)
