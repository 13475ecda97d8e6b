"""The networks of stimkiln in Python. Only `stimkiln.network` needs PyTorch."""

from stimkiln.graph import Graph, model_graph, read_graph

__all__ = ["Graph", "model_graph", "read_graph"]
