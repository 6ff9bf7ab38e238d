"""What the tests in Python share."""

import contextlib
import csv
import importlib
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("VTB_BUILD", SOURCE / "build")).resolve()
MODELS = SOURCE / "models"


def need(is_there, what):
    """Ends a test that lacks a tool: as skipped, or with CI=true as failed."""
    if not is_there:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


def need_programs(package, *programs):
    path = os.environ["PATH"] + ":/usr/sbin"
    need(all(shutil.which(program, path=path) for program in programs), f"{', '.join(programs)} ({package})")


def need_plugins(*names):
    for name in names:
        need((BUILD / f"lib/vtb/plugins/{name}.so").exists(), f"the plugin {name}")


def need_flagship():
    need_plugins("spacecraft", "qemu", "ccsds", "signal", "scenario")
    need((BUILD / "share/vtb/firmware/flight-attitude.elf").exists(), "the firmware (gcc-arm-none-eabi)")


def need_python_package():
    need((BUILD / "lib/python3/dist-packages/vtb/classes.pyi").exists(), "the Python package (pybind11-dev)")
    return importlib.import_module("vtb")


def run(*command, status=0, **options):
    """`status` is the exit status that it must have; None for any."""
    words = [str(word) for word in command]
    outcome = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options)
    assert status is None or outcome.returncode == status, f"{words}\n{outcome.stdout}\n{outcome.stderr}"
    return outcome


def shell(script, **options):
    return run("bash", "-euo", "pipefail", "-c", script, **options)


@contextlib.contextmanager
def started(*command, **options):
    with subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, what):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)


def write_model(body, name="model.xml", stop="1 s"):
    Path(name).write_text(f'<Model format="1" stop="{stop}">\n{body}\n</Model>\n')
    return name


def read_rows(file):
    with open(file, newline="") as text:
        return list(csv.DictReader(text))
