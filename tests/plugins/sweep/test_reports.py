import base64
import os
import pty
import re
import struct
import xml.etree.ElementTree as xml
from pathlib import Path

from campaigns import product_model, sweep, troubled_model

from harness import read_rows, run, started

CHECKS = (
    """<scenario.Check name="small" always="{b:out} &lt; 7.5"/><scenario.Check name="positive" always="{b:out} > 0"/>"""
)


def words_of(html):
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


def test_the_report_has_pass_rates_and_drivers_and_envelopes():
    sweep(product_model(CHECKS), "--vary", "idle:value=1..4", "--vary", "b:k=1..10", status=1)
    html = Path("out/report.html").read_text()
    words = words_of(html)
    assert "12 of 40 runs did not pass" in words
    assert "small 70 % 28 12 0 b:k 100 %" in words
    assert "positive 100 % 40 0 0" in words
    assert 0 < words.index("b:k explains 100 %") < words.index("idle:value explains 0 %")
    assert "7 0 of 4 0 % 8 4 of 4 100 %" in words

    def value_of(points):
        return struct.unpack_from("<2d", base64.b64decode(points))[1]

    bands = re.findall(r'data-points="(.*?)" data-colour="--(\w+)" data-upper="(.*?)"', html)
    assert {mood: (value_of(low), value_of(high)) for low, mood, high in bands} == {"good": (1, 7), "bad": (8, 10)}


def test_drivers_are_found_among_samples_and_envelopes_keep_spikes():
    spike = """<scenario.Action at="501 ms" set="idle:value" value="99"/><scenario.Action at="502 ms" set="idle:value"
        value="0"/><signal.Constant name="other"/>"""
    varied = ["--vary", "other:value=uniform(0,1)", "--vary", "b:k=uniform(0,15)", "--record", "idle:out"]
    sweep(product_model(CHECKS + spike), *varied, "--samples", 200, "--sampling", "lhs", status=1)
    html = Path("out/report.html").read_text()
    shares = dict(re.findall(r"(\S+) explains (\d+) %", words_of(html)))
    assert int(shares["b:k"]) > 95
    assert int(shares["other:value"]) < 10
    upper = base64.b64decode(re.search(r'data-upper="(.*?)"', html)[1])
    assert list(struct.iter_unpack("<2d", upper)) == [(0, 0), (0.5, 99), (0.505, 0)]


def test_a_grid_does_not_make_an_idle_distribution_a_driver():
    model = product_model(CHECKS)
    varied = ["--vary", "b:k=uniform(0,15)", "--vary", "idle:value=uniform(0,1)", "--vary", "a:value=1..1.009..0.001"]
    for seed in range(5):
        sweep(model, *varied, "--samples", 12, "--seed", seed, out=f"out{seed}", status=1)
        shares = dict(re.findall(r"(\S+) explains (\d+) %", words_of(Path(f"out{seed}/report.html").read_text())))
        assert int(shares["b:k"]) > 75
        # By chance, 10 groups of 120 runs explain more than 16 % once in a thousand times: F(9, 110) > 3.4.
        assert max(int(shares["idle:value"]), int(shares["a:value"])) <= 16


def test_ranges_of_values_are_written_without_exponents():
    sweep(product_model(CHECKS), "--vary", "b:k=0..8000..500", status=1)
    assert "1000 to 2000 2 of 2" in words_of(Path("out/report.html").read_text())


def test_a_check_that_no_run_decides_shows_everywhere():
    model = product_model('<scenario.Check name="late" from="5 s" always="{b:out} > 0"/>')
    said = run("vtb", "sweep", model, "--vary", "b:k=1,2", "--out", "out").stderr
    assert "2 of 2 runs passed (2 with a check undecided)" in said
    assert [row["undecided_checks"] for row in read_rows("out/runs.csv")] == ["late"] * 2
    assert xml.parse("out/junit.xml").find("testsuite").get("skipped") == "2"
    assert "2 of 2 runs left a check undecided" in words_of(Path("out/report.html").read_text())


def test_junit_has_a_case_for_each_run():
    model = product_model(CHECKS + '<signal.Pid name="p" period="1 s" max="5"/>')
    rows = sweep(model, "--vary", "p:min=0,9", "--vary", "b:k=1,8", status=3)
    assert [(row["passed"], row["failed_checks"]) for row in rows] == [("1", ""), ("0", "small"), ("0", ""), ("0", "")]
    suite = xml.parse("out/junit.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["4", "1", "2"]
    cases = suite.findall("testcase")
    assert [[child.tag for child in case] for case in cases] == [[], ["failure"], ["error"], ["error"]]
    assert cases[1].get("name") == "run 1: p:min=0, b:k=8"
    assert "'small' failed at 0 s" in cases[1][0].get("message")


def test_text_stays_text_in_every_file():
    markup = "<img src=x onerror=alert(1)>&"
    model = troubled_model()
    Path("fail-0").touch()
    rows = sweep(model, "--vary", f'p:note={markup},"=SUM(1,2)"', status=3)
    assert [row["p:note"] for row in rows] == [markup, "'=SUM(1,2)"]
    assert xml.parse("out/junit.xml").find("*/testcase").get("name") == f"run 0: p:note={markup}"
    html = Path("out/report.html").read_text()
    assert "<img" not in html
    assert "&lt;img src=x" in html


def test_a_terminal_gets_a_progress_bar():
    model = troubled_model()
    Path("hang-2").touch()
    ours, theirs = pty.openpty()
    with started("vtb", "sweep", model, "--vary", "p:x=1,2", "--jobs", 1, "--out", "out", stderr=theirs) as campaign:
        os.close(theirs)
        shown = ""
        while "[############            ] 1 of 2 runs" not in shown:
            shown += os.read(ours, 1000).decode()
        Path("hang-2").unlink()
        assert campaign.wait() == 0
    os.close(ours)
