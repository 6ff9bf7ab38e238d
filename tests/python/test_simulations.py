import gc
import json
import logging
import os
import signal
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from harness import MODELS, need_plugins, read_rows, run


def test_a_loaded_model_runs_as_on_the_command_line(vtb):
    need_plugins("fmi")
    heater = MODELS / "heater.xml"
    run(
        "vtb",
        "run",
        heater,
        "--set",
        "room:mass=1900",
        "--seed",
        4,
        "--out",
        "r.csv",
        "--summary",
        "s.json",
        status=None,
    )
    summary = json.loads(Path("s.json").read_text())
    done = vtb.run(heater, set={"room:mass": "1.9 t"}, seed=4)
    assert done.hash == summary["hash"]
    assert {name: check.passed for name, check in done.checks.items()} == {
        check["name"]: check["passed"] for check in summary["checks"]
    }
    rows, results = read_rows("r.csv"), done.results
    assert ["time", *results] == list(rows[0])
    for name, column in {"time": results.time, **results}.items():
        assert column.tolist() == [float(row[name]) for row in rows]
    assert (results["room:T"].dtype, results["room:window"].dtype) == (np.float64, np.bool_)
    assert results.units["room:T"] == "K"
    with pytest.raises(KeyError, match="did you mean 'room:T'"):
        results["room:t"]


def test_get_and_set_and_run_and_step(vtb, ramp):
    simulation = vtb.Simulation(ramp)
    assert simulation.step()
    assert (simulation.time, simulation["sum:out"]) == (0.25, 0.5)
    assert simulation.run(until="2000 ms") == "reached"
    simulation["two:value"] = "300 cm"
    simulation.node("gain").k = np.float32(2)
    assert simulation.step(1)
    assert simulation.select("*:out") == {"two:out": 3, "gain:out": 6, "sum:out": 10}
    assert simulation.results.time.tolist() == [0, 1, 2, 3]
    assert simulation.results["sum:out"].tolist() == [0, 2, 4, 10]
    simulation.run()
    simulation.finish()
    assert simulation.results.time.tolist() == list(range(11))


def test_a_running_model_is_rewired(vtb, ramp):
    simulation = vtb.Simulation(ramp)
    simulation.run(1)
    five = vtb.classes.signal.Constant(simulation, "five", value=5)
    simulation.disconnect("gain:out", "sum:in")
    simulation.connect(f"{five}:out", "sum:in")
    action = simulation.add("scenario.Action", "halt", set="five:value", value=0)
    simulation.run(2)
    action.act()
    simulation.run(3)
    assert simulation["sum:out"] == 7


def test_subscribers_hear_of_changes_until_they_cancel(vtb, ramp):
    simulation = vtb.Simulation(ramp)
    heard = []
    with simulation.subscribe("sum:out", lambda time, value: heard.append((time, value))):
        simulation.run(0.5)
        simulation.rewind(0.25)
        simulation.run(0.75)
    simulation.run(1)
    assert heard == [(0.25, 0.5), (0.5, 1), (0.5, 1), (0.75, 1.5)]

    simulation.subscribe("sum:out", lambda time, value: value >= 3 and simulation.set("gain:k", 0))
    simulation.run()
    assert simulation["sum:out"] == 3


def test_a_subscribers_exception_pauses_the_run(vtb, ramp):
    simulation = vtb.Simulation(ramp)
    simulation.subscribe("sum:out", lambda time, value: 1 / (time - 2))
    with pytest.raises(ZeroDivisionError):
        simulation.run()
    assert simulation.time == 2
    assert simulation.run() == "reached"
    assert simulation.hash == vtb.run(ramp).hash

    simulation = vtb.Simulation(ramp)
    simulation.subscribe("sum:out", lambda time, value, own=simulation: own.run())
    with pytest.raises(vtb.Error, match="running already"):
        simulation.run()
    gone = weakref.ref(simulation)
    del simulation
    gc.collect()
    assert gone() is None


