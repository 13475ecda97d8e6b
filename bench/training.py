"""The whole loop, at a small scale: build sets from COCO, fine-tune, evaluate in C on other photographs, report.

It fails unless the program and PyTorch give the same responses, and training beats the untrained head. Run again, it
keeps the training that is finished.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import torch
from stimkiln import Run, StimulusSet, model_graph
from stimkiln.checkpoints import load_network, serialise
from stimkiln.network import Network

ROOT = Path(__file__).parent.parent
SEEDS = (1, 2)
# The recurrent network has no weights to start from here, so all its layers train from the first epoch.
TRAININGS = {
    "resnet18": ("pretrained", "--partial-epochs=2", "--full-epochs=1", "--finder-steps=40"),
    "cornet_itit": ("random", "--partial-epochs=0", "--full-epochs=15", "--learning-rate=5e-4"),
}


def call(*command: object) -> None:
    subprocess.run([*map(str, command)], check=True)


def build_sets(args: argparse.Namespace) -> None:
    coco = {"coco": str(args.coco / "annotations/instances_subset2017.json"), "images": str(args.coco / "images")}
    objects = {"from": [coco], "categories": ["person", "bus", "cat"], "min_area": 1000}
    both = {"canvas": {"size": 224}, "conditions": {"control": []}}
    recipes = {
        "test": {"objects": objects | {"size": 180, "per_category": 12}},
        "fine-tuning": {
            "objects": objects | {"size": 180, "equalise_to": "test", "avoid": ["test"]},
            "fine_tuning": {"images_per_category": 20, "backgrounds": "plain", "colours": "grey", "repeats": 2},
        },
    }
    for name, recipe in recipes.items():
        (args.scratch / f"{name}.yaml").write_text(json.dumps({"name": name} | both | recipe))
        call(args.program, "build", args.scratch / f"{name}.yaml", "-o", args.scratch / name)


def save_start(args: argparse.Namespace, model: str, seed: int, classes: list[str], path: Path) -> None:
    """The network as training begins with it."""
    torch.manual_seed(seed)
    if TRAININGS[model][0] == "random":
        network = Network(model_graph(model, classes=len(classes), program=args.program))
    else:
        network, _ = load_network(model, "pretrained", new_classes=len(classes), program=args.program)
    path.write_bytes(serialise(network, classes, {"seed": str(seed), "regimen": "new head", "training": "none"}))


def evaluate(args: argparse.Namespace, model: str, weights: Path) -> Run:
    folder = args.scratch / "runs" / weights.stem
    call(args.program, "eval", args.scratch / "test", "--model", model, "--weights", weights, "-o", folder)
    return Run(folder)


def check(args: argparse.Namespace, model: str, seed: int) -> tuple[bool, str]:
    test = StimulusSet(args.scratch / "test")
    start, tuned = (args.scratch / f"{model}-{stage}-{seed}.safetensors" for stage in ("start", "tuned"))
    settings = ["--regimen=fine-tuning", "--cycles=1", "--batch-size=8", "--weights", *TRAININGS[model]]
    job = [args.scratch / "fine-tuning", "--model", model, "--seed", seed, "-o", tuned, "--program", args.program]
    call(sys.executable, "-m", "stimkiln.train", *job, *settings, "--threads=1")
    save_start(args, model, seed, test.categories, start)
    before, after = evaluate(args, model, start), evaluate(args, model, tuned)
    network, metadata = load_network(model, tuned, program=args.program)
    with torch.no_grad():
        logits = network(network.normalise(torch.from_numpy(test.images[:]))).numpy()
    same = sum(after.trials["response"] == [json.loads(metadata["classes"])[best] for best in logits.argmax(1)])
    correct = [run.trials["correct"].sum() for run in (before, after)]
    apart = abs(logits - after.logits).max()
    line = f"{model:<12}{seed:5}{len(test):8}{correct[0]:11}{correct[1]:9}{same:16}{apart:14.1e}"
    return same == len(test) and correct[1] > correct[0], line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--coco", type=lambda path: Path(path).absolute(), required=True)
    parser.add_argument("--scratch", type=Path, default=ROOT / "out/bench/training")
    args = parser.parse_args()
    args.scratch.mkdir(parents=True, exist_ok=True)
    build_sets(args)
    results = [check(args, model, seed) for model in TRAININGS for seed in SEEDS]
    call(args.program, "report", args.scratch / "runs", "-o", args.scratch / "report")
    print(f"{'model':<12} seed  images  untrained  trained  same responses  logits apart")
    print("\n".join(line for _, line in results))
    if not all(passed for passed, _ in results):
        sys.exit("The responses differ, or training did not beat the untrained head.")


if __name__ == "__main__":
    main()
