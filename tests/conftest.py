import os
import sys
import tempfile

import pytest

from harness import BUILD

SITE = str(BUILD / "lib/python3/dist-packages")
sys.path.insert(0, SITE)


@pytest.fixture(autouse=True)
def scratch(monkeypatch):
    """Each test works in a folder of its own, with the built program and package first in the paths."""
    with tempfile.TemporaryDirectory(prefix="vtb-test-") as folder:
        monkeypatch.chdir(folder)
        monkeypatch.setenv("PATH", str(BUILD / "bin"), prepend=os.pathsep)
        monkeypatch.setenv("PYTHONPATH", SITE)
        monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
        yield
        monkeypatch.undo()
