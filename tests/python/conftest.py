import pytest

from harness import need_plugins, need_python_package


@pytest.fixture
def vtb():
    need_plugins("signal", "scenario")
    return need_python_package()


@pytest.fixture
def ramp(vtb):
    """`sum:out` rises at `gain:k` times 2 metres a second."""
    model = vtb.Model("ramp", stop="10 s")
    model.add("signal.Constant", "two", value=2, unit="m")
    model.add("signal.Gain", "gain", k=1, unit="m")
    model.add("signal.Integrator", "sum", period="250 ms")
    model.add("Recorder", "rows", select="sum:out", every=1)
    model.connect("two:out", "gain:in")
    model.connect("gain:out", "sum:in")
    return model
