"""Components that are written in Python."""

from __future__ import annotations

import inspect
import pickle
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from . import _native
from .errors import Error
from .values import member_name

T = TypeVar("T")

_TYPES: tuple[tuple[Any, str], ...] = (
    (bool | np.bool_, "boolean"),
    (int | np.integer, "integer"),
    (float, "real"),
    (str, "text"),
    (bytes, "bytes"),
)


class Field(Generic[T]):
    """A member of a component. Its type is that of its default, unless `type` names one such as "vector"."""

    role: ClassVar[str]

    def __init__(
        self,
        default: T,
        *,
        unit: str = "",
        help: str = "",
        type: str | None = None,
        above: float | None = None,
        at_least: float | None = None,
        below: float | None = None,
        at_most: float | None = None,
    ) -> None:
        self.default, self.unit, self.help = default, unit, help
        self.type = type or next((name for kind, name in _TYPES if isinstance(default, kind)), "array")
        self.above, self.at_least, self.below, self.at_most = above, at_least, below, at_most

    def __set_name__(self, owner: object, name: str) -> None:
        self.name = member_name(name)

    def __get__(self, task: TaskStep | None, owner: object = None) -> T:
        value: Any = self if task is None else task._fields.read(self.name)
        if isinstance(value, np.ndarray):
            value.flags.writeable = False  # it is a copy, so a change in place would be lost
        return value  # type: ignore[no-any-return]

    def __set__(self, task: TaskStep, value: T) -> None:
        if self.role in ("parameter", "input"):
            raise Error(f"a component cannot write its own {self.role} '{self.name}'")
        task._fields.write(self.name, value)


class Parameter(Field[T]):
    """Given in the model, and latched at load."""

    role = "parameter"


class Input(Field[T]):
    """A signal port, latched at load."""

    role = "input"


class Output(Field[T]):
    """A signal port, published at save."""

    role = "output"


class State(Field[T]):
    """What the node remembers and shows."""

    role = "state"


class TaskStep:
    """The base of periodic components. A subclass `Lag` is the class `python.Lag` of every model in this process.

    Each node has an object of its own. Attributes that are no fields go into snapshots through pickle.
    """

    _class_name: ClassVar[str]
    _fields: _native.Fields

    def __init_subclass__(cls) -> None:
        cls._class_name = f"python.{cls.__name__}"
        members = {name: value for base in reversed(cls.__mro__) for name, value in vars(base).items()}
        fields = [value for value in members.values() if isinstance(value, Field)]
        _native.define_class(cls._class_name, inspect.cleandoc(cls.__doc__ or ""), fields, cls)

    @property
    def now(self) -> float:
        """In `load` the start of the step; in `calculate` and `save` its end."""
        return self._fields.now()

    def get(self, path: str) -> Any:
        """Reads another node's member, by a path from this node's parent. Not from `calculate`."""
        return self._fields.read_model(path)

    def initialize(self) -> None:
        """Before time 0: write the initial outputs."""

    def load(self) -> None:
        """At the start of a step, once the inputs and parameters are latched."""

    def calculate(self, step: float) -> None:
        """Advance by `step` seconds, using only this object."""

    def save(self) -> None:
        """At the end of a step, once the outputs and state are published."""

    def finish(self) -> None:
        """The run is over, or the node is deleted."""

    @classmethod
    def _embody(cls, fields: _native.Fields) -> TaskStep:
        task = cls.__new__(cls)
        task._fields = fields
        return task

    def _begin(self) -> None:
        type(self).__init__(self)
        self.initialize()

    def _pickle(self) -> bytes | None:
        """None if it cannot be saved, so that going back runs again from the start."""
        attributes = {name: value for name, value in vars(self).items() if name != "_fields"}
        try:
            return pickle.dumps(attributes) if attributes else b""
        except (pickle.PicklingError, AttributeError, TypeError):
            return None

    def _unpickle(self, state: bytes) -> None:
        self.__dict__ = {**(pickle.loads(state) if state else {}), "_fields": self._fields}
