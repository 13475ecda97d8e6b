"""The inputs of one size, each made when it is first needed and then kept."""

import csv
import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from bench.neural_simulation import Design, simulate

ROOT = Path(__file__).parents[2]
PHOTOGRAPH = (4000, 3000)
DISTINCT_PHOTOGRAPHS = 16


@dataclass(frozen=True)
class Size:
    name: str
    objects: int
    categories: int
    participants: int
    recorded_images: int
    sites: int


SIZES = [Size("tiny", 8, 2, 2, 40, 8), Size("paper", 80, 10, 200, 1320, 424), Size("ten", 800, 100, 2000, 13200, 424)]


def kept(make: Callable[["Inputs", Path], object]) -> Callable[["Inputs"], Path]:
    """Turns a method that fills a folder into one that gives that folder."""

    @wraps(make)
    def folder_of(inputs: "Inputs") -> Path:
        folder = inputs.folder / make.__name__
        if not folder.exists():
            draft = folder.with_suffix(f".{os.getpid()}")
            draft.mkdir(parents=True)
            make(inputs, draft)
            draft.rename(folder)
        return folder

    return folder_of


def outline(random: np.random.Generator, centre: tuple[float, float], radius: float) -> list[float]:
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    reach = radius * (0.7 + sum(0.1 * np.sin(waves * angles + random.uniform(0, 7)) for waves in (2, 3, 7)))
    return list((centre + (reach * np.stack([np.cos(angles), np.sin(angles)])).T).ravel().round(1).tolist())


