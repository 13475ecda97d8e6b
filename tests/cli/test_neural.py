"""Recordings: the readers, and every analysis against NumPy, SciPy and scikit-learn."""

import re
from dataclasses import replace
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from neural_support import numbers, result, save_labelled, tidy_lines, write_lines
from numpy.testing import assert_allclose, assert_array_equal
from run_support import write_csv
from safetensors.numpy import load_file
from scipy import stats
from sklearn.linear_model import LinearRegression
from support import instruction_sets, read_csv, refusal, run

from bench import neural_sklearn as peer
from bench.neural_simulation import Design, simulate

DESIGN = Design(sites=24, categories=4, images=160, repetitions=16, bins=12, bin_ms=20, units=200, signal=0.4)
TIMES_MS = np.arange(10, 240, 20)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Simulated recordings with a layer of two steps, the primates' I1 and image properties, and their report."""
    folder = tmp_path_factory.mktemp("study")
    simulate(replace(DESIGN, lag_ms=60), folder)
    random = np.random.default_rng(0)
    names = [f"image{number}" for number in range(DESIGN.images)]
    groups = np.array([row["group"] for row in read_csv(folder / "groups.csv")])
    late = load_file(folder / "features.safetensors")["features"]
    steps = [late + random.normal(0, 2, late.shape).astype(np.float32), late]
    save_labelled(folder / "net.safetensors", {"step_3": steps[0][::-1], "step_4": steps[1][::-1]}, image=names[::-1])
    properties = {
        "size": random.normal(size=160) + (groups == "challenge"),
        "hidden": np.maximum(random.normal(size=160), 0),
    }
    rows = [{"id": name, "kind": "text"} | {k: v[i] for k, v in properties.items()} for i, name in enumerate(names)]
    primates = random.uniform(1.6, 2, 160)
    write_csv(folder / "i1.csv", [{"image": name, "i1": i1} for name, i1 in zip(names, primates, strict=True)])
    inputs = [folder / "recordings.safetensors", "--features", folder / "net.safetensors", "--components", 30]
    inputs += ["--pls-components", 6, "--groups", folder / "groups.csv", "--behaviour", folder / "i1.csv"]
    inputs += ["--properties", write_csv(folder / "properties.csv", rows)]
    run("neural", *inputs, "-o", folder / "out")
    tensors = load_file(folder / "recordings.safetensors")
    decoding = read_csv(folder / "out/decoding.csv")
    return SimpleNamespace(
        out=folder / "out",
        inputs=inputs,
        means=np.stack([peer.trial_means(*site) for site in zip(tensors["rate"], tensors["present"], strict=True)]),
        labels=np.arange(160) % 4,
        folds=numbers(decoding[:160], "fold"),
        tuning_folds=numbers(decoding[:160], "tuning_fold"),
        decoding=decoding,
        ost=numbers(read_csv(folder / "out/solution_times.csv"), "ost_ms"),
        groups=groups,
        steps=[step.astype(float) for step in steps],
        properties=properties,
        primates=primates,
    )


def scores_of(rows):
    return numbers(rows, *(f"score_object{number}" for number in range(4)))


def first_crossings(times, curves, levels):
    found = []
    for curve, level in zip(curves.T, levels, strict=True):
        first = np.argmax(curve >= level)
        pair = slice(max(first - 1, 0), first + 1)
        found.append(np.interp(level, curve[pair], times[pair]) if curve[first] >= level else np.nan)
    return np.array(found)


@pytest.mark.parametrize("bin_", [1, 5, 9])
def test_decoders_are_tuned_and_trained_as_scikit_learn_does_it(study, bin_):
    rows, held_out = study.decoding[160 * bin_ : 160 * (bin_ + 1)], study.folds == bin_ % 3
    expected = peer.site_scores(study.means[:, 0, :, bin_].T, study.labels, held_out, study.tuning_folds, 1e-8)
    assert_allclose(scores_of(rows)[held_out], expected, atol=2e-5)
    hits = peer.hit_rates(scores_of(rows), study.labels)
    assert_allclose(numbers(rows, "hit_rate", "i1"), np.c_[hits, peer.i1(hits, study.labels)], atol=1e-5)
    two_choice = numbers(rows, *(f"two_choice_object{number}" for number in range(4)))
    assert_allclose(np.nanmean(two_choice, 1), hits, atol=1e-6)


def test_noise_before_the_response_solves_nothing(study):
    """With a cost of 1, scores on noise are large, and so are some of their I1."""
    assert np.nanmin(study.ost) > 60


