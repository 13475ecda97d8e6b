"""I1 of networks and of two-choice trials, the set of challenge images, and the authors' dataset.h5."""

import json
import shutil
from collections import defaultdict
from types import SimpleNamespace

import h5py
import numpy as np
import pytest
import xxhash
from kits import export, read_lists
from neural_support import numbers, result, save_labelled, write_lines
from numpy.testing import assert_allclose, assert_array_equal
from run_support import evaluate, write_csv
from safetensors.numpy import load_file, save
from scipy import stats
from stimkiln import InputError, kar2019
from support import PROGRAM, ROOT, read_csv, read_images, refusal, run, write_index

from bench import neural_sklearn as peer

RECIPE = f"""
canvas: {{size: 64, colour: rgb}}
objects: {{from: [{{cutouts: {ROOT}/assets/objects}}], categories: [banana, bus, tree], size: 48, equalise: none}}
scenes: {{from: {ROOT}/assets/scenes}}
masks: {{count: 2}}
conditions:
  plain: []
  blobs: [{{blobs: {{hidden: 0.97, radius: [2, 5], tolerance: 0.02}}}}]
"""


def two_choice_trials(stimuli, accuracies, count, masking="", seed=0):
    random, categories = np.random.default_rng(seed), sorted({row["category"] for row in stimuli})
    trials = []
    for stimulus, accuracy in zip(stimuli, accuracies, strict=True):
        others = [name for name in categories if name != stimulus["category"]]
        for distractor, chance in zip(random.choice(others, count), random.random(count), strict=True):
            response = stimulus["category"] if chance < accuracy else distractor
            shown = {"stimulus": stimulus["id"], "category": stimulus["category"], "masking": masking}
            trials.append(shown | {"distractor": distractor, "response": response})
    return trials


def i1_of(trials, stimuli):
    correct = defaultdict(lambda: defaultdict(list))
    for trial in trials:
        correct[trial["stimulus"]][trial["distractor"]].append(trial["response"] == trial["category"])
    hits = np.array([np.mean([np.mean(one) for one in correct[row["id"]].values()]) for row in stimuli])
    return peer.i1(hits, np.unique([row["category"] for row in stimuli], return_inverse=True)[1])


@pytest.fixture(scope="module")
def screening(tmp_path_factory):
    """A set, an untrained network's run over it, and trials with and without masks."""
    folder = tmp_path_factory.mktemp("screening")
    (folder / "recipe.yaml").write_text(RECIPE)
    run("build", folder / "recipe.yaml", "-o", folder / "set")
    evaluate(folder / "set", folder / "run", "--readout", "none", "--features", "IT,avgpool")
    stimuli = read_csv(folder / "set/stimuli.csv")
    accuracies = np.r_[1, np.random.default_rng(1).uniform(0.6, 0.95, 35)]
    unmasked = two_choice_trials(stimuli, accuracies, 60)
    masked = {name: two_choice_trials(stimuli, accuracies - 0.2, 20, name, len(name)) for name in ("100 ms", "34 ms")}
    trials = write_csv(folder / "trials.csv", masked["100 ms"] + unmasked + masked["34 ms"])
    run("i1", folder / "run", trials, "--unbalanced", "-o", folder / "i1")
    run("challenge", folder / "run", "--behaviour", trials, "--unbalanced", "-o", folder / "chosen")
    return SimpleNamespace(folder=folder, stimuli=stimuli, unmasked=unmasked, masked=masked)


def test_i1_of_trials_is_kept_apart_by_masking(screening):
    rows = read_csv(screening.folder / "i1/primate_i1.csv")
    assert [row["masking"] for row in rows[::36]] == ["", "34 ms", "100 ms"]
    expected = [
        i1_of(trials, screening.stimuli) for trials in (screening.unmasked, *list(screening.masked.values())[::-1])
    ]
    assert_allclose(numbers(rows, "i1"), np.concatenate(expected), atol=1e-7)
    assert expected[0][0] == 5


