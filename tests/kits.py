"""Small sets exported as experiments."""

import json

from support import read_csv, run

from recipes import build, save_objects, save_scenes

CONDITIONS = {"control": [], "blobs": [{"blobs": {"hidden": 0.4, "radius": [4, 9]}}]}


def build_set(folder, categories=("cat", "dog"), each=3, conditions=CONDITIONS, **keys):
    save_objects(folder / "objects", categories, each)
    save_scenes(folder / "scenes", 2)
    build(folder, conditions, **{"scenes": {"from": "scenes"}, "masks": {"count": 3}} | keys)
    return folder / "set"


def export(stimuli, folder, to, *options, status=0, **block):
    """Gives the program's messages."""
    settings = ["--set", "experiment=" + json.dumps(block)]
    return run("export", stimuli, "--to", to, "-o", folder, *settings, *options, status=status).stderr


def read_lists(folder):
    return [read_csv(path) for path in sorted(folder.glob("lists/*.csv"))]


def accuracies(report, observer):
    """From each condition and masking to its trials and accuracy."""
    rows = [row for row in read_csv(report / "accuracy.csv") if row["observer"] == observer]
    return {(row["condition"], row["masking"]): (int(row["n"]), float(row["accuracy"])) for row in rows}
