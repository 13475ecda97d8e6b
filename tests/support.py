"""Running the program, and reading its files with other people's libraries."""

import csv
import functools
import json
import os
import resource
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


@functools.cache
def is_sanitized():
    return b"__asan_init" in Path(PROGRAM).read_bytes()


def capped_refusal(*arguments, megabytes=500, cpu_seconds=10, env=None, **options):
    """The same, with so little memory and processor time that doing the work would end otherwise."""

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
        if not is_sanitized():  # AddressSanitizer reserves terabytes, and has a cap of its own
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))

    settings = {
        "ASAN_OPTIONS": f"max_allocation_size_mb={megabytes}:hard_rss_limit_mb={2 * megabytes}:quarantine_size_mb=8",
        "OMP_NUM_THREADS": "2",
        "OPENBLAS_NUM_THREADS": "1",
    }
    return refusal(*arguments, preexec_fn=cap, env=settings | (env or {}), **options)


def instruction_sets():
    names = ["portable", "avx2", "avx512"]
    best = run("--version").stdout.split("(")[1].split(")")[0]
    return names[: names.index(best) + 1]


def write_index(path, index):
    """An edited set.json or run.json. With no checksum it is taken as it stands, as the first ones were."""
    kept = {key: value for key, value in index.items() if key not in ("checksum", "files")}
    path.write_text(json.dumps(kept | {"files": index["files"]}))


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_images(folder, table="stimuli.csv"):
    """The rows of a set's table, and their images as [N, H, W, C]."""
    rows = read_csv(folder / table)
    shards = {name: load_file(folder / name)["images"] for name in {row["shard"] for row in rows}}
    return rows, np.stack([shards[row["shard"]][int(row["row"])] for row in rows])
