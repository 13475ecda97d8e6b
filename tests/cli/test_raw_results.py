"""`report` on the files that jsPsych and PsychoPy save, and on sweeps."""

import csv

import pytest
from kits import accuracies, build_set, export, read_lists
from run_support import evaluate, write_csv
from support import read_csv, refusal, run

LEVELS = [1, 0.1, 0.01]
OTHER_KEY = {"f": "j", "j": "f"}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("raw")
    conditions = {"control": [], "2 faint": [{"contrast": {"factor": {"sweep": LEVELS}}}]}
    stimuli = build_set(folder, ("cat", "[dog]"), conditions=conditions, output={"size": 32})
    export(stimuli, folder / "kit", "psychopy", repeats="all", practice=2, set_aside=0)
    evaluate(stimuli, folder / "run")
    return folder


def psychopy_rows(study, participant):
    """Masked trials of the faintest condition are wrong, and its unmasked ones get no answer."""
    rows = [{"participant": participant, "ready.keys": "space", "ready.rt": 2.5}]
    for trial in read_csv(study / "kit/practice.csv") + read_lists(study / "kit")[0]:
        key = trial["correct_key"]
        if trial["condition"].endswith("=0.01"):
            key = OTHER_KEY[key] if trial["mask"] else "None"
        times = {"target.started": 10.0, "target.stopped": 10.0501}
        times |= {"backmask.started": 10.0501, "backmask.stopped": 10.35} if trial["mask"] else {}
        answer = {"answer.keys": key, "answer.rt": "" if key == "None" else 0.625, "trials.answer.keys": key}
        rows.append(trial | times | answer | {"participant": participant})
    return rows


def save(path, rows, **options):
    path.parent.mkdir(exist_ok=True)
    with open(path, "w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, list({name: 0 for row in rows for name in row}), **options)
        writer.writeheader()
        writer.writerows(rows)
    return path


def test_a_folder_of_psychopy_files_is_scored_timed_and_drawn_as_a_curve(study, tmp_path):
    late = psychopy_rows(study, "late")
    masked = [row for row in late[3:] if row["mask"] and row["condition"] == "control"]
    masked[0]["target.stopped"] = 10.067
    masked[1]["backmask.stopped"] = 10.33
    masked[2] |= {"answer.keys": f"['{masked[2]['correct_key']}', 'x']", "answer.rt": "[0.625, 0.9]"}
    stopped = read_lists(study / "kit")[0][0] | {"participant": "late"}
    save(tmp_path / "data/late.csv", [*late, stopped])
    save(tmp_path / "data/well.csv", psychopy_rows(study, "well"), delimiter=";")
    save(tmp_path / "data/gone.csv", psychopy_rows(study, "gone")[:3])
    (tmp_path / "data/well.log").write_text("not a table")
    notes = run("report", study / "run", "--human", tmp_path / "data", "-o", tmp_path / "report").stderr
    assert "in 2 of 96 timed trials" in notes and "gone.csv has no trials" in notes and "not in" not in notes
    names = ["control", *(f"2 faint factor={level}" for level in LEVELS)]
    expected = {(name, masking): (6, name != names[-1]) for name in names for masking in ("masked", "unmasked")}
    assert accuracies(tmp_path / "report", "late") == accuracies(tmp_path / "report", "well") == expected
    assert {row["rt_ms"] for row in read_csv(tmp_path / "report/people.csv")} == {"625", ""}
    timing = [list(row.values())[1:] for row in read_csv(tmp_path / "report/timing.csv")]
    assert timing == [["1", "60", "48", "48", "2", "1", "1"], ["1", "60", "48", "48", "0", "0", "0"]]
    assert any(row["n"] not in ("", "0") for row in read_csv(tmp_path / "report/error_consistency.csv"))

    points = [row for row in read_csv(tmp_path / "report/sweeps.csv") if row["x"]]
    network = read_csv(study / "run/trials.csv")
    for level in LEVELS:
        own = [int(row["correct"]) for row in network if row["condition"] == f"2 faint factor={level}"]
        drawn = [float(row["y"]) for row in points if row["panel"] == "2 faint" and float(row["x"]) == level]
        assert drawn == pytest.approx([100 * sum(own) / 6] + [100 * (level > 0.01)] * 2, abs=1e-3)

    run("report", "--human", tmp_path / "data/late.csv", "--drop-mistimed", "-o", tmp_path / "report")
    assert accuracies(tmp_path / "report", "late") == expected | {("control", "masked"): (4, 1)}


def test_a_labs_own_jspsych_file_is_joined_to_the_set_by_id(study, tmp_path):
    rows = [{"trial_type": "instructions", "stimulus": '<p>a,\n"b"</p>', "response": '{"Q0":"x"}', "rt": 9000}]
    for stimulus in read_csv(study / "set/stimuli.csv"):
        response = "cat" if stimulus["condition"] != "control" else "null"
        rows.append({"trial_type": "image", "stim_id": stimulus["id"], "response": response, "rt": "null"})
    file = save(tmp_path / "p1.csv", rows, quoting=csv.QUOTE_ALL)
    notes = run("report", study / "run", "--human", file, "-o", tmp_path / "report").stderr
    assert "24 trials have no record of their timing" in notes
    assert sorted(accuracies(tmp_path / "report", "p1").values()) == [(6, 0)] + [(6, 0.5)] * 3
    assert "with a run on its set" in refusal("report", "--human", file, "-o", tmp_path / "report")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"category": "cow"}, "is 'cow' here, but"),
        ({"answer.keys": "f", "trials.answer.keys": "j"}, "two keyboards give different answers"),
        ({"answers": "cat"}, "its column 'answers'"),
    ],
)
def test_a_row_that_cannot_be_trusted_is_named(study, tmp_path, change, message):
    rows = psychopy_rows(study, "p")
    rows[5] |= change
    text = refusal("report", study / "run", "--human", save(tmp_path / "p.csv", rows), "-o", tmp_path / "report")
    assert "p.csv:7" in text and message in text


