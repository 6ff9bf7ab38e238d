"""Limits of plugins that no test of theirs reaches, each exceeded under a memory cap."""

import os
import re
import resource
import signal
import socket
import subprocess
from pathlib import Path

from harness import BUILD, need_plugins, read_rows, run, started, write_model


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))


def capped(*arguments, **options):
    return run("vtb", *arguments, preexec_fn=cap, **options)


def last_row(body, record, stop="1 s"):
    capped("run", write_model(body, stop=stop), "--record", record, "--every", stop, "--out", "out.csv")
    return read_rows("out.csv")[-1]


def test_a_j1939_node_keeps_512_frames_of_long_messages():
    need_plugins("can", "scenario")
    Path("long.dbc").write_text(
        'BU_: A\nBO_ 2566844926 Long: 1785 A\n SG_ x : 0|8@1+ (1,0) [0|0] "" A\n'
        'BA_DEF_ BO_ "VFrameFormat" ENUM "StandardCAN","ExtendedCAN","reserved","J1939PG";\n'
        'BA_ "VFrameFormat" BO_ 2566844926 3;\n'
    )
    body = '<can.DbcNode name="a" file="long.dbc" node="A"/><can.Bus name="bus"/><can.Controller name="b"/>'
    body += '<Connector from="a:can" to="bus:nodes"/><Connector from="b:can" to="bus:nodes"/>'
    body += '<scenario.Action at="1 ms" call="a:transmit" value="Long"/>' * 5
    # Each takes an announcement and 255 frames, so two fit: the one that is sent at the start, and one of these.
    assert last_row(body, "a:dropped", stop="10 ms")["a:dropped"] == "4"


def test_a_serial_link_drops_packets_that_find_128_kib_waiting():
    need_plugins("ccsds", "serial", "scenario")
    Path("none.packets").write_text("<Packets/>")
    body = '<ccsds.Ground name="g" file="none.packets"/><ccsds.SerialLink name="l"/><serial.Uart name="u"/>'
    body += '<Connector from="g:packets" to="l:packets"/><Connector from="l:uart" to="u:uart"/>'
    body += f'<scenario.Action at="1 ms" call="g:sendBytes" value="{"55" * 996}"/>' * 140
    row = last_row(body, "l:dropped u:received u:data", stop="20 s")
    # With its marker, each has 1,000 bytes. The 133rd finds 132,000.
    assert (row["l:dropped"], row["u:received"]) == ("8", "132000")
    assert len(row["u:data"].split()) == 1024


def test_resets_that_fire_each_other_end_the_run():
    need_plugins("continuous")
    body = """<continuous.Equations period="10 ms" states="x=-0.5" equations="der(x) = 1">
        <continuous.Crossing when="x > 0" reset="x = -2"/><continuous.Crossing when="-1 > x" reset="x = 1"/>
        </continuous.Equations>"""
    assert "set each other off" in capped("run", write_model(body), status=3).stderr


def test_controls_that_undo_each_other_stop_with_a_warning():
    need_plugins("hydraulics")
    # The junction has the upper reservoir's 50 m while the drain is closed, and half of that while it is open.
    body = """<hydraulics.Network/><hydraulics.Junction name="j"/>
        <hydraulics.Reservoir name="upper" level="50 m"/><hydraulics.Reservoir name="lower" level="0 m"/>
        <hydraulics.Pipe name="feed" length="100 m" diameter="0.1 m"/>
        <hydraulics.Pipe name="drain" length="100 m" diameter="0.1 m"/>
        <Connector from="upper:port" to="feed:inlet"/><Connector from="feed:outlet" to="j:port"/>
        <Connector from="j:port" to="drain:inlet"/><Connector from="drain:outlet" to="lower:port"/>
        <hydraulics.Control link="drain" does="open" point="j" above="40 m"/>
        <hydraulics.Control link="drain" does="close" point="j" below="30 m"/>"""
    assert "controls keep switching drain" in capped("run", write_model(body)).stderr


def test_initial_values_cross_between_partitions_100_times():
    need_plugins("partitions", "fmi")
    # Each adds 1 to what it gets from the other.
    probe = f'<fmi.Fmu name="f" file="{BUILD}/tests/plugins/fmi/fmus/Probe.fmu" period="1 s" gain="1"/>'
    body = "".join(f'<partitions.Partition name="{name}">{probe}</partitions.Partition>' for name in "ab")
    body += '<Connector from="a/f:out" to="b/f:body.r[1]"/><Connector from="b/f:out" to="a/f:body.r[1]"/>'
    assert "still change" in capped("run", write_model(body), "--distributed", "--out", "out.csv").stderr
    assert read_rows("out.csv")[0]["a/f:out"] == "100"


def test_an_epoch_lies_between_1900_and_2190():
    need_plugins("spacecraft")
    for date, status in (("1899-12-31", 2), ("1900-01-01", 0), ("2190-12-31", 0), ("2191-01-01", 2)):
        orbit = f'<spacecraft.Orbit altitude="500 km" epoch="{date}"/>'
        model = write_model(f'<mechanics.World period="1 s" gravity="0 0 0">{orbit}</mechanics.World>')
        assert ("from 1900 to 2190" in capped("check", model, status=status).stderr) == (status == 2)


