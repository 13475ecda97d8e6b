"""PsychoPy's own importer on the conditions files, and its own writer's results in `report`."""

import json

import pytest
from kits import export
from run_support import design, pack_rows
from support import read_csv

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
            assert json.loads(trial["answers"])[trial["correct_key"]] == known[trial["stim_id"]]["category"]
            assert (trial["target_frames"], trial["refresh_hz"]) == (3, 60)