def test_a_copy_saved_by_a_spreadsheet_is_refused_but_a_second_session_is_not(study, tmp_path):
    rows = [row | {"date": "2026-03-01_10h15.02.123"} for row in psychopy_rows(study, "007")]
    save(tmp_path / "data/p.csv", rows)
    save(tmp_path / "data/q.csv", [row | {"participant": 7} for row in rows[:9]], delimiter=";")
    assert "q.csv:5 are the same trial" in refusal("report", "--human", tmp_path / "data", "-o", tmp_path / "report")
    save(tmp_path / "data/q.csv", [row | {"date": "2026-03-02_10h15.02.123"} for row in rows])
    run("report", "--human", tmp_path / "data", "-o", tmp_path / "report")
    assert {n for n, _ in accuracies(tmp_path / "report", "007").values()} == {12}


def test_several_durations_keep_masked_and_unmasked_apart_and_a_slow_monitor_is_named(study, tmp_path):
    block = {"repeats": "all", "refresh_hz": 30, "timeline": {"target_ms": [50, 100]}}
    export(study / "set", tmp_path / "kit", "psychopy", **block)
    rows = [row | {"a.keys": "None" if row["mask"] else row["correct_key"]} for row in read_lists(tmp_path / "kit")[0]]
    notes = run("report", "--human", save(tmp_path / "p.csv", rows), "-o", tmp_path / "report").stderr
    assert "made 67 ms of targets that should last 50 ms" in notes and notes.count("durations are pooled") == 1
    scores = {(row["accuracy_masked"], row["accuracy_unmasked"]) for row in read_csv(tmp_path / "report/people.csv")}
    assert scores == {("0", "1")}


def test_a_merged_file_whose_header_has_spaces_keeps_its_participants_apart(study, tmp_path):
    rows = psychopy_rows(study, "a") + psychopy_rows(study, "b")
    rows = [{name.replace("participant", "subject").replace("_", " "): row[name] for name in row} for row in rows]
    notes = run("report", "--human", save(tmp_path / "p.csv", rows), "-o", tmp_path / "report").stderr
    assert "in 0 of 96 timed trials" in notes
    assert [(row["participant"], row["n"]) for row in read_csv(tmp_path / "report/participants.csv")] == [
        ("a", "48"),
        ("b", "48"),
    ]


def test_files_with_only_practice_are_refused(study, tmp_path):
    file = write_csv(tmp_path / "p.csv", psychopy_rows(study, "p")[1:2])
    assert "no trials" in refusal("report", "--human", file, "-o", tmp_path / "report")


def test_keys_that_are_not_mapped_are_scored_as_psychopy_did(study, tmp_path):
    rows = [
        {"stim_id": row["id"], "resp.keys": "x", "resp.corr": int(row["condition"] == "control")}
        for row in read_csv(study / "set/stimuli.csv")
    ]
    run("report", study / "run", "--human", save(tmp_path / "p.csv", rows), "-o", tmp_path / "report")
    assert sorted(accuracies(tmp_path / "report", "p").values()) == [(6, 0)] * 3 + [(6, 1)]


def test_another_build_is_noted_also_if_it_had_other_stimuli(study, tmp_path):
    rows = [row | {"set_hash": "0" * 32} for row in psychopy_rows(study, "p")]
    rows[-1]["stim_id"] += "_gone"
    notes = run("report", study / "run", "--human", save(tmp_path / "p.csv", rows), "-o", tmp_path / "report").stderr
    assert "IDs are not in" in notes and "pixels may differ" in notes
