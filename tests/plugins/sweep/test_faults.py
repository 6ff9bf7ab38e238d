import os
import signal
import subprocess
from pathlib import Path

from campaigns import numbers, product_model, starts, sweep, troubled_model

from harness import need_plugins, need_programs, read_rows, run, started, wait_until, write_model


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_for_hang(x):
    marker = Path(f"hanging-{x}")
    wait_until(lambda: marker.exists() and marker.read_text().endswith("\n"), "the run that hangs")
    return int(marker.read_text())


def test_a_run_that_crashes_or_hangs_or_fails_is_one_row():
    arguments = [troubled_model(), "--vary", "p:x=1..5", "--patience", "5 s"]
    troubles = [Path(name) for name in ("crash-2", "hang-3", "fail-4")]
    for trouble in troubles:
        trouble.touch()
    rows = sweep(*arguments, status=3)
    assert [row["status"] for row in rows] == ["completed", "failed", "failed", "failed", "completed"]
    assert [row["p:y"] for row in (rows[0], rows[4])] == ["1", "5"]
    assert "signal 11" in rows[1]["message"]
    assert "it hung" in rows[2]["message"]
    assert "does not like 4" in rows[3]["message"]
    hung = wait_for_hang(3)
    wait_until(lambda: not is_running(hung), "the hung run's program to end")

    for trouble in troubles:
        trouble.unlink()
    assert sweep(*arguments, status=3) == rows
    assert numbers(sweep(*arguments, "--retry"), "p:y") == [1, 2, 3, 4, 5]
    assert sorted(starts()) == list("12233445")


def test_a_run_that_goes_on_too_long_is_ended_by_the_timeout_alone():
    need_plugins("signal")
    model = write_model('<signal.Noise name="n" period="1 us"/>', stop="1e6 s")
    rows = sweep(model, "--samples", 1, "--timeout", "6 s", "--patience", "4 s", status=3)
    assert "--timeout of 6 s" in rows[0]["message"]


def test_a_killed_campaign_continues_where_it_stopped():
    command = ["vtb", "sweep", troubled_model(), "--vary", "p:x=1..6", "--jobs", 1, "--out", "out"]
    Path("hang-4").touch()
    with started(*command) as campaign:
        hung = wait_for_hang(4)
        assert "is in use" in run(*command, status=2).stderr
        campaign.kill()
    wait_until(lambda: not is_running(hung), "the killed run's program to end")
    Path("hang-4").unlink()
    (log,) = Path("out/done").iterdir()
    os.truncate(log, log.stat().st_size - 5)  # as if the kill had come while the third run was being written

    assert "2 of 6 runs are done already" in run(*command).stderr
    assert starts() == list("12343456")
    assert read_rows("out/runs.csv") == sweep("model.xml", "--vary", "p:x=1..6", out="whole")


def test_a_run_that_is_ended_leaves_no_folder_and_no_process():
    arguments = [troubled_model(), "--vary", "p:x=1"]
    Path("hang-1").touch()
    Path("spawn-1").touch()
    with started("vtb", "sweep", *arguments, "--out", "killed") as campaign:
        wait_for_hang(1)
        campaign.kill()
    wait_until(
        lambda: not is_running(int(Path("spawned-1").read_text())), "the script's child to end with the campaign"
    )

    Path("made-1").unlink()
    assert "--timeout" in sweep(*arguments, "--timeout", "3 s", status=3)[0]["message"]
    assert not Path(Path("made-1").read_text().strip()).parent.parent.exists()
    wait_until(lambda: not is_running(int(Path("spawned-1").read_text())), "the script's child to end with its run")


