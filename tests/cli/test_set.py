import json
import os
import pty
import resource
import signal
import subprocess
import time

import numpy as np
import pytest
from safetensors.numpy import load_file
from support import PROGRAM, instruction_sets, read_csv, read_images, refusal, run, write_index

from recipes import build, contents, save_objects, save_scenes, write_recipe

EVERY_KIND = {
    "control": [],
    "clutter": [{"clutter": {"level": "heavy"}}],
    "low": [{"scramble": {"keep": "low"}}],
    "high": [{"scramble": {"keep": "high"}}],
    "blobs": [{"blobs": {"hidden": 0.4, "radius": [3, 9]}}],
    "apertures": [{"apertures": {"hidden": 0.8, "radius": [13, 55]}}],
}
SCENES = {"scenes": {"from": "scenes"}, "masks": {"count": 3}}


@pytest.fixture
def folder(tmp_path):
    save_objects(tmp_path / "objects", each=3)
    save_scenes(tmp_path / "scenes", 2)
    return tmp_path


def test_bytes_do_not_depend_on_threads(folder):
    results = []
    for threads in (1, 2, 7):
        build(folder, EVERY_KIND, "--threads", threads, **SCENES)
        results.append(contents(folder / "set"))
    assert results[0] == results[1] == results[2]


def test_pixels_do_not_depend_on_the_instruction_set(folder):
    recipe, results = write_recipe(folder, EVERY_KIND, output={"size": 99}, **SCENES), set()
    for isa in instruction_sets():
        run("build", recipe, "-o", folder / "set", env={"STIMKILN_ISA": isa})
        results.add(read_images(folder / "set")[1].tobytes())
    assert len(results) == 1


def test_a_stimulus_depends_on_the_seed_but_not_on_other_conditions(folder):
    rows, images = build(folder, EVERY_KIND, **SCENES)
    before = {row["id"]: image for row, image in zip(rows, images, strict=True)}
    fewer = {name: EVERY_KIND[name] for name in ("apertures", "high", "clutter")}
    for seed, same in ((1, True), (2, False)):
        for row, image in zip(*build(folder, fewer, seed=seed, **SCENES), strict=True):
            assert np.array_equal(image, before[row["id"]]) == same


def test_a_large_set_is_split_into_shards_with_their_labels(folder):
    conditions = {f"c{n}": [] for n in range(3)}
    run("build", write_recipe(folder, conditions, canvas={"size": 4001}), "-o", folder / "set")
    rows = read_csv(folder / "set/stimuli.csv")
    assert [row["shard"] for row in rows] == ["shards/00000.safetensors"] * 15 + ["shards/00001.safetensors"] * 3
    last = load_file(folder / "set/shards/00001.safetensors")
    assert last["labels"].tolist() == [1, 1, 1] and last["images"].shape == (3, 4001, 4001, 1)
    assert last["images"][2].mean() == pytest.approx(float(rows[-1]["mean"]))
    assert "is whole" in run("verify", folder / "set").stdout


def test_info_gives_achieved_values(folder):
    rows, _ = build(folder, EVERY_KIND, **SCENES)
    text = run("info", folder / "set").stdout
    assert "36 stimuli (6 objects, 2 categories, 6 conditions), 3 masks, 128 x 128 grey" in text
    hidden = [100 * float(row["hidden"]) for row in rows if row["condition"] == "blobs"]
    assert f"{np.mean(hidden):.1f} ({min(hidden):.1f}..{max(hidden):.1f})  blobs" in text


def test_verify_names_any_changed_cut_or_missing_file(folder):
    build(folder, EVERY_KIND, **SCENES)
    for name in json.loads((folder / "set/set.json").read_text())["files"]:
        path = folder / "set" / name
        whole = path.read_bytes()
        for damaged in (whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:], whole[:-1]):
            path.write_bytes(damaged)
            assert name in refusal("verify", folder / "set")
        path.unlink()
        assert name in refusal("verify", folder / "set")
        path.write_bytes(whole)
    run("verify", folder / "set")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"format_version": 2}, "Install a newer"),
        ({"width": 127}, "does not hold the images"),
        ({"categories": ["dog", "cat"]}, "does not agree"),
        ({"conditions": 3}, "damaged"),
        ({"files": {"../recipe.yaml": {"bytes": 1, "xxh128": "0"}}}, "damaged"),
    ],
)
def test_a_changed_index_is_refused(folder, change, expected):
    build(folder, {"control": []})
    index = folder / "set/set.json"
    write_index(index, json.loads(index.read_text()) | change)
    assert expected in refusal("verify", folder / "set")


def test_only_an_untouched_earlier_set_is_replaced(folder):
    recipe = write_recipe(folder, {"control": []})
    (folder / "empty").mkdir()
    run("build", recipe, "-o", folder / "empty")
    run("build", recipe, "-o", f"{folder}/empty/")
    (folder / "empty/shards/.notes").write_text("mine")
    before = contents(folder)
    assert "shards/.notes" in refusal("build", recipe, "-o", folder / "empty")
    assert "did not write it" in refusal("build", recipe, "-o", folder / "objects")
    assert "did not write it" in refusal("build", recipe, "-o", recipe)
    assert "working folder" in refusal("build", recipe, "-o", ".", cwd=folder / "empty")
    assert contents(folder) == before


def test_a_full_disk_harms_no_earlier_set(folder):
    build(folder, {"control": []})
    recipe = write_recipe(folder, {f"c{n}": [] for n in range(99)})
    before = contents(folder)

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    assert "Free some space" in run("build", recipe, "-o", folder / "set", status=1, preexec_fn=limit_file_size).stderr
    assert contents(folder) == before


def start_long_build(folder, **options):
    slow = {f"c{n}": [{"blobs": {"hidden": 0.4, "radius": [40, 60], "tolerance": 0.0003}}] for n in range(9000)}
    process = subprocess.Popen([PROGRAM, "build", write_recipe(folder, slow), "-o", folder / "set"], **options)
    while process.poll() is None and not list(folder.glob(".set.partial/new/shards/*")):
        time.sleep(0.01)
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_build_harms_no_earlier_set(folder, number):
    build(folder, {"control": []})
    before = contents(folder / "set")
    process = start_long_build(folder, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    rival = run("build", folder / "recipe.yaml", "-o", folder / "set", status=1)
    process.send_signal(number)
    process.send_signal(number)  # as `timeout` does
    assert process.wait() == -number
    assert "another stimkiln is writing" in rival.stderr
    assert contents(folder / "set") == before
    assert (folder / ".set.partial").exists() == (number == signal.SIGKILL)
    build(folder, {"again": []})
    assert not (folder / ".set.partial").exists()


def test_a_terminal_shows_progress_and_the_time_left(folder):
    ours, theirs = pty.openpty()
    process = start_long_build(folder, stderr=theirs)
    os.close(theirs)
    shown = b""
    while b"left" not in shown:
        shown += os.read(ours, 1000)
    process.terminate()
    process.wait()
    assert b"Making stimuli: " in shown and b" of 54000 (" in shown


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["biuld"], "mean 'build'"),
        (["build", "r.yaml"], "-o SET is missing"),
        (["build", "-o", "x"], "RECIPE is missing"),
        (["build", "r.yaml", "-o", "x", "--threads", "0"], "from 1 to"),
        (["build", "r.yaml", "-o", "x", "--fast"], "unknown option --fast"),
        (["info", "a", "b"], "unexpected argument 'b'"),
        (["info", "nowhere"], "nowhere is not a set"),
    ],
)
def test_bad_usage(arguments, expected):
    assert expected in refusal(*arguments)
