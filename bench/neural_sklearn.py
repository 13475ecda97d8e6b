"""The analyses of `stimkiln neural` in NumPy, SciPy and scikit-learn: the benchmark's peer and the tests' reference."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_softmax, ndtri
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

Floats = NDArray[np.float64]
Labels = NDArray[np.int64]
Chosen = NDArray[np.bool_]


def trial_means(rate: NDArray[np.uint8], present: Chosen) -> Floats:
    """From one site's [images, repetitions, bins] to the means of all, odd and even trials: [3, images, bins]."""
    odd = present & (np.cumsum(present, 1) % 2 == 1)
    parts = np.stack([present, odd, present & ~odd], 1).astype(np.float32)
    return np.asarray((parts @ rate.astype(np.float32)).astype(float) / parts.sum(2, keepdims=True)).swapaxes(0, 1)


def svm_scores(dots: Floats, labels: Labels, held_out: Chosen, cost: float, tolerance: float) -> Floats:
    """One matrix of dot products serves all categories and costs, which is faster than kernel="linear"."""
    train, test = dots[~held_out][:, ~held_out], dots[held_out][:, ~held_out]
    machine = SVC(C=cost, kernel="precomputed", tol=tolerance)
    return np.stack([machine.fit(train, labels[~held_out] == k).decision_function(test) for k in np.unique(labels)], 1)


def tuned_cost(dots: Floats, labels: Labels, folds: Labels) -> float:
    """Up the grid, until the log loss is clearly past its least, or has stopped falling."""
    best, least, last, fruitless = 0.0, np.inf, np.inf, 0
    for cost in np.logspace(-5, 0, 11):
        scores = np.empty((len(labels), labels.max() + 1))
        for fold in np.unique(folds):
            scores[folds == fold] = svm_scores(dots, labels, folds == fold, cost, 3e-3)
        loss = -log_softmax(scores, 1)[np.arange(len(labels)), labels].mean()
        fruitless += cost * len(labels) >= 1
        if loss < least - 0.001:
            best, least, fruitless = cost, loss, 0
        if loss > least + 0.01 or loss == last or fruitless == 2:
            break
        last = loss
    return best


def decode(inputs: Floats, labels: Labels, held_out: Chosen, tuning_folds: Labels | None, tolerance: float) -> Floats:
    """Without tuning folds the cost is 1."""
    dots, train = inputs @ inputs.T, ~held_out
    cost = 1 if tuning_folds is None else tuned_cost(dots[train][:, train], labels[train], tuning_folds[train])
    return svm_scores(dots, labels, held_out, cost, tolerance)


def site_scores(
    means: Floats, labels: Labels, held_out: Chosen, tuning_folds: Labels | None, tolerance: float = 1e-3
) -> Floats:
    """`means` is [images, sites]."""
    scaled = np.nan_to_num(StandardScaler().fit(means[~held_out]).transform(means))
    return decode(scaled, labels, held_out, tuning_folds, tolerance)


def components(features: Floats, held_out: Chosen, most: int = 1000) -> Floats:
    count = min(most, features.shape[1], int(np.sum(~held_out)) - 1)
    return np.asarray(PCA(count, svd_solver="full").fit(features[~held_out]).transform(features))


def layer_scores(
    features: Floats,
    labels: Labels,
    held_out: Chosen,
    tuning_folds: Labels | None,
    most: int = 1000,
    tolerance: float = 1e-3,
) -> Floats:
    scores = components(features, held_out, most)
    return decode(scores / np.sqrt(scores[~held_out].var(0).mean()), labels, held_out, tuning_folds, tolerance)


def hit_rates(scores: Floats, labels: Labels) -> Floats:
    own = scores[np.arange(len(labels)), labels, None]
    return np.asarray((expit(own - scores).sum(1) - 0.5) / (scores.shape[1] - 1))


def i1(hits: Floats, labels: Labels) -> Floats:
    false_alarms = np.array([1 - hits[labels != one].mean() for one in np.unique(labels)])
    return np.asarray(np.clip(ndtri(hits) - ndtri(false_alarms[labels]), -5, 5))


def pls_predictions(inputs: Floats, means: Floats, held_out: Chosen, count: int = 20) -> Floats:
    """For one site and bin, from its means [3, images]. They are about the training images' mean."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "y residual is constant")
        fits = [PLSRegression(count, scale=False).fit(inputs[~held_out], part[~held_out]) for part in means]
    return np.stack([fit.predict(inputs[held_out]) - fit.intercept_ for fit in fits])


def predictivity(measured: Floats, predicted: Floats) -> tuple[float, float, float, float]:
    """r, the reliabilities of the site and of the predictions, and the corrected r squared."""
    pairs = [np.stack([measured[0], predicted[0]]), measured[1:], predicted[1:]]
    r, *halves = (np.corrcoef(pair)[0, 1] for pair in pairs)
    site, model = (2 * half / (1 + half) for half in halves)
    return r, site, model, r**2 / (site * model) if min(site, model) > 0 else np.nan
