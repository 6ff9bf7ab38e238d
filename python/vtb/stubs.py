"""`python -m vtb.stubs FILE` writes the type stubs of `vtb.classes`, for the plugins that it finds."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

from . import _native
from .errors import Error
from .node import Member, Node
from .values import python_name

HEAD = '''\
"""Generated from the meta-system by `python -m vtb.stubs`."""

import builtins as _b
import typing as _t

import numpy as _np
import numpy.typing as _npt

from . import node as _node

_T = _t.TypeVar("_T")
_Reals: _t.TypeAlias = _npt.NDArray[_np.float64]

class _Settable(_t.Generic[_T]):
    def __get__(self, node: object, cls: object) -> _T: ...
    def __set__(self, node: object, value: _T | str | _t.Sequence[float]) -> None: ...

def _class_named(name: str) -> type[_node.Node]: ...
'''

# With prefixes, since a member may be called as a type is.
TYPES = {
    "boolean": "_b.bool",
    "integer": "_b.int",
    "real": "_b.float",
    "time": "_b.float",
    "period": "_b.float",
    "text": "_b.str",
    "bytes": "_b.bytes",
    "vector": "_Reals",
    "quaternion": "_Reals",
    "record": "_b.dict[_b.str, _t.Any]",
}


def docstring(text: str) -> str:
    return '"""' + text.replace("\\", "\\\\").replace('"', '\\"') + '"""'


def member_stub(member: Member) -> str:
    name, value = python_name(member.name), TYPES.get(member.type, "_t.Any")
    doc = docstring(member.help + (f" [{member.unit}]" if member.unit else ""))
    if member.role == "method":
        return f"def {name}(self{', argument: _t.Any' if member.type else ''}) -> _t.Any:\n    {doc}"
    if member.role in ("parameter", "input", "state"):
        return f"{name}: _Settable[{value}]\n{doc}"
    return f"@_b.property\ndef {name}(self) -> {value if member.role in ('output', 'event') else '_b.str'}:\n    {doc}"


def class_stub(class_name: str) -> Iterator[str]:
    description = _native.describe_class(class_name)
    members = [Member(*fields) for fields in description["members"] if fields[0].isidentifier()]
    arguments = ["self", "__parent: _node.Tree | _node.Node", "__name: _b.str"]
    keywords = []
    for member in members:
        if member.role in ("parameter", "input", "output", "state"):
            given = TYPES.get(member.type, "_t.Any").replace("_Reals", "_npt.ArrayLike")
            given = "_t.Any" if member.type == "text" else given  # a path, a node, or an action's value
            keywords.append(f"{python_name(member.name)}: {given} | _b.str = ...")
    arguments += ["*", *keywords] if keywords else []
    arguments += ["**more: _t.Any"] if description["open"] else []
    yield f"class {class_name.rpartition('.')[2]}(_node.Node):"
    yield indent(docstring(description["help"]), "    ")
    yield f"    def __init__({', '.join(arguments)}) -> None: ..."
    yield from (indent(member_stub(each), "    ") for each in members if not hasattr(Node, each.name))


def stubs() -> str:
    by_plugin: dict[str, list[str]] = defaultdict(list)
    for class_name in sorted(set(_native.class_names())):
        try:
            by_plugin[class_name.rpartition(".")[0]].extend(list(class_stub(class_name)))
        except Error as error:
            print(f"{class_name} is left out: {error}", file=sys.stderr)
    parts = [HEAD, *by_plugin.pop("")]
    parts += [f"class {plugin}:\n" + indent("\n".join(lines), "    ") for plugin, lines in by_plugin.items() if lines]
    return "\n".join(parts) + "\n"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Path(sys.argv[1]).write_text(stubs(), encoding="utf-8")
