"""Past each limit on sets, parts and experiments, the refusal is quick and clear."""

import shutil

import pytest
from support import ROOT, capped_refusal, run

FIXTURE = ROOT / "tests/fixtures/format-1"
SET = FIXTURE / "study/sets/test"


def test_stimuli_in_a_set(tmp_path):
    draws = ["--set", "draws={control: 1000000, blobs: 1000000}"]
    assert "limit is 10000000" in capped_refusal("build", FIXTURE / "recipe.yaml", "-o", tmp_path / "set", *draws)
    assert not list(tmp_path.iterdir())


def test_the_size_of_an_index(tmp_path):
    with open(shutil.copytree(SET, tmp_path / "set") / "set.json", "r+b") as index:
        index.truncate(10**10)
    assert "the limit for such a file is 100 MB" in capped_refusal("info", tmp_path / "set")


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("{lists: 1000002}", "10000"),
        ("{lists: 9996, repeats: 600}", "the limits are 10000 and 2000000"),
    ],
)
def test_lists_and_trials(tmp_path, block, expected):
    message = capped_refusal("export", SET, "--to", "jspsych", "-o", tmp_path / "kit", "--set", f"experiment={block}")
    assert expected in message and not list(tmp_path.iterdir())


def test_draws_times_conditions_in_an_experiment(tmp_path):
    """Few stimuli can still ask for a vast table of what each draw lacks."""
    rows = [f"scenes/fog.png,cat,c{number},one\n" for number in range(5001)] + ["scenes/fog.png,bus,c0,two\n"] * 10000
    (tmp_path / "table.csv").write_text("path,category,condition,object\n" + "".join(rows))
    run("pack", tmp_path / "table.csv", "--root", FIXTURE, "-o", tmp_path / "set")
    assert "too large to show" in capped_refusal("export", tmp_path / "set", "--to", "psychopy", "-o", tmp_path / "kit")
