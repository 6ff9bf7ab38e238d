import math
import re
import statistics
import xml.etree.ElementTree as xml
from pathlib import Path

import pytest
from campaigns import numbers, product_model, refusal, sweep

from harness import MODELS, need_flagship, need_plugins, read_rows, run, write_model


def test_several_lists_make_a_grid():
    rows = sweep(product_model(), "--vary", "a:value=1,2,3", "--vary", "b:k=10,-20")
    assert list(rows[0])[:6] == ["run", "status", "hash", "a:value", "b:k", "b:out"]
    assert [(row["run"], row["status"], row["a:value"], row["b:k"], row["b:out"]) for row in rows] == [
        (str(run), "completed", str(a), str(k), str(a * k))
        for run, (a, k) in enumerate((a, k) for a in (1, 2, 3) for k in (10, -20))
    ]


def test_ranges_and_units():
    model = product_model()
    for number, (values, expected) in enumerate(
        {
            "1..4": [1, 2, 3, 4],
            "0..0.3..0.1": [0, 0.1, 0.2, 0.3],
            "-0.3 .. 0.1 .. 0.1": [-0.3, -0.2, -0.1, 0, 0.1],
            "3..1": [3, 2, 1],
            "0..1..0.4 km": [0, 400, 800],
            "1 m..2 m..50 cm": [1, 1.5, 2],
            "linspace(0, 1, 5)": [0, 0.25, 0.5, 0.75, 1],
            "geomspace(1,1000,4) km": [1e3, 1e4, 1e5, 1e6],
            "1, 2 km": [1000, 2000],
            "5 m,2 km,7 m": [5, 2000, 7],
        }.items()
    ):
        rows = sweep(model, "--vary", f"a:value={values}", out=f"out{number}")
        assert numbers(rows, "a:value") == numbers(rows, "b:out") == expected, values


def triangular(x):
    return x * x / 4 if x < 1 else 1 - (4 - x) ** 2 / 12


SHARE_BELOW = {
    "uniform(2,5)": lambda x: (x - 2) / 3,
    "uniform(2 m, 0.005 km)": lambda x: (x - 2) / 3,
    "normal(3,0.5)": statistics.NormalDist(3, 0.5).cdf,
    "normal(0,1,0,100)": lambda x: 2 * statistics.NormalDist().cdf(x) - 1,
    "loguniform(1,100)": lambda x: math.log10(x) / 2,
    "triangular(0,1,4)": triangular,
}


def test_a_latin_hypercube_has_one_sample_in_each_stratum():
    model = product_model()
    for number, (values, share_below) in enumerate(SHARE_BELOW.items()):
        varied = ["--vary", f"a:value={values}", "--vary", "b:k=uniform(0,1)"]
        rows = sweep(model, *varied, "--samples", 50, "--sampling", "lhs", out=f"out{number}")
        shares = [share_below(x) for x in numbers(rows, "a:value")]
        assert sorted(int(50 * share) for share in shares) == list(range(50)), values
        assert sorted(int(50 * k) for k in numbers(rows, "b:k")) == list(range(50))
        assert abs(statistics.correlation(shares, numbers(rows, "b:k"))) < 3.3 / math.sqrt(50)


def test_random_samples_follow_their_distribution_and_the_seed():
    arguments = [product_model(), "--vary", "a:value=normal(3,0.5)", "--vary", "b:k=choice(1,2)", "--samples", 400]
    rows = sweep(*arguments)
    shares = sorted(statistics.NormalDist(3, 0.5).cdf(x) for x in numbers(rows, "a:value"))
    distance = max(max(share - i / 400, (i + 1) / 400 - share) for i, share in enumerate(shares))
    assert 1 / 400 < distance < 1.95 / math.sqrt(400)  # Kolmogorov and Smirnov's bound at 0.1 %
    assert abs(numbers(rows, "b:k").count(1) - 200) < 33
    assert rows == sweep(*arguments, "--jobs", 1, out="again")
    assert rows[0]["a:value"] != sweep(*arguments, "--seed", 7, out="other")[0]["a:value"]


