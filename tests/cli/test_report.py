"""`stimkiln report`: its numbers against SciPy and scikit-learn, and what it keeps apart."""

import base64
import io
import re
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from run_support import CATEGORIES, cornet_z_weights, design, evaluate, index_of, pack_rows, write_csv
from safetensors.numpy import save_file
from scipy import stats
from sklearn.metrics import confusion_matrix
from support import read_csv, read_images, refusal, run, write_index

SVG = "{http://www.w3.org/2000/svg}"


def make_trials(observer="net", seed="", skill=(("easy", 1.0), ("hard", 0.4)), count=30, categories=CATEGORIES):
    random = np.random.default_rng([*f"{observer}{seed}".encode()])
    rows = []
    for condition, share in skill:
        for number in range(count):
            category = categories[number % len(categories)]
            response = category if random.random() < share else random.choice([c for c in categories if c != category])
            rows.append(
                {"observer": observer, "seed": seed, "stimulus": f"s{number}", "category": category}
                | {"condition": condition, "masking": "", "step": "", "distractor": "", "response": str(response)}
                | {"correct": int(response == category), "rt_ms": ""}
            )
    return rows


def report_on(tmp_path, rows):
    return run("report", write_csv(tmp_path / "table.csv", rows), "-o", tmp_path / "report")


def accuracies(tmp_path):
    return read_csv(tmp_path / "report/accuracy.csv")


def numbers(row, *names):
    return [float(row[name]) for name in names]


def page_of(tmp_path):
    return (tmp_path / "report/index.html").read_text()


def svg_texts(path):
    return [element.text for element in ElementTree.parse(path).iter(SVG + "text")]


def test_accuracy_and_intervals_agree_with_scipy(tmp_path):
    rows = make_trials(skill=[("all", 1), ("some", 0.6), ("none", 0)])
    result = report_on(tmp_path, rows)
    assert [row["condition"] for row in accuracies(tmp_path)] == ["all", "some", "none"]
    assert list(accuracies(tmp_path)[0])[:6] == ["observer", "condition", "masking", "step", "n", "accuracy"]
    for row in accuracies(tmp_path):
        correct = sum(trial["correct"] for trial in rows if trial["condition"] == row["condition"])
        interval = stats.binomtest(correct, 30).proportion_ci(method="wilson")
        assert numbers(row, "n", "accuracy", "ci_low", "ci_high", "chance") == pytest.approx(
            [30, correct / 30, *interval, 1 / 3]
        )
        assert re.search(rf"^{row['condition']} +{100 * correct / 30:.1f}$", result.stdout, re.MULTILINE)


def test_seeds_widen_the_interval_and_never_count_as_stimuli(tmp_path):
    seeds = [make_trials(seed=seed, skill=[("hard", 0.5)], count=60) for seed in range(5)]
    report_on(tmp_path, [row for seed in seeds for row in seed])
    shares = [np.mean([row["correct"] for row in seed]) for seed in seeds]
    mean, z = np.mean(shares), stats.norm.ppf(0.975)
    wilson = np.sort(np.roots([1 + z**2 / 60, -2 * mean - z**2 / 60, mean**2]))
    margins = np.hypot(wilson - mean, stats.t.ppf(0.975, 4) * stats.sem(shares))
    (row,) = accuracies(tmp_path)
    assert numbers(row, "n", "seeds", "accuracy", "seed_sd", "ci_low", "ci_high") == pytest.approx(
        [300, 5, mean, np.std(shares, ddof=1), mean - margins[0], mean + margins[1]]
    )
    assert "Several seeds" in page_of(tmp_path)


def test_confusions_agree_with_scikit_learn_in_the_table_and_the_figure(tmp_path):
    rows = make_trials(skill=[("a", 0.5), ("b", 0.2)], count=75)
    report_on(tmp_path, rows)
    expected = confusion_matrix([row["category"] for row in rows], [row["response"] for row in rows])
    counts = np.zeros_like(expected)
    for row in read_csv(tmp_path / "report/confusion.csv"):
        counts[CATEGORIES.index(row["category"]), CATEGORIES.index(row["response"])] += int(row["count"])
    np.testing.assert_array_equal(counts, expected)
    drawn = [int(text) for text in svg_texts(tmp_path / "report/confusion_1.svg") if text.isdigit()]
    assert drawn == list(2 * expected.ravel())