def test_the_longest_common_duration_of_unmasked_trials_decides_the_groups(screening, tmp_path):
    brief = [trial | {"masking": ""} for trial in screening.masked["34 ms"] + screening.masked["100 ms"]]
    shown = {34: brief + screening.masked["34 ms"], 100: screening.unmasked, 116.7: brief[::100]}
    rows = [trial | {"duration_ms": ms} for ms, trials in shown.items() for trial in trials]
    rows = [row | {"masking": "masked" if row["masking"] else "unmasked"} for row in rows]
    inputs = screening.folder / "run", write_csv(tmp_path / "t.csv", rows), "--layer", "avgpool", "--unbalanced"
    assert "The 2160 trials of '100 ms, unmasked' stand for" in run("i1", *inputs, "-o", tmp_path / "out").stderr
    scored = read_csv(tmp_path / "out/primate_i1.csv")
    names = ["34 ms, unmasked", "100 ms, unmasked", "116.7 ms, unmasked", "34 ms, masked"]
    assert list(dict.fromkeys(row["masking"] for row in scored)) == names
    assert_allclose(numbers(scored[:36], "i1"), i1_of(brief, screening.stimuli), atol=1e-7)
    deciding = numbers(read_csv(tmp_path / "out/groups.csv"), "primate_i1")
    assert_allclose(deciding, i1_of(screening.unmasked, screening.stimuli), atol=1e-7)
    tests = [row["of"] for row in read_csv(tmp_path / "out/results.csv") if "under a mask" in row["measure"]]
    assert tests == ["34 ms, masked"]


def test_trials_are_read_under_other_column_names(screening, tmp_path):
    rows = [
        {"Participant": number % 3, "image": trial["stimulus"], "masked": int(bool(trial["masking"])), "soa": 1}
        | {name: trial[name] for name in ("category", "distractor", "response")}
        | {"Duration (ms)": ["34", "34.0"][number % 2]}
        for number, trial in enumerate(screening.unmasked + screening.masked["34 ms"])
    ]
    notes = run("i1", write_csv(tmp_path / "t.csv", rows), "-o", tmp_path / "out").stderr
    expected = [i1_of(trials, screening.stimuli) for trials in (screening.unmasked, screening.masked["34 ms"])]
    assert_allclose(numbers(read_csv(tmp_path / "out/primate_i1.csv"), "i1"), np.concatenate(expected), atol=1e-7)
    assert "whatever they have under: soa." in notes
    assert "all observers (3)" in (tmp_path / "out/index.html").read_text()


@pytest.mark.parametrize("program", ["jspsych", "psychopy"])
def test_the_results_of_an_exported_experiment_are_taken_as_they_come(screening, tmp_path, program):
    block = {"response": "two_pictures", "timeline": {"target_ms": [34, 100]}, "practice": 2, "repeats": "all"}
    export(screening.folder / "set", tmp_path / "kit", "psychopy", **block)
    (tmp_path / "data").mkdir()
    shown = defaultdict(list)
    for person, trials in enumerate(read_lists(tmp_path / "kit")):
        rows = []
        for trial in read_csv(tmp_path / "kit/practice.csv") + trials:
            right = trial["masking"] != "masked 34 ms"
            response = trial["category" if right else "distractor"]
            key = {pair[2:]: pair[0] for pair in trial["answers"].split("&")}[response]
            answer = {"answer.keys": key} if program == "psychopy" else {"trial_type": "x", "response": response}
            rows.append(trial | answer | {"participant": person})
        write_csv(tmp_path / f"data/{person}.csv", rows)
        for trial in trials:
            masking = f"{trial['target_ms']} ms, {trial['masking'].split()[0]}"
            shown[trial["stim_id"], masking].append(trial["masking"] != "masked 34 ms")
    run("i1", screening.folder / "run", "--behaviour", tmp_path / "data", "--layer", "avgpool", "-o", tmp_path / "out")
    rows = [row for row in read_csv(tmp_path / "out/primate_i1.csv") if row["hit_rate"]]
    ours = {(row["image"], row["masking"]): (int(row["trials"]), float(row["hit_rate"])) for row in rows}
    assert ours == {key: (len(scores), np.mean(scores)) for key, scores in shown.items()}


def test_reliability_is_the_correlation_with_a_second_experiment(tmp_path):
    stimuli = [{"id": f"s{number}", "category": "abc"[number % 3]} for number in range(600)]
    accuracies = np.random.default_rng(0).uniform(0.4, 0.75, 600)
    first, second = (two_choice_trials(stimuli, accuracies, 60, seed=seed) for seed in (1, 2))
    run("i1", write_csv(tmp_path / "trials.csv", first), "-o", tmp_path / "out")
    expected = stats.pearsonr(i1_of(first, stimuli), i1_of(second, stimuli)).statistic
    assert result(tmp_path / "out", "split-half")["value"] == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("layer", ["IT", "avgpool"])