def test_ctrl_c_keeps_the_runs_so_far():
    command = ["vtb", "sweep", troubled_model(), "--vary", "p:x=1..4", "--jobs", 1, "--out", "out"]
    Path("hang-3").touch()
    with started(*command, stderr=subprocess.PIPE) as campaign:
        wait_for_hang(3)
        campaign.send_signal(signal.SIGINT)
        assert "the same command continues" in campaign.communicate()[1]
    assert campaign.returncode == 130
    assert numbers(read_rows("out/runs.csv"), "p:y") == [1, 2]
    assert "2 runs have not been done" in Path("out/junit.xml").read_text()


def test_the_folder_of_a_different_campaign_is_refused():
    model = product_model('<Include name="part" file="part.xml"/>')
    write_model("", name="part.xml")
    rows = sweep(model, "--vary", "b:k=1,2")

    def refused(*arguments):
        message = run("vtb", "sweep", model, *arguments, "--out", "out", status=2).stderr
        assert "out: holds a different campaign" in message
        return message

    assert "b:k=1,3" in refused("--vary", "b:k=1,3")
    assert refused("--vary", "b:k=1,2", "--seed", 5).splitlines()[1:] == ["  only this has: --seed 5"]
    assert sweep(model, "--jobs", 1, "--vary", "b:k=1,2") == rows
    write_model("<Node/>", name="part.xml")
    assert "part.xml" in refused("--vary", "b:k=1,2")
    product_model()
    assert "model.xml" in refused("--vary", "b:k=1,2")
    assert read_rows("out/runs.csv") == rows

    Path("runs.csv").write_text("mine")
    assert "not from a campaign" in run("vtb", "sweep", model, "--samples", 1, "--out", ".", status=2).stderr
    assert Path("runs.csv").read_text() == "mine"


def test_values_that_clash_fail_only_their_own_run():
    need_plugins("signal")
    model = write_model('<signal.Pid name="p" period="1 s" min="0" max="5"/>')
    rows = sweep(model, "--vary", "p:min=9,1", status=3)
    assert [row["status"] for row in rows] == ["failed", "completed"]
    assert "min" in rows[0]["message"]


def test_each_run_writes_the_models_files_in_its_own_folder():
    need_plugins("can", "signal")
    Path("in.log").write_text("(0.0) can0 123#01\n")
    model = product_model(
        """<can.Bus name="bus"/><can.Player name="in" file="in.log"/><can.Logger name="log" file="bus.log"/>
        <Connector from="in:can" to="bus:nodes"/><Connector from="log:can" to="bus:nodes"/>"""
    )
    sweep(model, "--vary", "b:k=3,4", "--keep", "csv")
    assert not Path("bus.log").exists()
    for number, k in enumerate("34"):
        assert "123#01" in Path(f"out/runs/{number}/bus.log").read_text()
        assert read_rows(f"out/runs/{number}/results.csv")[0]["b:out"] == k


def test_memory_does_not_grow_with_the_runs():
    need_programs("time", "time")
    model = product_model('<scenario.Check always="{b:out} > 0.5"/>')

    def peak_kibibytes(count):
        arguments = ["--vary", "b:k=uniform(0,1)", "--samples", count, "--sampling", "lhs", "--out", f"out{count}"]
        measured = run("time", "--quiet", "--format=%M", "vtb", "sweep", model, *arguments, status=1)
        assert len(read_rows(f"out{count}/runs.csv")) == count
        return int(measured.stderr.split()[-1])

    # Keeping the runs would take over 2 KiB for each.
    assert peak_kibibytes(3000) < peak_kibibytes(300) + 1024


def test_the_folder_of_another_release_is_named_and_kept():
    model = product_model()
    rows = sweep(model, "--vary", "b:k=1,2")
    lines = Path("out/campaign.txt").read_text().splitlines()
    Path("out/campaign.txt").write_text("\n".join([lines[0], "vtb 99.0.0", *lines[2:]]))
    message = run("vtb", "sweep", model, "--vary", "b:k=1,2", "--out", "out", status=2).stderr
    assert "holds a campaign of vtb 99.0.0" in message
    assert "delete" not in message
    assert read_rows("out/runs.csv") == rows
