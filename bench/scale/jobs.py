"""The jobs. Each takes the inputs and a scratch folder, and gives the program's arguments, less -o."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from bench.scale.inputs import Inputs

Job = Callable[[Inputs, Path], list[object]]
RECURRENT = ["--model", "cornet_rt", "--weights", "random:1"]

# A value that starts with @ names one of the inputs.
MANIPULATIONS: dict[str, dict[str, Any]] = {
    "photograph": {},
    "deform": {"strength": 0.05},
    "place": {"x_deg": [-2, 2], "size_deg": [2.5, 5], "rotation_deg": [-90, 90]},
    "scene": {},
    "clutter": {"level": "heavy"},
    "occluder": {"from": "objects", "hidden": 0.4},
    "stencil": {"from": "@stencils"},
    "blobs": {"hidden": 0.8},
    "deletion": {"hidden": 0.4, "radius": [70, 299]},
    "apertures": {"hidden": 0.4},
    "scramble": {"keep": "low"},
    "blur": {"sd_deg": 0.1},
    "greyscale": {},
    "silhouette": {},
    "contrast": {"factor": 0.3},
    "uniform_noise": {"width": 0.3},
    "low_pass": {"sd_px": 3},
    "high_pass": {"sd_px": 3},
    "phase_noise": {"width_deg": 90},
    "equalise_power": {},
    "rotate": {"degrees": 90},
}


def build(inputs: Inputs, scratch: Path, **keys: Any) -> list[object]:
    return ["build", inputs.recipe(scratch / "recipe.yaml", **keys)]


def manipulate(name: str, inputs: Inputs, scratch: Path) -> list[object]:
    values = {
        key: str(getattr(inputs, value[1:])()) if str(value).startswith("@") else value
        for key, value in MANIPULATIONS[name].items()
    }
    objects = {"objects": inputs.from_photographs()} if name == "photograph" else {}
    return build(inputs, scratch, conditions={name: [{name: values}]}, **objects)


def fine_tuning(inputs: Inputs, scratch: Path) -> list[object]:
    amount = {"images_per_category": 5 * inputs.size.objects // inputs.size.categories, "repeats": 5}
    keys = {"objects": inputs.from_photographs(), "fine_tuning": amount, "output": {"size": 223}}
    return build(inputs, scratch, conditions={"control": []}, **keys)


def study(inputs: Inputs, scratch: Path, finished: bool = False) -> list[object]:
    conditions = {"control": [], "blobs": [{"blobs": {"hidden": 0.4}}]}
    recipe = inputs.recipe(scratch / "recipe.yaml", conditions=conditions, output={"size": 257})
    content = {"sets": {"test": str(recipe)}, "models": ["cornet_z"], "weights": "random", "seeds": 2}
    (scratch / "study.yaml").write_text(json.dumps(content))
    if finished:
        inputs.call("run", scratch / "study.yaml", "-o", scratch / "out")
    return ["run", scratch / "study.yaml"]


def neural(inputs: Inputs, _: Path) -> list[object]:
    folder = inputs.recordings()
    layer = ["--features", folder / "features.safetensors"]
    return ["neural", folder / "recordings.safetensors", "--groups", folder / "groups.csv", *layer]


def challenge(inputs: Inputs, _: Path) -> list[object]:
    return ["challenge", inputs.run(), "--behaviour", inputs.trials() / "choices.csv", "--unbalanced"]


def export(target: str, inputs: Inputs, _: Path) -> list[object]:
    for_people = ["--set", "experiment.response=two_names"] if target in ("jspsych", "psychopy") else []
    return ["export", inputs.set(), "--to", target, *for_people]


COMMANDS: dict[str, Job] = {
    "build": Inputs.building,
    "build --dry-run": lambda inputs, scratch: [*inputs.building(scratch), "--dry-run"],
    "build, fine-tuning": fine_tuning,
    "preview": lambda inputs, scratch: ["preview", inputs.recipe(scratch / "recipe.yaml")],
    "pack": lambda inputs, _: ["pack", inputs.exported() / "png"],
    "info": lambda inputs, _: ["info", inputs.set()],
    "verify": lambda inputs, _: ["verify", inputs.set()],
    "measure": lambda inputs, _: ["measure", inputs.set()],
    "match histogram": lambda inputs, _: ["match", inputs.set(), "--equal", "histogram"],
    "match spectrum": lambda inputs, _: ["match", inputs.set(), "--equal", "spectrum"],
    **{f"export {target}": partial(export, target) for target in ("png", "webdataset", "jspsych", "psychopy")},
    "eval": Inputs.evaluating,
    "eval, steps and masks": lambda inputs, _: ["eval", inputs.controls(), *RECURRENT, "--steps", 5, "--mask-step", 1],
    "report": lambda inputs, _: ["report", inputs.run(), "--human", inputs.trials() / "people.csv"],
    "i1": lambda inputs, _: ["i1", inputs.run(), inputs.trials() / "choices.csv"],
    "challenge": challenge,
    "neural": neural,
    "run": study,
    "run, finished": partial(study, finished=True),
}

# What these jobs make is the input of others.
KEPT_AS = {"build": "set", "eval": "run"}

OF_ONE_SIZE: dict[str, Job] = {
    "init": lambda *_: ["init"],
    "demo": lambda *_: ["demo"],
    "ops": lambda *_: ["ops"],
    "models": lambda *_: ["models"],
    "graph": lambda *_: ["graph", "cornet_s"],
    "weights": lambda *_: ["weights", "resnet50", "--weights", "pretrained"],
    "fetch": lambda inputs, _: ["fetch", "maniquet2025", "--from", inputs.benchmark_clone()],
}

OPERATIONS: dict[str, Job] = {
    "none": partial(build, conditions={"control": []}),
    **{name: partial(manipulate, name) for name in MANIPULATIONS},
    "masks": lambda inputs, scratch: build(inputs, scratch, conditions={"control": []}, masks={"from": "stimuli"}),
}

# Functions of through_python.py, and what each is given.
PYTHON: dict[str, Job] = {
    "open_set": lambda inputs, _: [inputs.set()],
    "read_set": lambda inputs, _: [inputs.set()],
    "read_run": lambda inputs, _: [inputs.run()],
    "load_batches": lambda inputs, _: [inputs.set()],
    "forward": lambda inputs, _: [inputs.set(), inputs.program],
    "train": lambda inputs, scratch: [inputs.controls(), inputs.program, scratch / "out"],
}