def test_a_runs_layers_are_read_out_with_each_object_in_one_fold(screening, layer):
    rows = [row for row in read_csv(screening.folder / "i1/network_i1.csv") if row["layer"] == layer]
    folds = numbers(rows, "fold")
    assert len({(row["object"], fold) for row, fold in zip(screening.stimuli, folds, strict=True)}) == 18
    features = load_file(screening.folder / f"run/features/{layer}.safetensors")["step_0"].reshape(36, -1)
    labels = np.unique([row["category"] for row in rows], return_inverse=True)[1]
    expected = peer.layer_scores(features.astype(float), labels, folds == 0, None, tolerance=1e-8)
    assert_allclose(numbers(rows, "score_banana", "score_bus", "score_tree")[folds == 0], expected, atol=2e-5)


def test_a_layer_with_too_few_rows_is_refused_though_its_hash_fits(screening, tmp_path):
    copy, name = shutil.copytree(screening.folder / "run", tmp_path / "run"), "features/avgpool.safetensors"
    short = load_file(copy / name)["step_0"][:-1]
    content = save({"step_0": short, "step_1": short})  # the missing row would be read from the next tensor
    (copy / name).write_bytes(content)
    index = json.loads((copy / "run.json").read_text())
    index["files"][name] = {"bytes": len(content), "xxh128": xxhash.xxh3_128_hexdigest(content)}
    write_index(copy / "run.json", index)
    message = refusal("i1", copy, "--layer", "avgpool", "-o", tmp_path / "out")
    assert "does not have a row for each of the set's 36 stimuli" in message


def test_narrow_and_blind_layers(tmp_path):
    """Fewer units than images, and a first step that is the same for every image."""
    labels = np.arange(90) % 3
    seeing = np.random.default_rng(0).normal(size=(90, 5)) + np.eye(3, 5)[labels] + 1000
    steps = {"step_0": np.ones((90, 5), np.float32), "step_1": seeing.astype(np.float32)}
    layer = save_labelled(tmp_path / "net.safetensors", steps, image=np.arange(90), category=labels)
    run("i1", layer, "--components", 4, "--cost", 1, "-o", tmp_path / "out")
    rows = read_csv(tmp_path / "out/network_i1.csv")
    assert_allclose(numbers(rows[:90], "i1"), 0, atol=1e-9)
    held_out = numbers(rows[90:], "fold") == 1
    expected = peer.layer_scores(steps["step_1"].astype(float), labels, held_out, None, 4, 1e-8)
    assert_allclose(numbers(rows[90:], "score_0", "score_1", "score_2")[held_out], expected, atol=2e-5)


def test_groups_follow_the_thresholds_and_are_paired_nearest_first(tmp_path):
    random, labels = np.random.default_rng(0), np.arange(300) % 3
    steps = {f"step_{step}": random.normal(size=(300, 5)) + 3 * np.eye(3, 5)[labels] for step in range(2)}
    layer = save_labelled(tmp_path / "net.safetensors", steps, image=np.arange(300), category=labels)
    given = [{"image": image, "i1": min(i1, 5)} for image, i1 in enumerate(random.normal(3.5, 1, 300))]
    run("i1", layer, write_csv(tmp_path / "i1.csv", given), "--step", 0, "-o", tmp_path / "out")
    rows = read_csv(tmp_path / "out/groups.csv")
    primate, network = numbers(rows, "primate_i1", "network_i1").T
    assert_array_equal(network, numbers(read_csv(tmp_path / "out/network_i1.csv")[:300], "i1"))
    lead = primate - network
    by_threshold = np.where(np.abs(lead) <= 0.4, "control", np.where(lead >= 1.5, "challenge", ""))
    assert [row["by_threshold"] for row in rows] == list(by_threshold)
    controls = np.flatnonzero(by_threshold == "control")
    challenges = np.flatnonzero((by_threshold == "challenge") & (primate < 5))
    paired = set()
    for gap, *pair in sorted((abs(primate[a] - primate[b]), a, b) for a in controls for b in challenges):
        if gap <= 0.25 and paired.isdisjoint(pair):
            paired.update(pair)
    assert 10 <= len(paired) < len(controls) + len(challenges)
    ours = [(row["group"], i1) for row, i1 in zip(rows, primate, strict=True) if row["group"]]
    assert sorted(ours) == sorted((by_threshold[i], primate[i]) for i in paired)  # controls at 5 tie


