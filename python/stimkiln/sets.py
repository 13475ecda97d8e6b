"""A stimulus set as NumPy arrays."""

import copy
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stimkiln.folders import Table, map_tensors, read_index, read_table
from stimkiln.program import InputError, StrPath

_DEGREES = [f"{owner}{name}_deg" for owner in ("", "occluder_") for name in ("x", "y", "size", "rotation")]
_DEGREES += ["object_size_deg", "eccentricity_deg", "blur_deg"]
_FLOATS = ("hidden", "mean", "sd", "clipped", "source_area", "deformation", *_DEGREES)
_NUMBERS = dict.fromkeys(_FLOATS, float) | {"row": int}
_MOST_MAPS = 128  # each holds a file open, and ImageNet fills 700 shards


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns


class _Shards:
    """Maps each shard on its first use in a process, so that sending a set to a worker sends no pixels."""

    def __init__(self, folder: Path, index: dict[str, Any], verify: bool) -> None:
        self._folder, self._index = folder, index
        names = {name for name in index["files"] if name.endswith(".safetensors")}
        self._unverified = names if verify else set()
        self._identities = {name: _identity((folder / name).stat()) for name in names}
        self._maps: dict[str, NDArray[np.uint8]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_maps": {}}

    def __getitem__(self, name: str) -> NDArray[np.uint8]:
        images = self._maps.get(name)
        if images is None:
            if len(self._maps) >= _MOST_MAPS:
                self._maps.popitem()
            images = self._maps[name] = self._map(name)
        return images

    def verify(self, names: Iterable[str]) -> None:
        for name in self._unverified.intersection(names):
            self._map(name)

    def _map(self, name: str) -> NDArray[np.uint8]:
        if name not in self._identities:
            raise InputError(f"{self._folder} does not list its shard '{name}'. Copy or make it again")
        if _identity((self._folder / name).stat()) != self._identities[name]:
            raise InputError(f"{self._folder} has been replaced since it was opened. Open it again")
        images = map_tensors(self._folder, self._index, name, verify=name in self._unverified)["images"]
        self._unverified.discard(name)
        return images


class Images:
    """Bytes [N, H, W, C] that stay on disk. One index gives a read-only view; a slice, list or mask gives a copy."""

    def __init__(self, shards: _Shards, table: Table, image_shape: tuple[int, ...]) -> None:
        self.shape = (len(table["row"]), *image_shape)
        self._shards, self._names, self._rows = shards, table["shard"], table["row"]

    def __len__(self) -> int:
        return self.shape[0]

    def verify(self) -> None:
        """Checks now the shards that would be checked on their first use, which spares every worker that."""
        self._shards.verify(self._names)

    def __iter__(self) -> Iterator[NDArray[np.uint8]]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int | slice | ArrayLike) -> NDArray[np.uint8]:
        key: Any = index
        if isinstance(key, tuple):
            raise IndexError("choose images first, and their pixels after: images[...][:, rows, columns]")
        names, rows = self._names[key], self._rows[key]
        if isinstance(names, str):
            image: NDArray[np.uint8] = self._shards[names][rows]
            return image
        images = np.empty((len(rows), *self.shape[1:]), np.uint8)
        for place, (name, row) in enumerate(zip(names, rows, strict=True)):
            images[place] = self._shards[name][row]
        return images

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype)


class StimulusSet:
    """`images`, `labels` and the rows of `stimuli` go together. A label is a place in `categories`.

    A shard's hash is checked on its first use, which reads all of it, unless `verify` is false.
    """

    def __init__(self, path: StrPath, *, verify: bool = True) -> None:
        self.path = Path(path).absolute()
        self.index = read_index(self.path, "set")
        self.categories: list[str] = self.index["categories"]
        self.conditions: list[str] = self.index["conditions"]
        self._shape = (self.index["height"], self.index["width"], self.index["channels"])
        self._shards = _Shards(self.path, self.index, verify)
        self._hold(self._table("stimuli.csv"))

    def _table(self, name: str) -> Table:
        return read_table(self.path, self.index, name, _NUMBERS)

    def _hold(self, stimuli: Table) -> None:
        places = {category: place for place, category in enumerate(self.categories)}
        self.stimuli = stimuli
        self.images = Images(self._shards, stimuli, self._shape)
        self.labels = np.array([places[category] for category in stimuli["category"]], np.int64)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: slice | ArrayLike) -> "StimulusSet":
        """The stimuli of a slice, a list of positions or a mask. Labels keep their meaning."""
        key: Any = rows
        if np.ndim(self.labels[key]) != 1:
            raise TypeError("a set takes a slice, a list or a mask. For one stimulus, index its images or labels")
        chosen = copy.copy(self)
        chosen._hold({name: column[key] for name, column in self.stimuli.items()})
        return chosen

    def where(self, **wanted: str | Sequence[str]) -> "StimulusSet":
        """The stimuli that have one of the given values in each of the given columns."""
        keep = np.ones(len(self), bool)
        for name, values in wanted.items():
            if name not in self.stimuli:
                raise InputError(f"stimuli have no column '{name}'. They have: {', '.join(self.stimuli)}")
            known, sought = set(self.stimuli[name]), {values} if isinstance(values, str) else set(values)
            if not sought <= known:
                examples = sorted(known)[:20]
                raise InputError(f"no stimulus has the {name} {min(sought - known)!r}. There are such as {examples}")
            keep &= np.array([cell in sought for cell in self.stimuli[name]], bool)
        return self[keep]

    @property
    def objects(self) -> Table:
        return self._table("objects.csv")

    @property
    def masks(self) -> Images:
        """The backward masks."""
        if not self.index["masks"]:
            raise InputError(f"{self.path} has no masks. Build it with `masks: {{count: 80}}` in its recipe")
        return Images(self._shards, self._table("masks.csv"), self._shape)
