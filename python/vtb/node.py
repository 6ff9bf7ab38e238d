"""Handles to nodes, and what a model and a simulation have in common."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from . import _native
from .errors import DeletedNodeError, Error
from .values import escape_name, member_name, python_name, text_of

if TYPE_CHECKING:
    from .component import TaskStep


@dataclass(frozen=True)
class Member:
    """A member of a class, as the meta-system describes it."""

    name: str
    role: str
    type: str
    unit: str
    help: str
    fixed: bool


class Node:
    """A handle to a node. Its members are attributes, and also items: `node.k` is `node["k"]`.

    In a string it is its path, so `f"{node}:out"` is the path of a port.
    """

    _class_name: ClassVar[str] = "Node"
    _tree: Tree
    _path: str
    _identity: Any

    def __init__(self, parent: Tree | Node, name: str, /, **parameters: object) -> None:
        """Adds a node of this class under `parent`."""
        tree, above = (parent._tree, parent) if isinstance(parent, Node) else (parent, None)
        self.__dict__.update(tree.add(self._class_name, name, above, **parameters).__dict__)

    @property
    def path(self) -> str:
        self._tree._check_alive(self)
        return self._path

    @property
    def class_name(self) -> str:
        return self._tree._native.find(self.path)[1]

    @property
    def children(self) -> list[Node]:
        return [self._tree.node(path) for path in self._tree._native.children(self.path)]

    @property
    def members(self) -> dict[str, Member]:
        return {fields[0]: Member(*fields) for fields in self._tree._native.members(self.path)}

    def __getitem__(self, member: str) -> Any:
        return self._tree.get(f"{self.path}:{member}")

    def __setitem__(self, member: str, value: object) -> None:
        self._tree.set(f"{self.path}:{member}", value)

    def __contains__(self, member: str) -> bool:
        return member in self.members

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        path = f"{self.path}:{member_name(name)}"
        try:
            return self._tree.get(path)
        except Error as error:
            member = self.members.get(member_name(name))
            if member is None:
                raise AttributeError(str(error)) from None
        if member.role == "method":
            return lambda argument=None: self._tree.call(path, argument)
        return path  # a port without a value

    def __setattr__(self, name: str, value: object) -> None:
        if name.startswith("_"):
            super().__setattr__(name, value)
        else:
            self[member_name(name)] = value

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *map(python_name, self.members)})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and other._tree is self._tree and other._path == self._path

    def __hash__(self) -> int:
        return hash(self._path)

    def __str__(self) -> str:
        return self.path

    def __repr__(self) -> str:
        return f"<{self._class_name} {self._path!r}>"

    # Items go by name, so Python must not take a node for a sequence.
    __iter__ = None


class Tree(ABC):
    """The nodes of a model or a simulation. Paths start at the model."""

    _native: _native.Tree

    def get(self, path: str) -> Any:
        """The value of a member, in its own unit. Times are seconds."""
        return self._native.get(path)

    @abstractmethod
    def set(self, path: str, value: object) -> None:
        """Gives a parameter or a free input a value. Text may have a unit."""

    @abstractmethod
    def connect(self, source: str, target: str) -> None:
        """Joins two ports."""

    @abstractmethod
    def disconnect(self, source: str, target: str) -> None:
        """Breaks the connection between two ports."""

    @abstractmethod
    def remove(self, node: Node | str) -> None:
        """Deletes a node, with its descendants and its connectors."""

    def call(self, path: str, argument: object = None) -> Any:
        raise Error(f"{path} can be called only in a simulation")

    def add(
        self, cls: str | type[Node | TaskStep], name: str, parent: Node | str | None = None, /, **parameters: object
    ) -> Node:
        """Makes a node. `cls` is a class of `vtb.classes` or its name, or a subclass of `vtb.TaskStep`."""
        if not name:
            raise Error("a node needs a name")
        class_name = cls if isinstance(cls, str) else cls._class_name
        above = self._path_of(parent or "").strip("/")
        path = f"{above}/{escape_name(name)}".removeprefix("/")
        texts = {member_name(key): text_of(value) for key, value in parameters.items()}
        self._create(above, name, path, class_name, texts)
        return self._handle(path, class_name)

    def node(self, path: str = "") -> Node:
        """A handle to the node, of its class in `vtb.classes`."""
        return self._handle(*self._native.find(path)[:2])

    def select(self, pattern: str) -> dict[str, Any]:
        """The values that a pattern such as `pid/**:out` finds, by their paths."""
        return {path: self.get(path) for path in self._native.select(pattern)}

    def columns(self, table: Node | str) -> dict[str, Any]:
        """Copies of the columns of a table or of an entity component, as NumPy arrays, with `ids`."""
        node = self.node(self._path_of(table))
        names = [each.name for each in node.members.values() if each.role == "state" and each.type == "array"]
        if "ids" not in names:
            raise Error(f"'{node}' is a {node.class_name}, which has no columns")
        return {name: node[name] for name in names}

    def __getitem__(self, path: str) -> Any:
        return self.get(path)

    def __setitem__(self, path: str, value: object) -> None:
        self.set(path, value)

    def __contains__(self, path: object) -> bool:
        """Whether there is such a node, or such a member."""
        if isinstance(path, Node):
            return path._tree is self and self._is_alive(path)
        if not isinstance(path, str):
            return False
        self._native.find("")  # raises if it cannot be read now, which is no answer
        node, member = re.findall(r"^((?:\\.|[^:])*)(:.*)?", path)[0]
        try:
            members = self.node(node).members
            if member and member[1:] not in members:
                self.get(path)
        except Error:
            return False
        return True

    def __iter__(self) -> Iterator[str]:
        """The paths of all members that have a value."""
        waiting = [self.node()]
        while waiting:
            node = waiting.pop()
            waiting.extend(reversed(node.children))
            for member in node.members.values():
                if member.role in ("parameter", "input", "output", "state"):
                    yield f"{node}:{member.name}"

    def _path_of(self, node: Node | str) -> str:
        if isinstance(node, Node) and node._tree is not self:
            raise Error(f"{node!r} belongs to another model or simulation; get a handle here with node()")
        return str(node)

    def _handle(self, path: str, class_name: str) -> Node:
        from .classes import _class_named

        handle = object.__new__(_class_named(class_name))
        handle._tree, handle._path, handle._identity = self, path, self._identity_of(path)
        return handle

    def _check_alive(self, node: Node) -> None:
        if not self._is_alive(node):
            raise DeletedNodeError(f"the node '{node._path}' has been deleted")

    @abstractmethod
    def _create(self, parent: str, name: str, path: str, class_name: str, texts: dict[str, str]) -> None: ...

    @abstractmethod
    def _identity_of(self, path: str) -> object:
        """What tells this node from a later one with the same path."""

    @abstractmethod
    def _is_alive(self, node: Node) -> bool: ...
