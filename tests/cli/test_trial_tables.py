"""Tables of trials as they come give the same report as ours, or a message that names the cause."""

import csv

import pandas as pd
import pytest
from simulated import SIZES, Report, networks, people

NETWORKS, PEOPLE = networks(seeds=2).query("observer < 'c'"), people(4)
COMPARED = ["consistency", "confusion_r", "consistency_masked", "consistency_ceiling", "error_consistency"]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return Report(tmp_path_factory.mktemp("clean"), NETWORKS, "--human", PEOPLE)


def assert_same(found, clean, columns=COMPARED):
    pd.testing.assert_frame_equal(found.table("human_fit")[columns], clean.table("human_fit")[columns])
    times = [report.table("people").rt_ms for report in (found, clean)]
    pd.testing.assert_series_equal(*times)


def as_excel(trials):
    changed = trials.assign(correct=trials.correct.map({1: "TRUE", 0: "FALSE"}), condition=trials.condition.str.title())
    changed = changed.assign(category=changed.category.str.upper(), response=changed.response.str.replace(" ", "_"))
    text = (
        changed.rename(columns={"rt_ms": "RT (ms)"})
        .rename(columns=str.title)
        .to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n")
    )
    return "\ufeffStudy 2;;\r\n;;\r\n" + text.replace("\r\np1", "\r\n;;;;;;;\r\np1", 1) + ";;;;\r\n"


def as_r(trials):
    return trials.assign(seed=None, comment='two\n"lines", here').to_csv(quoting=csv.QUOTE_NONNUMERIC, na_rep="NA")


def in_seconds(trials):
    return trials.assign(rt=trials.rt_ms / 1000).drop(columns="rt_ms").to_csv(sep="\t", index=False)


def joined(trials):
    return "".join("\ufeff" + part.to_csv(index=False, lineterminator="\r") for _, part in trials.groupby("observer"))


@pytest.mark.parametrize("save", [as_excel, as_r, in_seconds, joined])
def test_a_file_as_it_is_saved(clean, tmp_path, save):
    (tmp_path / "people.csv").write_text(save(PEOPLE), newline="")
    assert_same(Report(tmp_path, NETWORKS, "--human", tmp_path / "people.csv"), clean)


def test_what_r_writes_for_an_empty_name_is_empty(tmp_path):
    """Nor does it matter whether the trial without a stimulus comes first."""
    networks = NETWORKS.assign(object=None)
    people = PEOPLE.assign(stimulus=PEOPLE.stimulus.mask(PEOPLE.stimulus.str.startswith("o0_0")))
    expected = Report(tmp_path, networks, "--human", people.sort_values(["observer", "stimulus"])).table("human_fit")
    found = Report(tmp_path, networks.fillna("NA"), "--human", people.fillna("NA")).table("human_fit")
    columns = ["error_consistency", "error_consistency_ci_low", "consistency_ci_low"]
    pd.testing.assert_frame_equal(found[columns], expected[columns], atol=0.002)


def test_stimuli_are_matched_without_their_categories(clean, tmp_path):
    found = Report(tmp_path, NETWORKS, "--human", PEOPLE.drop(columns=["category", "response"]))
    assert_same(found, clean, ["consistency", "consistency_ci_low", "error_consistency"])


def test_a_participant_whose_name_a_spreadsheet_changed_is_named(tmp_path):
    trials = PEOPLE.replace({"observer": {"p0": "01", "p1": "1"}})
    assert "'01' and '1' look alike" in Report(tmp_path, "--human", trials).notes


def test_a_group_that_was_never_masked_may_have_files_of_its_own(tmp_path):
    masked, plain = PEOPLE.query("observer < 'p2'").assign(masking="yes"), PEOPLE.query("observer >= 'p2'")
    found = Report(tmp_path, "--human", masked, "--human", plain.assign(masking=None)).table("people", "condition")
    assert dict(found.accuracy_unmasked) == pytest.approx(dict(plain.groupby("condition").correct.mean()))
    assert "neither masked nor" in Report(tmp_path, "--human", masked, "--human", plain.drop(columns="masking")).notes


