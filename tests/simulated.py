"""A small simulated experiment: trials of networks and of people, and their report."""

import numpy as np
import pandas as pd
from support import run

CATEGORIES = ["ant", "bee", "cow", "fire hydrant"]
CONDITIONS = {"clear": 2.5, "dim": 2, "noisy": 1.5, "blurred": 0.8, "cut": 0, "tiny": -0.5}
SIZES = pd.DataFrame(
    {"model": list("abcde"), "parameters": [2e6, 9e6, 4e6, 30e6, 12e6], "recurrent": [0, 0, 1, 1, 1]}
).astype({"parameters": int})


def simulate(observer, skill, random, objects=8):
    index = pd.MultiIndex.from_product([CONDITIONS, range(len(CATEGORIES)), range(objects)])
    condition, category, number = (index.get_level_values(level).to_numpy() for level in range(3))
    ease = np.array([CONDITIONS[name] for name in condition]) + np.sin(3 * category + number)
    right = random.logistic(size=len(ease)) < ease + skill
    response = (category + ~right * random.choice([1, 2, 3], len(ease), p=[0.6, 0.3, 0.1])) % len(CATEGORIES)
    names = np.array(CATEGORIES)
    return pd.DataFrame(
        {
            "observer": observer,
            "stimulus": [f"o{c}_{n}__{name}" for name, c, n in index],
            "category": names[category],
            "condition": condition,
            "response": names[response],
            "correct": right.astype(int),
        }
    )


def networks(seeds=3):
    random = np.random.default_rng(1)
    return pd.concat(
        [
            simulate(name, i / 4, random).assign(seed=seed)
            for i, name in enumerate(SIZES.model)
            for seed in range(seeds)
        ],
        ignore_index=True,
    )


def people(count=10):
    """Each sees five of the conditions, and about half of the trials are masked."""
    random, tables = np.random.default_rng(2), []
    for number in range(count):
        masked = random.random(len(CONDITIONS) * len(CATEGORIES) * 8) < 0.5
        table = simulate(f"p{number}", 1.7 - 0.7 * masked, random)
        table["masking"] = np.where(masked, "masked", "unmasked")
        table["rt_ms"] = np.round(random.normal(900 - 50 * table.condition.map(CONDITIONS), 100) * 2) / 2
        tables.append(table[table.condition != list(CONDITIONS)[number % len(CONDITIONS)]])
    return pd.concat(tables, ignore_index=True)


class Report:
    """Tables among the arguments are saved first."""

    def __init__(self, folder, *arguments, status=0):
        folder.mkdir(exist_ok=True)
        arguments = list(arguments)
        for place, table in enumerate(arguments):
            if isinstance(table, pd.DataFrame):
                arguments[place] = folder / f"table{place}.csv"
                table.to_csv(arguments[place], index=False)
        self.folder = folder / "report"
        result = run("report", *arguments, "-o", self.folder, status=status)
        self.notes, self.summary = result.stderr, result.stdout

    def table(self, name, *index):
        table = pd.read_csv(self.folder / f"{name}.csv")
        return table.set_index(list(index)) if index else table

    @property
    def page(self):
        return (self.folder / "index.html").read_text()
