"""Small studies, with a stand-in for the trainer so that they need no PyTorch."""

import json
import os
from pathlib import Path

from run_support import cornet_z_weights
from safetensors.numpy import save_file

from recipes import contents, save_objects, save_scenes, write_recipe

CONDITIONS = {"control": [], "blobs": [{"blobs": {"hidden": 0.4, "radius": [5, 15]}}]}

# It logs its arguments, waits while the file hold-SEED is there, and gives that seed's ready-made weights.
TRAINER = """
import argparse, json, pathlib, shutil, time
parser = argparse.ArgumentParser()
parser.add_argument("set")
parser.add_argument("-o", "--output")
for name in "model weights seed regimen program threads cycles batch-size".split():
    parser.add_argument("--" + name)
args, here = parser.parse_args(), pathlib.Path(__file__).parent
with open(here / "calls", "a") as calls:
    print(json.dumps(vars(args)), file=calls)
while (here / f"hold-{args.seed}").exists():
    time.sleep(0.02)
pathlib.Path(shutil.copy(here / f"{args.seed}.safetensors", args.output + ".partial")).replace(args.output)
"""


class Trainer:
    def __init__(self, folder):
        self.folder = folder / "stimkiln"
        self.folder.mkdir(parents=True)
        (self.folder / "__init__.py").touch()
        (self.folder / "calls").touch()
        (self.folder / "train.py").write_text(TRAINER)
        for seed in (1, 2, 3):
            save_file(cornet_z_weights(seed), self.folder / f"{seed}.safetensors")
        self.env = {"PYTHONPATH": str(folder)}

    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]


def write_study(folder, **keys):
    """Its recipe has three shards: of stimuli, of opacities and of masks."""
    if not (folder / "objects").exists():
        save_objects(folder / "objects")
        save_scenes(folder / "scenes", 2)
        write_recipe(folder, CONDITIONS, scenes={"from": "scenes"}, masks={"count": 2})
    study = {"sets": {"test": "recipe.yaml"}, "models": ["cornet_z"], "weights": "random"} | keys
    (folder / "study.yaml").write_text(json.dumps(study, indent=1))
    return folder / "study.yaml"


def tuning_set(folder):
    """A recipe with other objects than those of `write_study`."""
    save_objects(folder / "others", colour=True)
    return {"extends": "recipe.yaml", "objects": {"from": "others"}}


def stamps(folder):
    """When each set, checkpoint, run and report was written."""
    files = [*folder.glob("sets/*/set.json"), *folder.glob("runs/*/*/run.json"), *folder.glob("report/index.html")]
    found = {path.parent: path for path in files} | {path: path for path in folder.glob("weights/*.safetensors")}
    return {os.path.relpath(name, folder): path.stat().st_mtime_ns for name, path in found.items()}


def changed(before, folder):
    return {name for name, stamp in stamps(folder).items() if before.get(name) != stamp}


def assert_same_results(first: Path, second: Path):
    assert contents(first / "sets") == contents(second / "sets")
    tables = [{path.name: path.read_bytes() for path in folder.glob("report/*.csv")} for folder in (first, second)]
    assert "accuracy.csv" in tables[0] and tables[0] == tables[1]
