"""Every installed class as a Python class, made from the meta-system when it is first asked for.

`vtb.classes.signal.Gain(model, "gain", k=3)` adds a node and is the handle to it. Core classes have no prefix.
"""

from functools import cache
from typing import Any

from . import _native
from .errors import Error
from .node import Member, Node


@cache
def _class_named(name: str) -> type[Node]:
    description = _native.describe_class(name)
    lines = [description["help"], ""]
    for member in (Member(*fields) for fields in description["members"]):
        lines.append(f"{member.name} ({', '.join(filter(None, [member.role, member.unit]))}): {member.help}")
    body = {"_class_name": description["name"], "__doc__": "\n".join(lines), "__module__": __name__}
    return type(name.rpartition(".")[2], (Node,), body)


class _Plugin:
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def __getattr__(self, name: str) -> type[Node]:
        return _attribute(f"{self._prefix}.{name}")

    def __dir__(self) -> list[str]:
        return sorted({name.partition(".")[2] for name in _native.class_names() if name.startswith(self._prefix + ".")})


def _attribute(class_name: str) -> type[Node]:
    try:
        return _class_named(class_name)
    except Error as error:
        raise AttributeError(str(error)) from None


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    is_plugin = any(known.startswith(name + ".") for known in _native.class_names())
    return _Plugin(name) if is_plugin else _attribute(name)


def __dir__() -> list[str]:
    return sorted({name.partition(".")[0] for name in _native.class_names()})
