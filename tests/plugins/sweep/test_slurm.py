import signal
from pathlib import Path

from campaigns import numbers, starts, sweep, troubled_model
from cluster import slurm

from harness import MODELS, need_flagship, read_rows, run, started, wait_until


def test_the_flagship_gives_one_table_on_one_job_and_two_and_slurm_and_after_a_kill():
    need_flagship()
    command = ["vtb", "sweep", MODELS / "spacecraft.xml", "--vary", "cut:at=20,40 s"]
    command += ["--vary", "world/craft:startAngularVelocity=4 -5 3 deg/s,12 -5 3 deg/s"]
    run(*command, "--jobs", 1, "--out", "one", status=1)
    rows = read_rows("one/runs.csv")
    assert len({row["hash"] for row in rows}) == 4
    # The wheels cannot stop the faster tumble by the time that the check allows.
    assert [row["failed_checks"] for row in rows] == ["", "detumbles"] * 2
    assert (
        numbers(rows, "world/craft/a/module/hull/right/link:packets")[0]
        < numbers(rows, "world/craft/a/module/hull/right/link:packets")[2]
    )

    run(*command, "--jobs", 2, "--out", "two", status=1)

    with started(*command, "--jobs", 1, "--out", "killed") as campaign:
        wait_until(lambda: any(log.stat().st_size for log in Path("killed").glob("done/*")), "the first run")
        campaign.send_signal(signal.SIGKILL)
    assert not Path("killed/runs.csv").exists()
    assert "of 4 runs are done already" in run(*command, "--out", "killed", status=1).stderr

    with slurm() as login:
        assert "4 runs in 2 tasks" in run(*login, *command, "--slurm", "--batch", 2, "--out", "slurm", status=1).stderr

    for other in ("two", "killed", "slurm"):
        assert Path(other, "runs.csv").read_bytes() == Path("one/runs.csv").read_bytes(), other


def test_slurm_batches_short_runs_and_takes_values_as_data():
    notes = ["$(touch made)", "`touch made`; touch made", "a b 'c' %j\\ #SBATCH"]
    out = "out $(touch made) %a 'x'"
    arguments = [troubled_model(), "--vary", "p:x=1..3", "--vary", "p:note=" + ",".join(notes)]
    Path("crash-2").touch()
    with slurm() as login:
        command = [*login, "vtb", "sweep", *arguments, "--slurm", "--out", out]
        assert "invalid partition" in run(*command, "--sbatch=--partition=none", status=3).stderr
        message = run(*command, "--sbatch=--partition=p", status=3).stderr
    assert 0 < len(list(Path(out).glob("slurm/*.log"))) < 7, message
    rows = read_rows(f"{out}/runs.csv")
    assert [row["p:note"] for row in rows] == notes * 3
    assert [row["status"] for row in rows] == ["completed"] * 3 + ["failed"] * 3 + ["completed"] * 3
    assert not list(Path().rglob("made"))


def test_slurm_is_rejoined_after_a_kill_and_cancelled_by_ctrl_c():
    arguments = [troubled_model(), "--vary", "p:x=1..4"]
    for x in (2, 4):
        Path(f"hang-{x}").touch()
    with slurm() as login:
        command = [*login, "vtb", "sweep", *arguments, "--slurm", "--batch", 4, "--out", "out"]
        with started(*command):
            wait_until(Path("hanging-2").exists, "the second run")
        with open("said", "w") as said, started(*command, stderr=said) as campaign:
            wait_until(lambda: "Slurm still has tasks" in Path("said").read_text(), "it to find its job")
            Path("hang-2").unlink()
            wait_until(Path("hanging-4").exists, "the last run")
            campaign.send_signal(signal.SIGINT)
            assert campaign.wait() == 130
        wait_until(lambda: not run(*login, "squeue", "--noheader").stdout, "the job to end")
        Path("hang-4").unlink()
        run(*command)
    assert starts() == list("12344")
    assert read_rows("out/runs.csv") == sweep(*arguments, out="local")
