"""Feature congestion, step by step from its definition, in double precision."""

import numpy as np
from scipy import ndimage

TO_XYZ = np.array([[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]])


def gaussian(sd, reach, centre=0):
    weights = np.exp(-((np.arange(-reach, reach + 1) - centre) ** 2) / (2 * sd**2))
    return weights / weights.sum()


def filtered(plane, weights, mode="mirror"):
    return ndimage.correlate1d(ndimage.correlate1d(plane, weights, 0, mode=mode), weights, 1, mode=mode)


def pool(plane, sd, reach):
    weights = gaussian(sd, reach)
    return filtered(plane, weights, "constant") / filtered(np.ones_like(plane), weights, "constant")


def covariance(planes, sd, reach):
    means = [pool(plane, sd, reach) for plane in planes]
    pairs = list(zip(planes, means, strict=True))
    return np.array([[pool(a * b, sd, reach) - m * n for a, m in pairs] for b, n in pairs]).transpose(2, 3, 0, 1)


def with_zeros(plane):
    return np.kron(plane, [[1, 0], [0, 0]])


def turned(kernel, turn):
    """By 45 degrees, with Catmull and Rom's cubic."""
    y, x = np.mgrid[-6:7, -6:7]
    distances = [np.abs(at[..., None] / np.sqrt(2) - np.arange(-6, 7)) for at in (y + turn * x, x - turn * y)]
    down, across = (
        np.select([d < 1, d < 2], [1.5 * d**3 - 2.5 * d**2 + 1, -0.5 * d**3 + 2.5 * d**2 - 4 * d + 2])
        for d in distances
    )
    result = np.einsum("yxi,ij,yxj->yx", down, kernel, across)
    return result / result.sum()


def oriented_filters():
    lobes = [np.outer(gaussian(2, 6, centre), gaussian(2, 6)) for centre in (-2, 0, 2)]
    sets = [lobes, [lobe.T for lobe in lobes], *([turned(lobe, turn) for lobe in lobes] for turn in (1, -1))]
    return [2 * middle - above - below for above, middle, below in sets]


def features(lab):
    colour = np.linalg.det(covariance(lab, 3, 6) + np.diag([0.0007, 0.1, 0.05]) ** 2) ** (1 / 6)
    edges = np.abs(filtered(lab[0], gaussian(0.71, 3)) - filtered(lab[0], gaussian(1.14, 3)))
    contrast = np.sqrt(np.abs(covariance([edges], 3, 6)[..., 0, 0]))
    energies = [ndimage.correlate(lab[0], kernel, mode="mirror") ** 2 for kernel in oriented_filters()]
    h, v, d1, d2 = (filtered(4 * pool(with_zeros(e), 1.75, 4), gaussian(1.75, 4))[::2, ::2] for e in energies)
    total = h + v + d1 + d2 + 1
    orientation = np.linalg.det(covariance([(h - v) / total, (d1 - d2) / total], 14, 28) + 0.001 * np.eye(2)) ** 0.25
    return [colour / 0.2088, contrast / 0.0660, orientation / 0.0269]


def feature_congestion(pixels):
    code = np.broadcast_to(np.atleast_3d(pixels) / 255, (*pixels.shape[:2], 3))
    share = np.where(code < 0.04045, code / 12.92, ((code + 0.055) / 1.055) ** 2.4) @ TO_XYZ.T / [95.047, 100, 108.833]
    x, y, z = np.where(share >= 0.008856, np.cbrt(share), 7.787 * share + 16 / 116).transpose(2, 0, 1)
    lab, largest = [116 * y - 16, 500 * (x - y), 200 * (y - z)], np.zeros((3, *x.shape))
    for level in range(3):
        maps = features(lab)
        for _ in range(level):
            maps = [filtered(with_zeros(one), [0.05, 0.25, 0.4, 0.25, 0.05]) for one in maps]
        largest = np.maximum(largest, np.array(maps)[:, : x.shape[0], : x.shape[1]])
        lab = [filtered(plane, np.sqrt(2) * np.array([1, 4, 6, 4, 1]) / 16)[::2, ::2] for plane in lab]
    return largest.sum(0).mean()
