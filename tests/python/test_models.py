import sys
from pathlib import Path

import pytest

from harness import MODELS, SOURCE, need_flagship, need_plugins, need_programs, run


def test_a_built_model_is_a_file_that_the_program_runs(vtb):
    from vtb.classes import Node, signal

    model = vtb.Model("built", stop=1)
    group = Node(model, "a <b> & c")
    source = signal.Constant(group, "x:y", value=3, unit="km")
    gain = signal.Gain(model, "gain", unit="m")
    model.connect(f"{source}:out", f"{gain}:in")
    gain.k = 2
    assert (gain.k, group.children, gain.members["in"].unit) == (2, [source], "m")
    assert isinstance(model.node("gain"), signal.Gain)
    assert "k (parameter)" in signal.Gain.__doc__
    assert model.check() == []
    model.save("built.xml")
    assert run("vtb", "run", "built.xml", "--record", "gain:out", "--out", "-").stdout == "time,gain:out\n0,6000\n"

    model.remove(group)
    gain.in_ = "1 km"
    assert vtb.run(model)["gain:out"] == 2000


def test_editing_a_model_keeps_the_rest_of_its_file(vtb):
    need_plugins("fmi")
    model = vtb.Model.read(MODELS / "heater.xml")
    model["demand:at"] = "2 s"
    model["pid/gain:k"] = 5
    expected = (
        (MODELS / "heater.xml").read_text().replace('at="1 s"', 'at="2 s"').replace('k" value="3"', 'k" value="5"')
    )
    assert str(model) == expected
    model.disconnect("pid:out", "room:power")
    model["room:power"] = "1 kW"
    model["pid/invert:k"] = -2
    assert vtb.Simulation(model).select("room:power") == {"room:power": 1000}
    assert vtb.Simulation(model)["pid/invert:k"] == -2


def test_mistakes_in_a_model_are_named(vtb, ramp):
    with pytest.raises(vtb.Error, match=r"did you mean 'signal\.Gain'"):
        ramp.add("signal.Gian", "g")
    with pytest.raises(AttributeError, match=r"did you mean 'signal\.Gain'"):
        _ = vtb.classes.signal.Gian
    with pytest.raises(vtb.Error, match="'gain' there already"):
        ramp.add("signal.Gain", "gain")
    with pytest.raises(vtb.Error, match="needs a name"):
        ramp.add("signal.Gain", "")
    with pytest.raises(vtb.Error, match="gain:k: "):
        ramp["gain:k"] = "many"
    assert ramp.check() == []
    ramp.add("signal.Gain", "other", kk=2)
    with pytest.raises(vtb.ModelError, match="did you mean 'k'"):
        vtb.Simulation(ramp)


def test_the_stubs_know_every_class_and_member(vtb):
    need_programs("mypy", "mypy")
    Path("user.py").write_text(
        """import vtb
from vtb.classes import signal
model = vtb.Model(stop=1)
gain = signal.Gain(model, "gain", k=2, in_="3")
gain.k = "4"
reveal_type(gain.out)
reveal_type(vtb.run(model).results.time)
signal.Integrator(model, "sum", peroid=1)
gain.out = 1.0
signal.Gian
"""
    )
    lines = run(sys.executable, "-m", "mypy", "--strict", "user.py", status=1).stdout.splitlines()
    found = [line for line in lines if line.startswith("user.py")]
    assert [line.split(":")[1] for line in found] == ["6", "7", "8", "9", "10"], lines
    assert '"builtins.float"' in found[0]
    assert "numpy.ndarray" in found[1]
    assert 'did you mean "period"' in found[2]
    assert "read-only" in found[3]
    stubs = Path(vtb.__file__).with_name("classes.pyi")
    run(sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "-c", "import vtb.classes")
    for line in run("vtb", "classes").stdout.splitlines():
        assert f"class {line.split()[0].rpartition('.')[2]}(" in stubs.read_text()


def test_the_example_drives_the_flagship_from_pytest(vtb):
    need_flagship()
    assert "5 passed" in run(sys.executable, "-m", "pytest", "-v", SOURCE / "python/examples/test_spacecraft.py").stdout


def test_the_code_in_the_manual_runs(vtb):
    need_plugins("fmi")
    blocks = (SOURCE / "docs/python.md").read_text().split("```python\n")[1:]
    assert len(blocks) >= 3
    run(sys.executable, "-c", "".join(block.partition("```")[0] for block in blocks))
