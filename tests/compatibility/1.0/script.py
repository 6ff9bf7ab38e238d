"""A script as it was written against release 1.0."""

import math
from pathlib import Path

import vtb
from vtb.classes import signal

HERE = Path(__file__).parent


class Lag(vtb.TaskStep):
    tau = vtb.Parameter(1.0, unit="s", above=0)
    steps = vtb.State(0)
    in_ = vtb.Input(0.0, unit="m")
    out = vtb.Output(0.0, unit="m")

    def calculate(self, step: float) -> None:
        self.steps += 1
        self.out = self.in_ + (self.out - self.in_) * math.exp(-step / self.tau)


model = vtb.Model("demo", stop="2 s", seed=1)
step = signal.Step(model, "step", at="1 s", after=200, unit="cm")
lag = model.add(Lag, "lag", period="10 ms")
model.connect(f"{step}:out", f"{lag}:in")
lag.tau = "500 ms"
assert model.check() == []
assert lag.members["tau"].unit == "s"
model.save("demo.xml")
done = vtb.run(vtb.Model.read("demo.xml"), record=["lag:out"], every="1 s")
assert list(done.results.time) == [0, 1, 2]
assert math.isclose(done.results["lag:out"][-1], 2 * (1 - math.exp(-2)))
assert done.node("lag").steps == 200

with vtb.load(HERE / "model.xml", set={"rate:value": 2}) as run:
    heard = []
    subscription = run.subscribe("sum:out", lambda time, value: heard.append((time, value)))
    run.run(until="1 s")
    subscription.cancel()
    assert heard == [(0.5, 1), (1, 2)]
    snapshot = run.snapshot()
    other = run.branch()
    other["rate:value"] = 4
    other.step("1 s")
    run.step("1 s")
    assert (run["sum:out"], other["sum:out"]) == (4, 6)
    run.rewind(1.5)
    assert (run.time, run["sum:out"]) == (1.5, 3)
    run.restore(snapshot)
    run.run()
assert run.checks["rises"].passed

assert vtb.Simulation(vtb.Snapshot.read(HERE / "run.snapshot"))["sum:out"] == 8
try:
    run["no:such"]
except vtb.Error:
    pass
else:
    raise AssertionError("a wrong path is an error")
