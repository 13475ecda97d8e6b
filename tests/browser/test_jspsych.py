"""The exported experiment in Chromium, with a scripted participant, and its results in `report`."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from chromium import Browser, serving
from kits import accuracies, build_set, export, read_lists
from support import SHARED, read_csv, read_images, refusal, run

JSPSYCH = SHARED / "vendor/jspsych"
CATEGORIES = ("<b>cat", "=dog")
QUICK = {"between_ms": 0, "fixation_ms": 50, "gap_ms": [0, 30], "blank_ms": 30}

pytestmark = pytest.mark.skipif(not JSPSYCH.is_dir(), reason=f"jsPsych's files are not in {JSPSYCH}")


@pytest.fixture(scope="module")
def stimuli(tmp_path_factory):
    return build_set(tmp_path_factory.mktemp("web"), CATEGORIES, output={"size": 48})


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


def responder(stimuli, say, **plan):
    """`say` gives the names or files that it looks for among the answers to a stimulus."""
    pictures = {}
    for table in ("stimuli.csv", "masks.csv"):
        for row, image in zip(*read_images(stimuli, table), strict=True):
            checksum = int(image.ravel() @ np.arange(1, image.size + 1))
            pictures[checksum] = {"name": row["id"], "say": say(row)} if "category" in row else {"name": "mask"}
    script = Path(__file__).with_name("responder.js").read_text()
    return f"const PLAN = {json.dumps(plan | {'pictures': pictures})};\n{script}"


def take_part(browser, until="Thank you"):
    """Gives the text of each page that waited for it."""
    pages = []

    def step():
        text = browser.text()
        pages.append(text)
        if until in text:
            return True
        if "Start" in text:
            browser.evaluate("document.querySelector('button').click()")
        elif "space bar" in text:
            browser.press(" ")
        return False

    browser.wait(step)
    assert not browser.errors
    return "\n".join(pages)


def trials_of(file, kind="main"):
    return [row for row in read_csv(file) if row["trial_kind"] == kind]


def other(category):
    return CATEGORIES[category == CATEGORIES[0]]


def test_a_known_accuracy_comes_back_and_pictures_last_their_frames(stimuli, browser, tmp_path):
    block = {"timeline": QUICK, "repeats": "all", "practice": 1, "blocks": 2, "instructions": "Hello <i>you"}
    export(stimuli, tmp_path / "kit", "jspsych", "--jspsych", JSPSYCH, **block)
    (planned,) = read_lists(tmp_path / "kit")
    missed = sorted({row["stim_id"] for row in planned if row["condition"] == "blobs"})[:3]
    missed.append(next(row["stim_id"] for row in planned if row["condition"] == "control"))
    script = responder(stimuli, lambda row: [(other if row["id"] in missed else str)(row["category"].lstrip("'"))])
    with serving(tmp_path / "kit") as (address, _):
        browser.open(f"{address}/?list=1&participant=p%261", tmp_path / "results", script)
        pages = take_part(browser)
    assert "Hello <i>you" in pages and "<b>cat" in pages and "1 of 2 blocks" in pages
    (file,) = browser.wait(lambda: list(tmp_path.glob("results/*.csv")))
    trials = trials_of(file)
    assert [row["stim_id"] for row in trials] == [row["stim_id"] for row in planned]
    assert {(row["participant"], row["target_frames"]) for row in trials} == {("p&1", "3")}

    seen = browser.evaluate("seen")
    logged = []
    for row in trials_of(file, "practice") + trials:
        logged.append((row["stim_id"], float(row["target_shown_ms"])))
        logged += [("mask", float(row["mask_shown_ms"]))] if row["mask"] else []
    assert logged == [(one["name"], pytest.approx(one["ms"], abs=0.1)) for one in seen]
    frames = defaultdict(set)  # a busy machine drops frames, and then the log is what must be right
    for one, earlier in zip(seen, [None, *seen], strict=False):
        frames[one["name"] == "mask"] |= {one["frames"]} if one["smooth"] else set()
        assert one["name"] != "mask" or one["onset"] == pytest.approx(earlier["onset"] + earlier["ms"])
    assert frames[False] == {3} and frames[True] <= {18}

    run("report", "--human", tmp_path / "results", "-o", tmp_path / "report")
    known = {"control": (4, 0.75), "blobs": (4, 0.25)}
    expected = {(name, masking): known[name] for name in known for masking in ("masked", "unmasked")}
    assert accuracies(tmp_path / "report", "p&1") == expected


def test_two_choices_at_144_hz_are_posted_with_a_stall_logged(stimuli, browser, tmp_path):
    block = {"response": "two_pictures", "repeats": "all", "unmasked": "none", "post_to": "save"}
    export(stimuli, tmp_path / "kit", "jspsych", "--jspsych", JSPSYCH, timeline=QUICK | {"limit_ms": 600}, **block)
    (planned,) = read_lists(tmp_path / "kit")
    pictures = {row["left_name"]: Path(row["left_image"]).name for row in planned}
    pictures |= {row["right_name"]: Path(row["right_image"]).name for row in planned}
    stalled, ignored = planned[0]["stim_id"], planned[1]["stim_id"]
    script = responder(
        stimuli, lambda row: [] if row["id"] == ignored else [pictures[row["category"]]], hz=144, stall=stalled
    )
    with serving(tmp_path / "kit") as (address, posted):
        browser.open(address, tmp_path / "downloads", script)
        assert "have been saved" in take_part(browser)
    (tmp_path / "posted.csv").write_bytes(*posted)
    trials = trials_of(tmp_path / "posted.csv")
    assert [one["frames"] for one in browser.evaluate("seen")] == [3, 43] + [7, 43] * 7
    assert [row["target_shown_frames"] for row in trials] == ["22"] + ["7"] * 7
    assert [row["correct"] for row in trials] == list("10111111") and trials[1]["response"] == "null"
    assert (trials[2]["refresh_hz"], trials[2]["target_shown_ms"], trials[2]["rt"]) == ("144", "48.6", "376")
    notes = run("report", "--human", tmp_path / "posted.csv", "-o", tmp_path / "report").stderr
    assert "in 1 of 8 timed trials" in notes
    scores = accuracies(tmp_path / "report", trials[0]["participant"])
    assert scores[planned[1]["condition"], "masked"] == (4, 0.75)


def test_a_closed_tab_goes_on_where_it_was_and_saves_again_at_the_end(stimuli, browser, tmp_path):
    block = {"timeline": QUICK, "unmasked": "control", "masked": "none", "blocks": 2, "post_to": "save"}
    export(stimuli, tmp_path / "kit", "jspsych", "--jspsych", JSPSYCH, practice=1, **block)
    planned = [row["stim_id"] for row in read_lists(tmp_path / "kit")[0]]
    script = responder(stimuli, lambda row: [row["category"].lstrip("'")], hz=60)
    with serving(tmp_path / "kit") as (address, posted):
        browser.open(f"{address}/?List=1", tmp_path / "downloads", script)
        take_part(browser, until="1 of 2 blocks")
        (tmp_path / "unfinished.txt").write_bytes(browser.wait(lambda: posted and posted.pop()))
        address = browser.evaluate("location.href")
        for remaining in (planned[2:], []):
            browser.open(address, tmp_path / "downloads", script)
            take_part(browser)
            assert [one["name"] for one in browser.evaluate("seen")] == remaining
    assert posted[0] == posted[1]
    assert [row["stim_id"] for row in trials_of(tmp_path / "unfinished.txt")] == planned[:2]
    (tmp_path / "p.csv").write_bytes(posted[0])
    assert [row["stim_id"] for row in trials_of(tmp_path / "p.csv")] == planned
    (tmp_path / "copy.csv").write_bytes(posted[0].replace(b"\r\n", b"\n"))
    assert "the same trial" in refusal("report", "--human", tmp_path, "-o", tmp_path / "report")


def test_calibration_sizes_the_picture_and_a_failed_post_becomes_a_download(stimuli, browser, tmp_path):
    block = {"timeline": QUICK, "unmasked": "control", "masked": "none", "degrees": 6}
    export(stimuli, tmp_path / "kit", "jspsych", "--jspsych", JSPSYCH, calibrate=True, post_to="nowhere", **block)
    script = responder(stimuli, lambda row: [row["category"].lstrip("'")], hz=60)
    blind_spot = "const ball = document.querySelector('#virtual-chinrest-circle'); ball.style.left = '500px'"
    with serving(tmp_path / "kit") as (address, _):
        browser.open(f"{address}/?list=2", tmp_path / "results")
        browser.wait(lambda: "a list from 1 to 1" in browser.text())
        browser.open(address, tmp_path / "results", script + "\nconst simulated = requestAnimationFrame;")
        for button in ("#jspsych-fullscreen-btn", "#end_resize_phase"):
            browser.wait(lambda button=button: browser.evaluate(f"!!document.querySelector('{button}')"))
            browser.evaluate(f"document.querySelector('{button}').click()")
        browser.evaluate("requestAnimationFrame = () => 0")
        for _ in range(3):
            browser.press(" ")
            browser.evaluate(f"{{ {blind_spot} }}")
            browser.press(" ")
        browser.evaluate("requestAnimationFrame = simulated; document.querySelector('#proceed').click()")
        assert "could not be sent" in take_part(browser)
    (file,) = browser.wait(lambda: list(tmp_path.glob("results/*.csv")))
    distance_px = 370 / np.tan(np.radians(13.5))  # the blind spot lies 13.5 degrees from the square at 870
    for row in trials_of(file):
        assert float(row["size_px"]) == pytest.approx(2 * distance_px * np.tan(np.radians(3)), rel=0.01)
        assert row["size_deg"] == "6"
    assert len(trials_of(file)) == 6
