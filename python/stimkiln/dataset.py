"""A stimulus set as a PyTorch Dataset."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.utils.data import Dataset

from stimkiln.program import StrPath
from stimkiln.sets import StimulusSet


class StimulusDataset(Dataset[tuple[Any, int]]):
    """Gives an image as bytes [C, H, W], through `transform` if there is one, and its label.

    A grey set has one channel unless `rgb` asks for three, which are slower to pass between processes.
    """

    def __init__(
        self, stimuli: StimulusSet | StrPath, transform: Callable[[Tensor], Any] | None = None, *, rgb: bool = False
    ) -> None:
        self.stimuli = stimuli if isinstance(stimuli, StimulusSet) else StimulusSet(stimuli)
        self.stimuli.images.verify()
        self.classes = self.stimuli.categories
        self.transform, self.rgb = transform, rgb

    def __len__(self) -> int:
        return len(self.stimuli)

    def __getitem__(self, index: int) -> tuple[Any, int]:
        planes = self.stimuli.images[int(index)].transpose(2, 0, 1)
        image = torch.from_numpy(planes.repeat(3, 0) if self.rgb and len(planes) == 1 else planes.copy())
        return self.transform(image) if self.transform else image, int(self.stimuli.labels[index])
