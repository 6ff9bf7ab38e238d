import math
import threading

import numpy as np
import pytest

from harness import write_model


def test_a_python_class_is_a_component(vtb):
    calls = []

    class Lag(vtb.TaskStep):
        """First-order lag."""

        tau = vtb.Parameter(1.0, unit="s", above=0)
        in_ = vtb.Input(0.0, unit="m")
        out = vtb.Output(0.0, unit="m")

        def load(self):
            calls.append(("load", self.now, self.in_))

        def calculate(self, step):
            self.out = self.in_ + (self.out - self.in_) * math.exp(-step / self.tau)
            calls.append(("calculate", self.now, step))

        def save(self):
            calls.append(("save", self.now, self.get("lag:out") == self.out))

    model = write_model(
        """<signal.Step name="step" at="100 ms" after="2" unit="km"/>
        <python.Lag name="lag" period="250 ms" tau="500 ms"/>
        <Connector from="step:out" to="lag:in"/>"""
    )
    done = vtb.run(model)
    assert done["lag:out"] == pytest.approx(2000 * (1 - math.exp(-0.75 / 0.5)), rel=1e-14)
    assert calls[:4] == [("load", 0, 0), ("calculate", 0.25, 0.25), ("save", 0.25, True), ("load", 0.25, 2000)]
    assert vtb.run(model, set={":threads": 2}).hash == done.hash
    with pytest.raises(vtb.ModelError, match="above 0"):
        vtb.load(model, set={"lag:tau": -1})


def test_fields_of_every_type_and_plain_attributes_are_rewound(vtb):
    class Walker(vtb.TaskStep):
        at = vtb.Output(np.zeros(3), type="vector")
        steps = vtb.State(0)
        far = vtb.Output(False)
        trail = vtb.State("")
        recent = vtb.State(np.zeros(0))

        def __init__(self):
            self.random = np.random.default_rng(1)

        def calculate(self, step):
            self.at = self.at + self.random.normal(size=3)
            self.steps += 1
            self.far = self.steps > 5
            self.trail += "."
            self.recent = [*self.recent[-1:], self.now]

    class Unsaveable(Walker):
        def initialize(self):
            self.lock = threading.Lock()

    expected = np.random.default_rng(1).normal(size=(10, 3)).cumsum(axis=0)
    for cls in (Walker, Unsaveable):
        model = vtb.Model(stop=10)
        model.add(cls, "w", period=1)
        simulation = vtb.Simulation(model, record="w:*", every=1)
        simulation.run(7)
        simulation.rewind(3)
        assert (simulation["w:trail"], simulation["w:recent"].tolist()) == ("...", [2, 3])
        simulation.snapshot().save("three.snapshot")
        branch = vtb.run(vtb.Snapshot.read("three.snapshot"))
        simulation.run()
        assert branch.hash == simulation.hash
        assert np.array_equal(simulation.results["w:at"][1:], expected)
        assert simulation.results["w:steps"].tolist() == list(range(11))
        assert simulation.results["w:far"].sum() == 5


def test_a_components_exception_fails_the_run_and_is_its_cause(vtb):
    kept = []

    class Divider(vtb.TaskStep):
        by = vtb.Parameter(3.0)
        out = vtb.Output(0.0)

        def calculate(self, step):
            kept.append(self)
            self.out = 1 / (self.by - self.now)

    model = vtb.Model(stop=5)
    model.add(Divider, "d", period=1)
    simulation = vtb.Simulation(model)
    with pytest.raises(vtb.RunError, match="d at 3 s: ZeroDivisionError") as raised:
        simulation.run()
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    assert raised.value.__cause__.__traceback__.tb_frame.f_code.co_name == "calculate"
    simulation.rewind(1)
    simulation["d:by"] = 7
    simulation.run()
    assert simulation["d:out"] == 0.5

    simulation.remove("d")
    for task in (kept[0], kept[-1]):
        with pytest.raises(vtb.DeletedNodeError):
            _ = task.out


def test_a_component_is_kept_to_the_rules_of_a_task(vtb):
    for deed, words in {
        lambda task: task.get("t:out"): "calculate cannot use the model",
        lambda task: setattr(task, "u", 1): "cannot write its own input",
        lambda task: setattr(task, "out", [1, 2]): "out: expected a value of type real",
    }.items():

        class Task(vtb.TaskStep):
            u = vtb.Input(0.0)
            out = vtb.Output(0.0)

            def calculate(self, step, deed=deed):
                deed(self)

        model = vtb.Model(stop=1)
        model.add(Task, "t", period=1)
        with pytest.raises(vtb.RunError, match=words):
            vtb.run(model)
