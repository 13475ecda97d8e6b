"""Building a set in parts."""

import shutil
import subprocess

import pytest
from support import PROGRAM, refusal, run

from recipes import contents, save_objects, save_scenes, write_recipe

CONDITIONS = {"control": [], "blobs": [{"blobs": {"hidden": 0.4, "radius": [5, 15]}}]}


@pytest.fixture
def recipe(tmp_path):
    """It has three shards: of stimuli, of opacities and of masks."""
    save_objects(tmp_path / "objects")
    save_scenes(tmp_path / "scenes", 2)
    return write_recipe(tmp_path, CONDITIONS, scenes={"from": "scenes"}, masks={"count": 3})


def part(recipe, which, *arguments, **options):
    return run("build", recipe, "-o", recipe.parent / "set", "--part", which, *arguments, **options).stderr


def assert_as_if_whole(recipe, *arguments):
    run("build", recipe, "-o", recipe.parent / "whole", *arguments)
    assert contents(recipe.parent / "set") == contents(recipe.parent / "whole")
    assert not (recipe.parent / ".set.partial").exists()


@pytest.mark.parametrize("order", [[0], [1, 0], [4, 0, 2, 1, 3]])
@pytest.mark.parametrize(
    "change",
    ["seed=1", "fine_tuning={images_per_category: 8, backgrounds: plain, colours: grey, repeats: 4, validation: 0.5}"],
)
def test_the_last_part_completes_the_same_bytes(recipe, order, change):
    for index in order:
        assert not (recipe.parent / "set").exists()
        part(recipe, f"{index}/{len(order)}", "--set", change)
    assert_as_if_whole(recipe, "--set", change)
    assert "is kept" in part(recipe, f"0/{len(order)}", "--set", change)
    assert not (recipe.parent / ".set.partial").exists()


def test_parts_that_run_at_once_replace_an_earlier_set(recipe):
    for seed in range(4):
        command = [PROGRAM, "build", recipe, "-o", recipe.parent / "set", "--set", f"seed={seed}", "--part"]
        processes = [subprocess.Popen([*command, f"{index}/4"]) for index in range(4)]
        assert [process.wait() for process in processes] == [0] * 4
        assert_as_if_whole(recipe, "--set", f"seed={seed}")


def test_achieved_values_come_from_the_part_that_made_each_shard(tmp_path):
    save_objects(tmp_path / "objects", ["cat"], 1)
    conditions = {f"c{n}": [{"blobs": {"hidden": 0.4, "radius": 300, "tolerance": 0.1}}] for n in range(16)}
    recipe = write_recipe(tmp_path, conditions, {"size": 500}, canvas={"size": 4096})
    part(recipe, "1/2")
    assert [path.name for path in tmp_path.glob(".set.partial/new/*/*")] == ["00001.safetensors"]
    part(recipe, "0/2")
    run("build", recipe, "-o", tmp_path / "whole")
    assert (tmp_path / "set/set.json").read_text() == (tmp_path / "whole/set.json").read_text()


@pytest.mark.parametrize("ending", [["--part", "1/3"], []])
def test_a_lost_part_is_named_and_nothing_else_is_made_again(recipe, ending):
    assert "waits for part 1-2;" in part(recipe, "0/3")
    assert "waits for part 1;" in part(recipe, "2/3")
    fresh = recipe.parent / ".set.partial/new"
    made = {path.relative_to(fresh): path.stat().st_mtime_ns for path in fresh.glob("*/*")}
    run("build", recipe, "-o", recipe.parent / "set", *ending)
    assert len(made) == 2 and made == {name: (recipe.parent / "set" / name).stat().st_mtime_ns for name in made}
    assert_as_if_whole(recipe)


def test_a_part_that_was_killed_while_it_completed_the_set_is_named(recipe):
    part(recipe, "0/2")
    for name in ("1.done", "completer"):
        (recipe.parent / ".set.partial/parts" / name).symlink_to("1")
    assert "waits for part 1;" in part(recipe, "0/2")
    part(recipe, "1/2")
    assert_as_if_whole(recipe)


def test_a_shard_that_was_damaged_while_it_waited_is_made_again(recipe):
    part(recipe, "0/2")
    shard = recipe.parent / ".set.partial/new/shards/00000.safetensors"
    shard.write_bytes(shard.read_bytes()[:-1] + b"\xff")
    part(recipe, "1/2")
    assert_as_if_whole(recipe)


def test_parts_that_do_not_belong_together_are_refused(recipe, tmp_path):
    part(recipe, "0/2")
    assert "another recipe" in part(recipe, "1/2", "--set", "seed=2", status=2)
    assert "begun in 2 parts" in part(recipe, "1/3", status=2)
    other_build = shutil.copy(PROGRAM, tmp_path / "stimkiln")
    with open(other_build, "ab") as file:
        file.write(b"\0")
    result = subprocess.run(
        [other_build, "build", recipe, "-o", tmp_path / "set", "--part", "1/2"], capture_output=True
    )
    assert result.returncode == 2 and b"another build of stimkiln" in result.stderr
    part(recipe, "1/2")
    assert_as_if_whole(recipe)


@pytest.mark.parametrize("text", ["2/2", "1", "-1/2", "0/0", "a/b", "0/2/3", "", "0/10001"])
def test_a_part_must_be_one_of_its_count(tmp_path, text):
    assert "K from 0 to N - 1" in refusal("build", "recipe.yaml", "-o", tmp_path / "set", "--part", text)