def test_points_and_chance_are_drawn_where_the_axis_says(tmp_path):
    report_on(tmp_path, make_trials())
    figure = ElementTree.parse(tmp_path / "report/accuracy.svg")
    at = {element.text: float(element.get("x")) for element in figure.iter(SVG + "text")}
    points = [float(re.search(r"[\d.]+", element.get("transform"))[0]) for element in figure.iter(SVG + "path")][1:]
    drawn = (np.array([*points, at["chance"]]) - at["0"]) / (at["100"] - at["0"])
    assert drawn == pytest.approx([*(float(row["accuracy"]) for row in accuracies(tmp_path)), 1 / 3], abs=1e-3)


def test_masking_steps_and_tasks_are_not_pooled(tmp_path):
    base = make_trials(skill=[("hard", 0.5)])
    changes = [{}, {"masking": "masked"}, {"step": 2}, {"distractor": "bee"}]
    report_on(tmp_path, [row | change for change in changes for row in base])
    assert [
        (row["observer"], row["masking"], row["step"], row["n"], row["chance"][:4]) for row in accuracies(tmp_path)
    ] == [
        ("net [all choices]", "", "", "30", "0.33"),
        ("net [all choices]", "masked", "", "30", "0.33"),
        ("net [all choices]", "", "2", "30", "0.33"),
        ("net [two choices]", "", "", "30", "0.5"),
    ]


def test_a_missing_condition_leaves_a_gap_and_no_mean(tmp_path):
    result = report_on(tmp_path, make_trials("a") + make_trials("b", skill=[("easy", 1)]))
    assert len(accuracies(tmp_path)) == 3
    assert re.search(r"^Mean of the rows +[\d.]+ +-$", result.stdout, re.MULTILINE)


def test_fifteen_observers_each_get_a_panel(tmp_path):
    names = [f"model_number_{number}" for number in range(15)]
    result = report_on(tmp_path, [row for name in names for row in make_trials(name, count=3)])
    texts = svg_texts(tmp_path / "report/accuracy.svg")
    assert [text for text in texts if text in names] == names
    assert texts.count("chance") == 15
    assert all(name in result.stdout for name in names)
    assert max(map(len, result.stdout.splitlines())) <= 120


def test_an_observer_that_contradicts_itself_is_named_and_left_out_of_confusions(tmp_path):
    permuted = [row | {"response": CATEGORIES[CATEGORIES.index(row["response"]) - 1]} for row in make_trials("p7")]
    result = report_on(tmp_path, make_trials("p1") + permuted)
    assert "1 of 2 observers ('p7') contradict their scores" in result.stderr
    assert "table.csv scores the response" in page_of(tmp_path)
    assert {row["observer"] for row in read_csv(tmp_path / "report/confusion.csv")} == {"p1"}


@pytest.mark.parametrize(
    ("change", "note"),
    [
        ({"response": "", "correct": ""}, "no response: 1, such as .*table.csv:2"),
        ({"response": "dog", "correct": "FALSE"}, r"\('dog'\), such as .*table.csv:2"),
        ({"category": "Bee", "correct": ""}, "'Bee' and 'bee' look alike"),
        ({"stimulus": "s3", "response": "bee", "correct": "0.0"}, "repeat a stimulus"),
    ],
)
def test_odd_trials_are_counted_and_mentioned(tmp_path, change, note):
    rows = make_trials()
    assert re.search(note, report_on(tmp_path, [rows[0] | change, *rows[1:]]).stderr)
    assert numbers(accuracies(tmp_path)[0], "n", "accuracy") == pytest.approx([30, 29 / 30])


def test_an_observer_stuck_on_one_response_is_mentioned(tmp_path):
    rows = make_trials()
    stuck = [row | {"condition": "dark", "response": "bee", "correct": ""} for row in rows]
    one_category = [row | {"condition": "bees", "category": "bee"} for row in stuck]
    assert "can tell apart: 'dark'." in report_on(tmp_path, rows + stuck + one_category).stderr


