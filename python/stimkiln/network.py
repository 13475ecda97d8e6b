"""Any graph as a PyTorch module."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from stimkiln.graph import Graph, Layer, Node


def _make_layer(layer: Layer) -> nn.Module:
    match layer.op:
        case "conv":
            return nn.Conv2d(layer.in_channels, layer.out_channels, layer.kernel, bias=layer.bias)
        case "linear":
            return nn.Linear(layer.in_channels, layer.out_channels, bias=layer.bias)
        case "batch_norm":
            return nn.BatchNorm2d(layer.out_channels, eps=layer.epsilon)
        case "group_norm":
            return nn.GroupNorm(layer.groups, layer.out_channels, eps=layer.epsilon)
    raise ValueError(f"unknown kind of layer '{layer.op}'. Use the package that came with the program")


class Network(nn.Module):
    """Maps normalised images [N, 3, S, S] to logits. Its `state_dict` has the keys of the network's authors."""

    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self.architecture = graph  # not `graph`, which TorchScript claims
        self._last_reader = {source: index for index, node in enumerate(graph.nodes) for source in node.inputs}
        for name, layer in graph.layers.items():
            *scopes, leaf = name.split(".")
            parent: nn.Module = self
            for scope in scopes:
                if not hasattr(parent, scope):
                    parent.add_module(scope, nn.Module())
                parent = parent.get_submodule(scope)
            parent.add_module(leaf, _make_layer(layer))

    def normalise(self, pixels: Tensor) -> Tensor:
        """From bytes [N, S, S, 1 or 3], as a shard holds them, to the network's input."""
        if pixels.dtype != torch.uint8:
            raise ValueError(f"pixels must be bytes, not {pixels.dtype}")
        mean, sd = (
            torch.tensor(values, device=pixels.device) for values in (self.architecture.mean, self.architecture.sd)
        )
        return ((pixels / 255 - mean) / sd).permute(0, 3, 1, 2)

    def forward(self, images: Tensor) -> Tensor:
        return self._evaluate(images, self.architecture.outputs["logits"])

    def features(self, images: Tensor) -> Tensor:
        """The input of the last layer."""
        return self._evaluate(images, self.architecture.outputs["features"])

    def _evaluate(self, images: Tensor, wanted: int) -> Tensor:
        values: dict[int, Tensor] = {}
        for index, node in enumerate(self.architecture.nodes[: wanted + 1]):
            values[index] = self._apply_node(node, [values[source] for source in node.inputs], images)
            for source in set(node.inputs):
                if self._last_reader[source] == index:
                    del values[source]
        return values[wanted]

    def _apply_node(self, node: Node, inputs: list[Tensor], images: Tensor) -> Tensor:
        match node.op:
            case "image":
                return images
            case "zeros":
                return images.new_zeros(1, *node.shape)  # one copy serves the batch
            case "conv":
                # The stride belongs to the node: tied weights may be applied with several.
                conv = self.get_submodule(node.layer)
                assert isinstance(conv, nn.Conv2d)
                return functional.conv2d(inputs[0], conv.weight, conv.bias, node.stride, node.padding)
            case "linear" | "batch_norm" | "group_norm":
                output: Tensor = self.get_submodule(node.layer)(inputs[0])
                return output
            case "relu":
                return inputs[0].relu()
            case "add":
                return inputs[0] + inputs[1]
            case "max_pool":
                return functional.max_pool2d(inputs[0], node.kernel, node.stride, node.padding)
            case "mean":
                return functional.adaptive_avg_pool2d(inputs[0], 1).flatten(1)
        raise ValueError(f"unknown operation '{node.op}'. Use the package that came with the program")
