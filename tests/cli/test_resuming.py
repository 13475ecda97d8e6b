import json
import resource
import shutil
import signal
import subprocess
import time

import pytest
from support import PROGRAM, run

from recipes import build, save, save_objects, save_scenes, texture, write_recipe

CLUTTER = {"clutter": [{"clutter": {"level": "light"}}]}


def test_a_dry_run_counts_and_writes_nothing(tmp_path):
    save_objects(tmp_path / "objects", each=3)
    recipe = write_recipe(tmp_path, {f"c{n}": [] for n in range(50)})
    text = run("build", recipe, "-o", tmp_path / "new/set", "--dry-run").stdout
    assert "300 stimuli (6 objects, 2 categories, 50 conditions)" in text
    assert sorted(path.name for path in tmp_path.iterdir()) == ["objects", "recipe.yaml"]
    run("build", recipe, "-o", tmp_path / "set")
    size = sum(path.stat().st_size for path in (tmp_path / "set").rglob("*") if path.is_file())
    assert float(text.split(" MB")[0].split()[-1]) == pytest.approx(size / 1e6, rel=0.03)


@pytest.mark.parametrize("dry", [[], ["--dry-run"]])
def test_a_set_that_will_not_fit_is_refused_at_the_start(tmp_path, dry):
    save_objects(tmp_path / "objects", each=1)
    images = shutil.disk_usage(tmp_path).total // (3 * 4096**2) + 1
    fine_tuning = {"images_per_category": 2 * images, "repeats": images, "backgrounds": "plain", "validation": 0}
    recipe = write_recipe(tmp_path, {"control": []}, canvas={"size": 4096, "colour": "rgb"}, fine_tuning=fine_tuning)
    assert "MB free" in run("build", recipe, "-o", tmp_path / "set", *dry, status=1).stderr
    assert not list(tmp_path.glob("*set*"))


def test_only_a_change_in_content_causes_a_rebuild(tmp_path):
    save_objects(tmp_path / "objects")
    save_scenes(tmp_path / "scenes", 2)
    build(tmp_path, CLUTTER, scenes={"from": "scenes"})
    shard = tmp_path / "set/shards/00000.safetensors"

    def is_rebuilt(*arguments):
        before = shard.stat().st_ino
        kept = "is kept" in run("build", tmp_path / "recipe.yaml", "-o", tmp_path / "set", *arguments).stderr
        assert kept == (shard.stat().st_ino == before)
        return not kept

    save_objects(tmp_path / "objects")
    assert not is_rebuilt("--threads", 3)
    save_objects(tmp_path / "objects", ["cat"], 1, colour=True)
    assert is_rebuilt()
    save(tmp_path / "scenes/scene0.png", texture((50, 50), 9))
    assert is_rebuilt()
    shard.write_bytes(shard.read_bytes()[:-1] + b"\xff")
    assert is_rebuilt() and not is_rebuilt() and is_rebuilt("--set", "seed=2")


def test_a_failure_of_the_disk_keeps_finished_shards(tmp_path):
    save_objects(tmp_path / "objects", ["cat"], 1)
    save_scenes(tmp_path / "scenes", 2)
    recipe = write_recipe(tmp_path, {"control": []}, scenes={"from": "scenes"}, masks={"count": 99})

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    assert "are kept" in run("build", recipe, "-o", tmp_path / "set", status=1, preexec_fn=limit_file_size).stderr
    assert "Resuming" in run("build", recipe, "-o", tmp_path / "set").stderr
    run("verify", tmp_path / "set")


@pytest.mark.parametrize(
    ("number", "change"),
    [(signal.SIGKILL, None), (signal.SIGTERM, None), (signal.SIGKILL, "seed"), (signal.SIGKILL, "byte")],
)
def test_a_stopped_build_resumes_to_the_same_bytes(tmp_path, number, change):
    save_objects(tmp_path / "objects", ["cat"], 1)
    # The first shard is quick, and the second slow enough to be stopped in.
    quick = {f"a{n}": [{"blobs": {"hidden": 0.4, "radius": 300, "tolerance": 0.1}}] for n in range(15)}
    slow = {f"b{n}": [{"blobs": {"hidden": 0.4, "radius": [5, 15], "tolerance": 0.001}}] for n in range(6)}
    recipe = write_recipe(tmp_path, quick | slow, {"size": 500}, canvas={"size": 4096})
    process = subprocess.Popen([PROGRAM, "build", recipe, "-o", tmp_path / "set", "--threads", "1"])
    while process.poll() is None and not list(tmp_path.glob(".set.partial/notes/*.safetensors")):
        time.sleep(0.002)
    process.send_signal(number)
    assert process.wait() == -number and not (tmp_path / "set").exists()
    shard = tmp_path / ".set.partial/new/shards/00000.safetensors"
    if change == "byte":
        with open(shard, "r+b") as file:
            file.seek(9999)
            file.write(b"\xff")
    written = shard.stat().st_mtime_ns
    seed = ["--set", f"seed={2 if change == 'seed' else 1}"]
    run("build", recipe, "-o", tmp_path / "set", *seed)
    assert ((tmp_path / "set/shards/00000.safetensors").stat().st_mtime_ns == written) == (change is None)
    run("verify", tmp_path / "set")
    run("build", recipe, "-o", tmp_path / "fresh", *seed)
    assert json.loads((tmp_path / "set/set.json").read_text()) == json.loads((tmp_path / "fresh/set.json").read_text())
    assert not (tmp_path / ".set.partial").exists()
