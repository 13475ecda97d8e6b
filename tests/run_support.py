"""Small packed sets, and runs over them."""

import csv
import json
import zlib

import numpy as np
from PIL import Image
from safetensors.numpy import load_file
from support import run

CATEGORIES = ("ant", "bee", "cow")


def picture(name, category, size=(48, 40), channels=3):
    """Noise that follows from the name, over stripes that follow from the category."""
    random = np.random.default_rng(zlib.crc32(name.encode()))
    y, x = np.mgrid[: size[1], : size[0]]
    angle = zlib.crc32(category.encode()) % 7
    stripes = 50 * np.sin(0.6 * (x * np.cos(angle) + y * np.sin(angle)) + random.uniform(0, 6))
    pixels = 128 + stripes[..., None] + random.uniform(-70, 70, (*x.shape, channels))
    return Image.fromarray(pixels.astype(np.uint8).squeeze())


def design(objects=3, categories=CATEGORIES, conditions=("control", "noisy"), prefix="", **options):
    """Rows for `pack_rows`: every object in every condition."""
    return [
        {
            "category": category,
            "condition": condition,
            "object": f"{prefix}{category}{number}",
            "source": f"{prefix}{category}{number}.jpg",
            "image": picture(f"{prefix}{category}{number}{condition}", category, **options),
        }
        for condition in conditions
        for category in categories
        for number in range(objects)
    ]


def write_csv(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def pack_rows(folder, rows):
    images = folder.with_name(folder.name + "_images")
    images.mkdir(parents=True, exist_ok=True)
    table = [row | {"path": f"{number}.png"} for number, row in enumerate(rows)]
    for row in table:
        row.pop("image").save(images / row["path"])
    run("pack", write_csv(images / "table.csv", table), "-o", folder)
    return folder


def evaluate(stimuli, output, *options, weights="random:1", model="cornet_z", **run_options):
    return run("eval", stimuli, "--model", model, "--weights", weights, "-o", output, *options, **run_options)


def logits_of(folder):
    return load_file(folder / "outputs.safetensors")["logits"]


def index_of(folder, name="run.json"):
    return json.loads((folder / name).read_text())


def reference_readout(training, labels, test, least_sd=0.1):
    """The classifier of docs/evaluation.md in scikit-learn, and its scores."""
    from sklearn.linear_model import RidgeClassifierCV  # slow to import

    mean, sd = training.mean(axis=0), training.std(axis=0)
    sd = np.maximum(sd, least_sd * sd.mean())
    ridge = RidgeClassifierCV(np.logspace(-1, 6, 15), class_weight="balanced").fit((training - mean) / sd, labels)
    return ridge, ridge.decision_function((test - mean) / sd)


def cornet_z_weights(seed=0):
    """With a head that passes the features on as they are, so that `--readout none` shows them."""
    random = np.random.default_rng(seed)
    tensors = {"decoder.linear.weight": np.eye(512), "decoder.linear.bias": np.zeros(512)}
    for area, inputs, outputs, side in [("V1", 3, 64, 7), ("V2", 64, 128, 3), ("V4", 128, 256, 3), ("IT", 256, 512, 3)]:
        tensors[f"{area}.conv.weight"] = random.normal(0, (inputs * side**2) ** -0.5, (outputs, inputs, side, side))
        tensors[f"{area}.conv.bias"] = np.full(outputs, 0.1)
    return {name: values.astype(np.float32) for name, values in tensors.items()}
