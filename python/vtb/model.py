"""A model as its file has it."""

from __future__ import annotations

import os
from xml.sax.saxutils import quoteattr

from ._native import ModelFile
from .component import with_plain_class_names
from .node import Node, Tree
from .values import File, Quantity, text_of, time_of


class Model(Tree):
    """A model to edit, save and simulate. Saving keeps whatever was not edited, comments too."""

    _native: ModelFile
    _tokens: dict[str, object]

    def __init__(self, name: str = "model", *, stop: Quantity | None = None, seed: int | None = None) -> None:
        """An empty model. The names of files in it start at the working folder."""
        self._adopt(ModelFile(f'<Model format="1" name={quoteattr(name)}>\n</Model>\n', os.path.abspath("model.xml")))
        if stop is not None:
            self.set(":stop", time_of(stop))
        if seed is not None:
            self.set(":seed", seed)

    @classmethod
    def read(cls, file: File) -> Model:
        """Reads a model file, or imports another kind, such as an FMU."""
        model = cls.__new__(cls)
        model._adopt(ModelFile(os.path.abspath(file)))
        return model

    def save(self, file: File) -> None:
        self._native.save(os.fspath(file), with_plain_class_names)

    def check(self) -> list[str]:
        """Every error and warning, as `vtb check` lists them."""
        return self._native.findings()

    def set(self, path: str, value: object) -> None:
        self._native.set(path, text_of(value))

    def connect(self, source: str, target: str) -> None:
        self._native.add("", "Connector", {"from": source, "to": target})

    def disconnect(self, source: str, target: str) -> None:
        self._native.disconnect(source, target)

    def remove(self, node: Node | str) -> None:
        top = self._native.find(self._path_of(node))[0]
        self._native.remove(top)
        self._tokens = {path: token for path, token in self._tokens.items() if not f"{path}/".startswith(f"{top}/")}

    def __str__(self) -> str:
        return self._native.text()

    def _adopt(self, native: ModelFile) -> None:
        self._native = native
        self._tokens = {}

    def _create(self, parent: str, name: str, path: str, class_name: str, texts: dict[str, str]) -> None:
        self._native.add(parent, class_name, {"name": name, **texts})

    def _identity_of(self, path: str) -> object:
        return self._tokens.setdefault(path, object())

    def _is_alive(self, node: Node) -> bool:
        return self._tokens.get(node._path) is node._identity