def test_snapshots_and_rewinding_and_branches(vtb, ramp):
    simulation = vtb.Simulation(ramp)
    simulation.run(2)
    simulation["gain:k"] = 3
    simulation.run(4)
    simulation.snapshot().save("four.snapshot")
    branches = {k: simulation.branch() for k in (0, 1)}
    for k, branch in branches.items():
        branch["gain:k"] = k
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(vtb.Simulation.run, branches.values())) == ["reached"] * 2
    assert [branch["sum:out"] for branch in branches.values()] == [16, 28]
    assert branches[1].results.time[0] == 4

    simulation.run()
    whole = simulation.hash
    simulation.rewind(1)
    assert (simulation.time, simulation["gain:k"]) == (1, 1)
    simulation.run()
    assert simulation.hash == whole
    simulation.rewind(3)
    simulation["gain:k"] = 0
    simulation.run(5)
    assert simulation.results["sum:out"].tolist() == [0, 2, 4, 10, 10, 10]

    saved = vtb.Snapshot.read("four.snapshot")
    simulation.restore(saved)
    assert (saved.time, simulation["sum:out"]) == (4, 16)
    assert vtb.run(saved).hash == whole
    ramp.save("ramp.xml")
    assert f"hash {whole}" in run("vtb", "run", "ramp.xml", "--resume", "four.snapshot").stderr


def test_results_end_at_the_present_after_a_rewind(vtb, ramp):
    simulation = vtb.Simulation(ramp)
    simulation.run(6)
    simulation.rewind(2)
    assert (simulation.results.time.tolist(), simulation.results["sum:out"].tolist()) == ([0, 1, 2], [0, 2, 4])
    simulation.run(3.5)
    assert simulation.results["sum:out"].tolist() == [0, 2, 4, 6, 7]
    simulation.run()
    assert simulation.results.time.tolist() == list(range(11))


def test_a_run_from_a_snapshot_takes_another_stop(vtb, ramp):
    simulation = vtb.Simulation(ramp)
    simulation.run(1)
    snapshot = simulation.snapshot()
    assert [vtb.run(snapshot, until=stop)["sum:out"] for stop in (2, "12 s", None)] == [4, 24, 20]
    branch = vtb.Simulation(snapshot, until=3)
    branch.run()
    branch.rewind(2)
    branch.run()
    assert branch.time == 3
    with pytest.raises(vtb.Error, match="snapshot is of 1 s"):
        vtb.run(snapshot, until=0.5)


def test_paths_are_found_and_listed(vtb, ramp):
    for tree in (ramp, vtb.Simulation(ramp)):
        assert all(path in tree for path in ("gain:k", "gain", ":stop", tree.node("sum")))
        assert not any(path in tree for path in ("gain:kk", "none", "none:k", 3))
        assert {"gain:k", "sum:out"} <= set(tree)
        assert dict(zip(tree, map(tree.get, tree), strict=True))["two:value"] == 2
        assert "k" in tree.node("gain")


def test_entity_columns_are_arrays(vtb):
    need_plugins("entities")
    model = vtb.Model(stop=2)
    world = model.add("entities.World", "world", period=1)
    model.add("entities.Component", "Ball", world, columns="x:real[m] at:vector[m] n:integer=7 on:boolean")
    model.add("entities.Type", "balls", world, components="Ball", initial=1000)
    model.add("entities.System", "move", world, updates="Ball", do="Ball.x += Ball.at.y * dt")
    simulation = vtb.Simulation(model, record="world/Ball:x", every=1)
    at = np.arange(3000.0).reshape(3, 1000).T
    simulation["world/Ball:at"] = at
    simulation["world/Ball:on"] = at[:, 0] < 10
    simulation.run()
    columns = simulation.columns("world/Ball")
    assert {name: (each.dtype.name, each.shape) for name, each in columns.items()} == {
        "ids": ("int64", (1000,)),
        "x": ("float64", (1000,)),
        "at": ("float64", (1000, 3)),
        "n": ("int64", (1000,)),
        "on": ("bool", (1000,)),
    }
    assert (columns["on"].sum(), columns["n"].sum()) == (10, 7000)
    assert np.array_equal(simulation.results["world/Ball:x"], np.outer([0, 1, 2], at[:, 1]))
    with pytest.raises(vtb.Error, match="expected a value"):
        simulation["world/Ball:at"] = np.zeros((1000, 2))


