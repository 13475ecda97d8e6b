"""Contrast, blur and feature congestion of a grey image in OpenCV, in single precision."""

from functools import cache
from typing import Any

import cv2 as cv
import numpy as np

Array = Any
CODES = np.arange(256) / 255
SHARES = np.where(CODES < 0.04045, CODES / 12.92, ((CODES + 0.055) / 1.055) ** 2.4) / 100
LIGHTNESS = np.where(SHARES >= 0.008856, 116 * np.cbrt(SHARES) - 16, 116 * 7.787 * SHARES).astype(np.float32)
BURT = np.array([0.05, 0.25, 0.4, 0.25, 0.05], np.float32)


@cache
def gaussian(sd: float, reach: int, centre: int = 0) -> Array:
    weights = np.exp(-((np.arange(-reach, reach + 1) - centre) ** 2) / (2 * sd**2))
    return (weights / weights.sum()).astype(np.float32)


BAR = 2 * gaussian(2, 6) - gaussian(2, 6, -2) - gaussian(2, 6, 2)
DIAGONALS = [
    cv.warpAffine(
        np.outer(BAR, gaussian(2, 6)), cv.getRotationMatrix2D((6, 6), angle, 1), (13, 13), flags=cv.INTER_CUBIC
    )
    for angle in (45, -45)
]


def filtered(plane: Array, weights: Array, border: int = cv.BORDER_DEFAULT) -> Array:
    return cv.sepFilter2D(plane, -1, weights, weights, borderType=border)


@cache
def rescaling(shape: tuple[int, int], sd: float, reach: int) -> Array:
    return 1 / filtered(np.ones(shape, np.float32), gaussian(sd, reach), cv.BORDER_CONSTANT)


def pool(plane: Array, sd: float, reach: int) -> Array:
    return filtered(plane, gaussian(sd, reach), cv.BORDER_CONSTANT) * rescaling(plane.shape, sd, reach)


def variance(plane: Array) -> Array:
    return np.abs(pool(plane * plane, 3, 6) - pool(plane, 3, 6) ** 2)


def features(lightness: Array) -> list[Array]:
    colour = np.cbrt(np.sqrt((variance(lightness) + 0.0007**2) * (0.1 * 0.05) ** 2))
    edges = cv.absdiff(filtered(lightness, gaussian(0.71, 3)), filtered(lightness, gaussian(1.14, 3)))
    h, v = (cv.sepFilter2D(lightness, -1, *pair) ** 2 for pair in ((gaussian(2, 6), BAR), (BAR, gaussian(2, 6))))
    d1, d2 = (cv.filter2D(lightness, -1, kernel) ** 2 for kernel in DIAGONALS)
    smoothing = 2 * np.convolve(gaussian(1.75, 4), gaussian(1.75, 4))[::2]  # the same, but for the edges
    a, b, total = (filtered(plane, smoothing) for plane in (h - v, d1 - d2, h + v + d1 + d2 + 1))
    a, b = a / total, b / total
    m, n, aa, bb, ab = (pool(plane, 14, 28) for plane in (a, b, a * a, b * b, a * b))
    orientation = np.sqrt(np.sqrt((aa - m * m + 0.001) * (bb - n * n + 0.001) - (ab - m * n) ** 2))
    return [colour / 0.2088, np.sqrt(variance(edges)) / 0.0660, orientation / 0.0269]


def expanded(plane: Array, shape: tuple[int, int]) -> Array:
    sparse = np.zeros(shape, np.float32)
    sparse[::2, ::2] = plane
    return filtered(sparse, BURT)


def properties(image: Array) -> list[float]:
    levels: list[Array] = [cv.LUT(image, LIGHTNESS)]
    levels.append(2 * cv.pyrDown(levels[0]))
    levels.append(2 * cv.pyrDown(levels[1]))
    congestion = 0.0
    for fine, middle, coarse in zip(*map(features, levels), strict=True):
        coarse = expanded(expanded(coarse, middle.shape), fine.shape)
        congestion += cv.mean(cv.max(fine, cv.max(expanded(middle, fine.shape), coarse)))[0]
    contrast = float(cv.meanStdDev(image)[1][0, 0]) ** 2
    focus = cv.norm(image[2:], image[:-2], cv.NORM_L2SQR) + cv.norm(image[:, 2:], image[:, :-2], cv.NORM_L2SQR)
    return [contrast, np.sqrt(4 * contrast * image[2:].size / focus), congestion]
