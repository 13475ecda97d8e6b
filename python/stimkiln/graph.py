"""A network's graph, as `stimkiln graph` writes it."""

import json
import math
import os
from dataclasses import dataclass, field
from pathlib import Path

from stimkiln.program import InputError, StrPath, call

FORMAT = 2


@dataclass(frozen=True)
class Layer:
    """The owner of some weights. Nodes that name the same layer share them."""

    op: str
    in_channels: int
    out_channels: int
    bias: bool
    weight_shape: list[int]
    groups: int = 1
    epsilon: float = 0.0
    dropout: float = 0.0


@dataclass(frozen=True)
class Node:
    """One operation. Its inputs are the positions of earlier nodes, and its shape is channels, rows, columns."""

    op: str
    inputs: list[int]
    shape: list[int]
    constant: bool
    layer: str = ""
    first_channel: int = 0
    kernel: list[int] = field(default_factory=lambda: [1, 1])
    stride: int = 1
    padding: list[int] = field(default_factory=lambda: [0, 0])
    padding_counts: bool = False


@dataclass(frozen=True)
class Graph:
    model: str
    steps: int
    schedule: str
    input_size: int
    mean: list[float]
    sd: list[float]
    layers: dict[str, Layer]
    nodes: list[Node]
    outputs: dict[str, int]
    step_logits: list[int]

    @property
    def head(self) -> str:
        """The name of the layer that gives the logits."""
        return self.nodes[self.outputs["logits"]].layer

    def last_layers(self) -> set[str]:
        """The last convolution that the network applies, any that it is added to, and every layer after that."""
        last = max(index for index, node in enumerate(self.nodes) if node.op == "conv")
        summed = [term for node in self.nodes if node.op == "add" and last in node.inputs for term in node.inputs]
        return {node.layer for node in [*(self.nodes[term] for term in summed), *self.nodes[last:]] if node.layer}

    def multiply_adds(self, *, with_constants: bool = False) -> int:
        """For each image. Taps in the padding count."""
        total = 0
        for node in self.nodes:
            if node.op in ("conv", "transposed_conv", "linear") and (with_constants or not node.constant):
                channels, *sides = self.nodes[node.inputs[0]].shape
                positions = sides if node.op == "transposed_conv" else node.shape[1:]
                total += channels * node.shape[0] * math.prod(node.kernel) * math.prod(positions)
        return total


def _parse(text: str, origin: str) -> Graph:
    try:
        fields = json.loads(text)
        version = fields.pop("format")
        if version == FORMAT:
            fields["layers"] = {name: Layer(**layer) for name, layer in fields["layers"].items()}
            fields["nodes"] = [Node(**node) for node in fields["nodes"]]
            return Graph(**fields)
    except (AttributeError, KeyError, TypeError, ValueError) as cause:
        raise InputError(f"{origin} is not a graph that this package knows. Write it with `stimkiln graph`") from cause
    raise InputError(f"{origin} has graph format {version}, not {FORMAT}. Use the package that came with the program")


def read_graph(path: StrPath) -> Graph:
    return _parse(Path(path).read_text(encoding="utf-8"), os.fspath(path))


def model_graph(
    model: str,
    *,
    classes: int | None = None,
    steps: int | None = None,
    schedule: str | None = None,
    every_step: bool = False,
    pruned: bool = False,
    program: StrPath = "stimkiln",
) -> Graph:
    """Asks the program for the graph of one of its models."""
    command = ["graph", model]
    for option, value in (("classes", classes), ("steps", steps), ("schedule", schedule)):
        if value is not None:
            command += [f"--{option}", str(value)]
    if every_step:
        command.append("--every-step")
    if pruned:
        command.append("--pruned")
    return _parse(call(*command, program=program), f"the output of {os.fspath(program)}")
