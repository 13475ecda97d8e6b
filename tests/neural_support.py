"""Writing recordings, features and trials, and reading what `neural` makes of them."""

import json

import numpy as np
from safetensors.numpy import save_file
from support import read_csv


def save_labelled(path, tensors, **labels):
    lists = {name: json.dumps(np.asarray(values).tolist()) for name, values in labels.items()}
    save_file({name: np.ascontiguousarray(values) for name, values in tensors.items()}, path, lists)
    return path


def tidy_lines(rate, time_ms, image, category, fold=None):
    """`rate` is [sites, images, repetitions, bins]. A NaN gets no row."""
    labels = [f"{name},{category[i]}" + ("" if fold is None else f",{fold[i]}") for i, name in enumerate(image)]
    places = np.nonzero(~np.isnan(rate))
    rows = zip(*(axis.tolist() for axis in places), rate[places].tolist(), strict=True)
    header = "site,image,category" + ("" if fold is None else ",fold") + ",repetition,time_ms,rate"
    return [header] + [f"{s + 1},{labels[i]},{r + 1},{time_ms[b]},{value:.9g}" for s, i, r, b, value in rows]


def write_lines(path, lines):
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def numbers(rows, *columns):
    """[rows] for one column and [rows, columns] for several, with NaN for an empty cell."""
    values = np.array([[float(row[column] or "nan") for column in columns] for row in rows])
    return values[:, 0] if len(columns) == 1 else values


def result(folder, measure, of=None):
    """One row of results.csv, with its numbers as floats."""
    (row,) = (r for r in read_csv(folder / "results.csv") if r["measure"].startswith(measure) and of in (None, r["of"]))
    return {name: float(row[name] or "nan") for name in ("value", "ci_low", "ci_high", "n", "statistic", "df", "p")}
