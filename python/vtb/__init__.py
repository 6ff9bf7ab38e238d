"""The Virtual Testbed: load or build a model, run it, go back in time, and get the results as NumPy arrays."""

from pathlib import Path

from . import _native, classes
from .component import Input, Output, Parameter, State, TaskStep
from .errors import DeletedNodeError, Error, ModelError, RunError
from .model import Model
from .node import Member, Node
from .results import Check, Results
from .simulation import Simulation, Snapshot, Subscription, load, run

__version__: str = _native.version

#: The folder with the example models.
examples = Path(_native.installation) / "share/vtb/examples"

__all__ = [
    "Check",
    "DeletedNodeError",
    "Error",
    "Input",
    "Member",
    "Model",
    "ModelError",
    "Node",
    "Output",
    "Parameter",
    "Results",
    "RunError",
    "Simulation",
    "Snapshot",
    "State",
    "Subscription",
    "TaskStep",
    "classes",
    "examples",
    "load",
    "run",
]
