import json
import os
import shutil
import signal
import subprocess
import time

import pytest
from run_support import cornet_z_weights, design, evaluate, index_of, pack_rows, write_csv
from safetensors.numpy import save_file
from studies import Trainer, assert_same_results, changed, stamps, tuning_set, write_study
from support import PROGRAM, ROOT, read_csv, refusal, run

from recipes import contents, save_objects


def redo(study, *arguments, output="out", **options):
    """What running the study writes."""
    before = stamps(study.parent / output)
    run("run", study, "-o", study.parent / output, *arguments, **options)
    return changed(before, study.parent / output)


def test_a_study_gives_what_its_commands_give(tmp_path):
    study = write_study(
        tmp_path, weights="Random", seeds=[4, 7], eval={"crop": 0.9, "mean": [0.4, 0.5, 0.6], "sd": 0.25}
    )
    assert redo(study) == {"sets/test", "runs/test/cornet_z-4", "runs/test/cornet_z-7", "report"}
    hand = tmp_path / "hand"
    run("build", tmp_path / "recipe.yaml", "-o", hand / "sets/test", "--set", "name=test")
    options = ["--weights", "random:7", "--crop", 0.9, "--mean", "0.4,0.5,0.6", "--sd", 0.25]
    evaluate(hand / "sets/test", hand / "runs", *options, weights="random:4")
    run("report", hand / "runs", "-o", hand / "report")
    assert_same_results(tmp_path / "out", hand)
    assert index_of(tmp_path / "out/runs/test/cornet_z-4")["preprocessing"]["mean"] == [0.4, 0.5, 0.6]


def test_only_what_follows_from_a_change_in_content_is_redone(tmp_path):
    save_file(cornet_z_weights(), tmp_path / "own.safetensors")
    models = {"cornet_z": {}, "own": {"model": "cornet_z", "weights": "own.safetensors"}}
    study = write_study(tmp_path, models=models)
    own, random = "runs/test/own", "runs/test/cornet_z-1"
    assert redo(study) == {"sets/test", own, random, "report"}
    save_objects(tmp_path / "objects")
    (tmp_path / "out").rename(tmp_path / "moved")
    assert not redo(study, "--threads", 1, output="moved", env={"STIMKILN_ISA": "portable"})
    (tmp_path / "moved").rename(tmp_path / "out")
    save_file(cornet_z_weights(1), tmp_path / "own.safetensors")
    assert redo(study) == {own, "report"}
    assert redo(study, "--set", "seeds=2") == {"runs/test/cornet_z-2", "report"}
    assert redo(study) == {"report"}
    assert "or its report: runs/test/cornet_z-2.\n" in run("run", study, "-o", tmp_path / "out").stderr
    assert {row["seeds"] for row in read_csv(tmp_path / "out/report/accuracy.csv")} <= {"1", ""}
    (tmp_path / "out/report/notes.txt").write_text("the user's own")
    (tmp_path / "out" / random / "trials.csv").write_text("damaged")
    assert redo(study) == {random}
    (tmp_path / "out/report/notes.txt").unlink()
    shard = tmp_path / "out/sets/test/shards/00000.safetensors"
    shard.write_bytes(shard.read_bytes()[:-1] + b"\xff")
    assert redo(study) == {"sets/test"}
    assert redo(study, "--set", "models.own.eval.crop=0.5") == {own, "report"}
    save_objects(tmp_path / "objects", ["cat"], 1, colour=True)
    plan = run("run", study, "-o", tmp_path / "out", "--dry-run").stdout
    assert redo(study) == {"sets/test", own, random, "report"} == set(plan.replace("make", "").split())


def test_files_that_are_named_by_their_seeds_are_one_observer(tmp_path):
    for seed in (0, 4):
        save_file(cornet_z_weights(seed), tmp_path / f"{seed}.safetensors")
    study, out = write_study(tmp_path, weights="{seed}.safetensors", seeds=[0, 4]), tmp_path / "out"
    redo(study)
    assert {(row["observer"], row["seeds"]) for row in read_csv(out / "report/accuracy.csv")} == {("cornet_z", "2")}
    assert {row["seed"] for row in read_csv(out / "runs/test/cornet_z-4/trials.csv")} == {"4"}
    save_file(cornet_z_weights(), tmp_path / "4.safetensors", {"seed": "5"})
    assert "its metadata says 5" in refusal("run", study, "-o", out)
    random = ["--model", "cornet_z", "--weights", "random:1", "--seed", 2]
    assert "random:SEED" in refusal("eval", out / "sets/test", *random, "-o", tmp_path / "run")