def test_whole_numbers_are_drawn_evenly_and_the_seed_can_be_varied():
    rows = sweep(product_model(), "--vary", ":seed=uniform(1,4)", "--samples", 8, "--sampling", "lhs")
    assert sorted(row[":seed"] for row in rows) == sorted(row["seed"] for row in rows) == list("11223344")


def test_each_run_has_its_own_seed_and_repeats_alone():
    need_plugins("signal")
    arguments = [write_model('<signal.Noise name="n" period="100 ms"/>'), "--vary", "n:sigma=1,2", "--samples", 3]
    rows = sweep(*arguments)
    assert len({row["seed"] for row in rows}) == len({row["n:out"] for row in rows}) == 6
    alone = run("vtb", "sweep", *arguments, "--out", "out", "--run", 4)
    assert f"hash {rows[4]['hash']}" in alone.stderr
    assert read_rows("out/runs/4/results.csv")[-1]["n:out"] == rows[4]["n:out"]
    assert Path("out/runs/4/report.html").exists()
    by_hand = run("vtb", "run", "model.xml", "--seed", rows[4]["seed"], "--set", "n:sigma=2")
    assert f"hash {rows[4]['hash']}" in by_hand.stderr
    assert "from 0 to 5" in refusal(*arguments, "--run", 6)


def test_cases_come_from_csv_as_spreadsheets_save_it():
    model = product_model()
    for number, content in enumerate(
        [
            b"a:value,b:k\n1500,2\n250 cm,\n",
            "Exported at 10:30\r\n\r\nName;a:value [km];b:k;\r\nf\u00fcnf;1,5;2;\r\n;;;\r\nb;0,0025;;\r\n".encode(
                "cp1252"
            ),
            '# cases\n"a:value"\t"b:k"\n"1,500.0"\t2\n2.5\t1\n'.encode("utf-16"),
        ]
    ):
        Path("cases.csv").write_bytes(content)
        rows = sweep(model, "--cases", "cases.csv", "--vary", "idle:value=0,1", out=f"out{number}")
        assert numbers(rows, "b:out") == [3000, 3000, 2.5, 2.5]
        assert numbers(rows, "b:k") == [2, 2, 1, 1]
    Path("cases.csv").write_text("b:k\n4\n5\n")
    assert numbers(sweep(model, "--cases", "cases.csv"), "b:out") == [4, 5]


def test_cases_keep_their_names_and_a_total_is_no_case():
    model = product_model('<scenario.Check name="small" always="{b:out} &lt; 5"/>')
    Path("cases.csv").write_text("id,Name,a:value[cm],b:k,note\nA1,calm,100,2,x\nA2,=<storm>,300,4,y\n,Total,400,6,\n")
    said = run("vtb", "sweep", model, "--cases", "cases.csv", "--samples", 2, "--out", "out", status=1).stderr
    assert "cases.csv:4: warning: the row 'Total' is left out" in said
    rows = read_rows("out/runs.csv")
    assert [(row["case"], row["b:out"]) for row in rows] == [("A1 calm", "2")] * 2 + [("A2 =<storm>", "12")] * 2
    assert xml.parse("out/junit.xml").find("*/testcase").get("name") == "run 0: A1 calm, a:value=100 cm, b:k=2"
    assert "A2 =&lt;storm&gt;" in Path("out/report.html").read_text()


def test_each_point_of_a_grid_has_its_own_latin_hypercube():
    varied = ["--vary", "a:value=1,2,3", "--vary", "b:k=uniform(0,5)"]
    draws = numbers(sweep(product_model(), *varied, "--samples", 5, "--sampling", "lhs"), "b:k")
    assert len(set(draws)) == 15
    assert [sorted(map(int, draws[first : first + 5])) for first in (0, 5, 10)] == [[0, 1, 2, 3, 4]] * 3


