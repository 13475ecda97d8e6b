"""PsychoPy's own importer on the conditions files, and its own writer's results in `report`."""

from urllib.parse import parse_qsl

import pytest
from kits import accuracies, export
from run_support import design, pack_rows
from support import read_csv, run

# Each is something that the importer would run, or turn into another type.
CATEGORIES = ("[1/0]", "139_2", "None", "ünï, b")
CONDITIONS = ("control", "0,5", "nan")


@pytest.fixture(scope="module")
def psychopy_data(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:  # it writes preferences when it is imported
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        from psychopy import data
    return data


@pytest.fixture(scope="module")
def stimuli(tmp_path_factory):
    rows = design(3, ("ant", "bee"), CONDITIONS) + design(3, ("ant", "bee"), CONDITIONS, prefix="x")
    for row in rows:
        row["category"] = CATEGORIES[2 * row["object"].startswith("x") + (row["category"] == "bee")]
    rows[0]["object"] = rows[6]["object"] = rows[12]["object"] = "139_2"
    return pack_rows(tmp_path_factory.mktemp("psychopy") / "set", rows)


@pytest.mark.parametrize("response", ["keys", "two_pictures"])
def test_the_importer_keeps_every_id_path_and_name(psychopy_data, stimuli, tmp_path, response):
    export(stimuli, tmp_path / "kit", "psychopy", response=response, practice=4)
    known = {row["id"]: row for row in read_csv(stimuli / "stimuli.csv")}
    files = [*sorted(tmp_path.glob("kit/lists/*.csv")), tmp_path / "kit/practice.csv"]
    assert len(files) == 4
    for file in files:
        for trial, row in zip(psychopy_data.importConditions(str(file)), read_csv(file), strict=True):
            assert (trial["stim_id"], trial["image"], trial["mask"]) == (row["stim_id"], row["image"], None)
            assert all((tmp_path / "kit" / trial[name]).is_file() for name in trial if name.endswith("image"))
            for name in ("category", "condition"):
                assert trial[name].removeprefix("'") == known[trial["stim_id"]][name]
            assert dict(parse_qsl(trial["answers"]))[trial["correct_key"]] == known[trial["stim_id"]]["category"]
            assert (trial["target_frames"], trial["refresh_hz"]) == (3, 60)


def test_what_its_writer_saves_is_scored(psychopy_data, stimuli, tmp_path):
    export(stimuli, tmp_path / "kit", "psychopy", repeats="all")
    session = psychopy_data.ExperimentHandler(extraInfo={"participant": "p1"}, savePickle=False, saveWideText=False)
    conditions = psychopy_data.importConditions(str(tmp_path / "kit/lists/list_001.csv"))
    loop = psychopy_data.TrialHandler2(conditions, 1, method="sequential", name="trials")
    session.addLoop(loop)
    for trial in loop:
        answered = trial["condition"] != "'0,5" or trial["category"] == "'[1/0]"
        session.addData("target.started", 4.0)
        session.addData("target.stopped", 4.05 if trial["trial_number"] > 1 else 4.0667)
        loop.addData("key_resp.keys", trial["correct_key"] if answered else None)
        if answered:
            loop.addData("key_resp.rt", 0.5)
        session.nextEntry()
    session.saveAsWideText(str(tmp_path / "p1.csv"))
    assert "in 1 of 36 timed" in run("report", "--human", tmp_path / "p1.csv", "-o", tmp_path / "report").stderr
    expected = {(name, "unmasked"): (12, 0.25 if name == "0,5" else 1) for name in CONDITIONS}
    assert accuracies(tmp_path / "report", "p1") == expected
