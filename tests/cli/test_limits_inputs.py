"""Recipes, studies, annotations and tables past a limit are refused quickly, and those at it are read quickly."""

import json
import struct

import pytest
from coco_files import SOURCE, annotation, rectangle, save_coco
from support import capped_refusal

from recipes import write_recipe

RECIPE = "objects: {from: nowhere}\nconditions: {control: []}\n"
STUDY = "sets: {test: recipe.yaml}\nmodels: [cornet_z]\nweights: random\n"
BOX = [rectangle(5, 6, 20, 10)]


def many(pattern, count):
    return ", ".join(pattern.replace("#", str(n)) for n in range(count))


def with_conditions(text):
    return f"objects: {{from: nowhere}}\nconditions: {{{text}}}\n"


def laughs(first):
    return f"a0: &a0 {first}\n" + "".join(f"a{n + 1}: &a{n + 1} [{many(f'*a{n}', 10)}]\n" for n in range(9))


def swept(levels):
    return "{contrast: {factor: {sweep: {from: 0, to: 1, steps: @}}}}".replace("@", str(levels))


RECIPES = {
    "bytes": (lambda: "#" * 17_000_000, "limit for such a file is 16 MB"),
    "nesting": (lambda: "a: " + "[" * 1_000_000, "nest 32 deep"),
    "aliases": (lambda: laughs("x"), "500000 values"),
    "aliased text": (lambda: laughs("x" * 30_000), "16 MB in all"),
    "value": (lambda: f"name: {'x' * 32_001}", "a value may have 32000 bytes"),
    "key": (lambda: with_conditions("x" * 501 + ": []"), "up to 500 bytes"),
    "circle": (lambda: "extends: recipe.yaml", "in a circle, or over 16 deep"),
    "levels": (lambda: with_conditions(f"a: [{swept(1001)}]"), "from 2 to 1000"),
    "product": (lambda: with_conditions(f"a: [{many(swept(1000), 8)}]"), "over 10000 conditions"),
    "crossed": (lambda: with_conditions(f"a: [{many(swept(2), 9)}]"), "may cross 8 sweeps"),
    "swept name": (lambda: with_conditions(f"{'x' * 499}: [{swept(2)}]"), "over 500 bytes"),
    "operations": (lambda: with_conditions(f"a: [{many(swept(2), 5000)}]"), "5000 operations, and the limit is 32"),
    "conditions": (lambda: with_conditions(many("c#: []", 10_001)), "may have 10000 conditions"),
    "sources": (lambda: RECIPE.replace("nowhere", f"[{many('s#', 1001)}]"), "the limit is 1000"),
    "groups": (lambda: RECIPE + f"experiment: {{groups: {{{many('g#: {}', 1001)}}}}}", "the limit is 1000"),
}


@pytest.mark.parametrize("case", RECIPES)
def test_a_recipe_past_a_limit(tmp_path, case):
    text, expected = RECIPES[case]
    (tmp_path / "recipe.yaml").write_text(text())
    assert expected in capped_refusal("build", tmp_path / "recipe.yaml", "--dry-run")


def test_a_long_slip_among_many_conditions_gets_its_suggestion(tmp_path):
    text = with_conditions(many("c#: []", 10_000)) + f"draws: {{{many('c#: 2', 10_000)}, {'c' * 500}: 2}}"
    (tmp_path / "recipe.yaml").write_text(text)
    assert "which is no condition" in capped_refusal("build", tmp_path / "recipe.yaml", "--dry-run", cpu_seconds=3)


def test_too_many_stimuli(tmp_path):
    save_coco(tmp_path, [annotation(n, 1, BOX) for n in range(200)])
    recipe = write_recipe(tmp_path, {"control": []}, {"from": SOURCE}, draws={"control": 1_000_000})
    assert "makes 200000000 stimuli" in capped_refusal("build", recipe, "--dry-run")


STUDIES = {
    "seeds": (STUDY + f"seeds: [{many('#', 100_000)}]", "from 1 to 1000"),
    "runs": (STUDY + f"eval: [{many('{}', 5000)}]\nseeds: 1000", "10000 runs and checkpoints"),
    "sets": (STUDY.replace("test: recipe.yaml", many("s#: {built: .}", 1001)), "may have 1000 sets"),
    "options": (STUDY + f"slurm: {{{many('k#: 1', 101)}}}", "the limit is 100"),
    "values": (STUDY + f"eval: {{steps: [{many('#', 10_000)}]}}", "32000 bytes in all"),
}


