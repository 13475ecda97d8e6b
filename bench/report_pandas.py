"""The tables of `stimkiln report` in pandas, NumPy and SciPy. Prints its seconds without, then with, the resampling."""

import itertools
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

DRAWS = 1000
VIEWS = ("all", "masked", "unmasked")
TEXTS = ["observer", "stimulus", "category", "condition", "masking", "response"]
Array = Any


def read(path: str) -> pd.DataFrame:
    kinds = dict.fromkeys(TEXTS, "category") | {"correct": "int8"}
    return pd.read_csv(path, usecols=[*TEXTS, "seed", "correct", "rt_ms"], dtype=kinds)


def correlate(a: Array, b: Array) -> Array:
    """Along the last axis."""
    a, b = a - a.mean(-1, keepdims=True), b - b.mean(-1, keepdims=True)
    return np.einsum("...i,...i", a, b) / np.sqrt(np.einsum("...i,...i", a, a) * np.einsum("...i,...i", b, b))


class Counts:
    """Dense arrays of trials, by unit (a participant, or a seed of a network), condition and object."""

    def __init__(self, trials: pd.DataFrame, units: Array, objects: pd.Index):
        self.units, self.objects = int(units.max()) + 1, len(objects)
        self.conditions, self.labels = len(trials.condition.cat.categories), len(trials.category.cat.categories)
        names = trials.stimulus.cat.categories.str.split("__").str[0]
        self.object = objects.get_indexer(names)[trials.stimulus.cat.codes]
        self.unit, self.condition = units, trials.condition.cat.codes.to_numpy(np.int64)
        self.correct = trials.correct.to_numpy(bool)
        self.cell = trials.category.cat.codes.to_numpy(np.int64) * self.labels + trials.response.cat.codes.to_numpy()

    def table(self, kinds: Array, size: int, chosen: Array) -> Array:
        places = ((self.unit * size + kinds) * self.objects + self.object)[chosen]
        counts = np.bincount(places, minlength=self.units * size * self.objects)
        return counts.reshape(self.units, size, self.objects).astype(np.float32)

    def arrays(self, chosen: Array) -> list[Array]:
        """Trials, correct trials and confusions."""
        errors = self.table(self.cell, self.labels**2, chosen & ~self.correct)
        return [
            self.table(self.condition, self.conditions, chosen),
            self.table(self.condition, self.conditions, chosen & self.correct),
            errors[:, ~np.eye(self.labels, dtype=bool).ravel()],
        ]


def kappas(a: list[Array], b: list[Array]) -> Array:
    """[condition, unit of a, unit of b]"""
    (seen_a, right_a), (seen_b, right_b) = (
        [array.transpose(1, 0, 2) for array in a[:2]],
        [array.transpose(1, 2, 0) for array in b[:2]],
    )
    n, x, y, both = (p.astype(float) for p in (seen_a @ seen_b, right_a @ seen_b, seen_a @ right_b, right_a @ right_b))
    return 1 - (x + y - 2 * both) * n / (x * (n - y) + y * (n - x))


def long_table(values: Array, rows: Array, columns: Array) -> pd.DataFrame:
    condition, a, b = np.nonzero(np.isfinite(values))
    return pd.DataFrame({"a": rows[a], "b": columns[b], "condition": condition, "kappa": values[condition, a, b]})


def write_tests(
    networks: pd.DataFrame, sizes: pd.DataFrame, accuracy: Array, people: dict[str, Array], out: Path
) -> None:
    means = accuracy.mean(2)
    overall, millions = means.mean(1), sizes.parameters.to_numpy() / 1e6
    hard, effect = people["masked"] < 0.9, people["unmasked"] - people["masked"]
    tests = [
        stats.ttest_rel(people["masked"][group], people["unmasked"][group]) for group in (hard, ~hard, hard | ~hard)
    ]
    tests += [stats.f_oneway(*means), stats.pearsonr(people["rt"], effect), stats.pearsonr(millions, overall)]
    tests += [stats.pearsonr(millions, networks[column]) for column in networks]
    weights = np.linalg.lstsq(np.c_[np.ones(len(overall)), sizes.recurrent, millions], overall)[0]
    pd.DataFrame([(test.statistic, test.pvalue) for test in tests] + [(w, None) for w in weights]).to_csv(
        out / "statistics.csv"
    )
    a, b = np.triu_indices(len(means), 1)
    q = np.abs(overall[a] - overall[b]) / np.sqrt(means.var(1, ddof=1).mean() / means.shape[1])
    p = stats.studentized_range.sf(q, len(means), means.size - len(means))
    pd.DataFrame({"a": a, "b": b, "q": q, "p": p}).to_csv(out / "tukey.csv")
    pd.Series(correlate(accuracy.mean(1).T, stats.rankdata(overall))).to_csv(out / "convergence.csv")


