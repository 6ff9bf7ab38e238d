"""A full disk and kill -9, at seeded random moments."""

import json
import os
import random
import shlex
import shutil
import subprocess
import time
import uuid
from pathlib import Path
from xml.etree import ElementTree

from harness import MODELS, need, need_plugins, read_rows, run, started, wait_until

OUTPUTS = {
    "--summary": "summary.json",
    "--report": "report.html",
    "--junit": "junit.xml",
    "--save": "run.snapshot",
    "--journal": "run.journal",
}
OLD = b"an earlier run's file\n"


def options(folder, results, only=OUTPUTS):
    return [word for option in only for word in (option, f"{folder}/{OUTPUTS[option]}")] + [f"--out={folder}/{results}"]


def lay_old_files(folder, names):
    Path(folder).mkdir(exist_ok=True)
    for name in names:
        Path(folder, name).write_bytes(OLD)


def assert_old_or_whole(file, reference):
    """`reference` is a folder with the files of an unbroken run."""
    content = file.read_bytes()
    if content == OLD:
        return
    if file.suffix == ".json":
        assert json.loads(content)["status"] in ("completed", "failed")
    elif file.suffix == ".xml":
        assert ElementTree.fromstring(content).find(".//testcase") is not None
    elif file.suffix == ".html":
        assert content.rstrip().endswith(b"</html>")
    elif file.suffix == ".journal":
        facts = json.loads(run("vtb", "inspect", file, "--json").stdout)
        assert not facts["cut_off"] or Path(f"{file}.previous").read_bytes() == OLD
    elif file.suffix == ".snapshot":
        run("vtb", "inspect", file)
    else:
        run("vtb", "compare", file, Path(reference, file.name), "--abs=0", "--rel=0")


def processes_with(mark):
    found = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        try:
            found += [environment.parent.name] * (mark.encode() in environment.read_bytes())
        except OSError:
            continue
    return found


def kill_at_random_moments(model, *extra, results="rows.csv", only=OUTPUTS, tries=4):
    names = [results, *(OUTPUTS[option] for option in only)]
    mark = str(uuid.uuid4())
    Path("tmp").mkdir(exist_ok=True)
    environment = {**os.environ, "TMPDIR": os.path.abspath("tmp"), "VTB_TEST_MARK": mark}
    command = ["vtb", "run", MODELS / model, *extra]
    begun = time.monotonic()
    run(*command, *options("whole", results, only), env=environment)
    length = time.monotonic() - begun

    moments = random.Random(model)
    for part in range(tries):
        lay_old_files("out", names)
        with started(*command, *options("out", results, only), env=environment, stderr=subprocess.DEVNULL):
            time.sleep(length * (part + moments.random()) / tries)
        wait_until(lambda: not processes_with(mark), f"the processes of {model} to end")
        for name in names:
            assert_old_or_whole(Path("out", name), "whole")

    run(*command, *options("out", results, only), env=environment)
    assert sorted(os.listdir("out")) == sorted(names)
    assert os.listdir("tmp") == []
    shutil.rmtree("out")


def test_a_killed_run_with_an_fmu_leaves_old_or_whole_files():
    need_plugins("fmi", "results")
    for results in ("rows.csv", "rows.h5", "rows.vcd"):
        kill_at_random_moments("heater.xml", "--every=10 ms", results=results, tries=8)


def test_a_killed_run_leaves_no_emulator():
    need_plugins("qemu", "mechanics", "results")
    kill_at_random_moments("balancing-robot.xml")


def test_a_killed_run_leaves_no_wrapped_program():
    need_plugins("fmi", "process", "database", "mediation", "results")
    kill_at_random_moments("campus.xml")


def test_a_killed_run_leaves_no_traffic_simulator():
    need_plugins("sumo", "results")
    kill_at_random_moments("traffic.xml")


def test_a_killed_run_leaves_no_partition():
    need_plugins("partitions", "entities", "results")
    kill_at_random_moments("radar.xml", "--distributed", only=["--summary", "--junit"])


def on_small_disk(free_pages, *command):
    """Runs it with the folder `out` on a disk that has so many pages free."""
    need(run("unshare", "--map-root-user", "--mount", "true", status=None).returncode == 0, "mount namespaces")
    script = f"""
        cp -a out before && mount -t tmpfs -o size=16m none out && cp -a before/. out && rm -r before || exit 99
        head -c $((16 << 20)) /dev/zero >out/filler 2>/dev/null
        truncate -s -{free_pages * 4096} out/filler
        {shlex.join(map(str, command))}
        status=$?
        rm out/filler && cp -a out after && exit $status"""
    outcome = run("unshare", "--map-root-user", "--mount", "bash", "-c", script, status=None)
    shutil.rmtree("out")
    Path("after").rename("out")
    return outcome


def pages_of(folder):
    return sum(file.stat().st_size // 4096 + 1 for file in Path(folder).rglob("*") if file.is_file())


def test_a_full_disk_costs_no_old_file_and_is_named():
    need_plugins("fmi", "results")
    moments = random.Random(1)
    for results in ("rows.csv", "rows.h5", "rows.vcd"):
        command = ["vtb", "run", MODELS / "heater.xml", "--every=10 ms"]
        shutil.rmtree("whole", ignore_errors=True)
        run(*command, *options("whole", results))
        names = os.listdir("whole")
        for free in [0, 1, *moments.sample(range(2, pages_of("whole") - len(names) - 8), 6)]:
            shutil.rmtree("out", ignore_errors=True)
            lay_old_files("out", names)
            outcome = on_small_disk(free, *command, *options("out", results))
            assert outcome.returncode == 3 and "No space left" in outcome.stderr, (results, free, outcome.stderr)
            for name in names:
                assert_old_or_whole(Path("out", name), "whole")
            assert [name for name in os.listdir("out") if name.startswith(".")] == []


def test_a_model_that_cannot_be_saved_stays_as_it_was():
    lay_old_files("out", ["model.xml"])
    outcome = on_small_disk(0, "vtb", "convert", MODELS / "heater.xml", "out/model.xml")
    assert outcome.returncode == 3 and "No space left" in outcome.stderr
    assert {file.name: file.read_bytes() for file in Path("out").iterdir()} == {"model.xml": OLD}


def test_a_campaign_goes_on_once_the_disk_has_room():
    need_plugins("fmi", "sweep")
    command = ["vtb", "sweep", MODELS / "heater.xml", "--vary=pid/gain:k=uniform(2,4)", "--samples=40", "--out"]
    status = run(*command, "whole", status=None).returncode
    for free in [0, *random.Random(2).sample(range(1, pages_of("whole") - 8), 4)]:
        shutil.rmtree("out", ignore_errors=True)
        Path("out").mkdir()
        outcome = on_small_disk(free, *command, "out/campaign")
        assert outcome.returncode == 3 and "No space left" in outcome.stderr, (free, outcome.stderr)
        run(*command, "out/campaign", status=status)
        assert read_rows("out/campaign/runs.csv") == read_rows("whole/runs.csv")
