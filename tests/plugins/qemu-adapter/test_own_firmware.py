"""Firmware that is built outside the tree, as docs/qemu.md says, and put on the bench of docs/bench.md."""

import re
from pathlib import Path

from harness import SOURCE, need_plugins, need_programs, run, shell

PAGE = (SOURCE / "docs/qemu.md").read_text()


def save_files_of(page):
    for name, content in re.findall(r"this as `(\S+)`:\n\n```\w+\n(.*?)```", page, re.S):
        Path(name).write_text(content)


def save_the_samples():
    """Returns the commands that build and run them."""
    need_plugins("qemu", "can", "scenario")
    need_programs("gcc-arm-none-eabi", "arm-none-eabi-gcc")
    need_programs("qemu-system-arm", "qemu-system-arm")
    save_files_of(PAGE)
    return re.search(r"```sh\n(bsp=.*?)```", PAGE, re.S)[1]


def test_the_sample_receives_and_sends_on_can():
    said = shell(save_the_samples()).stderr
    # Every 0.2 s; it changes at 0.5 s.
    assert re.findall(r"(\d+) tenths", said) == 3 * ["210"] + 2 * ["350"]
    assert "1 of 1 checks passed" in said
    run("vtb", "run", "fan.xml", "--set", "obc:powered=false", status=1)


def test_the_command_builds_for_the_other_board():
    commands = re.sub(r"(?m)^board=.*", re.search(r"say `(board=.*?)`", PAGE)[1], save_the_samples())
    Path("fan.c").write_text(
        '#include "board.h"\nint main(void) { uartOpen(0, 9600); print("%d\\n", 6 * 7); SLEEP_UNTIL(0); }'
    )
    Path("fan.xml").write_text(
        '<Model format="1" stop="0.1 s"><qemu.Obc board="mps2-an385" firmware="fan.elf"/></Model>'
    )
    assert re.search(r": 42$", shell(commands).stderr, re.M)


def test_the_sample_runs_behind_a_bridge_and_is_replayed():
    need_plugins("bridge")
    shell(save_the_samples())
    page = (SOURCE / "docs/bench.md").read_text()
    save_files_of(page)
    said = shell(re.search(r"```sh\n(vtb run bench.xml.*?)```", page, re.S)[1]).stderr
    live, replayed = re.findall(r"hash (\w+); 1 of 1 checks passed", said)
    assert live == replayed
