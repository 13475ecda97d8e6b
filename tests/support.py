"""Running the program, and reading its files with other people's libraries."""

import csv
import os
import subprocess
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

ROOT = Path(__file__).parent.parent
PROGRAM = os.environ.get("STIMKILN", str(ROOT / "build/stimkiln"))
SHARED = Path(os.environ.get("STIMKILN_SHARED", ROOT.parent / "shared"))


def run(*arguments, status=0, env=None, **options):
    result = subprocess.run(
        [PROGRAM, *map(str, arguments)],
        capture_output=True,
        text=True,
        env=os.environ | (env or {}),
        timeout=600,
        **options,
    )
    assert result.returncode == status, result.stderr
    return result


def refusal(*arguments, **options):
    """The message of a command that must end with the status for bad input."""
    return run(*arguments, status=2, **options).stderr


def instruction_sets():
    names = ["portable", "avx2", "avx512"]
    best = run("--version").stdout.split("(")[1].split(")")[0]
    return names[: names.index(best) + 1]


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_images(folder, table="stimuli.csv"):
    """The rows of a set's table, and their images as [N, H, W, C]."""
    rows = read_csv(folder / table)
    shards = {name: load_file(folder / name)["images"] for name in {row["shard"] for row in rows}}
    return rows, np.stack([shards[row["shard"]][int(row["row"])] for row in rows])
