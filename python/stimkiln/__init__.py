"""The sets, runs and networks of stimkiln in Python. What is imported here needs no PyTorch."""

from stimkiln.graph import Graph, model_graph, read_graph
from stimkiln.program import InputError, call
from stimkiln.runs import Run
from stimkiln.sets import StimulusSet

__all__ = ["Graph", "InputError", "Run", "StimulusSet", "call", "model_graph", "read_graph"]