def test_instants_before_the_snapshot_are_refused_and_durations_are_not():
    model = product_model(
        """<scenario.Fault name="f" port="b:in" kind="offset" value="2" start="0.8"/>
        <scenario.Action name="act" at="0.6" set="idle:value" value="1"/>"""
    )
    run("vtb", "run", model, "--until", "0.4", "--set", "f:start=0.3", "--save", "s.snapshot")
    Path("cases.csv").write_text("act:at\n0.5\n0.1\n")
    for arguments in (
        "--vary act:at=0.2,0.5",
        "--vary f:start=500,100ms",
        "--vary act:at=uniform(0,0.5) --samples 20",
        "--cases cases.csv",
        "--set act:at=0.1 --samples 1",
    ):
        assert "before the snapshot's time, 0.4 s" in refusal(model, "--from", "s.snapshot", *arguments.split())
    varied = ["--vary", "act:at=0.4,never", "--vary", "act:delay=0.1", "--set", "f:start=0.3"]
    assert numbers(sweep(model, "--from", "s.snapshot", *varied, "--record", "idle:out"), "idle:out") == [1, 0]


def test_the_time_of_a_fault_can_be_varied():
    fault = """<scenario.Fault name="f" port="sum:in" kind="offset" value="2"/>
        <signal.Integrator name="sum" period="10 ms"/>"""
    rows = sweep(product_model(fault), "--vary", "f:start=250,500 ms", "--record", "sum:out")
    assert numbers(rows, "f:start") == [0.25, 0.5]
    assert numbers(rows, "sum:out") == pytest.approx([1.5, 1], abs=1e-12)


def test_vectors_are_varied_whole_or_by_component():
    need_plugins("mechanics")
    model = write_model(
        '<mechanics.World name="w" period="1 s" gravity="1 2 3"/><Recorder select="w:gravity" every="1"/>'
    )
    rows = sweep(model, "--vary", "w:gravity.x=-5,6 km/s2", "--vary", "w:gravity.z=7")
    assert [[row[f"w:gravity.{axis}"] for axis in ("x (last)", "y", "z (last)")] for row in rows] == [
        ["-5000", "2", "7"],
        ["6000", "2", "7"],
    ]
    assert numbers(sweep(model, "--vary", "w:gravity=[4,5,6],7 8 9", out="whole"), "w:gravity.y") == [5, 8]

    run("vtb", "run", model, "--until", 0, "--save", "s.snapshot")
    assert "the other components too" in refusal(model, "--from", "s.snapshot", "--vary", "w:gravity.x=1,2")


def test_runs_start_from_a_shared_snapshot():
    model = product_model('<signal.Integrator name="sum" period="10 ms" in="1"/><Recorder select="sum:out"/>')
    run("vtb", "run", model, "--until", "0.4", "--set", "sum:in=10", "--save", "early.snapshot")
    arguments = [model, "--from", "early.snapshot", "--vary", "sum:in=0,5"]
    rows = sweep(*arguments)
    assert numbers(rows, "sum:out") == pytest.approx([4, 7], abs=1e-12)
    assert f"hash {rows[1]['hash']}" in run("vtb", "sweep", *arguments, "--out", "out", "--run", 1).stderr
    assert read_rows("out/runs/1/results.csv")[0]["time"] == "0.4"
    assert "sum:initial is fixed" in refusal(model, "--from", "early.snapshot", "--vary", "sum:initial=0,5")
    assert "was saved at 0.4 s" in refusal(*arguments, "--until", "0.2")
    product_model('<signal.Integrator name="sum" period="20 ms"/>')
    assert "early.snapshot: " in refusal(*arguments)


def test_the_flagship_goes_on_from_a_snapshot_as_from_its_start():
    need_flagship()
    craft = MODELS / "spacecraft.xml"
    run("vtb", "run", craft, "--until", 10, "--save", "booted.snapshot")
    rows = sweep(craft, "--from", "booted.snapshot", "--until", 13, "--vary", "cut:at=11,12", "--vary", ":seed=1")
    assert rows[0]["hash"] != rows[1]["hash"]
    assert f"hash {rows[1]['hash']}" in run("vtb", "run", craft, "--until", 13, "--set", "cut:at=12").stderr