@dataclass(frozen=True)
class Inputs:
    size: Size
    folder: Path
    program: Path
    originals: list[Path]  # real photographs, which give all the textures

    def call(self, *arguments: object) -> None:
        subprocess.run([self.program, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)

    def category(self, number: int) -> str:
        return f"kind{number % self.size.categories:03}"

    @kept
    def photographs(self, folder: Path) -> None:
        """One for each object. Copies differ in a JPEG comment, so that none counts as the same photograph."""
        random = np.random.default_rng(1)
        for first in range(min(DISTINCT_PHOTOGRAPHS, self.size.objects)):
            smooth = np.array(Image.open(self.originals[first]).convert("RGB").resize(PHOTOGRAPH))
            grain = random.integers(0, 12, (*smooth.shape[:2], 1), np.uint8)
            Image.fromarray(np.minimum(smooth, 243) + grain).save(folder / f"{first}.jpg", quality=90)
            content = (folder / f"{first}.jpg").read_bytes()
            for number in range(first, self.size.objects, DISTINCT_PHOTOGRAPHS):
                (folder / f"{number}.jpg").write_bytes(content[:2] + b"\xff\xfe\0\x08%06d" % number + content[2:])

    @kept
    def annotations(self, folder: Path) -> None:
        random, (width, height), numbers = np.random.default_rng(2), PHOTOGRAPH, range(self.size.objects)
        outlines = [outline(random, (random.uniform(1300, 2700), 1500), random.uniform(500, 1200)) for _ in numbers]
        content = {
            "categories": [{"id": n, "name": self.category(n)} for n in range(self.size.categories)],
            "images": [{"id": n, "file_name": f"{n}.jpg", "width": width, "height": height} for n in numbers],
            "annotations": [
                {"id": n, "image_id": n, "category_id": n % self.size.categories, "segmentation": [outlines[n]]}
                for n in numbers
            ],
        }
        (folder / "instances.json").write_text(json.dumps(content))

    @kept
    def cutouts(self, folder: Path) -> None:
        random = np.random.default_rng(3)
        for number in range(self.size.objects):
            cutout = Image.open(self.originals[number % len(self.originals)]).convert("RGB").resize((431, 397))
            opacity = Image.new("L", cutout.size)
            ImageDraw.Draw(opacity).polygon(outline(random, (215, 198), 195), fill=255)
            cutout.putalpha(opacity)
            (folder / self.category(number)).mkdir(exist_ok=True)
            cutout.save(folder / self.category(number) / f"object{number}.png", compress_level=1)

    @kept
    def stencils(self, folder: Path) -> None:
        for number, cells in enumerate(np.random.default_rng(4).random((8, 9, 9)) < 0.4):
            Image.fromarray(cells).resize((500, 500)).save(folder / f"{number}.png")

    def recipe(self, path: Path, **keys: Any) -> Path:
        """The paper's conditions in colour on a prime canvas, from cut-outs, unless `keys` say otherwise."""
        recipe = {
            "canvas": {"size": 701, "colour": "rgb"},
            "objects": {"from": [{"cutouts": str(self.cutouts())}]},
            "scenes": {"from": str(self.photographs())},
        }
        if "conditions" not in keys:
            recipe |= {"extends": str(ROOT / "recipes/maniquet2025.yaml"), "masks": {"count": self.size.objects}}
        path.write_text(json.dumps(recipe | keys))
        return path

    def from_photographs(self) -> dict[str, Any]:
        return {"from": [{"coco": str(self.annotations() / "instances.json"), "images": str(self.photographs())}]}

    def building(self, scratch: Path) -> list[object]:
        return ["build", self.recipe(scratch / "recipe.yaml", objects=self.from_photographs(), output={"size": 257})]

    @kept
    def set(self, folder: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            self.call(*self.building(Path(scratch)), "-o", folder)

    @kept
    def controls(self, folder: Path) -> None:
        """One stimulus for each object, for jobs that take long on each."""
        keys = {"conditions": {"control": []}, "masks": {"from": "pink_noise", "count": 8}, "output": {"size": 257}}
        with tempfile.TemporaryDirectory() as scratch:
            self.call("build", self.recipe(Path(scratch) / "recipe.yaml", **keys), "-o", folder)

    @kept
    def exported(self, folder: Path) -> None:
        self.call("export", self.set(), "--to", "png", "-o", folder / "png")

    def evaluating(self, _: Path) -> list[object]:
        return ["eval", self.set(), "--model", "cornet_z", "--weights", "random:1", "--features", "avgpool"]

    @kept
    def run(self, folder: Path) -> None:
        self.call(*self.evaluating(folder), "-o", folder)

    @kept
    def trials(self, folder: Path) -> None:
        """people.csv has 400 trials of each participant, and choices.csv 24 two-choice trials of each stimulus."""
        random = np.random.default_rng(5)
        with open(self.set() / "stimuli.csv") as file:
            stimuli = [(row["id"], row["category"], row["condition"]) for row in csv.DictReader(file)]
        ease = random.uniform(0.2, 0.99, len(stimuli))
        with open(folder / "people.csv", "w") as file:
            print("observer,stimulus,category,condition,response,rt_ms", file=file)
            for person in range(self.size.participants):
                for shown in random.permutation(len(stimuli))[:400]:
                    guess = self.category(int(random.integers(1000)))
                    response = stimuli[shown][1] if random.random() < ease[shown] else guess
                    print(f"p{person}", *stimuli[shown], response, random.integers(400, 1500), sep=",", file=file)
        with open(folder / "choices.csv", "w") as file:
            print("stimulus,category,distractor,correct", file=file)
            for (name, category, _), share in zip(stimuli, ease, strict=True):
                for step in random.integers(1, self.size.categories, 24):
                    distractor = self.category(int(category.removeprefix("kind")) + step)
                    print(name, category, distractor, int(random.random() < share), sep=",", file=file)

    @kept
    def recordings(self, folder: Path) -> None:
        """Fewer bins and repetitions than the paper's, since each costs the same as the last."""
        size = self.size
        design = Design(size.sites, size.categories, size.recorded_images, 6, bins=3, bin_ms=70, units=1021, signal=0.4)
        simulate(design, folder)

    @kept
    def benchmark_clone(self, folder: Path) -> None:
        """What `fetch` expects, which has one size."""
        with open(ROOT / "recipes/maniquet2025-released.csv") as file:
            rows = list(csv.DictReader(file))
        picture = Image.open(self.originals[0]).convert("L").resize((700, 700))
        picture.save(folder / "picture.png")
        for row in rows:
            (folder / "stimuli" / row["path"]).parent.mkdir(parents=True, exist_ok=True)
            (folder / "stimuli" / row["path"]).hardlink_to(folder / "picture.png")
        (folder / "data").mkdir()
        trials = "".join(f"1,{row['condition']},no mask,{row['category']},{row['category']},1,800\n" for row in rows)
        (folder / "data/human_data.csv").write_text("subj,task,mask,category,prediction,acc,rt\n" + trials)
