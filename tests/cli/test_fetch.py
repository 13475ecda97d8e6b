"""`stimkiln fetch` against a server on loopback that holds made-up files in the authors' layout."""

import functools
import http.server
import threading

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from run_support import evaluate
from simulated import Report
from support import ROOT, read_csv, read_images, refusal, run

from recipes import build, save_objects

ROWS = read_csv(ROOT / "recipes/maniquet2025-released.csv")
TRIALS = pd.DataFrame(
    {"subj": 1, "task": row["condition"], "mask": "no mask", "category": row["category"], "prediction": "banana"}
    | {"acc": int(row["category"] == "banana"), "rt": 800}
    for row in ROWS
)


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.requests += 1


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    for number, row in enumerate(ROWS):
        (folder / "stimuli" / row["path"]).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.tile(np.uint8(divmod(number, 256)), (8, 4))).save(folder / "stimuli" / row["path"])
    (folder / "data").mkdir()
    TRIALS.to_csv(folder / "data/human_data.csv", index=False)
    return folder


def test_a_download_that_broke_off_goes_on_and_gives_the_benchmark(clone, tmp_path):
    settings = {"STIMKILN_CACHE": str(tmp_path / "cache"), "no_proxy": "*"}
    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=clone)) as server:
        server.requests = 0
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        command = ["fetch", "maniquet2025", "--from", f"http://127.0.0.1:{server.server_port}", "-o", tmp_path / "out"]
        last = clone / "stimuli" / ROWS[-1]["path"]
        aside = last.rename(tmp_path / "aside")
        message = run(*command, env=settings, status=1).stderr
        aside.rename(last)
        assert last.name in message and "404" in message and not (tmp_path / "out").exists()
        server.requests = 0
        run(*command, env=settings)
        assert server.requests == 1
        server.shutdown()
    rows, images = read_images(tmp_path / "out/set")
    assert [row["id"] for row in rows] == [f"{row['object']}__{row['condition']}" for row in ROWS]
    assert list(images[:, 0, :2, 0] @ [256, 1]) == list(range(len(ROWS)))
    people = pd.read_csv(tmp_path / "out/human.csv")
    pd.testing.assert_frame_equal(people.drop(columns="hidden"), TRIALS)
    assert list(people.hidden[:17]) == [0] * 5 + [0.2, 0.6, 0.2, 0.6, 0.4, 0.8] * 2


def test_the_papers_people_are_not_compared_with_the_set_that_it_describes(clone, tmp_path):
    for _ in range(2):  # the second replaces the first
        run("fetch", "maniquet2025", "--from", clone, "-o", tmp_path / "out")
    save_objects(tmp_path / "objects")
    build(tmp_path, {"control": [], "occlusion_many_small_blobs_low": [{"blobs": {"hidden": 0.4, "radius": [4, 9]}}]})
    evaluate(tmp_path / "set", tmp_path / "run")
    part = TRIALS[TRIALS.task.str.contains("blobs")]
    for people in (
        part,
        TRIALS.assign(image=[row["path"] for row in ROWS]),
        tmp_path / "out/human.csv",
        clone / "data/human_data.csv",
    ):
        message = Report(tmp_path, tmp_path / "run", "--human", people, status=2).notes
        assert "20% hidden" in message and "maniquet2025-published.yaml" in message
    (tmp_path / "set").rename(tmp_path / "moved")
    assert "must be checked" in Report(tmp_path, tmp_path / "run", "--human", people, status=2).notes
    Report(tmp_path, tmp_path / "run", "--human", people, "--columns", "hidden=")


def test_other_files_and_names_are_refused(clone, tmp_path):
    assert "human_data.csv" in refusal("fetch", "maniquet2025", "--from", tmp_path, "-o", tmp_path / "out")
    assert "no benchmark 'kar'" in refusal("fetch", "kar", "--from", clone, "-o", tmp_path / "out")
