"""Lists for people: their balance, their files, and designs that cannot be."""

import json
import random
from collections import Counter
from itertools import pairwise, product
from math import gcd
from urllib.parse import parse_qsl

import numpy as np
import pytest
from kits import CONDITIONS, build_set, export, read_lists
from PIL import Image
from run_support import design, pack_rows
from studies import write_study
from support import ROOT, read_csv, read_images, refusal, run

from recipes import contents

NAMES = ["control", "a", "b", "c", "d"]
CATEGORIES = ("ant", "bee", "cat")


@pytest.fixture(scope="module")
def crossed(tmp_path_factory):
    conditions = {name: [{"blobs": {"hidden": 0.4, "radius": [4, 9]}}] for name in NAMES} | {"control": []}
    return build_set(tmp_path_factory.mktemp("crossed"), CATEGORIES, 5, conditions, output={"size": 16})


def way(row):
    return row["condition"], row["masking"].split()[0], int(row["target_ms"])


def spread(values, among):
    counts = Counter(values)
    assert set(counts) <= set(among)
    return np.ptp([counts[one] for one in among])


def random_design(seed):
    """A block, and each group's ways of seeing an object."""
    rng = random.Random(seed)
    durations = rng.sample([34, 50, 100], rng.choice([1, 1, 2]))
    groups = {
        f"g{n}": {"unmasked": rng.sample(NAMES, rng.randint(1, 4)), "masked": rng.sample(NAMES, rng.randint(0, 3))}
        for n in range(rng.randint(1, 3))
    }
    block = {
        "seed": seed,
        "timeline": {"target_ms": durations},
        "groups": groups,
        "repeats": rng.choice([1, 1, 2, 3, 4, 6, "all"]),
        "blocks": rng.randint(1, 3),
        "practice": rng.choice([0, 7]),
        "response": rng.choice(["keys", "two_names", "two_pictures"]),
    }
    ways = {
        name: [(c, masking, ms) for masking in group for c, ms in product(group[masking], durations)]
        for name, group in groups.items()
    }
    return block, ways, rng.randint(1, 3)


def check_list(rows, ways, objects, repeats, block):
    assert spread(map(way, rows), ways) <= 1
    for category in CATEGORIES:
        own = [row for row in rows if row["category"] == category]
        assert spread(map(way, own), ways) <= 1
        if block["response"] != "keys":
            assert spread([row["distractor"] for row in own], set(CATEGORIES) - {category}) <= 1
    for name in objects:
        assert spread([way(row) for row in rows if row["object_id"] == name], ways) <= 1
    assert len(rows) == repeats * len(objects)
    for start in range(0, len(rows), len(objects)):
        assert {row["object_id"] for row in rows[start : start + len(objects)]} == objects
        assert spread(map(way, rows[start : start + len(objects)]), ways) <= 1
    assert all(first["object_id"] != second["object_id"] for first, second in pairwise(rows))
    blocks = [int(row["block_number"]) for row in rows]
    assert blocks == sorted(blocks) and spread(blocks, range(1, block["blocks"] + 1)) <= 1
    assert all(bool(row["mask"]) == (way(row)[1] == "masked") for row in rows)
    assert all(dict(parse_qsl(row["answers"]))[row["correct_key"]] == row["category"] for row in rows)
    if block["response"] != "keys":
        assert spread([row["correct_key"] for row in rows], "fj") <= 1