def test_solution_times_and_their_lag(study):
    assert_allclose(study.ost, first_crossings(TIMES_MS, numbers(study.decoding, "i1").reshape(12, -1), study.primates))
    challenge, control = (study.ost[(study.groups == name) & ~np.isnan(study.ost)] for name in ("challenge", "control"))
    lag, test = result(study.out, "lag"), stats.ttest_ind(challenge, control)
    assert_allclose(lag["value"], np.median(challenge) - np.median(control), atol=1e-5)
    assert_allclose([lag["statistic"], lag["p"]], [test.statistic, test.pvalue], rtol=1e-5)
    median = result(study.out, "median solution time", "challenge")
    assert_allclose([median["ci_low"], median["ci_high"]], stats.quantile_test(challenge).confidence_interval())


@pytest.mark.parametrize("lag_ms", [30, 0])
def test_a_planted_lag_is_found_and_no_other(tmp_path, lag_ms):
    simulate(Design(sites=60, images=330, repetitions=20, bins=18, units=1, lag_ms=lag_ms, signal=0.3), tmp_path)
    groups = tmp_path / "groups.csv"
    run("neural", tmp_path / "recordings.safetensors", "--groups", groups, "-o", tmp_path / "out")
    lag = result(tmp_path / "out", "lag")
    assert abs(lag["value"] - lag_ms) < 5
    assert (lag["ci_low"] > 0) == (lag_ms > 0)


def test_a_wide_layer_is_read_out_and_timed_by_its_steps(study):
    rows, held_out = read_csv(study.out / "network_i1.csv"), study.folds == 2
    assert [row["step"] for row in rows[::160]] == ["3", "4"]
    expected = peer.layer_scores(study.steps[1], study.labels, held_out, study.tuning_folds, 30, 1e-8)
    assert_allclose(scores_of(rows[160:])[held_out], expected, atol=2e-5)
    steps = first_crossings(np.array([3, 4]), numbers(rows, "i1").reshape(2, -1), study.primates)
    assert_allclose(numbers(read_csv(study.out / "network_solution_times.csv"), "solution_step"), steps, atol=1e-6)
    ours, expected = result(study.out, "Spearman's rho"), stats.spearmanr(steps, study.ost, nan_policy="omit")
    assert_allclose([ours["value"], ours["p"]], [expected.statistic, expected.pvalue], rtol=1e-5)


def test_predictivity(study):
    """Over all images and the unsolved ones at 90 ms, and over the late ones each at its own bin."""
    late_bins = np.where(study.ost > 150, np.abs(study.ost[:, None] - TIMES_MS).argmin(1), -1)
    fits, unsolved, late = np.empty((2, 24, 4)), np.empty((2, 24)), np.full((2, 24), np.nan)
    for half in range(2):
        held_out = study.folds % 2 == half
        inputs, bins = peer.components(study.steps[1], held_out, 30), late_bins[held_out]
        for site, means in enumerate(study.means):
            centred = means[:, held_out] - means[:, ~held_out].mean(1, keepdims=True)
            predicted = {b: peer.pls_predictions(inputs, means[..., b], held_out, 6) for b in {4, *bins} - {-1}}
            fits[half, site] = peer.predictivity(centred[..., 4], predicted[4])
            waiting = study.ost[held_out] >= 90
            unsolved[half, site] = peer.predictivity(centred[:, waiting, 4], predicted[4][:, waiting])[3]
            pairs = [(centred[:, i, b], predicted[b][:, i]) for i, b in enumerate(bins) if b >= 0]
            if len(pairs) >= 10:
                late[half, site] = peer.predictivity(*np.transpose(pairs, (1, 2, 0)))[3]

    def at_90_ms(name):
        return [row for row in read_csv(study.out / name) if (row["step"], row["time_ms"]) == ("4", "90")]

    def over_sites(halves):
        return np.ma.median(np.ma.masked_invalid(halves).mean(0))

    ours = numbers(at_90_ms("predictivity_sites.csv"), "r", "site_reliability", "model_reliability", "predictivity")
    assert_allclose(ours, fits.reshape(-1, 4), rtol=1e-4)
    medians = numbers(at_90_ms("predictivity.csv"), "predictivity", "unsolved_predictivity")[0]
    assert_allclose(medians, [over_sites(fits[..., 3]), over_sites(unsolved)], rtol=1e-4)
    assert_allclose(result(study.out, "median predictivity", "net, step 4")["value"], over_sites(late), rtol=1e-4)


