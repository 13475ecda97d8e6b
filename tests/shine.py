"""SHINE's four matchings on a stack of grey images [N, H, W], from their definitions, in double precision."""

import numpy as np


def rounded(values):
    return np.floor(values + 0.5).clip(0, 255)


def luminance(images, mean=None, sd=None):
    means, sds = images.mean((1, 2), keepdims=True), images.std((1, 2), ddof=1, keepdims=True)
    return rounded((images - means) / sds * (sd or sds.mean()) + (mean or means.mean()))


def sorted_greys(images):
    """What every image holds once their histograms are matched."""
    counts = np.floor(np.bincount(images.ravel(), minlength=256) / len(images) + 0.5).astype(int)
    target, size = np.repeat(np.arange(256), counts), images[0].size
    return target[np.floor(np.arange(size) * (len(target) - 1) / (size - 1) + 0.5).astype(int)]


def rings(shape):
    down, across = (np.fft.fftfreq(side, 1 / side) for side in shape)
    return np.rint(np.hypot(down[:, None], across)).astype(int)


def ring_totals(amplitudes):
    return np.bincount(rings(amplitudes.shape).ravel(), amplitudes.ravel())


def frequencies(images, by_rings, rescale="extremes"):
    spectra = np.fft.fft2(images)
    target = np.abs(spectra).mean(0)
    if by_rings:
        gains = np.array([ring_totals(target) / ring_totals(np.abs(one)) for one in spectra])
        gains[:, max(target.shape) // 2 + 1 :] = 0
        result = np.fft.ifft2(spectra * gains[:, rings(target.shape)]).real
    else:
        result = np.fft.ifft2(target * np.exp(1j * np.angle(spectra))).real
    least, most = {
        "extremes": (result.min(), result.max()),
        "average": (result.min((1, 2)).mean(), result.max((1, 2)).mean()),
        "none": (0, 255),
    }[rescale]
    return rounded(255 * (result - least) / (most - least))
