"""Any graph as a PyTorch module."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from stimkiln.graph import Graph, Layer, Node


def _make_layer(layer: Layer) -> nn.Module:
    match layer.op:
        case "conv" | "transposed_conv":
            kind = nn.Conv2d if layer.op == "conv" else nn.ConvTranspose2d
            rows, columns = layer.weight_shape[2:]
            return kind(layer.in_channels, layer.out_channels, (rows, columns), bias=layer.bias)
        case "linear":
            return nn.Linear(layer.in_channels, layer.out_channels, bias=layer.bias)
        case "batch_norm":
            return nn.BatchNorm2d(layer.out_channels, eps=layer.epsilon)
        case "group_norm":
            return nn.GroupNorm(layer.groups, layer.out_channels, eps=layer.epsilon)
        case "layer_norm":
            return nn.LayerNorm(layer.weight_shape, eps=layer.epsilon)
    raise ValueError(f"unknown kind of layer '{layer.op}'. Use the package that came with the program")


def _initialise(layer: nn.Module) -> None:
    """He's rule, which keeps the scale of a signal through ReLUs.

    Biases stay as PyTorch draws them. At 0, an area at rest would give its norm no variance, and huge gradients.
    """
    if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d | nn.Linear):
        # A transposed convolution stores its inputs first, where PyTorch looks for the outputs.
        nn.init.kaiming_uniform_(layer.weight, mode="fan_out" if isinstance(layer, nn.ConvTranspose2d) else "fan_in")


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
            if name != graph.head:
                _initialise(parent.get_submodule(leaf))

    def normalise(self, pixels: Tensor) -> Tensor:
        """From bytes to the network's input: [N, S, S, C] as in a shard, or [N, C, S, S]. C is 1 or 3."""
        if pixels.dtype != torch.uint8:
            raise ValueError(f"pixels must be bytes, not {pixels.dtype}")
        if pixels.shape[-1] > 3:
            pixels = pixels.permute(0, 2, 3, 1)
        if pixels.shape[1:3] != (self.architecture.input_size,) * 2:
            raise ValueError(f"{self.architecture.model} takes {self.architecture.input_size} px square. Resize first")
        mean, sd = (
            torch.tensor(values, device=pixels.device) for values in (self.architecture.mean, self.architecture.sd)
        )
        return ((pixels.contiguous() / 255 - mean) / sd).permute(0, 3, 1, 2)

    def forward(self, images: Tensor) -> Tensor:
        return self._evaluate(images, [self.architecture.outputs["logits"]])[0]

    def head_input(self, images: Tensor) -> Tensor:
        """The features that readouts use. Not called `features`, which is the name of a module in several networks."""
        return self._evaluate(images, [self.architecture.outputs["features"]])[0]

    def step_logits(self, images: Tensor) -> Tensor:
        """[N, steps, classes]."""
        if not self.architecture.step_logits:
            raise ValueError("this graph has logits at its last step only. Ask for it with every_step=True")
        steps = self._evaluate(images, self.architecture.step_logits)
        return torch.stack([logits.expand(len(images), -1) for logits in steps], 1)

    def _evaluate(self, images: Tensor, wanted: list[int]) -> list[Tensor]:
        values: dict[int, Tensor] = {}
        for index, node in enumerate(self.architecture.nodes[: max(wanted) + 1]):
            values[index] = self._apply_node(node, [values[source] for source in node.inputs], images)
            for source in set(node.inputs):
                if self._last_reader[source] == index and source not in wanted:
                    del values[source]
        return [values[index] for index in wanted]

    def _convolve(self, node: Node, maps: Tensor) -> Tensor:
        """The stride belongs to the node, since tied weights may be applied with several."""
        conv = self.get_submodule(node.layer)
        assert isinstance(conv, nn.Conv2d)
        first, count = node.first_channel, self.architecture.nodes[node.inputs[0]].shape[0]
        weight = conv.weight if count == conv.in_channels else conv.weight[:, first : first + count]
        return functional.conv2d(maps, weight, None if first else conv.bias, node.stride, node.padding)

    def _concatenate(self, node: Node, inputs: list[Tensor], images: Tensor) -> Tensor:
        for position, source in enumerate(node.inputs):
            if self.architecture.nodes[source].constant and not node.constant:
                inputs[position] = inputs[position].expand(images.shape[0], -1, -1, -1)
        return torch.cat(inputs, 1)

    def _apply_node(self, node: Node, inputs: list[Tensor], images: Tensor) -> Tensor:
        match node.op:
            case "image":
                return images
            case "zeros":
                return images.new_zeros(1, *node.shape)  # one copy serves the batch
            case "conv":
                return self._convolve(node, inputs[0])
            case "transposed_conv":
                weight = self.get_parameter(f"{node.layer}.weight")
                return functional.conv_transpose2d(inputs[0], weight, None, node.stride, node.padding, node.stride - 1)
            case "linear" | "batch_norm" | "group_norm" | "layer_norm":
                dropout = self.architecture.layers[node.layer].dropout
                kept = functional.dropout(inputs[0], dropout) if dropout and self.training else inputs[0]
                output: Tensor = self.get_submodule(node.layer)(kept)
                return output
            case "relu":
                return inputs[0].relu()
            case "add":
                return inputs[0] + inputs[1]
            case "max_pool":
                return functional.max_pool2d(inputs[0], node.kernel, node.stride, node.padding)
            case "average_pool":
                return functional.avg_pool2d(
                    inputs[0], node.kernel, node.stride, node.padding, count_include_pad=node.padding_counts
                )
            case "channel_mean":
                return inputs[0].mean(1, keepdim=True)
            case "enlarge":
                return functional.interpolate(inputs[0], node.shape[1:], mode="nearest")
            case "concat":
                return self._concatenate(node, inputs, images)
            case "flatten":
                return inputs[0].flatten(1)
            case "mean":
                return functional.adaptive_avg_pool2d(inputs[0], 1).flatten(1)
        raise ValueError(f"unknown operation '{node.op}'. Use the package that came with the program")
