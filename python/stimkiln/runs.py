"""A run of `stimkiln eval` as a table and arrays."""

from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from stimkiln.folders import Table, map_tensors, read_index, read_table
from stimkiln.program import InputError, StrPath

_NUMBERS = {"seed": int, "step": int, "correct": int, "rt_step": int, "rt_ms": float, "confidence": float}


class Run:
    """The arrays' rows are in the order of the set's stimuli, and `classes` names the columns of the logits."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).absolute()
        self.index = read_index(self.path, "run")
        self.classes: list[str] = self.index.get("classes", [])

    def _listed(self, name: str, remedy: str) -> str:
        if name not in self.index["files"]:
            raise InputError(f"{self.path} has no {name}. {remedy}")
        return name

    @cached_property
    def trials(self) -> Table:
        return read_table(
            self.path, self.index, self._listed("trials.csv", "It was made with --readout none"), _NUMBERS
        )

    @cached_property
    def _outputs(self) -> dict[str, NDArray[np.float32]]:
        return {
            name: values.copy() for name, values in map_tensors(self.path, self.index, "outputs.safetensors").items()
        }

    @property
    def logits(self) -> NDArray[np.float32]:
        """[stimuli, classes], at the last step."""
        return self._outputs["logits"]

    @property
    def step_logits(self) -> NDArray[np.float32]:
        """[stimuli, steps, classes]."""
        if "step_logits" not in self._outputs:
            raise InputError(f"{self.path} has its last step only. Run eval with --steps")
        return self._outputs["step_logits"]

    def features(self, layer: str) -> dict[int, NDArray[np.float32]]:
        """[stimuli, channels, rows, columns], by step: read-only views of the file, which may be larger than memory."""
        file = self._listed(f"features/{layer}.safetensors", f"Run eval with --features {layer}")
        tensors = map_tensors(self.path, self.index, file)
        return dict(sorted((int(name.removeprefix("step_")), values) for name, values in tensors.items()))
