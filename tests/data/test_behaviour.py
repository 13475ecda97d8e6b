"""`stimkiln report` on published human and model results, against values from NumPy and SciPy."""

import numpy as np
import pytest
from run_support import write_csv
from scipy import stats
from support import SHARED, read_csv, run

DATA = SHARED / "data/maniquet/behaviour"
GEIRHOS = SHARED / "data/geirhos"
EXPERIMENTS = ("contrast", "low-pass", "phase-scrambling")
EXPECTED = {row["quantity"]: float(row["recomputed"]) for row in read_csv(DATA / "expected.csv")}
PER_MODEL = read_csv(DATA / "expected_per_model.csv")
NAMES = {row["model"]: row["name"] for row in PER_MODEL}
VIEWS = {"all": "", "masked": "_masked", "unmasked": "_unmasked"}
TOTALS = (DATA / "human_condition.csv", DATA / "human_confusion.csv")
PARTICIPANTS = (DATA / "human_participant_condition.csv", DATA / "human_participant_confusion.csv")
# The files have no participant's results by masking, so these halves cannot be formed.
LEFT_OUT = {f"ceiling_{measure}_{view}" for measure in ("accuracy", "confusion") for view in ("masked", "unmasked")}
RANDOM = {name for name in EXPECTED if name.startswith(("ceiling_", "split_random_"))} - LEFT_OUT


class Report:
    def __init__(self, folder, people, *options, confusions=DATA / "model_confusion.csv"):
        humans = [argument for table in people for argument in ("--human", table)]
        inputs = [DATA / "model_accuracy.csv", confusions, "--models", DATA / "models.csv"]
        self.notes = run("report", *inputs, *humans, *options, "-o", folder).stderr
        self.folder = folder

    def table(self, name, *keys):
        rows = read_csv(self.folder / f"{name}.csv")
        return {tuple(row[key] for key in keys) if len(keys) > 1 else row[keys[0]]: row for row in rows}

    def statistics(self):
        found = {}
        for name, row in self.table("statistics", "quantity").items():
            columns = {"": "estimate", "_r": "estimate", "_t": "statistic", "_F": "statistic", "_p": "p"}
            columns |= {"_beta": "estimate", "_beta_per_million": "estimate", "_se": "standard_error"}
            found |= {name + suffix: float(row[column]) for suffix, column in columns.items() if row[column]}
        return found


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    return Report(tmp_path_factory.mktemp("published") / "report", TOTALS + PARTICIPANTS, "--keep-contradictory")


@pytest.fixture(scope="module")
def by_default(tmp_path_factory):
    return Report(tmp_path_factory.mktemp("default") / "report", TOTALS + PARTICIPANTS)


