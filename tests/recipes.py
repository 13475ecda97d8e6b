"""Small objects, scenes and recipes for tests."""

import json

import numpy as np
from PIL import Image
from scipy import ndimage
from support import read_images, refusal, run


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels.astype(np.uint8)).save(path, **options)


def texture(shape, seed, blur=1.5, least=20, most=230):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), [blur, blur, 0][: len(shape)])
    return np.rint(least + (most - least) * (noise - noise.min()) / np.ptp(noise)).astype(np.uint8)


def ellipse(height, width):
    y, x = np.mgrid[:height, :width]
    return 255 * (np.hypot((y + 0.5) / height - 0.5, (x + 0.5) / width - 0.5) <= 0.5)


def save_objects(folder, categories=("cat", "dog"), each=2, colour=False):
    for c, category in enumerate(categories):
        for n in range(each):
            shape = (90 + 7 * n, 120 - 9 * c)
            pixels = texture((*shape, 3) if colour else shape, 10 * c + n, least=10 + 30 * n, most=150 + 50 * c)
            save(folder / category / f"{category}{n + 1}.png", np.dstack([pixels, ellipse(*shape)]))


def save_scenes(folder, count=4):
    """Each has more of its area textured than the last."""
    for n in range(count):
        scene = texture((240, 320), 100 + n, blur=40, least=100, most=140)
        rows = 10 + 230 * n // (count - 1)
        scene[:rows] = texture((rows, 320), n, blur=1, least=40, most=200)
        save(folder / f"scene{n}.png", scene)


def write_recipe(folder, conditions, objects=None, **keys):
    """JSON is YAML too."""
    recipe = {
        "canvas": {"size": 128},
        "objects": {"from": [{"cutouts": "objects"}], "size": 64} | (objects or {}),
        "conditions": conditions,
    } | keys
    (folder / "recipe.yaml").write_text(json.dumps(recipe, indent=1))
    return folder / "recipe.yaml"


def build(folder, conditions, *arguments, **keys):
    """The rows and images of the set that it writes to folder/set."""
    run("build", write_recipe(folder, conditions, **keys), "-o", folder / "set", *arguments)
    return read_images(folder / "set")


def refused(folder, conditions, **keys):
    return refusal("build", write_recipe(folder, conditions, **keys), "-o", folder / "set")


def opacities(folder):
    return read_images(folder / "set", "objects.csv")[1][..., 0]


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def radii(size):
    """Each frequency's distance from zero, on a circle and on a square."""
    f = np.abs(np.fft.fftfreq(size, 1 / size).round())
    return np.hypot(f[:, None], f), np.maximum(f[:, None], f)