def test_the_authors_form_in_chunks(clean, tmp_path):
    names = {"condition": "task", "response": "prediction", "correct": "acc"}
    models = NETWORKS.rename(columns=names | {"observer": "model", "category": "target"}).drop(columns="stimulus")
    humans = PEOPLE.rename(columns=names | {"observer": "subj", "rt_ms": "rt", "masking": "mask"})
    humans = humans.replace({"masked": "mask", "unmasked": "no mask"}).assign(response="f", acc=humans.acc * 1.0)
    found = Report(tmp_path, models[:100], models[100:], "--human", humans.drop(columns="stimulus"))
    assert_same(found, clean, COMPARED[:-1])


def test_model_vs_humans_form_and_its_people(clean, tmp_path):
    for name, trials in pd.concat([NETWORKS.query("seed == 0"), PEOPLE]).groupby("observer"):
        observer = name.replace("p", "subject-0")
        image = [f"{row}_exp_{name}_10_{stimulus.split('__')[0]}.png" for row, stimulus in enumerate(trials.stimulus)]
        table = trials[["category", "condition"]].assign(subj=observer, rt=trials.rt_ms / 1000, imagename=image)
        table.assign(object_response=trials.response).to_csv(tmp_path / f"exp_{observer}_session_1.csv", index=False)
    expected = Report(tmp_path / "ours", NETWORKS.query("seed == 0"), "--human", PEOPLE)
    assert_same(Report(tmp_path / "theirs", tmp_path), expected, ["consistency", "confusion_r", "error_consistency"])


def test_a_column_map_and_a_file_for_each_participant(clean, tmp_path):
    (tmp_path / "people").mkdir()
    for name, trials in PEOPLE.groupby("observer"):
        table = trials.rename(columns={"response": "Key, first", "category": "shown", "condition": "block"})
        table.drop(columns=["observer", "correct"]).assign(response=7).to_csv(tmp_path / f"people/{name}.csv")
    arguments = [NETWORKS, "--human", tmp_path / "people"]
    assert "--columns category=NAME" in Report(tmp_path, *arguments, status=2).notes
    assert_same(Report(tmp_path, *arguments, "--columns", "response=key, first,category=shown,condition=block"), clean)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_of_many_blocks_with_line_breaks_in_its_cells(tmp_path, line_end):
    trials = networks(seeds=4)
    trials["comment"] = ['a "b",\n' * (row % 50) for row in range(len(trials))]
    trials.to_csv(tmp_path / "long.csv", index=False, lineterminator=line_end, quoting=csv.QUOTE_ALL)
    found = Report(tmp_path, tmp_path / "long.csv", "--threads", 3).table("accuracy", "observer", "condition")
    assert dict(found.accuracy) == pytest.approx(dict(trials.groupby(["observer", "condition"]).correct.mean()))
    assert set(found.n) == {128}
    with open(tmp_path / "long.csv", "a") as file:
        file.write("a,s,ant,dim,ant,2")
    line = 2 + len(trials) + trials.comment.str.count("\n").sum()
    assert f"long.csv:{line}: 'correct' is '2'" in Report(tmp_path, tmp_path / "long.csv", status=2).notes