def test_a_report_of_earlier_inputs_is_set_aside_until_the_study_is_whole(tmp_path):
    study, out = write_study(tmp_path), tmp_path / "out"
    redo(study)
    (tmp_path / "people.csv").write_text("no,trials")
    for change in ("eval.crop=7", f"report.human={tmp_path}/people.csv"):
        refusal("run", study, "-o", out, "--set", change)
        assert [path.name for path in out.glob("*report")] == ["outdated-report"]
        assert "0 made" in run("run", study, "-o", out).stderr
        assert [path.name for path in out.glob("*report")] == ["report"]
    run("run", study, "-o", out, "--set", "seeds=3", "--part", "1/2")
    assert not (out / "report").exists()


def test_sets_name_one_another_and_may_be_packed_or_already_built(tmp_path):
    categories = ("cat", "dog")
    pack_rows(tmp_path / "old", design(2, categories, ("control",), "old"))
    pack_rows(tmp_path / "unused", design(2, categories, ("control",), "new"))
    sets = {
        "first": {"extends": "recipe.yaml", "objects": {"per_category": 1}, "masks": None},
        "second": {"extends": "recipe.yaml", "objects": {"equalise_to": "first", "avoid": ["first"]}},
        "packed": {"pack": "unused_images/table.csv"},
        "old": {"built": "old"},
    }
    study = write_study(tmp_path, sets=sets, eval={"readout": "fit:first"})
    runs = {f"runs/{name}/cornet_z-1" for name in ("second", "packed", "old")}
    assert redo(study) == {"sets/first", "sets/second", "sets/packed", "report"} | runs
    first, second = (tmp_path / "out/sets" / name for name in ("first", "second"))
    assert index_of(first, "set.json")["equalisation_target"] == index_of(second, "set.json")["equalisation_target"]
    assert len({row["object"] for folder in (first, second) for row in read_csv(folder / "objects.csv")}) == 4
    design(1, prefix="other")[0]["image"].save(tmp_path / "unused_images/0.png")
    assert redo(study) == {"sets/packed", "runs/packed/cornet_z-1", "report"}


def test_a_model_lays_its_options_over_each_of_the_studys_evaluations(tmp_path):
    write_csv(tmp_path / "map.csv", [{"class": 0, "category": "cat"}, {"class": 1, "category": "dog"}])
    evals = [{"readout": "map:map.csv"}, {"readout": "none", "features": ["V4", "IT"]}]
    study = write_study(tmp_path, models={"cornet_z": {"eval": {"crop": 0.5}}}, eval=evals)
    redo(study)
    mapped, bare = (tmp_path / f"out/runs/{name}/cornet_z-1" for name in ("test", "test-2"))
    assert [index_of(folder)["preprocessing"]["crop"] for folder in (mapped, bare)] == [0.5, 0.5]
    assert sorted(path.stem for path in (bare / "features").iterdir()) == ["IT", "V4"]
    write_csv(tmp_path / "map.csv", [{"class": 2, "category": "cat"}, {"class": 1, "category": "dog"}])
    assert redo(study) == {"runs/test/cornet_z-1", "report"}


def test_people_and_sizes_reach_the_report_and_a_change_in_them_redoes_only_that(tmp_path):
    def save_people(wrong):
        trials = [(condition, category) for condition in ("control", "blobs") for category in ("cat", "dog") * 2]
        rows = [
            {"condition": one, "category": two, "response": "cow" if n < wrong else two}
            for n, (one, two) in enumerate(trials)
        ]
        write_csv(tmp_path / "people/ann.csv", rows)

    def accuracy_of_ann():
        rows = read_csv(tmp_path / "out/report/participants.csv")
        return [float(row["accuracy"]) for row in rows if row["participant"] == "ann"]

    (tmp_path / "people").mkdir()
    save_people(2)
    write_csv(tmp_path / "sizes.csv", [{"model": "cornet_z (untrained)", "parameters": 12345, "recurrent": 0}])
    study = write_study(tmp_path, report={"human": ["people"], "models": "sizes.csv", "keep_contradictory": True})
    redo(study, "--threads", 1)
    assert accuracy_of_ann() == [0.75]
    assert [row["parameters"] for row in read_csv(tmp_path / "out/report/networks.csv")] == ["12345"]
    save_people(4)
    assert redo(study) == {"report"} and accuracy_of_ann() == [0.5]
    redo(study, "--set", f"report.human={tmp_path}/people/ann.csv")
    renamed = (tmp_path / "people/ann.csv").rename(tmp_path / "people/bob.csv")
    assert redo(study, "--set", f"report.human={renamed}") == {"report"} and not accuracy_of_ann()


