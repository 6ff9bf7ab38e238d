"""Python's values and names, as a model file writes them."""

import keyword
import math
import os
import re
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import TypeAlias

import numpy as np

#: A number in the member's own unit, or text with any unit, such as "10 ms".
Quantity: TypeAlias = float | str
File: TypeAlias = str | os.PathLike[str]


def text_of(value: object) -> str:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real):
        return repr(float(value))
    if isinstance(value, bytes | bytearray):
        return value.hex(" ")
    if isinstance(value, os.PathLike):
        return os.fsdecode(os.path.abspath(value))
    if isinstance(value, Mapping):
        return "; ".join(f"{name}={text_of(field)}" for name, field in value.items())
    if isinstance(value, Iterable) and not isinstance(value, str):
        items = list(value)
        is_nested = any(isinstance(item, list | tuple | np.ndarray) for item in items)
        return ("; " if is_nested else " ").join(text_of(item) for item in items)
    if value is None:
        raise TypeError("None is not a value that a model can hold")
    return str(value)


def time_of(value: Quantity) -> str:
    return "never" if value == math.inf else text_of(value)


def escape_name(name: str) -> str:
    """A node's name as a path writes it."""
    return re.sub(r"([/:* \\])", r"\\\1", name)


def python_name(member: str) -> str:
    """`in` is `in_` in Python."""
    return member + "_" if keyword.iskeyword(member) else member


def member_name(name: str) -> str:
    return name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name