HEADER = "observer,category,condition,response,rt_ms\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEADER + 'p,ant,"dim,ant,500\np,ant,dim,ant,500\n', ":2: a quoted cell is not closed"),
        (HEADER + "p,ant,dim,ant,500,5\n", ":2: this row has 6 cells"),
        (HEADER + "p,ant,dim,ant,500\np,\udce9,dim,ant,500\n", ":3: this is not UTF-8"),
        (HEADER + 'p,ant,dim,ant,"1,234"\n', "could be thousands"),
        (HEADER + "p,ant,dim,ant,soon\n", "'rt_ms' is 'soon'"),
        (HEADER + "p,NA,dim,NA,500\n", "'category' is 'NA'"),
        (HEADER + "p,ant,NA,ant,500\n", "'condition' is 'NA'"),
        (HEADER + "NA,ant,dim,ant,500\n", "'observer' is 'NA'"),
        (HEADER, "no trials"),
        ("", "has no column"),
        ("subject,participant,category,condition,response\n1,2,a,b,a\n", "either 'participant' or 'subject'"),
        ("condition,n_trials,n_correct\ndim,5,6\n", "more than the number of trials"),
        ("condition,n,n_correct\ndim,5,4\nTotal,5,4\n", "sums up the others"),
        ("condition,duration_ms,n,n_correct\ndim,34,5,3\ndim,100,5,4\ndim,,10,7\n", "with and without a duration"),
        ("subject,truth,response,target_ms,count\n1,a,b,,3\n1,a,b,34,1\n", "with and without a duration"),
        ("subject,condition,n,accuracy\n1,dim,80,1\n2,dim,,0\n", "'2' has an accuracy without a number of trials"),
        ("condition,accuracy\ndim,93\n", "from 0 to 1"),
        ("condition,n_trials,n_correct,accuracy\ndim,10,5,0.7\n", "disagrees with the counts"),
        ("condition,accuracy\ndim,1\ndim,0\n", ":3: these figures are given twice"),
        ("truth,response,count\na,b,1\na,b,2\n", ":3: these figures are given twice"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, text, words):
    (tmp_path / "people.csv").write_text(text, errors="surrogateescape")
    assert words in Report(tmp_path, "--human", tmp_path / "people.csv", status=2).notes


def test_numbers_as_spreadsheets_show_them(tmp_path):
    (tmp_path / "people.csv").write_text("condition;n;accuracy;rt_ms\n0,5;1.200;92,5 %;1.234,5\n1;1 200;0,5;958,943\n")
    (tmp_path / "models.csv").write_text('Model,Parameters,Recurrent,Name\nNET,"11,689,512",Yes,Our net\n')
    network = pd.DataFrame({"model": "net", "condition": [0.5, 1.0], "accuracy": [0.9, 0.8]})
    found = Report(tmp_path, network, "--human", tmp_path / "people.csv", "--models", tmp_path / "models.csv")
    rows = found.table("accuracy").query("observer == 'people'")
    assert rows[["n", "accuracy", "rt_ms"]].values.tolist() == [[1200, 0.925, 1234.5], [1200, 0.5, 958.943]]
    assert found.table("human_fit").conditions[0] == 2
    assert list(found.table("networks").loc[0, ["name", "parameters", "recurrent"]]) == ["Our net", 11689512, 1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--columns", "answer=key"], "FIELD is one of"),
        (["--columns", "response=key"], "no table has a column 'key'"),
        (["--min-accuracy", "0.7"], "only people are excluded"),
        (["--models", SIZES.assign(parameters=1.5)], "Write the whole count"),
        (["--models", SIZES.assign(model="a")], "An earlier row"),
    ],
)
def test_options_that_cannot_be_honoured_are_refused(tmp_path, options, words):
    assert words in Report(tmp_path, NETWORKS, *options, status=2).notes


def test_a_network_of_model_vs_human_among_the_people_is_named(tmp_path):
    file = tmp_path / "exp_resnet_session_1.csv"
    file.write_text("subj,rt,object_response,category,condition,imagename\nresnet,NaN,cat,cat,c,1_x_cat_7.png\n")
    assert "gives such names to networks" in Report(tmp_path, "--human", file).notes


def test_unequal_categories_get_the_score_of_always_naming_the_largest(clean, tmp_path):
    trials = pd.DataFrame({"condition": "a", "category": ["cat"] * 16 + ["dog"] * 8, "response": ["cat", "dog"] * 12})
    assert "Chance is 50.0%, but always naming the largest would score 66.7%" in Report(tmp_path, trials).notes
    assert "unequal" not in clean.notes