@pytest.mark.parametrize("seed", range(40))
def test_random_designs_are_balanced(crossed, tmp_path, seed):
    block, ways, rounds = random_design(seed)
    repeats = {name: len(own) if block["repeats"] == "all" else block["repeats"] for name, own in ways.items()}
    complete = sum(len(own) // gcd(len(own), repeats[name]) for name, own in ways.items())
    message = export(crossed, tmp_path / "kit", "psychopy", lists=rounds * complete, **block)
    assert f"complete after every {complete} participant" in message
    lists = read_lists(tmp_path / "kit")
    assert len(lists) == rounds * complete
    objects = {row["object_id"] for row in lists[0]}
    assert len(objects) == (12 if block["practice"] or block["response"] == "two_pictures" else 15)
    practice = [row for path in tmp_path.glob("kit/practice*.csv") for row in read_csv(path)]
    assert len(practice) == block["practice"] * len(ways) and not objects & {row["object_id"] for row in practice}
    for rows in lists:
        check_list(rows, ways[rows[0]["group_name"]], objects, repeats[rows[0]["group_name"]], block)
    for start, name in product(range(0, len(lists), complete), ways):
        seen = [row for rows in lists[start : start + complete] for row in rows if row["group_name"] == name]
        assert seen and spread([(row["object_id"], way(row)) for row in seen], list(product(objects, ways[name]))) == 0

    table = read_csv(tmp_path / "kit/balance.csv")
    assert len(table) == sum(map(len, ways.values()))
    for line in table:
        own = [rows for rows in lists if rows[0]["group_name"] == line["group"]]
        counts = [sum(way(row) == way(line) for row in rows) for rows in own]
        views = sum(counts) / len(objects)
        expected = [len(own), min(counts), max(counts), len(objects), views, views]
        assert [int(cell) for cell in list(line.values())[4:]] == expected


def test_lists_point_to_the_sets_pixels_under_names_that_tell_nothing(crossed, tmp_path):
    export(crossed, tmp_path / "kit", "psychopy")
    pixels = {row["id"]: image[..., 0] for row, image in zip(*read_images(crossed), strict=True)}
    masks = {image.tobytes() for image in read_images(crossed, "masks.csv")[1]}
    rows = [row for rows in read_lists(tmp_path / "kit") for row in rows]
    assert Counter((row["stim_id"], row["masking"]) for row in rows) == Counter(product(pixels, ["masked", "unmasked"]))
    for row in rows:
        assert np.array_equal(Image.open(tmp_path / "kit" / row["image"]), pixels[row["stim_id"]])
        assert int(row["image"].removeprefix("images/i").removesuffix(".png"), 16)
        assert not row["mask"] or Image.open(tmp_path / "kit" / row["mask"]).tobytes() in masks
    frames = {(row["target_frames"], row["mask_frames"], row["blank_frames"]) for row in rows}
    assert frames == {("3", "18", "12"), ("3", "0", "30")}
    export(crossed, tmp_path / "again", "psychopy", "--threads", 1)
    export(crossed, tmp_path / "other", "psychopy", seed=2)
    assert contents(tmp_path / "again") == contents(tmp_path / "kit")
    assert read_lists(tmp_path / "other") != read_lists(tmp_path / "kit")


@pytest.mark.parametrize(("hz", "frames", "warning"), [(120, "6", None), (75, "4", "53.3 ms"), (144, "7", "48.6 ms")])
def test_a_rate_that_cannot_give_a_duration_is_named(crossed, tmp_path, hz, frames, warning):
    message = export(crossed, tmp_path / "kit", "psychopy", "--refresh", hz)
    assert read_lists(tmp_path / "kit")[0][0]["target_frames"] == frames
    assert "cannot give target_ms" in message and warning in message if warning else "Warning" not in message


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ({"lists": 13}, "multiple of that, such as 20"),
        ({"blocks": 16}, "Lower experiment.blocks"),
        ({"set_aside": 5}, "lower experiment.set_aside"),
        ({"masked": "contrl"}, "Did you mean 'control'?"),
        ({"masked": "none", "unmasked": "none"}, "Name conditions under masked or unmasked"),
        ({"groups": {"a": {"masked": "all"}, "b": {}}}, "group b: there is nothing to show"),
        ({"keys": {"ant": "a", "bee": "b"}}, "no key for 'cat'"),
        ({"keys": {"ant": "a", "bee": "A", "cat": "c"}}, "both have the key"),
        ({"keys": {"ant": "enter"}}, "'enter' is no key"),
        ({"timeline": {"limit_ms": 400}}, "take 550 ms. Raise it"),
        ({"timeline": {"target_ms": [48, 52]}}, "last equally long"),
        ({"response": "two_pictures", "set_aside": 0}, "response: two_names"),
        ({"repeats": 1000, "lists": 10000}, "Lower lists or repeats"),
        ({"finish_at": "javascript:go()"}, "must start with https://"),
        ({"blcoks": 2}, "Did you mean 'blocks'?"),
    ],
)
def test_an_impossible_design_says_what_to_change(crossed, tmp_path, block, expected):
    assert expected in export(crossed, tmp_path / "kit", "psychopy", status=2, **block)
    assert not list(tmp_path.iterdir())