@pytest.mark.parametrize("case", STUDIES)
def test_a_study_past_a_limit(tmp_path, case):
    text, expected = STUDIES[case]
    (tmp_path / "recipe.yaml").write_text(RECIPE)
    (tmp_path / "study.yaml").write_text(text)
    assert expected in capped_refusal("run", tmp_path / "study.yaml", "-o", tmp_path / "out", "--dry-run")


ANNOTATIONS = {
    "nesting": ('"annotations"', lambda: '"a": ' + "[" * 100_000, "the limit is 64"),
    "values": ("[5, 6,", lambda: "[" + "5,6," * 1_100_000, "2000000 values"),
    "bytes": ("[5, 6,", lambda: "[" + " " * 16_000_000, "limit of 16 MB"),
    "outline": ("[5, 6,", lambda: "[" + "-120,0,120,0," * 4200, "limit of 2000000 pixels"),
    "coordinate": ("[5, 6,", lambda: "[1e300, 6,", "far outside the image"),
    "size": ('"height": 48', lambda: '"height": 30001', "past the limits"),
    "file name": ("1.png", lambda: "x" * 4097, "up to 4096 bytes"),
    "category": ('cat"', lambda: "x" * 501 + '"', "1 to 500 bytes"),
}


@pytest.mark.parametrize("case", ANNOTATIONS)
def test_annotations_past_a_limit(tmp_path, case):
    old, new, expected = ANNOTATIONS[case]
    dataset = save_coco(tmp_path, [annotation(1, 1, BOX)])
    (tmp_path / "coco.json").write_text(json.dumps(dataset).replace(old, new()))
    assert expected in capped_refusal("build", write_recipe(tmp_path, {"control": []}, {"from": SOURCE}), "--dry-run")


def test_a_record_that_is_repeated_costs_no_more_than_its_length(tmp_path):
    dataset = save_coco(tmp_path, [annotation(1, 1, BOX)])
    dataset |= {"categories": dataset["categories"][:1] * 30_000}
    dataset |= {"annotations": [{"id": n, "image_id": 1, "category_id": 1} for n in range(30_000)]}
    (tmp_path / "coco.json").write_text(json.dumps(dataset))
    recipe = write_recipe(tmp_path, {"control": []}, {"from": SOURCE, "per_category": 1})
    assert "no segmentation" in capped_refusal("build", recipe, "--dry-run", cpu_seconds=3)


HEADER = "path,category,condition"
TABLES = {
    "columns": (f"{HEADER},{many('c#', 10_000)}\n", "the limit is 10000"),
    "header": (f"{HEADER},{'x' * 300_000}\na,b,c\n", "within the first 256 kB"),
    "cell": (f"{HEADER}\na,b,{'x' * 300_000}\n", "longer than 256 kB"),
    "open quote": (f'{HEADER}\na,b,"c\n' + "a,b,c\n" * 100_000, "table.csv:2: a quoted cell is not closed"),
    "short rows": (f"{HEADER},{many('c#', 9000)}\n" + "a\n" * 100_000, "far fewer cells than the header"),
}


@pytest.mark.parametrize("case", TABLES)
def test_a_table_past_a_limit(tmp_path, case):
    text, expected = TABLES[case]
    (tmp_path / "table.csv").write_text(text)
    assert expected in capped_refusal("pack", tmp_path / "table.csv", "-o", tmp_path / "set")


@pytest.mark.parametrize(
    ("start", "expected"), [("", "may nest 64 deep"), ('/* " */', "outside quotes")], ids=["plain", "hidden"]
)
def test_deep_json(two_stimuli, tmp_path, start, expected):
    header = ('{"a": ' + start + "[" * 500_000 + "]" * 500_000 + "}").encode()
    (tmp_path / "w.safetensors").write_bytes(struct.pack("<Q", len(header)) + header)
    options = ["--model", "cornet_z", "--weights", tmp_path / "w.safetensors", "-o", tmp_path / "run"]
    assert expected in capped_refusal("eval", two_stimuli, *options)