def test_layers_are_compared_by_the_median_over_sites(study):
    ours = result(study.out, "median difference in predictivity")
    assert ours["ci_low"] <= ours["value"] <= ours["ci_high"]
    assert (ours["value"] < 0) == (ours["statistic"] < ours["n"] / 2)
    assert_allclose(ours["p"], stats.binomtest(int(ours["statistic"]), int(ours["n"])).pvalue, rtol=1e-6)


def test_latencies_of_images_and_groups(study):
    tensors = load_file(study.inputs[0])
    baselines = [rate[present][:, :2].mean() for rate, present in zip(tensors["rate"], tensors["present"], strict=True)]
    evoked = study.means[:, 0] - np.array(baselines)[:, None, None]

    def onsets(rates):
        peaks = rates.max(-1, keepdims=True)
        return np.where(peaks[..., 0] > 0, TIMES_MS[np.argmax(rates > peaks / 10, -1)], np.nan)

    ours = numbers(read_csv(study.out / "solution_times.csv"), "onset_ms", "peak_ms")
    assert_allclose(ours[:, 0], np.nanmean(onsets(evoked), 0))
    assert_allclose(ours[:, 1], TIMES_MS[evoked.argmax(-1)].mean(0))
    assert_allclose(numbers(read_csv(study.out / "solution_times.csv"), "population_onset_ms"), onsets(evoked.mean(0)))
    peaks = [TIMES_MS[evoked[:, study.groups == name].mean(1).argmax(-1)] for name in ("challenge", "control")]
    ours, test = result(study.out, "mean peak latency"), stats.ttest_rel(*peaks)
    assert_allclose([ours["p"], ours["ci_low"], ours["ci_high"]], [test.pvalue, *test.confidence_interval()], rtol=1e-6)


def test_properties_that_predict_solution_time(study):
    rows = {row["property"]: row for row in read_csv(study.out / "properties.csv")}
    solved, table = ~np.isnan(study.ost), np.column_stack(list(study.properties.values()))
    combined = np.empty(160)
    for fold in range(4):
        train, test = solved & (study.folds != fold), study.folds == fold
        fit = LinearRegression().fit(table[train], study.ost[train])
        combined[test] = fit.predict(table[test]) - study.ost[train].mean()
    gap = study.primates - numbers(read_csv(study.out / "network_i1.csv")[160:], "i1")
    expected = study.properties | {"all properties": combined, "primate I1 less network I1": gap}
    assert list(rows) == list(expected)
    for name, values in expected.items():
        values, times = values[solved], study.ost[solved]
        low, high = (1e-12, 0) if name == "hidden" else np.percentile(values, [5, 95])
        test = stats.f_oneway(times[values < low], times[values > high])
        ours = numbers([rows[name]], "f", "bonferroni_p", "spearman_rho")[0]
        assert_allclose(ours, [test.statistic, min(1, 4 * test.pvalue), stats.spearmanr(values, times)[0]], rtol=1e-5)


def test_a_sets_drawn_values_are_properties_by_their_meaning(tmp_path):
    angles, blurred = np.linspace(-170, 350, 100), np.arange(100) % 4 == 0
    upright = np.abs((angles + 180) % 360 - 180)
    rows = [
        {"image": f"i{i}", "category": i % 2, "ost_ms": 100 + upright[i], "rotation_deg": angles[i]}
        | {"blur_deg": 0.1 if blurred[i] else "", "occluder_x_deg": i, "primate_i1": i}
        for i in range(100)
    ]
    table = write_csv(tmp_path / "t.csv", rows)
    run("neural", table, "--properties", table, "-o", tmp_path / "out")
    rotation, blur, _ = read_csv(tmp_path / "out/properties.csv")
    assert float(rotation["spearman_rho"]) == pytest.approx(1, abs=1e-4)
    assert (blur["split"], blur["n_low"], blur["n_high"]) == ("presence", "75", "25")


def test_the_page_has_every_figure_and_its_links_lead_to_files(study):
    page = (study.out / "index.html").read_text()
    assert set(re.findall(r"paper&(?:apos|#39);s figure (\w+)", page)) == {"1d", "2c", "3", "4a", "4b", "4c", "6"}
    assert all((study.out / link).is_file() for link in re.findall(r'<a href="([^"]+)"', page))
    for figure in study.out.glob("*.svg"):
        assert "nan" not in ElementTree.tostring(ElementTree.parse(figure).getroot(), "unicode")