def resample(nets: list[Array], views: dict[str, list[Array]], shape: tuple[int, int], out: Path) -> None:
    """Bootstrap intervals over objects, participants and seeds, and split-half ceilings."""
    random = np.random.default_rng(0)

    def draw(count: int, groups: int = 1) -> Array:
        drawn = random.multinomial(count // groups, np.full(count // groups, groups / count), (DRAWS, groups))
        return drawn.reshape(DRAWS, count).astype(np.float32)

    def by_object(array: Array) -> Array:
        return (array.reshape(-1, array.shape[2]) @ objects.T).reshape(*array.shape[:2], DRAWS).transpose(0, 2, 1)

    objects, participants, seeds = draw(nets[0].shape[2], 8), draw(len(views["all"][0])), draw(shape[1])
    trials, right, errors = map(by_object, nets)
    halves = random.permuted(np.tile(np.arange(participants.shape[1]) % 2, (DRAWS, 1)), axis=1).astype(np.float32)
    rows = []
    for arrays in views.values():
        theirs = [np.einsum("udf,du->df", by_object(array), participants) for array in arrays]
        split = [[weights @ array.sum(2) for array in arrays] for weights in (halves, 1 - halves)]
        ceilings = correlate(*(half[1] / half[0] for half in split)), correlate(*(half[2] for half in split))
        pairs = [(right / trials, theirs[1] / theirs[0]), (errors, theirs[2])]
        for (ours, human), ceiling in zip(pairs, ceilings, strict=True):
            r = (correlate(ours, human).reshape(*shape, DRAWS) * seeds.T).mean(1)
            rows.append([ceiling.mean(), *np.arctanh(r).std(1)])
    pd.DataFrame(rows).to_csv(out / "intervals.csv")


def main() -> None:
    start, out = time.perf_counter(), Path(sys.argv[4])
    np.seterr(invalid="ignore", divide="ignore")
    models, humans, sizes = read(sys.argv[1]), read(sys.argv[2]), pd.read_csv(sys.argv[3])
    for name, trials, keys in [("models", models, ["observer"]), ("people", humans, ["observer", "masking"])]:
        cells = [*keys, "condition"]
        trials.groupby(cells, observed=True).correct.agg(["size", "mean"]).to_csv(out / f"accuracy_{name}.csv")
        trials.groupby([*cells, "category", "response"], observed=True).size().to_csv(out / f"confusion_{name}.csv")
    objects = models.stimulus.cat.categories.str.split("__").str[0].unique()
    shape = len(models.observer.cat.categories), int(models.seed.max()) + 1
    units = models.observer.cat.codes.to_numpy(np.int64) * shape[1] + models.seed.to_numpy(np.int64)
    nets = Counts(models, units, objects).arrays(np.ones(len(models), bool))
    counts = Counts(humans, humans.observer.cat.codes.to_numpy(np.int64), objects)
    views = {view: counts.arrays(((humans.masking == view) | (view == "all")).to_numpy()) for view in VIEWS}
    accuracy, errors = nets[1].sum(2, float) / nets[0].sum(2, float), nets[2].sum(2, float)
    people = {view: arrays[1].sum((0, 2), float) / arrays[0].sum((0, 2), float) for view, arrays in views.items()}
    people["rt"] = humans[humans.correct == 1].groupby("condition", observed=True).rt_ms.mean().to_numpy()
    fits = pd.DataFrame(index=models.observer.cat.categories)
    for view, arrays in views.items():
        suffix = "" if view == "all" else f"_{view}"
        fits["consistency" + suffix] = correlate(accuracy, people[view]).reshape(shape).mean(1)
        fits["confusion_r" + suffix] = correlate(errors, arrays[2].sum((0, 2), float)).reshape(shape).mean(1)
    with_people = kappas(views["all"], nets).reshape(counts.conditions, -1, *shape).mean(3)
    among_networks = kappas(nets, nets).reshape(-1, *shape, *shape).mean((2, 4))
    among_people = kappas(views["all"], views["all"])
    for square in (among_networks, among_people):
        square[:, np.tri(square.shape[1], dtype=bool)] = np.nan
    fits["error_consistency"] = np.nanmean(with_people, 1).mean(0)
    names = [humans.observer.cat.categories.to_numpy(), fits.index.to_numpy()]
    tables = zip(
        [among_people, with_people, among_networks], itertools.combinations_with_replacement(names, 2), strict=True
    )
    pd.concat([long_table(values, *pair) for values, pair in tables]).to_csv(out / "error_consistency.csv")
    fits.to_csv(out / "human_fit.csv", index_label="observer")
    write_tests(fits, sizes, accuracy.reshape(*shape, -1), people, out)
    print(time.perf_counter() - start)
    resample(nets, views, shape, out)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
