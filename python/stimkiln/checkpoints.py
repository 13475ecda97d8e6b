"""Networks from checkpoints, and checkpoints from networks."""

import dataclasses
import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import safetensors.torch
from safetensors import safe_open

from stimkiln.graph import model_graph
from stimkiln.network import Network
from stimkiln.program import StrPath, call


def read_metadata(path: StrPath) -> dict[str, str]:
    with safe_open(path, "np") as file:
        return file.metadata() or {}


def load_network(
    model: str, weights: StrPath, *, new_classes: int | None = None, program: StrPath = "stimkiln"
) -> tuple[Network, dict[str, str]]:
    """A network in evaluation mode, and its checkpoint's metadata. `weights` is a file or "pretrained".

    With `new_classes`, the head is a fresh one with that many outputs.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "weights.safetensors"
        call("weights", model, "--weights", os.fspath(weights), "-o", path, program=program)
        metadata, tensors = read_metadata(path), safetensors.torch.load_file(path)
    head = model_graph(model, program=program).head
    graph = model_graph(model, classes=new_classes or len(tensors[f"{head}.weight"]), pruned=True, program=program)
    normalisation = {key: json.loads(metadata[key]) for key in ("mean", "sd") if key in metadata}
    network = Network(dataclasses.replace(graph, **normalisation))
    for key, fresh in network.state_dict().items():
        # Batch norms' counters are not stored, and an auxiliary head changes its shape with the classes too.
        if key not in tensors or tensors[key].shape != fresh.shape or (new_classes and key.startswith(f"{head}.")):
            tensors[key] = fresh
    network.load_state_dict(tensors)
    return network.eval(), metadata


@contextmanager
def whole_file(path: Path, partial: Path) -> Iterator[BinaryIO]:
    """What is written goes to `partial`, and takes the place of `path` once it is on disk."""
    with open(partial, "wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def serialise(network: Network, classes: Sequence[str], metadata: Mapping[str, str] | None = None) -> bytes:
    """A safetensors file that `stimkiln eval --readout head` takes with no further option."""
    graph = network.architecture
    stored = safetensors.torch.save({key: value.cpu().contiguous() for key, value in network.state_dict().items()})
    described = {
        **(metadata or {}),
        "model": graph.model,
        "classes": json.dumps(list(classes)),
        "mean": json.dumps(graph.mean),
        "sd": json.dumps(graph.sd),
    }
    # The library orders metadata at random, and runs know their weights by the file's hash.
    end = 8 + int.from_bytes(stored[:8], "little")
    header = json.dumps({"__metadata__": dict(sorted(described.items())), **json.loads(stored[8:end])}).encode()
    header += b" " * (-len(header) % 8)
    return b"".join([len(header).to_bytes(8, "little"), header, memoryview(stored)[end:]])
