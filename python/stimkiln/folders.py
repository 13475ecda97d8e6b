"""The index and the tables of a set or a run."""

import csv
import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stimkiln.program import InputError

FORMAT = 1
_CHECKSUM_TAIL = 64 + len('"\n}\n')

Table = dict[str, NDArray[Any]]
"""Columns by name. `pandas.DataFrame(table)` takes it as it is."""

_GUARDED = re.compile(r"'[' ]*(?![+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\Z)[=+\-@\t\r]")


def _check_checksum(path: Path, text: bytes, index: dict[str, Any]) -> None:
    """It is the last value, and covers all before its digits. The first indexes had none."""
    stored = list(index.values())[-1]
    computed = hashlib.sha256(text[:-_CHECKSUM_TAIL]).hexdigest()
    if (isinstance(stored, str) or "checksum" in index) and stored != computed:
        raise InputError(f"{path} has changed since it was written. Copy or make it again")


def read_index(folder: Path, kind: str) -> dict[str, Any]:
    """Checks that every file is there at its size. `stimkiln verify` checks their hashes."""
    path = folder / f"{kind}.json"
    try:
        text = path.read_bytes()
        index: dict[str, Any] = json.loads(text)
        version = index["format_version"]
        sizes = {name: file["bytes"] for name, file in index["files"].items()} if version == FORMAT else {}
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as cause:
        raise InputError(f"{folder} is not a {kind}: {kind}.json is missing or damaged") from cause
    if version != FORMAT:
        raise InputError(f"{folder} has format version {version}; this package reads {FORMAT}. Install a newer one")
    _check_checksum(path, text, index)
    for name, size in sizes.items():
        if not (folder / name).is_file() or (folder / name).stat().st_size != size:
            raise InputError(f"{folder / name} is missing, or has changed its size. Copy or make the {kind} again")
    return index


def _column(cells: list[str], kind: type) -> NDArray[Any]:
    if kind is str:
        # The program puts an apostrophe before text that a spreadsheet would run as a formula.
        texts = {cell: cell[1:] if _GUARDED.match(cell) else cell for cell in set(cells)}
        return np.array([texts[cell] for cell in cells], dtype=object)
    if kind is int and all(cells):
        return np.array(cells, dtype=np.int64)
    return np.array([cell or "nan" for cell in cells], dtype=np.float64)


def read_table(path: Path, numbers: Mapping[str, type]) -> Table:
    """Columns that `numbers` does not name stay text, so that a category called 7 or NA keeps its name."""
    with open(path, newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    return {name: _column([row[place] for row in rows], numbers.get(name, str)) for place, name in enumerate(header)}