def test_entities_that_double_end_the_run_with_the_cause():
    need_plugins("entities")
    body = """<entities.World name="w" period="1 ms"><entities.Component name="P" columns="x:real"/>
        <entities.Type name="cell" components="P" initial="1"/><entities.System reads="P" do="create cell"/>
        </entities.World>"""
    assert "not enough memory" in capped("run", write_model(body), status=3).stderr


def test_signals_in_a_datagram_and_clips_of_a_look_are_counted():
    need_plugins("bridge", "entities")
    Path("a.glb").touch()
    names = [f"s{n}" for n in range(8001)]
    signals = f'<bridge.Signals listen="0" outputs="{" ".join(names)}"/>'
    assert "8000" in capped("check", write_model(signals), status=2).stderr
    look = f"""<entities.World><entities.Component name="P" columns="x:real"/>
        <entities.Look reads="P" x="P.x" file="a.glb" clips="{" ".join(names[:257])}"/></entities.World>"""
    assert "256" in capped("check", write_model(look), status=2).stderr


def test_a_system_structure_has_a_depth_and_a_size():
    need_plugins("fmi")
    flat = "".join(f'<System name="s{n}"/>' for n in range(100_001))
    for inside, limit in (
        ('<System name="s"><Elements>' * 101 + "</Elements></System>" * 101, "100"),
        (flat, "100000"),
    ):
        Path("big.ssd").write_text(
            '<SystemStructureDescription name="s" version="1.0"><System name="top">'
            f"<Elements>{inside}</Elements></System></SystemStructureDescription>"
        )
        assert re.search(rf"\b{limit}\b", capped("check", "big.ssd", status=2).stderr)


def test_reports_show_the_first_of_too_many_things():
    need_plugins("signal", "scenario", "results")
    body = "".join(f'<signal.Constant name="c{n}" value="{n}"/>' for n in range(120))
    body += "".join(f'<Node name="n{n}"><signal.Gain name="g"/></Node>' for n in range(50))
    body += "".join(f'<scenario.Action at="{n} ms" label="mark{n}." set="c0:value" value="1"/>' for n in range(1, 121))
    capped("run", write_model(body), "--record", "c*:out", "--out", "out.csv", "--report", "report.html")
    page = Path("report.html").read_text()
    assert "20 more recorded values are not plotted" in page
    assert "the first 80 of 290 nodes" in page
    assert len(set(re.findall(r"mark\d+\.", page))) == 100
    assert page.count("<svg") <= 40
    capped("compare", "out.csv", "out.csv", "--report", "compared.html")
    assert "The first 30 signals are plotted" in Path("compared.html").read_text()


def test_a_job_array_has_at_most_1000_tasks():
    need_plugins("sweep", "signal")
    Path("bin").mkdir()
    for name, script in (("sbatch", 'printf "%s\\n" "$@" >asked; echo 7'), ("squeue", "")):
        Path("bin", name).write_text(f"#!/bin/sh\n{script}\n")
        Path("bin", name).chmod(0o755)
    arguments = [write_model('<signal.Constant name="c"/>'), "--vary", "c:value=1..2500", "--slurm", "--batch=1"]
    arguments += ["--out", "out"]
    capped("sweep", *arguments, status=3, env={**os.environ, "PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}"})
    assert "--array=0-833" in Path("asked").read_text().split()  # three runs in each


def said_until(model, is_over):
    """What a run says, which is interrupted once `is_over` has returned true for a line of that."""
    with started("vtb", "run", model, stderr=subprocess.PIPE, preexec_fn=cap) as process:
        said = ""
        for line in process.stderr:
            said += line
            if is_over(line):
                process.send_signal(signal.SIGINT)
                break
        return said + process.stderr.read()


def test_a_bridge_drops_a_peer_that_takes_nothing():
    need_plugins("bridge")
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        body = f"""<bridge.SpaceWire name="b" connect="127.0.0.1:{deaf.getsockname()[1]}"/><Pacing/>
            <spacewire.Source name="s" address="FE" size="99999" directRate="1 Gbit/s" count="500"/>
            <Connector from="s:spw" to="b:spw"/>"""
        assert "takes nothing" in said_until(write_model(body, stop="60 s"), lambda line: "takes nothing" in line)


def test_a_bridge_counts_what_a_flood_brings_beyond_its_queue():
    need_plugins("bridge")
    body = '<bridge.Serial name="b" listen="0"/><serial.Uart name="u"/><Connector from="u:uart" to="b:uart"/><Pacing/>'

    def flood(line):
        port = re.search(r"listens at 127.0.0.1:(\d+)", line)
        if port:
            with socket.create_connection(("127.0.0.1", int(port[1]))) as peer:
                for _ in range(1200):
                    peer.sendall(bytes(1 << 20))
        return port

    said = said_until(write_model(body, stop="200 s"), flood)
    assert int(re.search(r"in all it has dropped (\d+)", said)[1]) > 1100 << 20
