"""What was written against a release, or saved by it, still works. Each release has a folder, which never changes."""

import json
import re
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from xml.etree import ElementTree

from harness import BUILD, SOURCE, need_plugins, need_python_package, read_rows, run, started
from web_socket import WebSocket

RELEASE = SOURCE / "tests/compatibility/1.0"
# The sum grows by 1 a second until 2 s, when the journal makes that 3; from 6 s on, the fault doubles it.
HEADER = "time,sum:out,late:out\n"
END = "5,11,5\n10,38,26\n"


def run_model(*options):
    return run(
        "vtb", "run", RELEASE / "model.xml", "--record", "sum:out late:out", "--every", 5, "--out", "-", *options
    )


def test_its_model_journal_and_snapshot_open():
    need_plugins("signal", "scenario")
    assert run_model().stdout == HEADER + "0,0,0\n5,5,3\n10,14,10\n"
    assert run_model("--replay", RELEASE / "run.journal").stdout == HEADER + "0,0,0\n" + END
    resumed = run_model("--resume", RELEASE / "run.snapshot")
    assert resumed.stdout == HEADER + "4.25,8,2\n" + END
    assert "1 of 1 checks passed" in resumed.stderr


def test_its_snapshot_of_every_domain_goes_on_as_an_unbroken_run_does():
    need_plugins(
        "can", "spacewire", "serial", "ccsds", "hydraulics", "mechanics", "spacecraft", "continuous", "entities"
    )
    model = RELEASE / "domains.xml"
    run("vtb", "run", model, "--out", "unbroken.csv")
    run("vtb", "run", model, "--resume", RELEASE / "domains.snapshot", "--out", "resumed.csv")
    assert read_rows("resumed.csv")[0] != read_rows("resumed.csv")[-1]
    run("vtb", "compare", "resumed.csv", "unbroken.csv", "--overlap", "--at", "reference")


def test_its_snapshot_of_an_fmu_goes_on_as_an_unbroken_run_does():
    need_plugins("fmi")
    model = RELEASE / "fmu.xml"
    run("vtb", "run", model, "--out", "unbroken.csv")
    run("vtb", "run", model, "--resume", RELEASE / "fmu.snapshot", "--out", "resumed.csv")
    assert read_rows("resumed.csv")[0] != read_rows("resumed.csv")[-1]
    run("vtb", "compare", "resumed.csv", "unbroken.csv", "--overlap", "--at", "reference")


def test_its_wrapped_program_is_understood():
    need_plugins("process")
    rows = run("vtb", "run", RELEASE / "wrapped.xml", "--record", "meter:energy", "--every", 1, "--out", "-").stdout
    assert rows == "time,meter:energy\n0,0\n1,250\n2,500\n"


