"""One run of a model."""

from __future__ import annotations

import itertools
import logging
import os
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

from . import _native
from .errors import Error
from .model import Model
from .node import Node, Tree
from .results import Check, Results
from .values import File, Quantity, text_of, time_of

Status: TypeAlias = Literal["reached", "stopped", "interrupted"]
Callback: TypeAlias = Callable[[float, Any], object]

_STATUSES: tuple[Status, ...] = ("reached", "stopped", "interrupted")
_LEVELS = (logging.INFO, logging.WARNING, logging.ERROR)


def _log(severity: int, text: str) -> None:
    logging.getLogger("vtb").log(_LEVELS[severity], "%s", text)


class _Callbacks(dict[int, Callback]):
    def listener(self) -> Callable[[int, float, Any], bool]:
        """The native side holds this only weakly, or a callback that names its simulation would keep it for ever."""
        weak = weakref.ref(self)

        def tell(number: int, time: float, value: Any) -> bool:
            callback = (weak() or _Callbacks()).get(number)
            if callback is not None:
                callback(time, value)
            return callback is not None

        return tell


class Subscription:
    """It lasts until it is cancelled, or until the end of a `with` block."""

    _numbers = itertools.count()

    def __init__(self, callbacks: _Callbacks) -> None:
        self._callbacks = callbacks
        self._number = next(self._numbers)

    def cancel(self) -> None:
        self._callbacks.pop(self._number, None)

    def __enter__(self) -> Subscription:
        return self

    def __exit__(self, *exception: object) -> None:
        self.cancel()


class Snapshot:
    """A whole simulation at one time. It never changes."""

    def __init__(self, native: _native.Snapshot) -> None:
        self._native = native

    @classmethod
    def read(cls, file: File) -> Snapshot:
        return cls(_native.Snapshot.read(os.fspath(file)))

    def save(self, file: File) -> None:
        self._native.save(os.fspath(file))

    @property
    def time(self) -> float:
        return self._native.time()


class Simulation(Tree):
    """A run, which stands at time 0 once it is made. Every change is a command, so rewinding repeats it."""

    _native: _native.Session

    def __init__(
        self,
        model: Model | Snapshot | File,
        *,
        set: Mapping[str, object] | None = None,
        until: Quantity | None = None,
        seed: int | None = None,
        record: str | Sequence[str] | bool = True,
        every: Quantity | None = None,
        history: int = 256 << 20,
    ) -> None:
        """The keywords are the options of `vtb run`. With `record=False` it keeps no results.

        From a snapshot it is a branch, and the changes are commands at its time. `history` is the bytes of memory for
        the snapshots that make rewinding quick.
        """
        changes = dict(set or {})
        if until is not None:
            changes[":stop"] = time_of(until)
        if seed is not None:
            changes[":seed"] = seed
        self._callbacks = _Callbacks()
        self._options: dict[str, Any] = {"record": record, "every": every, "history": history}
        if isinstance(model, Snapshot):
            self._native = _native.Session.branch(model._native, self._callbacks.listener(), _log)
        else:
            document = model if isinstance(model, Model) else Model.read(model)
            texts = {path: text_of(changes.pop(path)) for path in list(changes)}
            self._native = _native.Session.open(document._native, texts, self._callbacks.listener(), _log)
        if record:
            patterns = [] if record is True else [record] if isinstance(record, str) else list(record)
            self._native.record(patterns, "" if every is None else text_of(every))
        self._native.start(history)
        for path, value in changes.items():
            self.set(path, value)

    @property
    def time(self) -> float:
        return self._native.now()

    @property
    def hash(self) -> str:
        """Identifies the run so far, as in the summary of `vtb run`."""
        return self._native.hash()

    @property
    def results(self) -> Results:
        """A copy of the rows so far."""
        return Results(*self._native.results())

    @property
    def checks(self) -> dict[str, Check]:
        """The verdicts by name. They are final after `finish`."""
        return {fields[0]: Check(*fields) for fields in self._native.checks()}

    def run(self, until: Quantity | None = None) -> Status:
        """Runs until that time, or the model's stop. Other threads go on meanwhile, and Ctrl-C pauses it."""
        return _STATUSES[self._native.run("" if until is None else time_of(until), False)]

    def step(self, duration: Quantity | None = None) -> bool:
        """Runs for that long, or else the next instant at which anything happens. False if it could not."""
        if duration is None:
            return self._native.step()
        return _STATUSES[self._native.run(time_of(duration), True)] == "reached"

    def interrupt(self) -> None:
        """From a callback or another thread: makes `run` return after this instant."""
        self._native.interrupt()

    def finish(self) -> None:
        """Ends the run: decides the open checks, closes files, and stops other programs."""
        self._native.finish()

    def set(self, path: str, value: object) -> None:
        self._native.set(path, self._path_of(value) if isinstance(value, Node) else value)

    def call(self, path: str, argument: object = None) -> Any:
        """Calls a method, and returns its result. A record is given as a dict."""
        return self._native.call(path, argument)

    def connect(self, source: str, target: str) -> None:
        self._native.connect(source, target)

    def disconnect(self, source: str, target: str) -> None:
        self._native.disconnect(source, target)

    def remove(self, node: Node | str) -> None:
        self._native.remove(self._path_of(node))

    def subscribe(self, path: str, callback: Callback) -> Subscription:
        """Calls `callback(time, value)` after each change of a member, and for each event."""
        subscription = Subscription(self._callbacks)
        self._native.subscribe(subscription._number, path)
        self._callbacks[subscription._number] = callback
        return subscription

    def snapshot(self) -> Snapshot:
        return Snapshot(self._native.snapshot())

    def restore(self, snapshot: Snapshot) -> None:
        """Puts the run where the snapshot was taken."""
        self._native.restore(snapshot._native)

    def rewind(self, to: Quantity) -> None:
        """Goes to any time that the run has reached. It repeats itself from there, until something is changed."""
        self._native.rewind(time_of(to))

    def branch(self) -> Simulation:
        """A copy that goes its own way, on any thread. It sends nothing to devices, and writes no files."""
        return Simulation(self.snapshot(), **self._options)

    def __enter__(self) -> Simulation:
        return self

    def __exit__(self, *exception: object) -> None:
        self.finish()

    def _create(self, parent: str, name: str, path: str, class_name: str, texts: dict[str, str]) -> None:
        self._native.create(path, class_name, texts)

    def _identity_of(self, path: str) -> tuple[int, str, int] | None:
        self._native.now()  # raises if it is running on another thread
        try:
            return (self._native.travels(), *self._native.find(path)[1:])
        except Error:
            return None

    def _is_alive(self, node: Node) -> bool:
        present = self._identity_of(node._path)
        # Going back in time may make every node anew, and one that a callback has added is not there at once.
        if present and (
            node._identity is None or (present[0] != node._identity[0] and present[1] == node._identity[1])
        ):
            node._identity = present
        return present is not None and present == node._identity


def load(file: File, **options: Any) -> Simulation:
    """A simulation of a model file, at time 0. It takes the keywords of `Simulation`."""
    return Simulation(file, **options)


def run(model: Model | Snapshot | File, **options: Any) -> Simulation:
    """Runs a model to its stop, and returns the finished simulation. It takes the keywords of `Simulation`."""
    options.setdefault("history", 0)
    with Simulation(model, **options) as simulation:
        simulation.run()
    return simulation