@pytest.fixture
def trainer(tmp_path):
    return Trainer(tmp_path / "python")


def training_study(folder, **keys):
    sets = {"test": "recipe.yaml", "tuning": tuning_set(folder)}
    training = {"pretraining": {"set": "tuning", "seed": 3}, "fine_tuning": {"set": "tuning", "batch_size": 4}}
    return write_study(folder, **{"sets": sets, "seeds": 2, **training, **keys})


def test_pretraining_is_done_once_and_each_seed_is_tuned_from_it(tmp_path, trainer):
    study, out = training_study(tmp_path), tmp_path / "out"
    assert {name for name in redo(study, env=trainer.env) if "runs" in name} == {
        f"runs/test/cornet_z-{n}" for n in (1, 2)
    }
    start = str(out / "weights/cornet_z-pretrained.safetensors")
    assert [(call["regimen"], call["weights"], call["seed"], call["batch_size"]) for call in trainer.calls()] == [
        ("pretraining", "random", "3", None),
        ("fine-tuning", start, "1", "4"),
        ("fine-tuning", start, "2", "4"),
    ]
    assert {call["set"] for call in trainer.calls()} == {str(out / "sets/tuning")}
    assert index_of(out / "runs/test/cornet_z-2")["weights"]["source"] == str(out / "weights/cornet_z-2.safetensors")
    tuned = {f"weights/cornet_z-{n}.safetensors" for n in (1, 2)}
    # A set is not trained on again if its images are the same, from other paths and on another processor.
    (tmp_path / "others").rename(tmp_path / "moved")
    study.write_text(study.read_text().replace('"others"', '"moved"'))
    assert redo(study, env=trainer.env | {"STIMKILN_ISA": "portable"}) == {"sets/tuning"}
    # The stand-in gives the same weights again, so their runs stand.
    assert redo(study, "--set", "fine_tuning.cycles=1", env=trainer.env) == tuned
    save_objects(tmp_path / "moved", ["cat"], 3, colour=True)
    assert tuned < redo(study, "--set", "fine_tuning.cycles=1", env=trainer.env)
    with open(start, "ab") as file:
        file.write(b"\0")
    assert "Delete it" in refusal("run", study, "-o", out, env=trainer.env)
    message = refusal("run", study, "-o", tmp_path / "new", "--set", "fine_tuning.cylces=1", env=trainer.env)
    assert "Did you mean 'cycles'" in message and not (tmp_path / "new").exists()


def test_weights_of_other_settings_are_kept_and_come_back(tmp_path, trainer):
    study = training_study(tmp_path, pretraining=None, seeds=1)
    weights = tmp_path / "out/weights/cornet_z-1.safetensors"
    redo(study, env=trainer.env)
    first = weights.read_bytes()
    (trainer.folder / "2.safetensors").replace(trainer.folder / "1.safetensors")
    redo(study, "--set", "fine_tuning.cycles=1", env=trainer.env)
    second = weights.read_bytes()
    assert [path.read_bytes() for path in tmp_path.glob("out/earlier-weights/*")] == [first] != [second]
    redo(study, env=trainer.env)
    assert weights.read_bytes() == first and len(trainer.calls()) == 2
    assert [path.read_bytes() for path in tmp_path.glob("out/earlier-weights/*")] == [second]


def test_no_training_starts_on_the_photographs_of_a_test_set(tmp_path, trainer):
    change = f"sets.tuning.objects.from={tmp_path}/objects"
    message = refusal("run", training_study(tmp_path), "-o", tmp_path / "out", "--set", change, env=trainer.env)
    assert "shares a photograph" in message and not trainer.calls()


