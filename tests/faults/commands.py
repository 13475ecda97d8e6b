"""Every command that writes, on tiny inputs. Most have two variants, 1 and 2, with different results."""

import os
import shutil
from dataclasses import dataclass

import numpy as np
from PIL import Image
from run_support import cornet_z_weights, write_csv
from safetensors.numpy import save_file
from support import ROOT, read_csv, run

from bench.neural_simulation import Design, simulate

FIXTURE = ROOT / "tests/fixtures/format-1"
READERS = {"info", "verify", "ops", "models", "help"}
COMPOSITES = {"demo"}  # it calls run and preview


@dataclass(frozen=True)
class Command:
    """In `line`, {i} is the folder of inputs, {v} the variant and {o} the output, which otherwise follows -o."""

    line: str
    output: str = "out"
    parts: int = 1
    resumes: bool = False  # it may keep finished work after a failure
    replaces: bool = True

    def steps(self, inputs, variant, output):
        words = [word.format(i=inputs, v=variant, o=output) for word in self.line.split()]
        words += [] if "{o}" in self.line else ["-o", str(output)]
        return [words + ["--part", f"{part}/{self.parts}"] * (self.parts > 1) for part in range(self.parts)]


EVAL = "eval {i}/pair --model cornet_z --device cpu --readout none --weights {i}/weights{v}.safetensors"
COMMANDS = {
    "build": Command("build {i}/recipe.yaml --set seed={v}", resumes=True),
    "build-parts": Command("build {i}/recipe.yaml --set seed={v}", parts=2, resumes=True),
    "preview": Command("preview {i}/recipe.yaml --objects {v}", "out.png"),
    "pack": Command("pack {i}/table{v}.csv"),
    "match": Command("match {i}/set1 --equal luminance --mean 10{v}"),
    "measure": Command("measure {i}/set{v}", "out.csv"),
    "export-png": Command("export {i}/set{v} --to png"),
    "export-webdataset": Command("export {i}/set{v} --to webdataset"),
    "export-jspsych": Command("export {i}/set{v} --to jspsych"),
    "export-psychopy": Command("export {i}/set{v} --to psychopy"),
    "eval": Command(EVAL + " --features avgpool"),
    "eval-several": Command(EVAL + " --weights {i}/weights3.safetensors --name net{v}", resumes=True),
    "weights": Command("weights cornet_z --weights {i}/weights{v}.safetensors", "out.safetensors", replaces=False),
    "graph": Command("graph cornet_z --classes 1{v}", "out.json"),
    "report": Command("report {i}/trials{v}.csv"),
    "i1": Command("i1 {i}/trials{v}.csv"),
    "challenge": Command("challenge {i}/run --behaviour {i}/trials{v}.csv --unbalanced --folds 3"),
    "neural": Command("neural {i}/recordings.safetensors --sites all --folds 2 --cost 1 --seed {v}"),
    "fetch": Command("fetch maniquet2025 --from {i}/clone{v}"),
    "init": Command("init {o}", resumes=True, replaces=False),
    "run": Command("run {i}/study.yaml --set sets.test.seed={v}", resumes=True),
}

STUDY = """
sets:
  test: {extends: recipe.yaml, objects: {per_category: 1}, conditions: {blobs: null, control: null}}
models: [cornet_z]
weights: weights1.safetensors
eval: {readout: "map:map.csv", device: cpu}
"""


def write_clones(folder):
    """Made-up files in the layout of the authors' repository."""
    rows = read_csv(ROOT / "recipes/maniquet2025-released.csv")
    Image.new("L", (4, 4)).save(folder / "pixel.png")
    for row in rows:
        (folder / "stimuli" / row["path"]).parent.mkdir(parents=True, exist_ok=True)
        os.link(folder / "pixel.png", folder / "stimuli" / row["path"])
    for variant in (1, 2):
        (folder / f"clone{variant}/data").mkdir(parents=True)
        (folder / f"clone{variant}/stimuli").symlink_to(folder / "stimuli")
        trial = {"subj": variant, "task": "control", "mask": "no mask", "category": "cat", "prediction": "cat"}
        write_csv(folder / f"clone{variant}/data/human_data.csv", [trial | {"acc": 1, "rt": 800}])


def write_trials(path, stimuli, seed):
    """Two-choice trials, in which some stimuli are easy and others hard."""
    random, other = np.random.default_rng(seed), {"cat": "bus", "bus": "cat"}
    rows = [
        {"observer": "ann", "stimulus": row["id"], "category": row["category"], "condition": row["condition"]}
        | {"distractor": other[row["category"]], "response": row["category"] if right else other[row["category"]]}
        for row in stimuli
        for right in random.random(12) < random.uniform(0.5, 1)
    ]
    write_csv(path, rows)


def write_inputs(folder):
    shutil.copytree(FIXTURE, folder, ignore=shutil.ignore_patterns("study*"), dirs_exist_ok=True)
    (folder / "study.yaml").write_text(STUDY)
    write_csv(folder / "map.csv", [{"class": 0, "category": "cat"}, {"class": 1, "category": "bus"}])
    for variant in (1, 2):
        run("build", folder / "recipe.yaml", "-o", folder / f"set{variant}", "--set", f"seed={variant}")
        images = [{"path": "scenes/fog.png", "category": f"{name}{variant}", "condition": "control"} for name in "ab"]
        write_csv(folder / f"table{variant}.csv", images)
        write_trials(folder / f"trials{variant}.csv", read_csv(folder / "set1/stimuli.csv"), variant)
    weights = cornet_z_weights()
    for variant in (1, 2, 3):
        save_file(
            weights | {"V1.conv.bias": weights["V1.conv.bias"] * variant}, folder / f"weights{variant}.safetensors"
        )
    run("pack", folder / "table1.csv", "-o", folder / "pair")
    network = ["--model", "cornet_z", "--weights", "random:1", "--device", "cpu"]
    run("eval", folder / "set1", *network, "--features", "avgpool", "-o", folder / "run")
    simulate(Design(sites=4, categories=2, images=12, repetitions=4, bins=8, bin_ms=30, units=2, missing=0), folder)
    write_clones(folder)
    return folder