def test_threads_and_instruction_sets_change_no_byte(study, tmp_path):
    run("neural", *study.inputs, "--threads", 3, "-o", tmp_path / "out", env={"STIMKILN_ISA": instruction_sets()[0]})
    for table in study.out.glob("*.csv"):
        assert (tmp_path / "out" / table.name).read_bytes() == table.read_bytes(), table.name


IMAGES = {"image": [f"<i{number}>" for number in range(8)], "category": ["=ant", "bee"] * 4}
BINS_MS = [-50, 50, 150, 250]


@pytest.fixture(scope="module")
def rate():
    """Site 1 is driven and selective, 2 is only driven, 3 neither. Trials, bins and one image of site 2 are missing."""
    random = np.random.default_rng(2)
    rate = random.normal(5, 1, (3, 8, 9, 4)).astype(np.float32).astype(float)
    rate[0, :, :, 2] += 4 * np.arange(8)[:, None] % 9 + np.arange(8)[:, None]
    rate[1, :, :, 2] += 3
    rate[random.random(rate.shape[:3]) < 0.1] = rate[1, 5] = rate[2, 3, 4, 1] = np.nan
    return rate.astype(np.float32).astype(float)


def tables(folder):
    names = ["decoding.csv", "sites.csv", "solution_times.csv"]
    rows = [
        sorted(read_csv(folder / name), key=lambda r: [r.get(k) for k in ("time_ms", "image", "site")])
        for name in names
    ]
    return np.concatenate(
        [numbers(part, column) for part, column in zip(rows, ["i1", "visual_drive", "ost_ms"], strict=True)]
    )


def test_every_form_of_the_recordings_gives_one_result(rate, tmp_path):
    header, *lines = tidy_lines(rate, BINS_MS, **IMAGES)
    shuffled = [line.replace(",", ";").replace(".", ",") for line in np.random.default_rng(0).permutation(lines)]
    present = ~np.isnan(rate).all(3)
    forms = [
        save_labelled(tmp_path / "a.safetensors", {"rate": rate}, time_ms=BINS_MS, **IMAGES),
        save_labelled(
            tmp_path / "b.safetensors",
            {"rate": np.where(present[..., None], rate, 99).astype(np.float32), "present": present},
            time_ms=BINS_MS,
            **IMAGES,
        ),
        write_lines(tmp_path / "c.csv", [header, *lines]),
        write_lines(
            tmp_path / "d.csv",
            ["Monkey M", "", header.upper().replace(",", ";").replace("IMAGE", "stimulus"), *shuffled],
        ),
    ]
    for number, form in enumerate(forms):
        notes = run("neural", form, "--level", 0.3, "-o", tmp_path / str(number)).stderr
        assert "there is no trial" in notes
        assert_allclose(tables(tmp_path / str(number)), tables(tmp_path / "0"), atol=1e-5)
    assert "&lt;i0&gt;" in (tmp_path / "0/index.html").read_text()
    assert read_csv(tmp_path / "0/solution_times.csv")[0]["category"] == "'=ant"