def test_errors_are_exceptions_and_warnings_are_logged(vtb, ramp, caplog):
    simulation = vtb.Simulation(ramp)
    for path, value, words in [
        ("gian:k", 1, "did you mean 'gain'"),
        ("two:value", "1 kg", "kg"),
        ("gain:k", [1, 2], "expected a value of type real"),
        ("gain:k", None, "expected a value of type real"),
        ("sum:period", 1, "is fixed"),
        ("sum:in", 1, "is connected"),
    ]:
        with pytest.raises(vtb.Error, match=words):
            simulation[path] = value
    with pytest.raises(AttributeError, match="did you mean 'out'"):
        _ = simulation.node("gain").otu
    with pytest.raises(vtb.Error, match="cannot be rewound"):
        simulation.rewind(5)
    with pytest.raises(vtb.Error, match="cannot be read"):
        vtb.load("absent.xml")
    with pytest.raises(vtb.ModelError, match="gain:k"):
        vtb.Simulation(ramp, set={"gain:k": "many"})

    ramp.add("scenario.Action", "idle", set="gain:k", value=1)
    with caplog.at_level(logging.WARNING, logger="vtb"):
        vtb.Simulation(ramp)
    assert "without 'at', 'when' or 'on'" in caplog.text


def test_a_handle_to_a_deleted_node_raises(vtb, ramp):
    simulation = vtb.Simulation(ramp)
    gain, total = simulation.node("gain"), simulation.node("sum")
    simulation.run(2)
    remove = simulation.remove
    remove(gain)
    simulation.add("signal.Gain", "gain")
    for use in (lambda: gain.k, lambda: gain.path, lambda: setattr(gain, "k", 1), lambda: remove(gain)):
        with pytest.raises(vtb.DeletedNodeError, match="'gain' has been deleted"):
            use()
    simulation.rewind(1)
    assert (total.out, gain.out) == (2, 2)

    two = ramp.node("two")
    ramp.remove(two)
    ramp.add("signal.Constant", "two")
    with pytest.raises(vtb.DeletedNodeError):
        two.value = 1


def test_other_threads_go_on_during_a_run(vtb, ramp):
    simulation = vtb.Simulation(ramp, until="1e9 s", record=False, history=0)
    running = threading.Event()
    subscription = simulation.subscribe("sum:out", lambda time, value: (running.set(), subscription.cancel()))
    with ThreadPoolExecutor() as pool:
        status = pool.submit(simulation.run)
        running.wait()
        try:
            with pytest.raises(vtb.Error, match="running on another thread"):
                simulation["sum:out"]
            simulation["gain:k"] = 5
        finally:
            simulation.interrupt()
        assert status.result() == "interrupted"
    simulation.step()
    assert simulation["gain:k"] == 5


def test_ctrl_c_pauses_the_run_between_instants(vtb):
    class Counter(vtb.TaskStep):
        out = vtb.Output(0)

        def calculate(self, step):
            if self.now == 3:
                os.kill(os.getpid(), signal.SIGINT)
            self.out += 1

    signal.signal(signal.SIGINT, signal.default_int_handler)
    model = vtb.Model(stop=10)
    model.add(Counter, "counter", period=1)
    simulation = vtb.Simulation(model)
    with pytest.raises(KeyboardInterrupt):
        simulation.run()
    assert (simulation.time, simulation["counter:out"]) == (3, 3)
    simulation.run()
    assert simulation["counter:out"] == 10


def test_ctrl_c_reaches_a_run_without_python_in_it(vtb, ramp):
    ramp.save("ramp.xml")
    script = """if True:
        import os, signal, threading, vtb
        signal.signal(signal.SIGINT, signal.default_int_handler)
        simulation = vtb.load("ramp.xml", until=9e9, record=False)
        def press_once_it_runs():
            try:
                while True:
                    simulation.time
            except vtb.Error:
                os.kill(os.getpid(), signal.SIGINT)
        threading.Thread(target=press_once_it_runs).start()
        simulation.run()"""
    assert run(sys.executable, "-c", script, status=-signal.SIGINT).stderr.endswith("KeyboardInterrupt\n")
