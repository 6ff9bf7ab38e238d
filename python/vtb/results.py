"""What a run has come to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Check:
    """The verdict of a check. `passed` and `time` are None while it is undecided."""

    name: str
    claim: str
    passed: bool | None
    time: float | None
    reason: str


class Results(Mapping[str, NDArray[Any]]):
    """Recorded columns by their paths, with a row for each entry of `time`. They are copies."""

    def __init__(self, time: NDArray[np.float64], columns: list[tuple[str, str, Any]]) -> None:
        self.time = time
        self.units = {path: unit for path, unit, _ in columns}
        self._columns = {path: _as_array(values) for path, _, values in columns}

    def __getitem__(self, path: str) -> NDArray[Any]:
        if path not in self._columns:
            hint = "".join(f"; did you mean '{name}'?" for name in get_close_matches(str(path), self._columns, 1))
            raise KeyError(f"'{path}' is not recorded{hint}")
        return self._columns[path]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __repr__(self) -> str:
        return f"<Results: {len(self.time)} rows of {len(self)} columns>"


def _as_array(values: Any) -> NDArray[Any]:
    """Arrays of one shape are stacked. Text, records and arrays that change their length are kept as objects."""
    if isinstance(values, np.ndarray):
        return values
    if values and all(isinstance(each, np.ndarray) and each.shape == values[0].shape for each in values):
        return np.stack(values)
    objects = np.empty(len(values), dtype=object)
    for row, value in enumerate(values):
        objects[row] = value
    return objects
