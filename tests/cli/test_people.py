"""Networks against people: the numbers of `stimkiln report` against pandas, SciPy and scikit-learn."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from run_support import evaluate
from scipy import stats
from simulated import SIZES, Report, networks, people, simulate
from sklearn.metrics import cohen_kappa_score
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import NearestCentroid
from support import read_csv, read_images

from recipes import build, ellipse, save, save_objects, texture

NETWORKS, PEOPLE = networks(), people()
ONE_NETWORK = NETWORKS.query("observer == 'a' and seed == 0")
VIEWS = {"": PEOPLE, "_masked": PEOPLE[PEOPLE.masking == "masked"], "_unmasked": PEOPLE[PEOPLE.masking == "unmasked"]}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return Report(tmp_path_factory.mktemp("people"), NETWORKS, "--human", PEOPLE, "--models", SIZES)


def accuracies(trials):
    return trials.groupby("condition").correct.mean()


def errors(trials):
    counts = pd.crosstab(trials.category, trials.response).to_numpy()
    return counts[~np.eye(len(counts), dtype=bool)]


def test_fits_are_means_over_seeds(report):
    fits = report.table("human_fit", "observer")
    for name, trials in NETWORKS.groupby("observer"):
        for suffix, theirs in VIEWS.items():
            for column, pattern in [("consistency", accuracies), ("confusion_r", errors)]:
                r = [stats.pearsonr(pattern(seed), pattern(theirs))[0] for _, seed in trials.groupby("seed")]
                found = fits.loc[name, [column + suffix, column + suffix + "_seed_ci95"]]
                assert list(found) == pytest.approx([np.mean(r), stats.norm.ppf(0.975) * stats.sem(r)])
    assert f"{fits.consistency['a']:.3f}" in report.summary
    assert f"<td>{fits.consistency['a']:.3f}</td>" in report.page


def test_the_bootstrap_has_the_spread_of_a_plain_one(report):
    def arrays(trials, unit):
        """Trials and right ones, as [unit, condition, object]."""
        keys = [trials[unit], trials.condition, trials.stimulus.str.split("__").str[0]]
        places = tuple(pd.factorize(key, sort=True)[0] for key in keys)
        counts = np.zeros((2, *(key.nunique() for key in keys)))
        counts[(0, *places)], counts[(1, *places)] = 1, trials.correct
        return counts

    ours, theirs = arrays(NETWORKS[NETWORKS.observer == "a"], "seed"), arrays(PEOPLE, "observer")
    random, z = np.random.default_rng(0), []
    for _ in range(2000):
        objects = (random.integers(8, size=(4, 8)) + 8 * np.arange(4)[:, None]).ravel()
        seeds = ours[:, random.integers(3, size=3)][..., objects].sum(3)
        pooled = theirs[:, random.integers(10, size=10)][..., objects].sum((1, 3))
        z.append(np.arctanh(np.corrcoef(pooled[1] / pooled[0], seeds[1] / seeds[0])[0, 1:].mean()))
    fit = report.table("human_fit", "observer").loc["a"]
    ends = np.arctanh([fit.consistency_ci_low, fit.consistency_ci_high]) - np.arctanh(fit.consistency)
    assert ends == pytest.approx(np.array([-1.96, 1.96]) * np.nanstd(z), rel=0.1)
    assert fit.resampled == "participants objects seeds"


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("varied", ["objects", "seeds"])
def test_the_interval_of_error_consistency_covers_objects_and_seeds(tmp_path, varied):
    """Five copies of one person leave a bootstrap over participants nothing to vary."""
    random = np.random.default_rng(3)
    person = simulate("p", 0, random, objects=20).drop(columns="response")
    shares = [0.5] if varied == "objects" else [0.1, 0.3, 0.5, 0.7, 0.9]
    others = [simulate("net", 0, random, objects=20).correct for _ in shares]
    seeds = [
        person.assign(observer="net", seed=seed, correct=person.correct.where(random.random(len(own)) < share, own))
        for seed, (share, own) in enumerate(zip(shares, others, strict=True))
    ]
    copies = pd.concat(person.assign(observer=f"p{number}") for number in range(5))
    fit = Report(tmp_path, pd.concat(seeds), "--human", copies).table("human_fit").loc[0]
    x, y = (np.reshape([trials.correct for trials in side], (-1, 6, 80)) for side in ([person], seeds))
    kappas = []
    for _ in range(1000):
        objects = random.integers(80, size=80)
        a, b = x[..., objects], y[random.integers(len(y), size=len(y))][..., objects]
        kappas.append(np.mean(1 - (a != b).mean(2) / (a.mean(2) + b.mean(2) - 2 * a.mean(2) * b.mean(2))))
    margins = [
        fit.error_consistency - fit.error_consistency_ci_low,
        fit.error_consistency_ci_high - fit.error_consistency,
    ]
    assert margins == pytest.approx([1.96 * np.nanstd(kappas)] * 2, rel=0.1)


def test_a_stimulus_seen_with_and_without_a_mask_counts_by_its_unmasked_trial(tmp_path):
    plain = PEOPLE.drop(columns="response").assign(masking="unmasked")
    both = pd.concat([plain.assign(masking="masked", correct=plain.correct.to_numpy()[::-1]), plain])
    fits = [Report(tmp_path, ONE_NETWORK, "--human", trials).table("human_fit") for trials in (plain, both)]
    pd.testing.assert_frame_equal(*(fit.filter(like="error_consistency") for fit in fits))


def test_a_target_with_no_duration_counts_as_the_longest_in_any_order_of_rows(tmp_path):
    plain = PEOPLE.drop(columns="response").assign(masking="unmasked")
    brief = plain.assign(duration_ms=34, correct=plain.correct.to_numpy()[::-1])
    tables = plain, pd.concat([brief, plain]), pd.concat([plain, brief])
    kappas = [Report(tmp_path, ONE_NETWORK, "--human", one).table("human_fit").error_consistency[0] for one in tables]
    assert kappas == pytest.approx(3 * kappas[:1])


def test_a_mean_over_few_seeds_has_students_interval(report):
    means = NETWORKS[NETWORKS.observer == "a"].groupby("seed").correct.mean()
    low, high = stats.t.interval(0.95, 2, means.mean(), means.sem())
    assert list(report.table("networks").loc[0, ["accuracy_ci_low", "accuracy_ci_high"]]) == pytest.approx([low, high])
    assert f"{100 * low:.1f} to {100 * high:.1f}" in report.page


def test_confusions_of_many_categories_are_correlated_and_the_most_frequent_drawn(tmp_path):
    random, shown = np.random.default_rng(0), np.arange(600) % 150

    def observer(name):
        response = (shown + (random.geometric(0.4, 600) - 1) * (np.arange(600) >= 150)) % 150
        return pd.DataFrame({"observer": name, "condition": "c", "category": shown, "response": response})

    network, humans = observer("n"), [observer(name) for name in "pq"]
    found = Report(tmp_path, network, "--human", pd.concat(humans))
    fit, (p, q) = found.table("human_fit").iloc[0], map(errors, humans)
    assert fit.confusion_r == pytest.approx(stats.pearsonr(errors(network), p + q)[0])
    assert fit.confusion_r_participant_mean == pytest.approx(np.corrcoef([errors(network), p, q])[0, 1:].mean())
    assert fit.confusion_r_ceiling == pytest.approx(stats.pearsonr(p, q)[0])
    assert list(found.table("confusion_1").x) == sorted(errors(network))[:-21:-1]


@pytest.mark.parametrize("in_its_own_column", [True, False])
def test_target_durations_are_scored_and_fitted_apart(tmp_path, in_its_own_column):
    durations = np.random.default_rng(0).choice([34, 100], len(PEOPLE))
    named = PEOPLE.assign(masking=PEOPLE.masking + [f" {ms} ms" for ms in durations])
    found = Report(tmp_path, ONE_NETWORK, "--human", PEOPLE.assign(target_ms=durations) if in_its_own_column else named)
    scores = found.table("accuracy", "observer", "masking", "condition").accuracy.sort_index()
    fits = found.table("human_fit_by_duration", "masking", "duration_ms")
    drawn = found.table("people_by_duration", "series", "y").x.sort_index()
    assert len(fits) == 4 and found.table("consistency_by_duration").series.isin(named.masking).sum() == 4
    for name, trials in named.groupby("masking"):
        expected = accuracies(trials)
        assert list(scores["people", name]) == pytest.approx(list(expected))
        assert list(drawn[name]) == pytest.approx(list(100 * expected))
        fit = fits.loc[name.split()[0], int(name.split()[1])]
        assert fit.consistency == pytest.approx(stats.pearsonr(expected, accuracies(ONE_NETWORK))[0])
        assert fit.confusion_r == pytest.approx(stats.pearsonr(errors(trials), errors(ONE_NETWORK))[0])


def test_of_many_participants_those_with_the_same_list_are_paired(tmp_path):
    rows = [(f"p{n}", "c", f"list{n % 60}_{i}", i % 2) for n in range(120) for i in range(2)]
    found = Report(tmp_path, "--human", pd.DataFrame(rows, columns=["observer", "condition", "stimulus", "correct"]))
    pairs = found.table("error_consistency")
    assert sorted(pairs.observer_a + pairs.observer_b) == sorted(f"p{n}p{n + 60}" for n in range(60))


def test_a_missed_response_with_an_rt_of_0_is_not_too_fast(tmp_path):
    trials = pd.DataFrame({"condition": "c", "correct": [1, 0, 0], "rt_ms": [500, 0, 100]})
    person = Report(tmp_path, "--human", trials, "--min-rt", 200).table("accuracy").iloc[0]
    assert (person.n, person.accuracy) == (2, 0.5)
    assert "over a day" in Report(tmp_path, "--human", trials.assign(rt_ms=1.7e12), status=2).notes
    summary = pd.DataFrame({"observer": ["q"], "condition": "c", "n_trials": 9, "n_correct": 8})
    assert "is a summary" in Report(tmp_path, "--human", trials, "--human", summary, "--min-rt", 200, status=2).notes


@pytest.mark.parametrize(("name", "field"), [("count", "count"), ("n", "n_trials")])
def test_a_row_that_may_stand_for_several_trials_is_not_taken_for_one(tmp_path, name, field):
    counted = ONE_NETWORK.groupby(["condition", "stimulus", "correct"]).size().reset_index(name=name)
    assert f"--columns {field}=" in Report(tmp_path, counted, status=2).notes
    assert Report(tmp_path, counted, "--columns", f"{field}=").table("accuracy").n.sum() == len(counted)


def test_participants_go_by_an_id_column_and_never_by_the_name_of_their_pool(tmp_path):
    trials = pd.DataFrame({"Subject ID": ["people", "q"], "condition": "c", "correct": [1, 0]})
    scores = Report(tmp_path, "--human", trials).table("accuracy", "observer").accuracy
    assert scores.to_dict() == {"people [one participant]": 1, "q": 0, "people": 0.5}


def test_a_condition_that_a_network_had_only_masked_is_named(tmp_path):
    trials = ONE_NETWORK.assign(masking=np.where(ONE_NETWORK.condition == "dim", "masked", "unmasked"))
    assert "than the rest: 'dim'" in Report(tmp_path, trials).notes


def test_no_markup_shows_as_text(report):
    assert "<p>Tukey's test finds" in report.page and not re.search(r"&lt;/?\w+&gt;", report.page)


def test_people_stand_beside_networks_on_the_same_conditions(tmp_path):
    network, theirs = (trials[trials.condition.isin(["blurred", "cut", "tiny"])] for trials in (ONE_NETWORK, PEOPLE))
    summaries = [Report(tmp_path, network, "--human", trials).summary for trials in (theirs, PEOPLE)]
    assert summaries[0] == summaries[1] and f"{100 * accuracies(theirs).mean():.1f}" in summaries[0]


@pytest.mark.parametrize("case", ["a network lacks one", "people's are pooled", "one was never masked"])
def test_confusions_over_other_conditions_are_not_correlated(tmp_path, case):
    fewer = ONE_NETWORK[ONE_NETWORK.condition != "cut"]
    scores, counts = summaries(PEOPLE, "observer")
    arguments, column = {
        "a network lacks one": ([pd.concat([fewer, ONE_NETWORK.assign(observer="b")]), "--human", PEOPLE], ""),
        "people's are pooled": ([fewer, "--human", scores, "--human", counts], ""),
        "one was never masked": (
            [ONE_NETWORK, "--human", PEOPLE.query("condition != 'cut' or masking != 'masked'")],
            "_masked",
        ),
    }[case]
    found = Report(tmp_path, *arguments)
    fit = found.table("human_fit").loc[0]
    assert np.isnan(fit["confusion_r" + column]) and not np.isnan(fit["consistency" + column])
    assert "The confusions of 'a' pool other conditions" in found.notes


def test_a_step_that_has_only_some_trials_does_not_stand_for_the_network(tmp_path):
    decided = ONE_NETWORK.assign(step=3 - ONE_NETWORK.correct)
    assert "--columns step=" in Report(tmp_path, decided, status=2).notes
    assert Report(tmp_path, decided, "--columns", "step=").table("networks").accuracy[0] == pytest.approx(
        decided.correct.mean()
    )
    assert "ends at different steps" in Report(tmp_path, decided.assign(step=1 + (decided.condition == "cut"))).notes


def test_numbered_levels_are_drawn_in_their_order(tmp_path):
    levels = ["c40", "c5", "c0.5", "c10"]
    found = Report(tmp_path, pd.DataFrame({"condition": levels, "accuracy": 0.5}))
    assert re.findall(r"^c[\d.]+", found.summary, re.MULTILINE) == ["c0.5", "c5", "c10", "c40"]


def test_ceilings_split_the_participants(report):
    ceilings = report.table("ceilings", "measure", "masking")
    for suffix, trials in VIEWS.items():
        odd = trials.observer.str[1:].astype(int) % 2 == 1
        for measure, pattern in [("consistency", accuracies), ("confusion_r", errors)]:
            expected = stats.pearsonr(pattern(trials[odd]), pattern(trials[~odd]))[0]
            assert ceilings.odd_even[measure, suffix[1:] or "all"] == pytest.approx(expected)
    counts = np.array([errors(trials) for _, trials in PEOPLE.groupby("observer")])
    halves = [np.random.default_rng(seed).permutation(counts) for seed in range(1000)]
    r = np.array([np.corrcoef(order[:5].sum(0), order[5:].sum(0))[0, 1] for order in halves])
    found = ceilings.loc["confusion_r", "all"]
    assert [found.split_half, found.corrected] == pytest.approx([r.mean(), np.mean(2 * r / (1 + r))], abs=r.std() / 5)


def test_error_consistency_matches_stimuli_not_rows(tmp_path):
    shuffled = PEOPLE.sample(frac=0.9, random_state=1)
    kappas = Report(tmp_path, NETWORKS, "--human", shuffled).table(
        "error_consistency", "observer_a", "observer_b", "condition"
    )
    everyone = pd.concat([NETWORKS, shuffled.assign(seed=0)])
    seeds = {
        name: [seed for _, seed in trials.groupby("seed")]
        for name, trials in everyone[everyone.condition == "cut"].groupby("observer")
    }
    for a, b in [("p0", "c"), ("a", "e"), ("p1", "p2")]:
        pairs = [first.merge(second, on="stimulus") for first in seeds[a] for second in seeds[b]]
        found = kappas.kappa.get((a, b, "cut"), kappas.kappa.get((b, a, "cut")))
        assert found == pytest.approx(np.mean([cohen_kappa_score(pair.correct_x, pair.correct_y) for pair in pairs]))


def test_the_tests_agree_with_scipy(report):
    masked, unmasked = accuracies(VIEWS["_masked"]), accuracies(VIEWS["_unmasked"])
    hard, right = masked < 0.9, PEOPLE[PEOPLE.correct == 1]
    times = right.groupby(["masking", "condition"]).rt_ms.mean()
    means = NETWORKS.groupby(["observer", "seed"]).correct.mean().unstack().to_numpy()
    expected = {
        "masking_all": stats.ttest_rel(masked, unmasked),
        "masking_hard": stats.ttest_rel(masked[hard], unmasked[hard]),
        "masking_easy": stats.ttest_rel(masked[~hard], unmasked[~hard]),
        "masking_rt": stats.ttest_rel(times["masked"], times["unmasked"]),
        "rt_vs_masking_effect": stats.pearsonr(right.groupby("condition").rt_ms.mean(), unmasked - masked),
        "anova": stats.f_oneway(*means),
        "size_vs_accuracy": stats.pearsonr(SIZES.parameters, means.mean(1)),
    }
    found = report.table("statistics", "quantity")
    assert dict(found.p[list(expected)]) == pytest.approx({name: test.pvalue for name, test in expected.items()})
    weights = np.linalg.lstsq(np.c_[np.ones(5), SIZES.recurrent, SIZES.parameters / 1e6], means.mean(1))[0]
    assert list(found.estimate[["ols_intercept", "ols_recurrent", "ols_size"]]) == pytest.approx(weights)
    assert list(report.table("tukey").p) == pytest.approx(
        stats.tukey_hsd(*means).pvalue[np.triu_indices(5, 1)], abs=1e-8
    )
    cut = NETWORKS[NETWORKS.condition == "cut"].groupby("observer").correct.mean()
    assert report.table("convergence", "condition").spearman["cut"] == pytest.approx(
        stats.spearmanr(cut, means.mean(1))[0]
    )


def test_every_figure_has_its_table_and_draws_those_values(report):
    assert all(figure.with_suffix(".csv").exists() for figure in report.folder.glob("*.svg"))
    bars = report.table("consistency").query("panel.str.startswith('A') and series != 'ceiling'")
    assert list(bars.x) == pytest.approx(list(report.table("human_fit").consistency))
    assert list(bars.series) == ["feedforward"] * 2 + ["recurrent"] * 3


def test_threads_change_nothing(report, tmp_path):
    again = Report(tmp_path, NETWORKS, "--human", PEOPLE, "--models", SIZES, "--threads", 5)
    assert all(table.read_bytes() == (again.folder / table.name).read_bytes() for table in report.folder.glob("*.csv"))


def test_exclusions_are_asked_for_and_counted(report, tmp_path):
    guesser = PEOPLE[PEOPLE.observer == "p0"].assign(observer="lazy", response="ant")
    everyone = pd.concat([PEOPLE, guesser.assign(correct=(guesser.category == "ant").astype(int))])
    assert not Report(tmp_path, "--human", everyone).table("participants").excluded.any()
    found = Report(tmp_path, "--human", everyone, "--min-accuracy", 0.7, "--min-rt", 700, "--max-rt", 1000)
    kept = PEOPLE[PEOPLE.rt_ms.between(700, 1000)]
    assert dict(found.table("people", "condition").accuracy) == pytest.approx(dict(accuracies(kept)))
    assert "1 of 11 participants ('lazy')" in found.notes
    assert f"for their RT: {len(PEOPLE) - len(kept)} of people's {len(PEOPLE)} trials" in found.notes
    assert f"faster than 700 ms were excluded ({sum(PEOPLE.rt_ms < 700)})" in found.page
    assert f"slower than 1000 ms were excluded ({sum(PEOPLE.rt_ms > 1000)})" in found.page


def summaries(trials, *keys):
    scores = trials.groupby([*keys, "condition"]).correct.agg(n_trials="size", n_correct="sum").reset_index()
    return scores, trials.groupby([*keys, "category", "response"]).size().reset_index(name="count")


def test_summaries_give_what_their_trials_give(report, tmp_path):
    tables = [*summaries(PEOPLE, "masking"), *summaries(PEOPLE, "observer")]
    humans = [argument for table in tables for argument in ("--human", table)]
    found = Report(tmp_path, *summaries(NETWORKS, "observer", "seed"), *humans)
    columns = [name + suffix for name in ("consistency", "confusion_r") for suffix in (*VIEWS, "_ceiling")]
    pd.testing.assert_frame_equal(found.table("human_fit")[columns], report.table("human_fit")[columns])
    # The participants' tables have no masking, so they say nothing of unmasked trials.
    assert set(found.table("ceilings").masking) == {"all"}
    assert found.notes.count("Note") == 1 and "known only as totals: 'masked', 'unmasked'" in found.notes


@pytest.mark.parametrize("form", ["trials", "summaries", "confusions alone"])
def test_a_participant_with_permuted_responses_is_left_out_of_confusions(tmp_path, form):
    swapped = PEOPLE.response.where(PEOPLE.observer != "p3", PEOPLE.response.replace({"ant": "bee", "bee": "ant"}))
    everyone = PEOPLE.assign(response=swapped)
    tables = {"trials": [everyone], "summaries": summaries(everyone, "observer")}.get(
        form, summaries(everyone, "observer")[1:]
    )
    network = ONE_NETWORK
    humans = [argument for table in tables for argument in ("--human", table)]
    for options, used in [([], PEOPLE[PEOPLE.observer != "p3"]), (["--keep-contradictory"], everyone)]:
        found = Report(tmp_path, network, *humans, *options)
        assert "1 of 10 participants ('p3') contradict" in found.notes
        assert found.table("human_fit").confusion_r[0] == pytest.approx(
            stats.pearsonr(errors(network), errors(used))[0]
        )


def test_what_only_one_side_saw_is_named_and_not_compared(tmp_path):
    network = NETWORKS.query("observer == 'a' and seed == 0 and stimulus != 'o0_0__dim'")
    found = Report(tmp_path, network.replace({"condition": {"cut": "cropped"}}), "--human", PEOPLE)
    assert "Only people had these conditions, so they are not compared: 'cut'" in found.notes
    assert "No person had these conditions, so they are not compared: 'cropped'" in found.notes
    assert "people but no network saw: 1 of 160, such as 'o0_0__dim'" in found.notes
    shared = [trials[trials.condition != "cut"] for trials in (network, PEOPLE)]
    expected = [stats.pearsonr(*map(pattern, shared))[0] for pattern in (accuracies, errors)]
    assert list(found.table("human_fit").loc[0, ["consistency", "confusion_r", "conditions"]]) == pytest.approx(
        [*expected, 5]
    )


def test_outside_networks_have_steps_and_masks_too(tmp_path):
    early, plain, masked = (
        NETWORKS.query(f"observer == '{name}' and seed == 0").assign(observer="net") for name in "aec"
    )
    trials = pd.concat([plain.assign(step=10), early.assign(step=2), masked.assign(step=10, masking="mask")])
    found = Report(tmp_path, trials, "--human", PEOPLE)
    assert found.table("networks").accuracy[0] == pytest.approx(plain.correct.mean())
    course = found.table("mean_steps").query("series == 'unmasked'")
    assert dict(zip(course.x, course.y / 100, strict=True)) == pytest.approx(
        {2: early.correct.mean(), 10: plain.correct.mean()}
    )
    test = stats.ttest_rel(accuracies(masked), accuracies(plain))
    assert found.table("statistics", "quantity").statistic["masking[net; masked]"] == pytest.approx(test.statistic)


def test_an_undefined_value_is_an_empty_cell(tmp_path):
    perfect = [trials.assign(response=trials.category, correct=1) for trials in (NETWORKS.query("seed == 0"), PEOPLE)]
    found = Report(tmp_path, perfect[0], "--human", perfect[1])
    assert found.table("human_fit")[["consistency", "confusion_r", "consistency_ceiling"]].isna().all(axis=None)
    assert found.table("error_consistency").kappa.isna().all()
    assert not re.search(r"\b(nan|inf)\b", found.page + found.summary)


@pytest.fixture(scope="module")
def occluded(tmp_path_factory):
    """A run on a set in which the dogs are thinner than the cats."""
    folder = tmp_path_factory.mktemp("occluded")
    save_objects(folder / "objects", ["cat"], each=4)
    for n in range(4):
        save(folder / f"objects/dog/dog{n}.png", np.dstack([texture((25 + n, 120), n), ellipse(25 + n, 120)]))
    build(folder, {"control": [], "blobs": [{"blobs": {"hidden": 0.4, "radius": [4, 9]}}]})
    evaluate(folder / "set", folder / "run")
    return folder


def test_people_who_saw_other_stimuli_are_refused(occluded, tmp_path):
    trials = pd.read_csv(occluded / "run/trials.csv").assign(observer="p1")
    humans = [trials.assign(hidden=share * (trials.condition == "blobs")) for share in (0.4, 0.2)]
    found = Report(tmp_path, occluded / "run", "--human", humans[0])
    assert found.table("networks").parameters[0] == 1562760 - 6 * 513
    assert "blobs (hidden 0.4, radius 4 to 9" in found.page
    message = Report(tmp_path, occluded / "run", "--human", humans[1], status=2).notes
    assert "'blobs', people saw objects that were 20% hidden" in message


def test_a_table_with_the_sets_stimuli_joins_its_runs(occluded, tmp_path):
    outside = pd.read_csv(occluded / "run/trials.csv").assign(observer="outside")
    assert Report(tmp_path, outside, occluded / "run").table("accuracy").set_hash.nunique(dropna=False) == 1


@pytest.mark.filterwarnings("ignore")
def test_the_audit_finds_the_cue(occluded, tmp_path):
    found = Report(tmp_path, occluded / "run")
    audit = found.table("audit", "condition", "property")
    rows, opacities = read_images(occluded / "set", "objects.csv")
    blobs = [row for row in read_csv(occluded / "set/stimuli.csv") if row["condition"] == "blobs"]
    dog = np.array([row["category"] == "dog" for row in rows])
    for name, values in [
        ("area", opacities.mean((1, 2, 3)) / 255),
        ("contrast", np.array([float(row["sd"]) for row in blobs])),
    ]:
        accuracy = cross_val_score(NearestCentroid(), values[:, None], dog, cv=LeaveOneOut()).mean()
        expected = [values.mean(), accuracy, stats.f_oneway(values[dog], values[~dog]).pvalue]
        assert list(audit.loc[("blobs", name), ["mean", "category_accuracy", "p"]]) == pytest.approx(expected)
    assert "area alone predicts the category in 2 of 2 conditions" in found.notes


@pytest.mark.parametrize("folder", ["objects", "shards"])
def test_the_audit_and_the_examples_come_from_no_damaged_file(occluded, tmp_path, folder):
    for name in ("set", "run"):
        shutil.copytree(occluded / name, tmp_path / name)
    file = next((tmp_path / "set" / folder).iterdir())
    file.write_bytes(file.read_bytes()[:-99] + bytes([7] * 99))
    found = Report(tmp_path, tmp_path / "run")
    assert "no example stimuli and no audit" in found.notes and not (found.folder / "audit.csv").exists()