def test_a_response_with_a_full_stop_stands_for_its_category(tmp_path):
    report_on(tmp_path, [row | {"response": row["category"].title() + ".", "correct": ""} for row in make_trials()])
    assert numbers(accuracies(tmp_path)[0], "accuracy") == [1]


def test_a_table_that_went_through_a_spreadsheet_gives_the_same_tables(tmp_path):
    rows = make_trials()
    report_on(tmp_path, rows)
    lines = ["\ufeffPilot study", "", ";".join(rows[0]).upper()]
    for row in rows:
        changed = row | {"response": row["response"].title(), "correct": bool(row["correct"])}
        lines.append(";".join(str(cell) or "NA" for cell in changed.values()))
    (tmp_path / "saved.csv").write_text("\r\n".join(lines), encoding="utf-8")
    assert "Note" not in run("report", tmp_path / "saved.csv", "-o", tmp_path / "again").stderr
    for name in ("accuracy.csv", "confusion.csv"):
        assert read_csv(tmp_path / "again" / name) == read_csv(tmp_path / "report" / name)


@pytest.mark.parametrize("change", [{"correct": "2"}, {"condition": ""}])
def test_a_bad_cell_is_refused_with_its_line(tmp_path, change):
    rows = make_trials()
    rows[3] |= change
    message = refusal("report", write_csv(tmp_path / "table.csv", rows), "-o", tmp_path / "report")
    assert f"table.csv:5: '{next(iter(change))}'" in message
    assert not (tmp_path / "report").exists()


def test_one_observer_in_two_tables_is_refused(tmp_path):
    first, second = (write_csv(tmp_path / f"{n}.csv", make_trials(count=n)) for n in (3, 6))
    assert "also has trials in" in refusal("report", first, second, "-o", tmp_path / "report")
    assert "given twice" in refusal("report", first, first, "-o", tmp_path / "report")


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.texts.append(data)


def test_users_text_stays_text(tmp_path):
    observer, condition, category = "=1+1", '<script>"a" & b</script> %s', "\x1b[2J<i>é"
    result = report_on(tmp_path, make_trials(observer, skill=[(condition, 0.5)], categories=("ant", category)))
    page = Page(page_of(tmp_path))
    assert "script" not in page.tags
    assert condition in page.texts
    assert condition in svg_texts(tmp_path / "report/accuracy.svg")
    assert "\ufffd[2J<i>é" in svg_texts(tmp_path / "report/confusion_1.svg")
    assert (accuracies(tmp_path)[0]["observer"], accuracies(tmp_path)[0]["condition"]) == ("'=1+1", condition)
    assert condition in result.stdout


def small_design(**options):
    return design(2, categories=CATEGORIES[:2], **options)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    pack_rows(folder / "set", small_design())
    for seed in (1, 2):
        evaluate(folder / "set", folder / f"runs/seed{seed}", weights=f"random:{seed}")
    return folder


@pytest.fixture
def project(made, tmp_path):
    return shutil.copytree(made, tmp_path / "project")


def test_a_folder_of_runs_gives_one_offline_page(made, tmp_path):
    result = run("report", made / "runs", "-o", tmp_path / "report")
    trials = [row for seed in (1, 2) for row in read_csv(made / f"runs/seed{seed}/trials.csv")]
    assert [(row["observer"], row["seeds"], float(row["accuracy"])) for row in accuracies(tmp_path)] == [
        ("cornet_z (untrained)", "2", np.mean([row["correct"] == "1" for row in trials if row["condition"] == name]))
        for name in ("control", "noisy")
    ]
    page = Page(page_of(tmp_path))
    assert all(link.startswith("data:") or (tmp_path / "report" / link).exists() for link in page.links)
    assert index_of(made / "runs/seed2")["weights"]["hash"] in page.texts
    for name in ("accuracy.svg", "confusion_1.svg"):
        assert "cornet_z (untrained)" in svg_texts(tmp_path / "report" / name)
    assert "cornet_z (untrained)" in result.stdout


