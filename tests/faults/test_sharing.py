"""Outputs that meet the user's own files, or another command."""

import os
import random
import shutil

import pytest
from faults.commands import COMMANDS
from faults.harness import differences, snapshot, wait_for_group
from run_support import index_of
from support import refusal, run, write_index

FOLDERS = [name for name, command in COMMANDS.items() if command.output == "out"]
HOLD_OTHERS = {"eval-several", "run", "init"}  # their folders hold results, and may hold more


def assert_refused_without_harm(stage, output=None, expected="", **options):
    before = snapshot(stage.place)
    status, message = stage.attempt(output=output, **options)[0]
    assert status == 2 and expected in message, message
    assert not differences(snapshot(stage.place), before)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_users_own_file_or_folder_is_left_alone(stages, name):
    stage = stages(name)
    output = stage.command.output
    stage.restore({output: b"id,mine\n"})
    assert_refused_without_harm(stage, expected=output)
    if name not in ("eval-several", "init"):
        stage.restore({output: None, f"{output}/.mine": b"mine"})
        assert_refused_without_harm(stage, expected=output)


@pytest.mark.parametrize("name", ["pack", "graph", "measure", "preview", "weights"])
def test_links_and_pipes(stages, name):
    stage = stages(name)
    stage.restore({"mine": b"mine"})
    for target in ("mine", "nowhere"):
        stage.output.symlink_to(target)
        assert_refused_without_harm(stage, expected=stage.output.name)
        stage.output.unlink()
    os.mkfifo(stage.output)
    assert stage.attempt()[0][0] == 2 and stage.output.is_fifo()
    if stage.command.replaces:
        stage.restore(stage.earlier)
        link = stage.place / f"link{stage.output.suffix}"
        link.symlink_to(stage.output.name)
        stage.complete(output=link)
        for copy in stage.place.glob("earlier-*"):
            copy.unlink()
        assert snapshot(stage.place) == stage.fresh | {link.name: stage.output.name}


def test_other_spellings_of_a_folder(stages):
    stage = stages("pack")
    stage.restore({"sub": None, "sub/mine": b"mine"})
    for output in (".", "..", "../sub/", "../sub/../sub/."):
        assert_refused_without_harm(stage, output, cwd=stage.place / "sub")
    for output in ("out/", "out/.", "sub/../out"):
        stage.complete(output=f"{stage.place}/{output}")
        assert snapshot(stage.place) == stage.fresh | {"sub": None, "sub/mine": b"mine"}


@pytest.mark.parametrize("name", [name for name in FOLDERS if name not in HOLD_OTHERS])
def test_a_file_that_was_added_or_edited_is_not_lost(stages, name):
    stage = stages(name)
    stage.restore(stage.earlier | {"out/notes": None, "out/notes/.mine": b"mine"})
    assert_refused_without_harm(stage, expected="notes/.mine")
    edited = min(path for path in stage.earlier if path.endswith((".csv", ".json")))
    stage.restore(stage.earlier | {edited: b"mine"})
    os.utime(stage.place / edited, (0, 0))
    if stage.earlier["out/.stimkiln"].startswith((b"stimkiln set", b"stimkiln run", b"stimkiln report")):
        stage.complete()
        (kept,) = stage.place.glob("out-edited-*")
        assert snapshot(stage.place) == stage.fresh | {kept.name: b"mine"}
    else:
        assert_refused_without_harm(stage, expected="has been changed")


@pytest.mark.parametrize("name", ["measure", "graph"])
def test_edits_to_a_single_file_are_not_lost(stages, name):
    stage = stages(name)
    stage.restore(stage.fresh)
    stage.complete()
    assert snapshot(stage.place) == stage.fresh
    edited = stage.output.read_bytes()[:-2] + b"mine"
    stage.output.write_bytes(edited)
    status, message = stage.attempt()[0]
    (kept,) = stage.place.glob("earlier-*")
    assert status == 0 and kept.name in message and snapshot(stage.place) == stage.fresh | {kept.name: edited}


def test_what_file_managers_and_spreadsheets_leave_stops_nothing(stages):
    stage = stages("report")
    litter = [".DS_Store", "._accuracy.csv", ".~lock.accuracy.csv#", "desktop.ini"]
    stage.restore(stage.earlier | {f"out/{name}": b"litter" for name in litter})
    stage.complete()
    assert snapshot(stage.place) == stage.fresh


def test_a_file_that_was_added_to_its_report_stops_a_study(stages):
    stage = stages("run")
    stage.restore(stage.earlier | {"out/report/notes.txt": b"mine"})
    status, message = stage.attempt()[0]
    notes = stage.output / "outdated-report/notes.txt"
    assert status == 2 and notes.name in message and notes.read_bytes() == b"mine"
    notes.unlink()
    stage.complete()
    assert snapshot(stage.place) == stage.fresh


def test_a_study_keeps_a_table_that_was_edited_in_its_report(stages):
    stage = stages("run")
    stage.restore(stage.fresh | {"out/report/accuracy.csv": b"mine"})
    stage.complete()
    (kept,) = stage.output.glob("*-edited-*")
    assert snapshot(stage.place) == stage.fresh | {f"out/{kept.name}": b"mine"}