def test_a_packed_set_with_gaps_is_balanced_over_what_it_has(tmp_path):
    stimuli = pack_rows(tmp_path / "set", design(2, ("ant", "bee"), ("control", "x", "y"))[:-1])
    assert "has no masks" in export(stimuli, tmp_path / "kit", "jspsych", status=2, masked="all")
    assert "every 6 participants" in export(stimuli, tmp_path / "kit", "jspsych")
    views = Counter(row["stim_id"] for rows in read_lists(tmp_path / "kit") for row in rows)
    assert sorted(views.values()) == [2] * 9 + [3] * 2
    assert "https://unpkg.com/jspsych@8.3.0" in (tmp_path / "kit/index.html").read_text()
    assert "browser files of jsPsych" in export(stimuli, tmp_path / "kit", "jspsych", "--jspsych", tmp_path, status=2)


def test_a_recipes_block_shows_every_draw_with_its_own_mask(tmp_path):
    block = {"unmasked": "none", "keys": {"cat": "left", "dog": "Right"}}
    stimuli = build_set(tmp_path, each=2, draws={"blobs": 3}, masks={"from": "stimuli"}, experiment=block)
    run("export", stimuli, "--to", "psychopy", "-o", tmp_path / "kit")
    owners = {row["path"]: row["stimulus"] for row in read_csv(tmp_path / "kit/masks.csv")}
    rows = [row for rows in read_lists(tmp_path / "kit") for row in rows]
    assert {row["stim_id"] for row in rows} == {row["id"] for row in read_csv(stimuli / "stimuli.csv")}
    assert all(owners[row["mask"]] == row["stim_id"] and row["allowed_keys"] == "'left','right'" for row in rows)


def test_the_shipped_experiments_have_the_papers_timelines(tmp_path):
    small = ["objects.per_category=2", "output.size=64", "masks.count=2"]
    run("build", ROOT / "recipes/demo.yaml", "-o", tmp_path / "set", *[f"--set={one}" for one in small])
    stages = ["fixation_frames", "target_frames", "mask_frames", "blank_frames"]
    for name, lists, expected in [
        ("maniquet2025", 6, {(30, 3, 18, 12), (30, 3, 0, 30)}),
        ("kar2019", 17, {(18, 6, 0, 6)}),
        ("kar2019-masked", 85, {(18, frames, 30, 6) for frames in (2, 4, 6, 10, 16)}),
    ]:
        file = ROOT / f"recipes/{name}-experiment.yaml"
        assert "Warning" not in export(tmp_path / "set", tmp_path / name, "psychopy", "--experiment", file)
        found = read_lists(tmp_path / name)
        assert len(found) == lists
        assert {tuple(int(row[stage]) for stage in stages) for rows in found for row in rows} == expected


def test_a_study_exports_its_experiment_and_redoes_only_that(tmp_path):
    study = write_study(tmp_path, experiment={"to": "psychopy", "masked": "none", "instructions": "Größe: 'a'\n\"b\""})
    run("run", study, "-o", tmp_path / "out", "--only", "set")
    run("run", study, "-o", tmp_path / "out", "--only", "experiment")
    assert len(read_lists(tmp_path / "out/experiment")) == len(CONDITIONS)
    written = json.loads((tmp_path / "out/experiment/experiment.json").read_text())
    assert written["experiment"]["instructions"] == "Größe: 'a'\n\"b\""
    for options, plan in [([], "keep"), (["--set", "experiment.lists=4"], "make")]:
        lines = run("run", study, "-o", tmp_path / "out", "--dry-run", *options).stdout.splitlines()
        assert [line.split() for line in lines[:2]] == [["keep", "sets/test"], [plan, "experiment"]]
    assert "Did you mean 'lists'" in refusal("run", study, "-o", tmp_path / "out", "--set", "experiment.list=4")


def test_the_answer_is_as_often_left_as_right_in_each_way(tmp_path):
    export(build_set(tmp_path), tmp_path / "kit", "psychopy", response="two_names", repeats="all", lists=5)
    for rows in read_lists(tmp_path / "kit"):
        sides = Counter((row["condition"], row["masking"], row["left_name"] == row["category"]) for row in rows)
        assert list(sides.values()) == [3] * 8