def test_masking_is_compared_within_categories(screening, tmp_path):
    groups = [
        {"id": row["id"], "group": "Control" if row["condition"] == "plain" else "challenge"}
        for row in screening.stimuli
    ]
    run(
        "i1", screening.folder / "trials.csv", "--groups", write_csv(tmp_path / "g.csv", groups), "-o", tmp_path / "out"
    )
    control, challenge = i1_of(screening.masked["34 ms"], screening.stimuli).reshape(3, 6, 2).mean(1).T
    ours, test = result(tmp_path / "out", "mean I1 under a mask", "34 ms"), stats.ttest_rel(control, challenge)
    assert_allclose([ours["statistic"], ours["p"]], [test.statistic, min(1, 2 * test.pvalue)], rtol=1e-6)
    bars = [row for row in read_csv(tmp_path / "out/masking.csv") if row["series"] == "median"]
    assert_allclose(float(bars[0]["x"]), np.median(control - challenge), atol=1e-7)


def test_the_new_set_keeps_its_stimuli_and_other_commands_take_it(screening, tmp_path):
    whole, chosen = screening.folder / "set", screening.folder / "chosen"
    groups = {row["image"]: row for row in read_csv(screening.folder / "i1/groups.csv") if row["group"]}
    for table, key in [("stimuli.csv", "id"), ("objects.csv", "object"), ("masks.csv", "id")]:
        (old_rows, old_images), (rows, images) = read_images(whole, table), read_images(chosen, table)
        places = [[old[key] for old in old_rows].index(row[key]) for row in rows]
        assert_array_equal(images, old_images[places])
        for row, old in zip(rows, (old_rows[place] for place in places), strict=True):
            assert {name for name in old if row[name] != old[name]} <= {"shard", "row", "condition"}
            assert row.get("source_condition") == old.get("condition")
    rows = read_csv(chosen / "stimuli.csv")
    last_layer = read_csv(screening.folder / "i1/network_i1.csv")[36:]
    assert [row["network_i1"] for row in rows] == [row["i1"] for row in last_layer if row["image"] in groups]
    assert [(row["id"], row["condition"], row["network_i1"]) for row in rows] == [
        (name, row["group"], row["network_i1"]) for name, row in groups.items()
    ]
    assert {row["stimulus"] for row in read_csv(chosen / "attribution.csv")} == {*groups, "mask1", "mask2"}
    before, after = (json.loads((folder / "set.json").read_text()) for folder in (whole, chosen))
    assert after["recipe"] == before["recipe"]
    run("verify", chosen)
    run("export", chosen, "--to", "png", "-o", tmp_path / "png")
    evaluate(chosen, tmp_path / "run", "--readout", "none")
    assert "unmanipulated" not in run("info", chosen).stdout


def test_refusals(screening, tmp_path):
    folder, out = screening.folder, ("-o", tmp_path / "out")
    chance = write_csv(tmp_path / "i1.csv", [{"image": row["id"], "i1": -4} for row in screening.stimuli])
    assert "0 that for challenge" in refusal("challenge", folder / "run", "--behaviour", chance, *out)
    assert "would be lost" in refusal(
        "challenge", folder / "run", "--behaviour", folder / "trials.csv", "-o", folder / "set"
    )
    assert "It has: IT, avgpool" in refusal("i1", folder / "run", "--layer", "V4", *out)
    assert "has the steps from 0 to 0" in refusal("i1", folder / "run", "--step", 2, *out)
    assert "holds no run" in refusal("i1", folder / "set", *out)
    header = "stimulus,category,distractor,response,correct"
    for rows, message in [
        (["a,cat,,cat,1"], "no trial with a distractor"),
        (["a,cat,Cat,cat,1"], "t.csv:2: the distractor 'Cat' is the image's own category"),
        (["a,cat,bus,bus,1"], "'correct' is 1, but"),
        (["a,cat,bus,left,"], "neither the category nor the distractor"),
        (["banana1__plain,banana,bus,bus,0", "banana2__plain,cat,bus,bus,0"], "names mean the same images"),
    ]:
        assert message in refusal("i1", folder / "run", write_lines(tmp_path / "t.csv", [header, *rows]), *out)


