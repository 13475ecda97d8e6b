"""A network's graph, as `stimkiln graph` writes it."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

FORMAT = 1


@dataclass(frozen=True)
class Layer:
    """The owner of some weights. Nodes that name the same layer share them."""

    op: str
    in_channels: int
    out_channels: int
    bias: bool
    kernel: int = 1
    groups: int = 1
    epsilon: float = 0.0


@dataclass(frozen=True)
class Node:
    """One operation. Its inputs are the positions of earlier nodes, and its shape is channels, rows, columns."""

    op: str
    inputs: list[int]
    shape: list[int]
    constant: bool
    layer: str = ""
    kernel: int = 1
    stride: int = 1
    padding: int = 0


@dataclass(frozen=True)
class Graph:
    model: str
    steps: int
    input_size: int
    mean: list[float]
    sd: list[float]
    layers: dict[str, Layer]
    nodes: list[Node]
    outputs: dict[str, int]


def _parse(text: str, origin: str) -> Graph:
    try:
        fields = json.loads(text)
        version = fields.pop("format")
        if version == FORMAT:
            fields["layers"] = {name: Layer(**layer) for name, layer in fields["layers"].items()}
            fields["nodes"] = [Node(**node) for node in fields["nodes"]]
            return Graph(**fields)
    except (AttributeError, KeyError, TypeError, ValueError) as cause:
        raise ValueError(f"{origin} is not a graph that this package knows. Write it with `stimkiln graph`") from cause
    raise ValueError(f"{origin} has graph format {version}, not {FORMAT}. Use the package that came with the program")


def read_graph(path: str | os.PathLike[str]) -> Graph:
    return _parse(Path(path).read_text(encoding="utf-8"), os.fspath(path))


def model_graph(
    model: str, *, classes: int | None = None, pruned: bool = False, program: str | os.PathLike[str] = "stimkiln"
) -> Graph:
    """Asks the program for the graph of one of its models."""
    command = [os.fspath(program), "graph", model]
    if classes is not None:
        command += ["--classes", str(classes)]
    if pruned:
        command.append("--pruned")
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise ValueError(result.stderr.strip())
    return _parse(result.stdout, f"the output of {command[0]}")