@pytest.fixture(scope="module")
def repaired(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repaired")
    repair = {
        (row["participant"], row["published_response"]): row["repaired_response"]
        for row in read_csv(DATA / "human_label_repair.csv")
    }
    rows = [
        row | {"response": repair.get((row["participant"], row["response"]), row["response"])}
        for row in read_csv(PARTICIPANTS[1])
    ]
    return Report(folder / "report", [TOTALS[0], PARTICIPANTS[0], write_csv(folder / "people.csv", rows)])


@pytest.fixture(scope="module")
def seven_classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seven")
    rows = [row for row in read_csv(DATA / "human_confusion_repaired.csv") if row["truth"] != "firehydrant"]
    return Report(folder / "report", [write_csv(folder / "people.csv", rows)])


def derived_values(report):
    """Those that are in another table than statistics.csv, or follow from one in a step."""
    found = report.statistics()
    fits = {NAMES[model]: float(row["consistency"]) for model, row in report.table("human_fit", "observer").items()}
    found |= {f"consistency[{name}]": fit for name, fit in fits.items()} | {"consistency_min": min(fits.values())}
    tukey = {(NAMES[a], NAMES[b]): float(row["p"]) for (a, b), row in report.table("tukey", *PAIR).items()}
    found |= {f"tukey_p[{a}/{b}]": p for pair, p in tukey.items() for a, b in (pair, pair[::-1])}
    found["tukey_max_p_vgg16"] = max(p for pair, p in tukey.items() if "VGG16" in pair)
    found["vgg16_lead"] = found["best_lead"]
    for suffix in ("_r", "_p"):
        found["rt_vs_masking_effect_15" + suffix] = found["rt_vs_masking_effect_trimmed" + suffix]
    for term in ("size", "recurrent"):
        found[f"ols_{term}_p_wald"] = 2 * stats.norm.sf(found[f"ols_{term}_t"])
    ranks = {name: float(row["pearson_vs_rank"]) for name, row in report.table("convergence", "condition").items()}
    found["convergence_small_apertures_hard"] = ranks.pop("occlusion_many_small_partial_viewing_high")
    found["convergence_large_apertures_hard"] = ranks.pop("occlusion_few_large_partial_viewing_high")
    return found | {"convergence_min_others": min(ranks.values())}


PAIR = ("observer_a", "observer_b")


def ceiling(report, measure, column):
    return float(report.table("ceilings", "measure", "masking")[measure, "all"][column])


def test_every_recomputed_value(published, by_default, repaired, seven_classes):
    found = derived_values(published)
    for report, view in [(repaired, "repaired"), (seven_classes, "repaired_7class")]:
        found |= {name.replace("_all", "_" + view): v for name, v in report.statistics().items() if "_all" in name}
    found["correct_trials_from_repaired"] = repaired.statistics()["correct_trials_from_confusion"]
    left_out = [row for row in by_default.table("participants", "participant").values() if row["in_confusions"] == "0"]
    found["participants_with_permuted_labels"] = len(left_out)
    found["split_odd_even_accuracy"] = ceiling(published, "consistency", "odd_even")
    found["split_odd_even_confusion_published"] = ceiling(published, "confusion_r", "odd_even")
    found["split_odd_even_confusion_repaired"] = ceiling(repaired, "confusion_r", "odd_even")
    # The expected values have 6 digits, so large ones are compared in proportion.
    exact = {name: value for name, value in EXPECTED.items() if name not in RANDOM | LEFT_OUT}
    assert {name: found[name] for name in exact} == pytest.approx(exact, rel=1e-5, abs=0)


def test_random_splits_agree_within_their_spread(published, repaired):
    found = {}
    for name, report in [("published", published), ("repaired", repaired)]:
        found[f"split_random_confusion_{name}"] = ceiling(report, "confusion_r", "split_half")
        found[f"split_random_confusion_{name}_sb"] = ceiling(report, "confusion_r", "corrected")
    assert found == pytest.approx({name: EXPECTED[name] for name in found}, abs=0.01)
    for name, measure in [("accuracy", "consistency"), ("confusion", "confusion_r")]:
        found[f"ceiling_{name}_all"] = value = ceiling(published, measure, "split_half")
        assert value == pytest.approx(EXPECTED[f"ceiling_{name}_all"], abs=ceiling(published, measure, "sd"))
    assert set(found) == RANDOM


def test_every_value_per_model(published, repaired, seven_classes):
    networks, fits = published.table("networks", "observer"), published.table("human_fit", "observer")
    for expected in PER_MODEL:
        model = expected["model"]
        found = networks[model] | {"accuracy_ci95": networks[model]["accuracy_seed_ci95"]}
        sources = [(view, fits[model], suffix) for view, suffix in VIEWS.items()]
        sources.append(("repaired", repaired.table("human_fit", "observer")[model], ""))
        sources.append(("repaired_7class", seven_classes.table("human_fit", "observer")[model], ""))
        for view, row, suffix in sources:
            for name, column in [("consistency", "consistency"), ("confusion", "confusion_r")]:
                found[f"{name}_{view}"] = row[column + suffix]
                found[f"{name}_{view}_ci95"] = row[column + suffix + "_seed_ci95"]
        found["confusion_participant_mean"] = fits[model]["confusion_r_participant_mean"]
        numbers = {name: float(value) for name, value in list(expected.items())[2:]}
        assert {name: float(found[name]) for name in numbers} == pytest.approx(numbers, abs=1e-7)


def test_every_tukey_pair_and_convergence(published):
    pairs = {(NAMES[a], NAMES[b]): row for (a, b), row in published.table("tukey", *PAIR).items()}
    expected = read_csv(DATA / "expected_tukey.csv")
    assert len(pairs) == len(expected) == 105
    conditions = published.table("convergence", "condition")
    rows = [(row, pairs[row["a"], row["b"]], ("mean_diff", "q", "p")) for row in expected]
    rows += [(row, conditions[row["condition"]], list(row)[1:]) for row in read_csv(DATA / "expected_convergence.csv")]
    for theirs, ours, columns in rows:
        assert [float(ours[c]) for c in columns] == pytest.approx([float(theirs[c]) for c in columns], abs=1e-6)


def test_those_who_contradict_themselves_are_named_and_left_out(by_default, repaired):
    permuted = {row["participant"] for row in read_csv(DATA / "human_label_repair.csv")}
    assert {
        name for name, row in by_default.table("participants", "participant").items() if row["contradiction"]
    } == permuted
    assert "27 of 218 participants" in by_default.notes
    assert all(f"'{name}'" in by_default.notes for name in permuted)
    assert ceiling(by_default, "confusion_r", "split_half") > 0.9
    assert "2 of 15 observers ('CD', 'BD')" in by_default.notes
    assert "contradict" not in repaired.notes


def test_totals_alone_give_the_papers_fits_with_a_warning(published, tmp_path):
    report = Report(tmp_path / "report", TOTALS)
    assert "responses contradict their scores" in report.notes
    for model, row in report.table("human_fit", "observer").items():
        assert row["confusion_r"] == published.table("human_fit", "observer")[model]["confusion_r"]


@pytest.fixture(scope="module")
def geirhos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("geirhos") / "report"
    run("report", *(GEIRHOS / name for name in EXPERIMENTS), "-o", folder)
    return folder


@pytest.mark.parametrize(
    ("theirs", "ours", "keys", "columns"),
    [
        (
            "accuracy",
            "accuracy",
            {"observer": "observer", "condition": "condition"},
            {"accuracy": "accuracy", "n_trials": "n"},
        ),
        (
            "kappa_pairs",
            "error_consistency",
            {key: key for key in (*PAIR, "condition")},
            {key: key for key in ("kappa", "c_obs", "c_exp")},
        ),
        (
            "human_fit",
            "human_fit",
            {"model": "observer"},
            {"condition_consistency_r": "consistency", "confusion_r": "confusion_r"},
        ),
    ],
)
def test_model_vs_human(geirhos, theirs, ours, keys, columns):
    rows = read_csv(geirhos / f"{ours}.csv")
    if ours == "accuracy":
        trials = {row["set"]: int(row["n"]) for row in read_csv(geirhos / "participants.csv")}
        rows += [row | {"observer": row["participant"]} for row in read_csv(geirhos / "participants.csv")]
        rows += [row | {"n": trials[row["set"]]} for row in read_csv(geirhos / "networks.csv")]
        people = {
            row["set"]: row for row in read_csv(geirhos / "statistics.csv") if row["quantity"] == "human_accuracy"
        }
        rows += [
            {"set": name, "observer": "people", "accuracy": row["estimate"], "n": 4 * trials[name]}
            for name, row in people.items()
        ]
    if ours == "error_consistency":
        rows += read_csv(geirhos / "error_consistency_pooled.csv")
    found = {frozenset([row["set"], *(row.get(key) or "pooled" for key in keys.values())]): row for row in rows}
    for row in read_csv(GEIRHOS / f"expected_{theirs}.csv"):
        match = found[frozenset([row["experiment"], *(row[key].replace("humans", "people") for key in keys)])]
        np.testing.assert_allclose(
            [float(match[column] or "nan") for column in columns.values()],
            [float(row[column] or "nan") for column in columns],
            rtol=0,
            atol=1e-9,
        )


def test_mean_error_consistency_is_taken_within_conditions(geirhos):
    fits = {(row["set"], row["observer"]): row for row in read_csv(geirhos / "human_fit.csv")}
    for row in read_csv(GEIRHOS / "expected_kappa_summary.csv"):
        if row["condition"] == "mean_of_conditions":
            people = row["observer"] == "humans"
            fit = fits[row["experiment"], "resnet50" if people else row["observer"]]
            value = fit["error_consistency_ceiling" if people else "error_consistency"]
            assert float(value) == pytest.approx(float(row["mean_kappa"]), abs=1e-9)