def test_the_strip_shows_each_conditions_own_stimuli_and_values(made, tmp_path):
    run("report", made / "runs/seed1", "-o", tmp_path / "report")
    links = Page((tmp_path / "report/stimuli.svg").read_text()).links
    shown = [np.asarray(Image.open(io.BytesIO(base64.b64decode(link.split(",")[1])))) for link in links]
    rows, images = read_images(made / "set")
    np.testing.assert_array_equal(shown, images)
    texts = svg_texts(tmp_path / "report/stimuli.svg")
    assert f"mean {np.mean([float(row['mean']) for row in rows[4:]]):.1f}" in texts[texts.index("noisy") + 1]


def test_the_set_is_found_after_both_move_and_missed_with_a_reason(tmp_path):
    evaluate(pack_rows(tmp_path / "old/set", small_design()), tmp_path / "old/run")
    moved = (tmp_path / "old").rename(tmp_path / "new")

    def shows_stimuli():
        run("report", moved / "run", "-o", tmp_path / "report")
        return (tmp_path / "report/stimuli.svg").exists()

    assert shows_stimuli()
    pack_rows(moved / "set", small_design(prefix="other_"))
    assert not shows_stimuli()
    assert "has changed since" in page_of(tmp_path)
    shutil.rmtree(moved / "set")
    assert not shows_stimuli()
    assert "is no longer at" in page_of(tmp_path)


def test_namesakes_with_other_sets_readouts_or_weights_are_told_apart(project, tmp_path):
    other = pack_rows(project / "other", design(2, prefix="other_"))
    evaluate(other, project / "runs/x_set", weights="random:3")
    evaluate(project / "set", project / "runs/x_fit", "--readout", f"fit:{other}", weights="random:4")
    for seed in (0, 1):
        save_file(cornet_z_weights(seed), project / "model.safetensors")
        evaluate(project / "set", project / f"runs/y_trained{seed}", weights=project / "model.safetensors")
    result = run("report", project / "runs", "-o", tmp_path / "report")
    rows = [row for row in accuracies(tmp_path) if row["condition"] == "control"]
    assert [row["seeds"] for row in rows] == ["2", "1", "1", "1", "1"]
    assert len({row["observer"] for row in rows}) == 5
    assert [row["set_hash"] == rows[0]["set_hash"] for row in rows] == [True, True, True, True, False]
    assert "[fit on " in rows[1]["observer"]
    assert numbers(rows[1], "chance") == [1 / 2]
    assert page_of(tmp_path).count("<h2>Results") == 2
    assert "may be different manipulations" in result.stderr


@pytest.mark.parametrize("again", ["runs/seed1", "runs/seed1/trials.csv", "copy", "loose.csv"])
def test_the_same_run_twice_is_refused(project, tmp_path, again):
    shutil.copytree(project / "runs/seed1", project / "copy")
    shutil.copy(project / "runs/seed1/trials.csv", project / "loose.csv")
    assert "given twice" in refusal("report", project / "runs", project / again, "-o", tmp_path / "report")


def edit_index(folder, **changes):
    write_index(folder / "run.json", index_of(folder) | changes)


def edit_trials(folder):
    (folder / "trials.csv").write_text((folder / "trials.csv").read_text().replace("bee", "ant", 1))


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (edit_trials, "trials.csv has changed"),
        (lambda folder: (folder / "trials.csv").unlink(), "incomplete"),
        (lambda folder: (folder / "run.json").unlink(), "there is no run.json"),
        (lambda folder: edit_index(folder, format_version=2), "Install a newer one"),
        (lambda folder: edit_index(folder, classes=[1]), "'classes' is missing or wrong"),
        (lambda folder: evaluate(folder / "../../set", folder, "--readout", "none"), "made with --readout none"),
    ],
)
def test_a_run_that_cannot_be_scored_is_refused(project, tmp_path, damage, expected):
    damage(project / "runs/seed2")
    message = refusal("report", project / "runs", "-o", tmp_path / "report")
    assert expected in message
    assert "seed2" in message


def test_a_folder_without_runs_is_refused(made, tmp_path):
    assert "holds no run" in refusal("report", made / "set", "-o", tmp_path / "report")