def test_sites_are_judged_on_the_trials_that_they_have(rate, tmp_path):
    recordings = save_labelled(tmp_path / "a.safetensors", {"rate": rate}, time_ms=BINS_MS, **IMAGES)
    run("neural", recordings, "--sites", "included", "--splits", 1, "-o", tmp_path / "out")
    sites = read_csv(tmp_path / "out/sites.csv")
    assert_array_equal(numbers(sites, "included", "used", "images"), [[1, 1, 8], [0, 0, 7], [0, 0, 8]])
    for site, ours in zip(rate, sites, strict=True):
        trials = [image[~np.isnan(image[:, 2])] for image in site if not np.isnan(image).all()]
        odd, even = ([image[start::2, 2] for image in trials] for start in (0, 1))
        picked = [half.mean() for half in odd]
        best, worst, every = even[np.argmax(picked)], even[np.argmin(picked)], np.vstack(trials)
        expected = [
            stats.ttest_rel(every[:, 2], every[:, 0]).pvalue,
            stats.spearmanr(picked, [half.mean() for half in even]).statistic,
            (best.mean() - worst.mean()) / np.sqrt((best.var(ddof=1) + worst.var(ddof=1)) / 2),
        ]
        assert_allclose(numbers([ours], "drive_p", "split_spearman", "selectivity")[0], expected, rtol=1e-6)
    alone = save_labelled(tmp_path / "b.safetensors", {"rate": rate[:1]}, time_ms=BINS_MS, **IMAGES)
    run("neural", alone, "-o", tmp_path / "alone")
    assert (tmp_path / "alone/decoding.csv").read_bytes() == (tmp_path / "out/decoding.csv").read_bytes()
    over_50_splits = numbers(read_csv(tmp_path / "alone/sites.csv"), "selectivity")[0]
    assert over_50_splits == pytest.approx(12, rel=0.35) != float(sites[0]["selectivity"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: [*lines, lines[1]], "a.csv:66: site '1', image '<i0>' and repetition 1 have a rate at -50 ms"),
        (lambda lines: [*lines, "1,<i0>,bee,7,50,1"], "has the category 'bee' here and '=ant' above"),
        (lambda lines: [*lines, "1,new,Bee,1,50,1"], "'Bee' differs from 'bee' only in case"),
        (lambda lines: [*lines, "1,<i1>,bee,7,50,fast"], "a.csv:66: 'rate' is 'fast'"),
        (lambda lines: [*lines, "1,<i1>,bee,7,,1"], "'time_ms' is ''"),
        (lambda lines: [line.replace("rate", "spikes") for line in lines], "no column 'rate'"),
        (lambda lines: lines[:1], "no rows"),
        (lambda lines: lines[:-1], "If those had no spikes, add rows with 0"),
        (lambda lines: [line for line in lines if "bee" not in line], "one category"),
        (lambda lines: lines[:25], "category 'bee' has a single image"),
        (lambda lines: [lines[0] + ",fold"] + [f"{x},{'bee' in x}" for x in lines[1:]], "are in one fold"),
        (lambda lines: [lines[0]] + [x for x in lines if ",-50," in x], "no bin after the image's onset"),
        (lambda lines: [*lines, "1,new,bee,1,50,"], "add rows with 0"),
    ],
)
def test_faulty_tables_are_refused(tmp_path, change, message):
    lines = tidy_lines(np.arange(1.0, 65).reshape(1, 8, 2, 4), BINS_MS, **IMAGES)
    assert message in refusal("neural", write_lines(tmp_path / "a.csv", change(lines)), "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_faulty_tensors_and_options_are_refused(rate, tmp_path):
    def message(tensors, *options, **labels):
        path = save_labelled(tmp_path / "a.safetensors", tensors, **({"time_ms": BINS_MS} | IMAGES | labels))
        return refusal("neural", path, *options, "-o", tmp_path / "out")

    assert "[sites, images, repetitions, time bins]" in message({"rate": rate[0]})
    assert "Check the order of the axes" in message({"rate": rate.swapaxes(0, 1)})
    assert "ascend" in message({"rate": rate}, time_ms=BINS_MS[::-1])
    assert "two images are called" in message({"rate": rate}, image=["a"] * 8)
    assert "infinite rate" in message({"rate": np.where(rate > 12, np.inf, rate)})
    assert "no site in use has a trial of image '<i5>'" in message({"rate": rate[1:2]})
    assert "no site of" in message({"rate": rate[1:]}, "--sites", "included")
    assert "holds no bin" in message({"rate": rate}, "--response", "60:70")
    assert "--level takes a number" in message({"rate": rate}, "--level", "high")
    layer = save_labelled(tmp_path / "net.safetensors", {"features": np.ones((7, 2))}, image=IMAGES["image"][1:])
    assert "no row for image '<i0>'" in message({"rate": rate}, "--features", layer)
    others = write_lines(tmp_path / "groups.csv", ["image,group", "other,control"])
    assert "names none of the images" in message({"rate": rate}, "--groups", others)


def test_inputs_that_may_mean_other_images_or_times_are_not_taken_silently(rate, tmp_path):
    labels = {"time_ms": [-100, 0, 100, 200], "category": IMAGES["category"]}
    command = ["neural", save_labelled(tmp_path / "a.safetensors", {"rate": rate}, **labels), "-o", tmp_path / "out"]

    def table(header, row, images):
        return write_lines(tmp_path / "t.csv", [header, *(row.format(image) for image in images)])

    for option, header, row in [
        ("--groups", "image,group", "{},control"),
        ("--behaviour", "image,category,distractor,correct", "{},ant,bee,1"),
    ]:
        assert "t.csv counts the images from 0" in refusal(*command, option, table(header, row, range(8)))
    assert "mean the same images" in refusal(*command, "--behaviour", table("image,category,i1", "{0},{0},2", "1234"))
    notes = run(*command, "--properties", table("id,size", "{0},{0}", ["1", "2", "03"])).stderr
    assert "no row for 6 of the images" in notes and "such as '03'" in notes
    assert "every time here is 50 ms early" in notes
