"""The commands and samples of the README and the docs, run as they are written."""

import os
import re
import subprocess
import urllib.request
from pathlib import Path

from harness import BUILD, MODELS, SOURCE, need_flagship, need_plugins, run, shell, started

README = (SOURCE / "README.md").read_text()
PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def enter_checkout():
    """Makes the working folder look like a checkout that is built."""
    Path("build").mkdir()
    for name in ("bin", "lib", "share"):
        Path("build", name).symlink_to(BUILD / name)
    Path("models").symlink_to(MODELS)


def follow(session):
    """Runs each "$ command", and holds what it prints against the lines below, in which "..." is any text."""
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.M)
    status = 0
    for index, (command, shown) in enumerate(steps):
        outcome = shell(f"set +e; exec 2>&1; (exit {status}); {command}", status=None)
        status = outcome.returncode
        pattern = ".*".join(map(re.escape, shown.strip().split("...")))
        assert re.fullmatch(pattern, outcome.stdout.strip(), re.S), f"{command}\n{outcome.stdout}"
        assert status == 0 or steps[index + 1][0] == "echo $?", f"{command} exits with {status}"


def test_the_tutorial_goes_as_it_is_written():
    need_plugins("signal", "scenario", "results", "sweep")
    page = (SOURCE / "docs/tutorial.md").read_text()
    for name, content in re.findall(r"this as `(\S+)`:\n\n```xml\n(.*?)```", page, re.S):
        Path(name).write_text(content)
    assert str(1 - 0.99**100)[:12] in page
    sessions = blocks(page, "console")
    assert len(sessions) == 5
    for session in sessions:
        follow(session)
    assert all(Path(name).stat().st_size for name in ("biased.html", "biases/report.html", "biases/junit.xml"))


def test_the_commands_of_the_readme_work():
    need_plugins("fmi", "qemu", "mechanics", "results", "sweep")
    enter_checkout()
    shell(next(block for block in blocks(README, "sh") if block.startswith("export PATH")))
    assert all(Path(name).stat().st_size for name in ("what-if.html", "robot.html", "gains/runs.csv"))
    Path("room.xml").write_text(blocks(README, "xml")[0])
    assert "1 of 1 checks passed" in run("vtb", "run", "room.xml").stderr


def without_building():
    """The scripts, on a checkout that is built already: they find nothing to install or to build."""
    enter_checkout()
    Path("scripts").mkdir()
    Path("scripts/run").write_bytes((SOURCE / "scripts/run").read_bytes())
    Path("scripts/run").chmod(0o755)
    Path("scripts/common.sh").write_text(
        (SOURCE / "scripts/common.sh").read_text() + "install_packages() { :; }\nconfigure() { :; }\nbuild() { :; }\n"
    )


def test_the_first_command_of_the_readme_flies_the_flagship():
    need_flagship()
    without_building()
    first = blocks(README, "sh")[0].splitlines()[0]
    assert "report in build/results/spacecraft.html" in shell(first).stderr
    assert "<html" in Path("build/results/spacecraft.html").read_text()


def test_the_readme_serves_the_water_lab():
    need_plugins("live", "vr", "hydraulics", "catalog")
    without_building()
    words = next(block for block in blocks(README, "sh") if "--serve" in block).replace(":8080", ":0").split()
    with started(*words, stderr=subprocess.PIPE) as process:
        address = next(found[1] for line in process.stderr if (found := re.search(r"serving at (\S+)", line)))
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
            assert b"<canvas" in page.read()


def test_the_commands_for_snapshots_work():
    need_plugins("fmi")
    enter_checkout()
    said = shell(blocks((SOURCE / "docs/snapshots.md").read_text(), "sh")[0]).stderr
    hashes = re.findall(r"hash (\w+)", said)
    assert hashes[1] == hashes[2] != hashes[3]


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    text = prose_of(page)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in re.findall(r"^#+ (.*)", text, re.M)}


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)", prose_of(page)):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            assert not anchor or anchor in anchors_of(target), f"{page.name}: {file}#{anchor}"
        assert page.name == "README.md" or f"docs/{page.name}" in README


def test_every_example_command_and_option_is_on_its_page():
    examples = (SOURCE / "docs/examples.md").read_text()
    assert [model.stem for model in MODELS.glob("*.xml") if f"`{model.stem}`" not in examples] == []
    manual = "".join(page.read_text() for page in PAGES)
    os.environ.pop("VTB_PLUGIN_PATH", None)
    commands = re.findall(r"^  ([a-z][a-z-]+) ", run("vtb", "--help").stdout, re.M)
    assert {"run", "check", "classes"} <= set(commands)
    for command in commands:
        assert f"vtb {command}" in (SOURCE / "docs/command-line.md").read_text()
        if command not in ("gui", "fmu-host"):  # they need a display, and an owner
            options = set(re.findall(r"--[a-z][a-z-]+", run("vtb", command, "--help").stdout))
            assert [option for option in options if not re.search(option + r"\b", manual)] == [], command


def test_every_benchmark_has_its_figure():
    page = (SOURCE / "docs/performance.md").read_text()
    sources = "".join(file.read_text() for file in (SOURCE / "bench").glob("*_cases.cpp"))
    names = set(re.findall(r'"([a-z][\w/-]*)",\s+"(?:ns|us|ms|s|B|MiB)",', sources))
    names |= set(re.findall(r'within\("(.*?)"', sources))
    assert len(names) > 25
    assert [name for name in sorted(names) if f"`{name}`" not in page] == []