@pytest.mark.parametrize("white", [1, 255])
def test_the_authors_file_becomes_a_set_and_tables_that_neural_takes(tmp_path, white):
    random = np.random.default_rng(0)
    pixels = random.integers(0, 256, (20, 12, 16, 3), np.uint8)
    ost = np.r_[np.nan, random.uniform(90, 200, 19)]
    with h5py.File(tmp_path / "dataset.h5", "w") as file:
        matlab = np.moveaxis(pixels, 0, 3) * (white / 255)  # rows x columns x channels x images
        columns = {"obj": np.arange(20.0) % 10 + 1, "i1": np.linspace(0, 4, 20), "ost": ost}
        for name, values in ({"images": matlab} | {name: one[:, None] for name, one in columns.items()}).items():
            file[name] = values.T  # MATLAB stores the first axis fastest
    kar2019.convert(tmp_path / "dataset.h5", tmp_path / "kar", PROGRAM)
    rows, images = read_images(tmp_path / "kar/set")
    assert_array_equal(images, pixels)
    assert [(row["id"], row["category"]) for row in rows[8:10]] == [("image0009", "bird"), ("image0010", "zebra")]
    evaluate(tmp_path / "kar/set", tmp_path / "run", "--readout", "none")
    inputs = [
        tmp_path / "kar/solution_times.csv",
        "--behaviour",
        tmp_path / "kar/i1.csv",
        "--features",
        tmp_path / "run",
    ]
    assert "its logits stand in" in run("neural", *inputs, "-o", tmp_path / "out").stderr
    assert_allclose(numbers(read_csv(tmp_path / "out/solution_times.csv"), "ost_ms"), ost)
    assert_allclose(numbers(read_csv(tmp_path / "out/groups.csv"), "primate_i1"), columns["i1"])
    with pytest.raises(InputError, match="not an empty folder"):
        kar2019.convert(tmp_path / "dataset.h5", tmp_path / "kar", PROGRAM)
    with pytest.raises(InputError, match="as HDF5"):
        kar2019.convert(tmp_path / "kar/i1.csv", tmp_path / "other", PROGRAM)


def test_trials_may_name_their_columns_and_a_name_shared_by_conditions_is_noted(screening, tmp_path):
    rows = [
        row | {"key": row["response"], "response": "f", "condition": n % 2} for n, row in enumerate(screening.unmasked)
    ]
    notes = run("i1", write_csv(tmp_path / "t.csv", rows), "--columns", "response=key", "-o", tmp_path / "out").stderr
    assert "are in several conditions" in notes
    assert_allclose(
        numbers(read_csv(tmp_path / "out/primate_i1.csv"), "i1"),
        i1_of(screening.unmasked, screening.stimuli),
        rtol=1e-7,
    )


def features_file(path, category, names=("features",)):
    path.parent.mkdir(exist_ok=True)
    values = np.random.default_rng(len(str(path))).normal(size=(4, 3))
    return save_labelled(
        path, dict.fromkeys(names, values) | {"category": np.array(category, float)}, image=list("abcd")
    )


def test_two_files_of_one_name_stay_apart_and_long_numbers_name_categories(tmp_path):
    files = [features_file(tmp_path / name / "f.safetensors", [123456788, 123456789] * 2) for name in ("a", "bb")]
    i1 = write_lines(tmp_path / "i1.csv", ["image,i1", "a,1", "b,2", "c,3", "d,1"])
    run("i1", *files, i1, "-o", tmp_path / "out")
    rows = read_csv(tmp_path / "out/network_i1.csv")
    assert [row["observer"] for row in rows[::4]] == ["f", str(files[1])]
    assert [row["category"] for row in rows[:2]] == ["123456788", "123456789"]
    assert [row["network_i1"] for row in read_csv(tmp_path / "out/groups.csv")] == [row["i1"] for row in rows[:4]]


def test_a_missing_category_and_a_step_given_twice_are_refused(tmp_path):
    blank = features_file(tmp_path / "f.safetensors", [1, np.nan] * 2)
    assert "the category is NaN" in refusal("i1", blank, "-o", tmp_path / "out")
    twice = features_file(tmp_path / "f.safetensors", [1, 2] * 2, ("features", "step_0"))
    assert "are both step 0" in refusal("i1", twice, "-o", tmp_path / "out")