def test_stopping_a_study_stops_its_trainer_and_another_is_kept_out_meanwhile(tmp_path, trainer):
    study = training_study(tmp_path, pretraining=None)
    (trainer.folder / "hold-2").touch()
    command = [PROGRAM, "run", study, "-o", tmp_path / "out"]
    process = subprocess.Popen(command, env=os.environ | trainer.env, stderr=subprocess.PIPE)
    while process.poll() is None and len(trainer.calls()) < 2:
        time.sleep(0.01)
    assert "another stimkiln" in run(*command[1:], status=1, env=trainer.env).stderr
    process.terminate()
    process.communicate(timeout=60)  # the trainer holds the pipe too
    assert process.returncode == -signal.SIGTERM
    (trainer.folder / "hold-2").unlink()
    assert redo(study, env=trainer.env) == {"weights/cornet_z-2.safetensors", "runs/test/cornet_z-2", "report"}


def test_parts_give_the_results_of_one_process(tmp_path, trainer):
    study = training_study(tmp_path)
    redo(study, output="whole", env=trainer.env)
    command = [PROGRAM, "run", study, "-o", tmp_path / "out", "--part"]
    processes = [subprocess.Popen([*command, f"{index}/3"], env=os.environ | trainer.env) for index in range(3)]
    assert [process.wait() for process in processes] == [0] * 3
    assert len(trainer.calls()) == 6
    assert_same_results(tmp_path / "out", tmp_path / "whole")


def test_a_lost_part_is_named_and_one_of_another_study_is_refused(tmp_path):
    study, out = write_study(tmp_path, seeds=3), tmp_path / "out"
    assert "waits for part 0-1;" in run("run", study, "-o", out, "--part", "2/3").stderr
    assert "waits for part 1;" in run("run", study, "-o", out, "--part", "0/3").stderr
    for change in ("sets.test.seed=2", "eval.crop=0.5"):
        assert "another study" in refusal("run", study, "-o", out, "--part", "1/3", "--set", change)
    assert "runs/test/cornet_z-2." in run("run", study, "-o", out, "--only", "report", status=1).stderr
    assert redo(study, "--part", "1/3") == {"runs/test/cornet_z-2", "report"}
    assert not redo(study, "--part", "0/3")
    # No report mixes new runs with those of weights or images that have changed since.
    save_objects(tmp_path / "objects", ["cat"], 1, colour=True)
    assert redo(study, "--part", "0/3") == {"sets/test", "runs/test/cornet_z-1"}


def test_one_job_can_be_done_alone_and_a_set_in_parts(tmp_path):
    study = write_study(tmp_path)
    assert "sets/test" in run("run", study, "-o", tmp_path / "out", "--only", "model", status=1).stderr
    assert not redo(study, "--only", "set:test", "--part", "1/2")
    assert redo(study, "--only", "set:test", "--part", "0/2") == {"sets/test"}
    assert redo(study, "--only", "model:cornet_z") == {"runs/test/cornet_z-1"}
    assert redo(study) == {"report"}
    assert "has changed since" in refusal("run", study, "-o", tmp_path / "out", "--expect", "0")


