"""Drives the flagship from pytest: `python3 -m pytest test_spacecraft.py`."""

from collections.abc import Iterator

import numpy as np
import pytest

import vtb

ERROR = "truth/error:out"  # the true pointing error, in degrees


def link(module: str) -> str:
    return f"world/craft/{module}/module/hull/right/link"


@pytest.fixture(scope="module")
def pointed() -> Iterator[vtb.Simulation]:
    """It has booted, detumbled and turned to the sun. That is simulated once, and each test branches off it."""
    with vtb.load(vtb.examples / "spacecraft.xml", set={"cut:at": "never"}) as craft:
        craft.run(until="39 s")
        yield craft


def test_it_detumbles_and_points_at_the_sun(pointed: vtb.Simulation) -> None:
    results = pointed.results
    rate = results["truth/rate:out"]
    assert rate[0] == pytest.approx(np.linalg.norm([4, -5, 3]))
    assert rate[(results.time >= 8.5) & (results.time <= 9)].max() < 0.1
    assert pointed[ERROR] < 0.1


@pytest.mark.parametrize("module", ["a", "b", "c"])
def test_it_turns_with_any_one_link_cut(pointed: vtb.Simulation, module: str) -> None:
    with pointed.branch() as craft:
        craft.call(f"{link(module)}:cut")
        craft.run(until="60 s")
        assert craft[ERROR] < 0.1


def test_it_cannot_turn_with_its_wheels_cut_off(pointed: vtb.Simulation) -> None:
    with pointed.branch() as craft:
        for module in "ab":
            craft.call(f"{link(module)}:cut")
        craft.run()
    assert craft.checks["ring/turns-again"].passed is False
    assert craft.results[ERROR][-1] > 10
