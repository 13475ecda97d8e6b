"""Batches that follow from a seed and their number, so that training can resume at any of them."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from stimkiln.sets import StimulusSet

Batch = tuple[Tensor, Tensor, int]
"""Bytes [N, C, S, S], labels, and a seed for dropout."""


def resized(pixels: Tensor, size: int) -> Tensor:
    """Bytes [N, C, H, W] at a network's input size: within one grey level of what `stimkiln eval` shows it."""
    if pixels.shape[2:] == (size, size):
        return pixels
    return functional.interpolate(pixels, (size, size), mode="bilinear", antialias=True)


def random_crop(image: Tensor, least_area: float, random: np.random.Generator) -> Tensor:
    """With sides in a ratio from 3:4 to 4:3, or the whole image if no such crop fits."""
    height, width = image.shape[-2:]
    for _ in range(10):
        area, ratio = random.uniform(least_area, 1) * height * width, (4 / 3) ** random.uniform(-1, 1)
        rows, columns = round(math.sqrt(area / ratio)), round(math.sqrt(area * ratio))
        if 0 < rows <= height and 0 < columns <= width:
            top, left = random.integers((height - rows + 1, width - columns + 1))
            return image[..., top : top + rows, left : left + columns]
    return image


class Batches(Dataset[Batch]):
    """Epoch after epoch. With a `stream` of seeds each epoch is shuffled and drops its remainder; without, neither."""

    def __init__(
        self, stimuli: StimulusSet, size: int, batch_size: int, stream: tuple[int, ...] = (), least_crop: float = 1
    ) -> None:
        self._stimuli, self._size, self._stream, self._least_crop = stimuli, size, stream, least_crop
        self._batch_size = min(batch_size, len(stimuli))
        self.per_epoch = (math.floor if stream else math.ceil)(len(stimuli) / self._batch_size)
        self._epoch, self._order = -1, np.arange(len(stimuli))

    def _random(self, *place: int) -> np.random.Generator:
        return np.random.default_rng([*place, *self._stream])

    def _rows(self, number: int) -> NDArray[Any]:
        epoch, place = divmod(number, self.per_epoch)
        if self._stream and epoch != self._epoch:
            self._epoch, self._order = epoch, self._random(0, epoch).permutation(len(self._stimuli))
        return self._order[place * self._batch_size : (place + 1) * self._batch_size]

    def __getitem__(self, number: int) -> Batch:
        rows, random = self._rows(number), self._random(1, number)
        pixels = torch.from_numpy(self._stimuli.images[rows]).permute(0, 3, 1, 2)
        if self._least_crop < 1:
            crops = [random_crop(image[None], self._least_crop, random) for image in pixels]
            pixels = torch.cat([resized(crop, self._size) for crop in crops])
        return resized(pixels, self._size), torch.from_numpy(self._stimuli.labels[rows]), int(random.integers(2**63))

    def load(self, numbers: range, workers: int) -> Iterable[Batch]:
        return DataLoader(self, batch_size=None, sampler=numbers, num_workers=workers)