BASE = """sets:
  test: recipe.yaml
weights: random
models:
  cornet_z:
"""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (BASE + "seed: 2", ["study.yaml:6", "'seeds'"]),
        (BASE + "    wieghts: random", ["study.yaml:6", "'weights'"]),
        (BASE + "  resnet81:", ["study.yaml:6", "resnet18"]),
        (BASE + "  resnet18: null", ["study.yaml:6", "no such model to remove"]),
        (BASE + "  Cornet_Z: {model: cornet_z}", ["study.yaml:6", "already"]),
        (BASE + "  bd: {weights: pretrained}", ["study.yaml:6", "no public checkpoint"]),
        (BASE + "  b: {weights: null}", ["study.yaml:6", "no weights"]),
        (BASE + "  b: {weights: '{model}-{seed}.pth'}", ["study.yaml:6", "b-1.pth"]),
        (BASE + "  b: {weights: 'random:2'}", ["study.yaml:6", "seeds"]),
        (BASE + "  vit.onnx:", ["study.yaml:6", "there is no file or folder"]),
        (BASE + "seeds: [1, 1]", ["study.yaml:6", "different"]),
        (BASE + "seeds: 1001", ["study.yaml:6", "1000"]),
        (BASE + "seeds: 1000\neval: [" + "{}, " * 11 + "]", ["10000"]),
        (BASE + "eval: {mask_stpe: 2}", ["study.yaml:6", "'mask_step'"]),
        (BASE + "eval: {output: elsewhere}", ["study.yaml:6", "sets itself"]),
        (BASE + "eval: {set: tset}", ["study.yaml:6", "'test'"]),
        (BASE + "eval: {steps: }", ["study.yaml:6", "takes a value"]),
        (BASE + "eval: cv", ["study.yaml:6", "must be a map"]),
        (BASE + "eval: {readout: 'map:gone.csv'}", ["study.yaml:6", "gone.csv"]),
        (BASE + "eval: {readout: ['map:gone.csv']}", ["study.yaml:6", "one value"]),
        (BASE + "fine_tuning: {cycles: 1}", ["study.yaml:6", "set is missing"]),
        (BASE + "fine_tuning: {set: test}", ["no set is left"]),
        (BASE + "  fine_tuning: {model: b, fine_tuning: {set: test}}", ["no set is left"]),
        (BASE + "eval: {readout: none}\nreport: {min_accuracy: 0.7}", ["study.yaml:7", "every readout is none"]),
        (BASE + "slurm: {modle: {mem: 1G}}", ["study.yaml:6", "'model'"]),
        (BASE + "slurm: {array: 0-3}", ["study.yaml:6", "sets itself"]),
        (BASE + "slurm: {parts: 2}", ["study.yaml:6", "slurm.set"]),
        (BASE.replace("recipe.yaml", "{extends: recipe.yaml, sede: 2}"), ["study.yaml:2", "'seed'"]),
        (BASE.replace("recipe.yaml", "{extends: recipe.yaml, objects: {avoid: test}}"), ["study.yaml:2", "above"]),
        (BASE.replace("recipe.yaml", "objects"), ["study.yaml:2", "{built: SET}"]),
        (BASE.replace("recipe.yaml", "{built: objects}"), ["not a set"]),
        ("models: [b]", ["sets is missing"]),
        ("extends: recipe.yaml", ["is a recipe"]),
    ],
)
def test_a_slip_is_refused_before_any_work(shared_folder, text, words):
    (shared_folder / "study.yaml").write_text(text)
    message = refusal("run", shared_folder / "study.yaml", "-o", shared_folder / "out")
    assert all(word in message for word in words), message
    assert not (shared_folder / "out").exists()


def test_a_study_is_not_taken_for_a_recipe(tmp_path):
    assert "is a study" in refusal("build", write_study(tmp_path), "--dry-run")


@pytest.fixture(scope="module")
def shared_folder(tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("study")).parent


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    study = write_study(tmp_path)
    before = contents(tmp_path)
    assert "left alone" in refusal("run", study, "-o", tmp_path / "objects")
    run("run", study, "-o", tmp_path / "out", "--dry-run", "--slurm")
    assert contents(tmp_path) == before


def test_the_papers_study_has_300_runs(tmp_path, trainer):
    pack_rows(tmp_path / "data/imagenet", design(1))
    (tmp_path / "data/maniquet2025").mkdir()
    (tmp_path / "data/maniquet2025/human.csv").touch()
    shutil.copytree(ROOT / "recipes", tmp_path / "recipes")
    own = {"from": str(ROOT / "assets/objects"), "per_category": 1, "min_margin": 0, "max_fragments": "none"}
    settings = [f"sets.test.objects={json.dumps(own)}", "sets.test.scenes=null"]
    settings += [
        f"sets.test.scenes.from={ROOT}/assets/scenes",
        "sets.test.scenes.count=2",
        "sets.test.scenes.credits=null",
    ]
    study = tmp_path / "recipes/maniquet2025-study.yaml"
    plan = run(
        "run", study, "-o", tmp_path / "out", "--dry-run", *(f"--set={one}" for one in settings), env=trainer.env
    )
    names = [line.split()[1] for line in plan.stdout.splitlines()]
    assert [sum(word in name for name in names) for word in ("runs/", "weights/", "-pretrained")] == [300, 314, 14]
