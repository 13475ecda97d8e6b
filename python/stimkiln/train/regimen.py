"""What is trained when, and how fast. Where the paper is silent, the numbers are the defaults of fastai 2.7."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

PEAK_OVER_FOUND_RATE = 10
SQUARES_MOMENTUM, EPSILON, WEIGHT_DECAY = 0.99, 1e-5, 0.01
FINDER_MOMENTUM, FINDER_SMOOTHING, FINDER_DIVERGENCE = 0.9, 0.98, 4
LEAST_FINDER_STEPS = 20
SETTLING_BATCHES = 100


@dataclass(frozen=True)
class Phase:
    """One rise and fall of the learning rate. A partial one trains only the last convolution and what follows it."""

    cycle: int
    partial: bool
    epochs: int


@dataclass(frozen=True)
class Regimen:
    cycles: int
    partial_epochs: int
    full_epochs: int
    batch_size: int
    least_crop: float  # as a share of the image's area; 1 for no cropping
    learning_rate: float | None = None  # at the peak; None to find it at the start of each cycle
    finder_steps: int = 100

    def phases(self) -> list[Phase]:
        halves = ((True, self.partial_epochs), (False, self.full_epochs))
        return [Phase(cycle, *half) for cycle in range(self.cycles) for half in halves if half[1]]


REGIMENS = {
    "fine-tuning": Regimen(cycles=3, partial_epochs=6, full_epochs=3, batch_size=64, least_crop=1.0),
    "pretraining": Regimen(cycles=1, partial_epochs=0, full_epochs=25, batch_size=256, least_crop=0.35),
}


def one_cycle(peak_rate: float, progress: float) -> tuple[float, float]:
    """The learning rate and the momentum, for a progress from 0 to 1."""
    rising = progress < 0.25
    height = (1 - math.cos(math.pi * (progress / 0.25 if rising else (1 - progress) / 0.75))) / 2
    floor = peak_rate / (25 if rising else 1e5)
    return floor + height * (peak_rate - floor), 0.95 - 0.1 * height


def finder_rates(steps: int) -> list[float]:
    return [1e-7 * 1e8 ** (step / steps) for step in range(steps)]


def valley(losses: Sequence[float], steps: int) -> int:
    """The step halfway down the longest descent of a finder's losses, less their first tenth and their last five."""
    first = steps // 10
    kept = np.array(losses[first:-5])
    lengths = np.ones(len(kept), int)  # of the longest falling subsequence that ends at each loss
    for end, loss in enumerate(kept):
        lengths[end] += lengths[:end][kept[:end] > loss].max(initial=0)
    if not len(kept):
        return 0
    bottom, length = int(lengths.argmax()), int(lengths.max())
    return first + max(0, bottom - length + length // 3 + length // 6)
