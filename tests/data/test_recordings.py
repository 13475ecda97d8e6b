"""132 neurons of macaque IT (Zhang et al. 2011), against values from NumPy, SciPy and scikit-learn.

Trial means are kept as floats, which are good to 6e-8. The tolerances allow for what each analysis makes of that, and
are explained in docs/neural.md.
"""

import numpy as np
import pytest
from neural_support import numbers, save_labelled, tidy_lines, write_lines
from numpy.testing import assert_allclose, assert_array_equal
from support import SHARED, read_csv, run

DATA = SHARED / "data/neural"
POSITIONS = ["upper", "middle", "lower"]
OBJECTS = ["car", "couch", "face", "flower", "guitar", "hand", "kiwi"]
STARTS_MS = np.arange(-100, 300, 10)
IMAGES = {
    "image": [f"{position}_{name}" for position in POSITIONS for name in OBJECTS],
    "category": OBJECTS * 3,
    "fold": np.repeat(POSITIONS, 7),
}


@pytest.fixture(scope="module")
def spikes():
    """[sites, images, repetitions, bins]"""
    counts = np.full((132, 21, 20, 40), np.nan)
    for place, position in enumerate(POSITIONS):
        for line in (DATA / f"spikes_{position}.csv").read_text().splitlines()[1:]:
            site, name, repetition, *bins = line.split(",")
            counts[int(site) - 1, 7 * place + OBJECTS.index(name), int(repetition) - 1] = bins
    return counts[:, :, :19]


@pytest.fixture(scope="module")
def reports(spikes, tmp_path_factory):
    """At the level 1 from a tidy table, and at 0.5 from safetensors."""
    folder = tmp_path_factory.mktemp("zhang")
    table = write_lines(folder / "spikes.csv", tidy_lines(spikes, (STARTS_MS + 5).tolist(), **IMAGES))
    tensors = save_labelled(folder / "spikes.safetensors", {"rate": spikes, "time_ms": STARTS_MS + 5}, **IMAGES)
    for level, recordings in [("1", table), ("0.5", tensors)]:
        run("neural", recordings, "--level", level, "--splits", 1, "-o", folder / level)
    return folder


def agree(ours, expected, atol=0, rtol=0):
    assert_allclose(ours, expected, atol=atol, rtol=rtol)
    print("largest difference", np.nanmax(np.abs(ours - expected) / (np.abs(expected) if rtol else 1)))


def test_site_measures(reports):
    ours, expected = read_csv(reports / "1/sites.csv"), read_csv(DATA / "expected_sites.csv")
    measures = ("visual_drive", "split_spearman", "reliability", "selectivity")
    agree(numbers(ours, *measures), numbers(expected, *measures), atol=1e-7)
    assert_array_equal(numbers(ours, "onset_ms", "peak_ms"), numbers(expected, "onset_ms", "peak_ms"))


def test_svm_scores_and_i1(reports):
    ours, scores = read_csv(reports / "1/decoding.csv"), read_csv(DATA / "expected_svm_scores.csv")
    assert [(float(row["time_ms"]) - 5, row["image"]) for row in ours] == [
        (float(row["bin_start_ms"]), f"{row['position']}_{row['object']}") for row in scores
    ]
    columns = [f"score_{name}" for name in OBJECTS]
    agree(numbers(ours, *columns), numbers(scores, *columns), atol=5e-6)
    expected = numbers(read_csv(DATA / "expected_i1.csv"), "hit_rate", "i1_paper")
    agree(numbers(ours, "hit_rate", "i1"), expected, atol=5e-6)


@pytest.mark.parametrize("level", ["0.5", "1"])
def test_solution_times(reports, level):
    expected = [row for row in read_csv(DATA / "expected_ost.csv") if row["threshold"] == level]
    ours = read_csv(reports / level / "solution_times.csv")
    assert [row["image"] for row in ours] == [f"{row['position']}_{row['object']}" for row in expected]
    agree(numbers(ours, "ost_ms"), numbers(expected, "ost_ms"), atol=1e-3)


def predict(folder, rate, features, images, *options):
    recordings = save_labelled(folder / "sites.safetensors", {"rate": rate[..., None]}, time_ms=[150], **images)
    layer = save_labelled(folder / "layer.safetensors", {"features": features}, image=images["image"])
    run("neural", recordings, "--features", layer, "-o", folder / "out", *options)
    return folder / "out"


def test_pls(spikes, tmp_path):
    counts = spikes[..., 20:30].sum(3)
    out = predict(tmp_path, counts[66:], counts[:66].mean(2).T, IMAGES, "--pls-components", 5)
    tested_on_middle = [row for row in read_csv(out / "predictivity_sites.csv") if row["half"] == "1"]
    expected = read_csv(DATA / "expected_pls.csv")
    agree(
        numbers(tested_on_middle, "r", "site_reliability", "model_reliability"),
        numbers(expected, "r", "neural_reliability", "model_reliability"),
        atol=1e-5,
    )
    agree(numbers(tested_on_middle, "predictivity"), numbers(expected, "predictivity"), rtol=1e-4)


def test_pca(spikes, tmp_path):
    """The 399 trials are the units' values for the images of one fold."""
    trials = spikes[..., 20:30].sum(3).reshape(132, 399).T
    images = {"image": np.arange(403), "category": np.arange(403) % 2, "fold": np.arange(403) // 399}
    out = predict(tmp_path, np.arange(403.0).reshape(1, 403, 1), np.vstack([trials, trials[:4]]), images)
    ours = [row for row in read_csv(out / "components.csv") if row["half"] == "1"][:20]
    expected = read_csv(DATA / "expected_pca.csv")
    agree(numbers(ours, "variance", "fraction"), numbers(expected, "variance", "fraction"), rtol=2e-8)
