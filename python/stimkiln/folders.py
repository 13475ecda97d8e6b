"""The index and the tables of a set or a run."""

import csv
import hashlib
import io
import json
import re
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from stimkiln.program import InputError

FORMAT = 1
_CHECKSUM_TAIL = 64 + len('"\n}\n')

Table = dict[str, NDArray[Any]]
"""Columns by name. `pandas.DataFrame(table)` takes it as it is."""

_DTYPES = {"U8": "u1", "I64": "<i8", "F32": "<f4"}
_GUARDED = re.compile(r"'[' ]*(?![+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\Z)[=+\-@\t\r]")


def _check_checksum(path: Path, text: bytes, index: dict[str, Any]) -> None:
    """It is the last value, and covers all before its digits. The first indexes had none."""
    stored = list(index.values())[-1]
    computed = hashlib.sha256(text[:-_CHECKSUM_TAIL]).hexdigest()
    if (isinstance(stored, str) or "checksum" in index) and stored != computed:
        raise InputError(f"{path} has changed since it was written. Copy or make it again")


def read_index(folder: Path, kind: str) -> dict[str, Any]:
    """Checks that every file is there at its size. Their hashes are checked as they are read."""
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
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise InputError(f"{path} names the file '{name}', which is outside its folder. Copy or make it again")
        if not (folder / name).is_file() or (folder / name).stat().st_size != size:
            raise InputError(f"{folder / name} is missing, or has changed its size. Copy or make the {kind} again")
    return index


def check_hash(folder: Path, index: Mapping[str, Any], name: str, content: Any) -> None:
    """`content` is all the bytes of that file, in any buffer."""
    if xxhash.xxh3_128_hexdigest(content) != index["files"].get(name, {}).get("xxh128"):
        raise InputError(f"{folder / name} has changed since it was written: its hash differs. Copy or make it again")


def read_file(folder: Path, index: Mapping[str, Any], name: str) -> bytes:
    try:
        content = (folder / name).read_bytes()
    except OSError as cause:
        raise InputError(f"cannot read {folder / name}: {cause.strerror}") from cause
    check_hash(folder, index, name, content)
    return content


def map_tensors(folder: Path, index: Mapping[str, Any], name: str, *, verify: bool = True) -> dict[str, NDArray[Any]]:
    """The tensors of a safetensors file, as read-only views of it."""
    try:
        content = np.asarray(np.memmap(folder / name, np.uint8, "r"))
        if verify:
            check_hash(folder, index, name, content)
        start = 8 + int.from_bytes(content[:8].tobytes(), "little")
        return {
            key: content[start:][slice(*tensor["data_offsets"])].view(_DTYPES[tensor["dtype"]]).reshape(tensor["shape"])
            for key, tensor in json.loads(content[8:start].tobytes()).items()
            if key != "__metadata__"
        }
    except InputError:
        raise
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError) as cause:
        raise InputError(f"{folder / name} is missing or damaged. Copy or make it again") from cause


def _column(cells: list[str], kind: type) -> NDArray[Any]:
    if kind is str:
        # The program puts an apostrophe before text that a spreadsheet would run as a formula.
        texts = {cell: cell[1:] if cell[:1] == "'" and _GUARDED.match(cell) else cell for cell in set(cells)}
        return np.fromiter(map(texts.__getitem__, cells), object, len(cells))
    if not any(cells):
        return np.full(len(cells), np.nan)
    if kind is int and all(cells):
        return np.fromiter(map(int, cells), np.int64, len(cells))
    return np.array([float(cell or "nan") for cell in cells])


def read_table(folder: Path, index: Mapping[str, Any], name: str, numbers: Mapping[str, type]) -> Table:
    """Columns that `numbers` does not name stay text, so that a category called 7 or NA keeps its name."""
    rows = csv.reader(io.TextIOWrapper(io.BytesIO(read_file(folder, index, name)), "utf-8", newline=""))
    header, cells = next(rows), list(chain.from_iterable(rows))
    return {key: _column(cells[place :: len(header)], numbers.get(key, str)) for place, key in enumerate(header)}
