"""The published recipe on the authors' objects, against measurements of their 1,360 images."""

import csv
import shutil

import numpy as np
import pytest
from PIL import Image
from scipy import fft
from support import ROOT, SHARED, instruction_sets, read_csv, read_images, run

from recipes import radii, save

DATA = SHARED / "data/maniquet"
SCENES = SHARED / "data/coco/images"
PUBLISHED = {row["condition"]: row for row in read_csv(DATA / "published_stats.csv")}
NEEDS_NO_SCENE = [name for name in PUBLISHED if name.startswith(("occlusion", "scrambling"))]


class Built:
    def __init__(self, folder, recipe):
        sources = ["--set", f"objects.from={DATA}/objects", "--set", f"scenes.from={SCENES}"]
        run("build", ROOT / "recipes" / recipe, "-o", folder, *sources)
        self.folder = folder
        self.rows, self.images = read_images(folder)

    def of(self, condition):
        chosen = [i for i, row in enumerate(self.rows) if row["condition"] == condition]
        return [self.rows[i] for i in chosen], self.images[chosen, ..., 0]


def built(factory, recipe):
    result = Built(factory.mktemp("built") / "set", recipe)
    yield result
    shutil.rmtree(result.folder)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    yield from built(tmp_path_factory, "maniquet2025-published.yaml")


@pytest.fixture(scope="module")
def described(tmp_path_factory):
    yield from built(tmp_path_factory, "maniquet2025.yaml")


def test_1360_stimuli_under_the_authors_names(published):
    assert published.images.shape == (1360, 700, 700, 1)
    assert [row["condition"] for row in published.rows[:17]] == list(PUBLISHED)


def test_the_objects_keep_the_pixels_that_people_saw(published):
    objects, opacities = read_images(published.folder, "objects.csv")
    for row, opacity, image in zip(objects, opacities[..., 0], published.of("control")[1], strict=True):
        theirs = np.array(Image.open(DATA / "objects" / row["source"]))
        assert np.array_equal(image[opacity > 0], theirs[theirs[..., 1] > 0, 0]), row["source"]


@pytest.mark.parametrize("condition", NEEDS_NO_SCENE)
def test_statistics_agree_within_sampling_error(published, condition):
    rows, images = published.of(condition)
    ours = {
        "mean": images.mean((1, 2)),
        "sd": np.array([image.std() for image in images]),
        "black_px": (images == 0).sum((1, 2)),
        "hidden_pct": np.array([100 * float(row["hidden"]) for row in rows]),
    }
    for name, values in ours.items():
        if not (text := PUBLISHED[condition][name]):
            continue
        # Both are means of 80, and theirs is rounded. Three standard errors allow for the 54 comparisons.
        error = values.std(ddof=1) * np.sqrt(2 / 80)
        rounding = 0.5 * 10 ** -len(text.partition(".")[2])
        print(
            f"{condition} {name}: {values.mean():.2f} against {text}, z = {(values.mean() - float(text)) / error:.1f}"
        )
        assert abs(values.mean() - float(text)) <= 3 * error + rounding, name


@pytest.mark.parametrize("condition", ["scrambling_highpass", "scrambling_lowpass"])
def test_phase_coherence_agrees(published, condition):
    pairs = zip(published.of(condition)[1], published.of("control")[1], strict=True)
    cosines = np.mean([np.cos(np.angle(fft.fft2(a) * fft.fft2(b).conj())).astype(np.float32) for a, b in pairs], 0)
    circle, square = radii(700)
    for row in read_csv(DATA / "phase_coherence.csv"):
        if row["condition"] == condition:
            ring = (square if row["ring_type"] == "square" else circle.round()) == int(row["cycles_per_image"])
            # A random cosine has a variance of 1/2, and half of a ring mirrors the other half.
            error = np.sqrt(2 * 0.5 / (80 * ring.sum() / 2))
            expected = float(row["coherence_with_object"])
            assert cosines[ring].mean() == pytest.approx(expected, abs=3 * error if expected < 0.9 else 0.01), row


def measure(*paths, isa=""):
    return list(csv.DictReader(run("measure", *paths, env={"STIMKILN_ISA": isa}).stdout.splitlines()))


@pytest.mark.parametrize("isa", instruction_sets())
def test_ce_and_sc_match_the_authors_program(isa):
    textured = [row for row in read_csv(DATA / "lgn/values.csv") if not row["file"].startswith("control")]
    assert len(textured) == 5
    for theirs, ours in zip(textured, measure(*(DATA / "lgn" / row["file"] for row in textured), isa=isa), strict=True):
        assert (float(ours["ce"]), float(ours["sc"])) == pytest.approx((float(theirs["CE"]), float(theirs["SC"])), 1e-4)


@pytest.mark.parametrize("recipe", ["published", "described"])
def test_heavy_clutter_has_the_higher_sc(request, recipe, tmp_path):
    coherence = {}
    for level in ("light", "heavy"):
        for n, image in enumerate(request.getfixturevalue(recipe).of(f"clutter_{level}")[1]):
            save(tmp_path / level / f"{n}.png", image, compress_level=0)
        coherence[level] = np.array([float(row["sc"]) for row in measure(*(tmp_path / level).iterdir())])
        print(level, coherence[level].mean(), coherence[level].min(), coherence[level].max())
    assert np.median(coherence["heavy"]) > np.quantile(coherence["light"], 0.75)


def test_published_clutter_has_the_published_mean_and_contrast(published):
    for condition in ("clutter_light", "clutter_heavy"):
        rows, _ = published.of(condition)
        for name in ("mean", "sd"):
            assert np.mean([float(row[name]) for row in rows]) == pytest.approx(
                float(PUBLISHED[condition][name]), abs=2.5
            )


def test_default_stimuli_keep_the_controls_luminance(described):
    means = {name: np.array([float(row["mean"]) for row in described.of(name)[0]]) for name in list(PUBLISHED)[:5]}
    for name in ("scrambling_highpass", "scrambling_lowpass"):
        assert np.abs(means[name] - means["control"]).max() < 0.1
    for name in ("clutter_light", "clutter_heavy"):
        assert means[name].mean() == pytest.approx(means["control"].mean(), abs=0.5)


def test_masks_keep_their_scenes_spectra(described):
    rings = radii(700)[0].round().astype(int).ravel()

    def profile(image):
        return np.sqrt(np.bincount(rings, np.abs(fft.fft2(image)).ravel() ** 2)[1:200])

    for row, mask in zip(*read_images(described.folder, "masks.csv"), strict=True):
        scene = np.array(Image.open(SCENES / row["scene"]).convert("L").resize((700, 700), Image.BILINEAR))
        rounding = 700 * np.sqrt(np.bincount(rings)[1:200] / 12)
        expected = np.hypot(profile(scene) * mask.std() / scene.std(), rounding)
        assert np.abs(profile(mask[..., 0]) / expected - 1).max() < 0.05
        assert (mask.mean(), mask.std()) == pytest.approx((100, 35), abs=0.5)