def is_within(old, new):
    """JSON may gain keys."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return isinstance(new, list) and len(old) == len(new) and all(map(is_within, old, new))
    return old == new


def test_its_conversation_with_a_served_run_goes_alike():
    need_plugins("signal", "scenario", "live")
    command = ["vtb", "run", RELEASE / "model.xml", "--serve", "127.0.0.1:0", "--paused", "--stay"]
    with started(*command, stderr=subprocess.PIPE) as server:
        port = int(re.search(r"127.0.0.1:(\d+)", server.stderr.readline())[1])
        with closing(WebSocket("127.0.0.1", port, "/ws")) as client, closing(HTTPConnection("127.0.0.1", port)) as web:
            for turn in json.loads((RELEASE / "conversation.json").read_text()):
                if "get" in turn:
                    web.request("GET", turn["get"])
                    assert is_within(turn["answer"], json.load(web.getresponse()))
                    continue
                client.send(turn["send"])
                awaited = turn["hear"]
                while awaited:
                    message = client.receive()
                    assert "error" not in message
                    awaited = [each for each in awaited if not is_within(each, message)]


def test_its_results_are_read_and_are_written_alike():
    need_plugins("signal", "scenario", "results")
    Path("expected.csv").write_text(HEADER + "0,0,0\n" + END)
    for file in ("run.csv", "run.h5", "run.vcd"):
        run("vtb", "compare", RELEASE / file, "expected.csv", "--at", "reference")
    run_model("--replay", RELEASE / "run.journal", "--summary", "now.json", "--junit", "now.xml")
    elements = (ElementTree.parse(file).iter() for file in (RELEASE / "junit.xml", "now.xml"))
    for old, new in zip(*elements, strict=True):
        assert (old.tag, old.get("name"), old.get("tests")) == (new.tag, new.get("name"), new.get("tests"))
        assert set(old.attrib) <= set(new.attrib)
    then, now = (json.loads(file.read_text()) for file in (RELEASE / "run.json", Path("now.json")))
    assert {key: type(value) for key, value in then.items()}.items() <= {k: type(v) for k, v in now.items()}.items()
    assert then["checks"][0].items() <= now["checks"][0].items()


def test_its_campaign_has_the_same_columns_and_samples():
    need_plugins("signal", "scenario", "sweep")
    run("vtb", "sweep", RELEASE / "model.xml", "--vary=rate:value=uniform(1,2)", "--samples=3", "--out=campaign")
    for then, now in zip(read_rows(RELEASE / "runs.csv"), read_rows("campaign/runs.csv"), strict=True):
        assert (then | {"hash": ""}).items() <= (now | {"hash": ""}).items()


def test_its_catalog_and_specification_open():
    need_plugins("catalog", "signal")
    rows = run("vtb", "run", RELEASE / "plant.json", "--record", "fan:flow", "--every", 1, "--out", "-").stdout
    assert rows == "time,fan:flow\n0,0.25\n1,0.25\n"


def test_its_plugin_and_program_build_and_work(monkeypatch):
    need_plugins("signal", "scenario")
    run(
        "cmake",
        "-S",
        RELEASE / "plugin",
        "-B",
        "made",
        "-G",
        "Ninja",
        f"-DCMAKE_PREFIX_PATH={BUILD}",
        "-DCMAKE_BUILD_TYPE=Debug",
    )
    run("cmake", "--build", "made")
    assert "2 of 2 checks passed; a second run" in run("ctest", "--test-dir", "made", "--verbose").stdout
    monkeypatch.setenv("VTB_PLUGIN_PATH", "made/plugins")
    Path("slow.lag").write_text("2 s")
    run("vtb", "run", "slow.lag", "--every", 0.5, "--out", "rows.count", "--released-note", "note.txt")
    assert (Path("rows.count").read_text(), Path("note.txt").read_text()) == ("3 rows", "completed at 1 s")
    assert run("vtb", "inspect", "slow.lag").stdout.strip() == "2 s"
    run("vtb", "released-exit", 7, status=7)


def test_its_python_script_runs():
    need_python_package()
    run(sys.executable, RELEASE / "script.py")


def test_its_headers_are_all_there():
    present = {str(file).split("/include/")[-1] for file in SOURCE.glob("[cgp]*/**/include/vtb/**/*.hpp")}
    assert set((RELEASE / "headers.txt").read_text().split()) - present == set()


def members_of(reference):
    """From the class reference: each member with its role, type, unit and default, and each numbered choice."""
    for name, body in re.findall(r"^## (\S+)\n(.*?)(?=^## |\Z)", reference, re.M | re.S):
        yield name
        for member, cells in re.findall(r"^\| `(.+?)` \| (.*) \|$", body, re.M):
            role, kind, unit, default, meaning = (cell.strip() for cell in re.split(r"(?<!\\)\|", cells))
            yield "\t".join([f"{name}:{member}", role, kind, unit, default]).rstrip()
            for choices in re.findall(r"\(one of (.*)\)$", meaning):
                yield from (f"{name}:{member}\t{n}\t{choice}" for n, choice in enumerate(choices.split(", ")))


def test_its_classes_keep_their_members_units_defaults_and_choices():
    released = (RELEASE / "members.tsv").read_text().splitlines()
    assert len(released) > 2000
    assert sorted(set(released) - set(members_of((SOURCE / "docs/classes.md").read_text()))) == []