def test_mistakes_are_refused_before_anything_starts():
    model = product_model('<signal.Noise name="n" period="1 s"/>')
    Path("typo.csv").write_text("a:value,b:kk\n1,2\n")
    Path("word.csv").write_text("a:value,b:k\n1,2\n3,four\n")
    Path("dot.csv").write_text("a:value,b.k\n1,2\n")
    for arguments, words in {
        "--vary idel:value=1,2": "did you mean 'idle'",
        "--vary a:valeu=1,2": "did you mean 'value'",
        "--vary a:value=1 --set b:kk=1": "did you mean 'k'",
        "--vary a:value=1 --record b:otu": "did you mean 'out'",
        "--vary b:out=1,2": "only parameters and inputs",
        "--vary b:in=1,2": "is connected",
        "--vary a:value=1,2,x": "--vary a:value: 'x'",
        "--vary a:value=1,2kg": "kg",
        "--vary a:value=1,,2": "a value is missing",
        "--vary a:value=1 --vary a:value=2": "varied twice",
        "--vary a:value=0..1..0": "step that is not 0",
        "--vary a:value=0.1..0.5": "give the step too",
        "--vary a:value=0..1..100mm": "read as from 0 mm to 1 mm in steps of 100 mm",
        "--vary b:k=normal(10,5%) --samples 2": "the mean '10' needs one too",
        "--vary a:value=normal(0.5,100mm) --samples 2": "the mean '0.5' needs one too",
        "--vary a:value=100mm,200,300mm": "'200' has no unit",
        "--vary a:value=1,000": "'000' has leading zeros.*1000",
        "--vary a:value=0,5..1,5": "write decimal points",
        "--vary a:value=0,05mm": "'05mm' has leading zeros",
        "--vary a:value=uniform(0,1)": "needs --samples",
        "--vary a:value=unifrom(0,1) --samples 2": "did you mean 'uniform'",
        "--vary a:value=uniform(1,0) --samples 2": "LOW below HIGH",
        "--vary n:sigma=normal(0,1) --samples 20": "as drawn for run",
        "--vary a:value=1..1e5 --vary b:k=1..1e5": "the limit is",
        "--samples 0": "--samples: '0'",
        "--samples 2 --jobs many": "--jobs: 'many'",
        "--samples 2 --keep xls": "--keep: 'xls'",
        "--cases typo.csv": "typo.csv:1: .*did you mean 'k'",
        "--cases word.csv": "word.csv:3: b:k: 'four'",
        "--cases dot.csv": "dot.csv:1: 'b.k' names no member",
        "": "nothing is varied",
    }.items():
        message = refusal(model, *arguments.split())
        assert words in message or re.search(words, message), arguments
    for values in ["0,5, 1,5", "0,5 ,1,5", "normal(2,5, 0,3)", "choice(0,5, 1,5)"]:
        assert "write decimal points" in refusal(model, "--vary", f"a:value={values}", "--samples", "3"), values


def test_an_element_of_an_array_is_varied():
    need_plugins("signal")
    model = write_model('<signal.Lookup1D name="t" x="0 2" y="10 20" in="1"/><Recorder select="t:out"/>')
    assert numbers(sweep(model, "--vary", "t:y[1]=30,50"), "t:out") == [20, 30]
    Path("cases.csv").write_text("t:y[0],t:y[1]\n2,4\n6,\n")
    assert numbers(sweep(model, "--cases", "cases.csv", out="cases"), "t:out") == [3, 13]
    assert "t:y has only 2 numbers" in refusal(model, "--vary", "t:y[2]=1")


def test_too_many_values_are_refused_as_that():
    for values in ("0..1e13", "linspace(0,1,1e13)"):
        assert "1e+13 values, far more than a campaign has runs" in refusal(product_model(), "--vary", f"b:k={values}")


def test_other_spellings_of_several_values_work_or_get_a_hint():
    model = product_model()
    assert numbers(sweep(model, "--vary", "b:k=linspace (1, 3, 3)"), "b:k") == [1, 2, 3]
    for values in ("1;2;3", "1 2 3", "1:3", "[1,2,3]"):
        assert "write several values as 1,2,3 or 1..3" in refusal(model, "--vary", f"b:k={values}")