def test_a_file_that_is_saved_there_meanwhile_costs_neither_it_nor_the_shards(stages):
    stage = stages("build")
    stage.restore(stage.earlier)
    with stage.paused(10) as outcome:
        (stage.output / "mine.txt").write_text("mine")
    assert outcome[0] == 1 and "mine.txt" in outcome[1]
    (stage.output / "mine.txt").unlink()
    assert "Resuming" in stage.attempt()[0][1] and snapshot(stage.place) == stage.fresh


def test_an_input_is_never_the_output(inputs, tmp_path):
    for name in ("set1", "run", "scenes"):
        shutil.copytree(inputs / name, tmp_path / name)
    shutil.copy(inputs / "trials1.csv", tmp_path)
    run("export", "set1", "--to", "png", "-o", "png", cwd=tmp_path)
    before = snapshot(tmp_path)
    for line in [
        "match set1 --equal luminance -o set1/",
        "challenge run --behaviour trials1.csv --unbalanced --folds 3 -o set1",
        "eval set1 --model cornet_z --weights random:1 -o set1",
        "export set1 --to png -o set1/shards",
        "measure set1 -o set1/stimuli.csv",
        "measure set1 -o png/stimuli.csv",
        "report run -o run",
        "report trials1.csv -o trials1.csv",
        "pack png -o png",
        "pack png/stimuli.csv -o png/control",
        f"preview {inputs}/recipe.yaml -o scenes/fog.png",
    ]:
        refusal(*line.split(), cwd=tmp_path)
    assert snapshot(tmp_path) == before


def test_names_in_a_table_a_set_or_a_marker_stay_inside_the_output(inputs, tmp_path):
    work = tmp_path / "a/b/work"
    work.mkdir(parents=True)
    (work / "mine").write_text("mine")
    names = ["..", "../..", "../mine", f"{tmp_path}/x", ".stimkiln", "a\nb", "a\tb", "x" * 300]
    rows = [f'{inputs}/scenes/fog.png,"{name}","{name}","{name}","{name}"\n' for name in names]
    (work / "table.csv").write_text("path,category,condition,object,id\n" + "".join(rows))
    before = snapshot(tmp_path)
    for _ in range(2):
        run("pack", "table.csv", "-o", "set", cwd=work)
        for target in ("png", "webdataset", "psychopy"):
            run("export", "set", "--to", target, "-o", "export", cwd=work)
        for folder in ("set", "export"):
            with open(work / folder / ".stimkiln", "a") as marker:
                marker.write(f"../mine\n{work}/mine\n")
    index = index_of(work / "set", "set.json")
    for name in ("../mine", f"{work}/mine", ".stimkiln", "shards/../../mine"):
        write_index(work / "set/set.json", index | {"files": index["files"] | {name: {"bytes": 4, "xxh128": ""}}})
        assert "damaged" in refusal("match", "set", "--equal", "luminance", "-o", "matched", cwd=work)
    shutil.rmtree(work / "set")
    shutil.rmtree(work / "export")
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("name", [name for name, one in COMMANDS.items() if one.replaces and one.parts == 1])
def test_two_commands_with_one_output(stages, name, exhaustive):
    """The second runs while the first is held. Whichever succeeds leaves its whole result."""
    stage = stages(name)
    calls = range(1, stage.calls[True] - 3)
    draw = random.Random(name)
    for at in draw.sample(calls, min(len(calls), 12 if exhaustive else 1)) or [2]:
        stage.restore(stage.earlier)
        with stage.paused(at) as first:
            other = stage.start(stage.steps(1)[0])
            if name in FOLDERS and name != "eval-several":  # a single file or a scratch file is waited for
                other.wait()
        for status, message in (first, wait_for_group(other)):
            assert status == 0 or (status == 1 and "another stimkiln" in message), message
        assert 0 in (first[0], other.returncode) or name == "eval-several"
        for copy in stage.place.glob("earlier-*"):  # of the result that came first
            if copy.name not in stage.results[True]:
                assert copy.read_bytes() == stage.fresh[stage.output.name]
                copy.unlink()
        stage.check_recovery(True)


@pytest.mark.parametrize("output", ["out", "out/inside"])
def test_another_kind_of_command_in_the_same_place(stages, output):
    stage, report = stages("pack"), stages("report")
    stage.restore(stage.earlier if output != "out" else {})
    with stage.paused(6) as first:
        status, message = report.attempt(output=stage.place / output)[0]
    if output == "out":
        assert (first[0], status) == (0, 1) and "another stimkiln" in message and snapshot(stage.place) == stage.fresh
    else:
        assert (first[0], status) == (1, 0) and (stage.place / output / "index.html").exists()
        run("verify", stage.output)


@pytest.mark.parametrize(
    "line", ["eval {} --model cornet_z --weights random:1", "export {} --to png", "match {} --equal histogram"]
)
def test_a_set_that_is_replaced_while_it_is_read(stages, inputs, line):
    stage = stages("pack")
    stage.restore({})
    source = shutil.copytree(inputs / "set1", stage.place / "set")
    with stage.paused(4, [*line.format(source).split(), "-o", stage.output]) as outcome:
        source.rename(stage.place / "old")
        shutil.copytree(inputs / "set2", source)
    assert outcome[0] == 1 and "replaced while" in outcome[1] and not stage.output.exists()
