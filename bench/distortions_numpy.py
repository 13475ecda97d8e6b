"""The distortions' formulas in NumPy and SciPy, on grey levels with shape [H, W]. The tests hold stimkiln to them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Array = NDArray[Any]


def to_bytes(values: Array) -> Array:
    return np.asarray(np.rint(np.clip(values, 0, 255)), np.uint8)


def contrast(image: Array, factor: float) -> Array:
    return to_bytes(factor * image + (1 - factor) * 127.5)


def uniform_noise(image: Array, width: float, draws: Array) -> Array:
    """Here and below, the draws are uniform from -1 to 1."""
    return to_bytes(image + 255 * width * draws)


def blurred(image: Array, sd_px: float, outside: float) -> Array:
    return np.asarray(ndimage.gaussian_filter(image, sd_px, output=float, mode="constant", cval=outside, truncate=4))


def low_pass(image: Array, sd_px: float, outside: float) -> Array:
    return to_bytes(blurred(image, sd_px, outside))


def high_pass(image: Array, sd_px: float, grey: float) -> Array:
    detail = image - blurred(image, sd_px, grey)
    return to_bytes(detail + (grey - detail.mean()))


def shifted(spectrum: Array, shifts: Array) -> Array:
    """Takes half a spectrum. In its first column, the lower frequencies mirror the upper ones."""
    size = len(spectrum)
    shifts[size // 2 + 1 :, 0] = -shifts[(size - 1) // 2 : 0 : -1, 0]
    shifts[0, 0] = 0
    if size % 2 == 0:
        shifts[size // 2] = shifts[:, size // 2] = 0
    return np.fft.irfft2(spectrum * np.exp(1j * shifts), (size, size))


def phase_noise(image: Array, width_deg: float, draws: Array) -> Array:
    return to_bytes(shifted(np.fft.rfft2(image), np.radians(width_deg) * draws))


def equalise_power(images: Array) -> Array:
    amplitudes = sum(np.abs(np.fft.rfft2(image)) for image in images) / len(images)
    phases = (np.exp(1j * np.angle(np.fft.rfft2(image))) for image in images)
    return np.stack([to_bytes(np.fft.irfft2(amplitudes * phase, images.shape[1:])) for phase in phases])


def rotate(image: Array, degrees: int) -> Array:
    return np.ascontiguousarray(np.rot90(image, degrees // 90))


def silhouette(opacity: Array, grey: float, background: float) -> Array:
    return to_bytes(background + (grey - background) / 255 * opacity)


def pink_amplitudes(size: int) -> Array:
    """Of noise with an SD of 1."""
    frequencies = np.hypot(*np.meshgrid(*[np.fft.fftfreq(size)] * 2))
    frequencies[0, 0] = np.inf
    return np.asarray(size**2 / frequencies / np.sqrt(np.sum(frequencies**-2.0)))[:, : size // 2 + 1]


def pink_noise(amplitudes: Array, mean: float, sd: float, draws: Array) -> Array:
    """For an odd size. At an even one, stimkiln gives the Nyquist frequencies random phases too."""
    return to_bytes(mean + sd * shifted(amplitudes, np.pi * draws))
