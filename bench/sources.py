"""Selecting from a file of COCO train2017's size, and building a fine-tuning set, beside pycocotools and Pillow."""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from bench.timing import Timing, in_turns, time_command

ROOT = Path(__file__).parent.parent
CATEGORIES, PER_CATEGORY, TRAIN2017_ANNOTATIONS = 8, 4000, 860_000


def grow(small: dict[str, Any], annotations: list[Any], count: int, path: Path) -> int:
    """Writes copies of a dataset until it has `count` annotations. Copy n's images are in the folder n."""
    copies = -(-count // len(annotations))
    grown: dict[str, Any] = small | {"images": [], "annotations": []}
    for copy in range(copies):
        offset = copy * 10**6
        for image in small["images"]:
            grown["images"].append(image | {"id": offset + image["id"], "file_name": f"{copy}/{image['file_name']}"})
        for one in annotations:
            grown["annotations"].append(one | {"id": len(grown["annotations"]), "image_id": offset + one["image_id"]})
    path.write_text(json.dumps(grown))
    return copies


def grow_inputs(coco: Path, folder: Path) -> None:
    small = json.loads((coco / "annotations/instances_subset2017.json").read_text())
    (folder / "linked").mkdir(parents=True)
    for copy in range(grow(small, small["annotations"], TRAIN2017_ANNOTATIONS, folder / "large.json")):
        (folder / f"linked/{copy}").symlink_to(coco.resolve() / "images")
    # Objects are spread evenly over eight categories, and each copy of a photograph is a file of its own.
    fit = [one for one in small["annotations"] if one["area"] > 1000 and not one["iscrowd"]]
    fit = [one | {"category_id": n % CATEGORIES} for n, one in enumerate(fit)]
    small["categories"] = [{"id": n, "name": f"c{n}"} for n in range(CATEGORIES)]
    for copy in range(grow(small, fit, CATEGORIES * PER_CATEGORY * 11 // 10, folder / "eight.json")):
        (folder / f"copied/{copy}").mkdir(parents=True)
        for image in (coco / "images").iterdir():
            (folder / f"copied/{copy}" / image.name).write_bytes(image.read_bytes() + bytes([copy]))
    base = "conditions: {control: []}\noutput: {size: 224}\nobjects:\n"
    (folder / "select.yaml").write_text(
        base
        + "  from: {coco: large.json, images: linked}\n  categories: [person, cat, bird, banana, fire hydrant, bus]\n"
        "  per_category: 100\n  min_area: 5000\n  min_margin: 2\n  max_fragments: 1\n"
    )
    (folder / "test.yaml").write_text(
        base + "  from: {coco: eight.json, images: copied}\n  min_area: 1000\n  per_category: 10\n"
    )
    (folder / "fine-tuning.yaml").write_text(
        "extends: test.yaml\ncanvas: {colour: rgb}\nobjects: {per_category: all, equalise_to: test, avoid: [test]}\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--coco", type=Path, required=True, help="the reference data's coco folder")
    parser.add_argument("--scratch", type=Path, default=ROOT / "out/bench")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--quick", action="store_true", help="leave out the sets of 32,000 images")
    args = parser.parse_args()
    folder = args.scratch / "sources"
    if not (folder / "fine-tuning.yaml").exists():
        shutil.rmtree(folder, ignore_errors=True)
        grow_inputs(args.coco, folder)
    time_command([args.program, "build", folder / "test.yaml", "-o", folder / "test"])

    def afresh(command: list[str | Path]) -> Timing:
        shutil.rmtree(folder / "built", ignore_errors=True)
        os.sync()
        return time_command(command)

    def compare(label: str, our_arguments: list[str | Path], file: str, *peer_arguments: str) -> None:
        def peer() -> Timing:
            script = ROOT / "bench/fine_tuning_pillow.py"
            timing = afresh(
                [sys.executable, script, folder / file, folder / "copied", folder / "built", *peer_arguments]
            )
            return Timing(float(timing.output.split()[-1]), timing.peak_mb)  # leaves out Python's start

        command = [args.program, "build", *our_arguments, "-o", folder / "built"]
        timings = in_turns({"ours": lambda: afresh(command), "peer": peer}, args.rounds)
        cells = "".join(f"{one.seconds:9.2f} s{one.peak_mb:5.0f} MB" for one in timings.values())
        print(f"{label:<40}{cells}{timings['peer'].seconds / timings['ours'].seconds:7.1f}x", flush=True)

    print(f"{'sources':<40}{'stimkiln':>19}{'pycocotools':>19}{'ratio':>8}")
    label = f"selecting from {(folder / 'large.json').stat().st_size / 1e6:.0f} MB"
    compare(label, [folder / "select.yaml", "--dry-run"], "large.json", "--per-category=0")
    for canvas in (700, 224):
        for count in (PER_CATEGORY // 10, PER_CATEGORY)[: 1 if args.quick else 2]:
            settings = [
                f"fine_tuning.images_per_category={count}",
                f"canvas.size={canvas}",
                f"objects.size={canvas // 2}",
            ]
            ours: list[str | Path] = [folder / "fine-tuning.yaml", *(f"--set={one}" for one in settings)]
            label = f"{count * CATEGORIES} images of 224 px, drawn at {canvas}"
            compare(label, ours, "eight.json", f"--per-category={count}", f"--canvas={canvas}")
    shutil.rmtree(folder / "built")


if __name__ == "__main__":
    main()
