"""Packs a finished build as a wheel: the Python package, with the headless vtb inside it."""

import argparse
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

METADATA = """\
Metadata-Version: 2.1
Name: vtb
Version: {version}
Summary: The Virtual Testbed: co-simulation on one clock
License: Apache-2.0, and GPL-2.0-or-later for the library that QEMU loads
Requires-Dist: numpy
"""
WHEEL = """\
Wheel-Version: 1.0
Generator: vtb
Root-Is-Purelib: false
Tag: {python}-{python}-{platform}
"""


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def make_wheel(build: Path, destination: Path, cmake: str, scratch: Path) -> None:
    content = scratch / "content"
    runtime = content / "vtb/_runtime"
    output_of(cmake, "--install", build, "--strip", "--component", "python", "--prefix", scratch)
    shutil.copytree(scratch / "lib/python3/dist-packages", content)
    for component in ("runtime", "sumo"):
        output_of(cmake, "--install", build, "--strip", "--component", component, "--prefix", runtime)

    version = output_of(runtime / "bin/vtb", "--version").split()[1]
    info = content / f"vtb-{version}.dist-info"
    info.mkdir()
    shutil.copy(runtime / "share/doc/vtb/LICENSE", info)
    (info / "METADATA").write_text(METADATA.format(version=version))
    (info / "entry_points.txt").write_text("[console_scripts]\nvtb = vtb.__main__:main\n")
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    (info / "WHEEL").write_text(WHEEL.format(python=python, platform=sysconfig.get_platform().replace("-", "_")))
    destination.mkdir(parents=True, exist_ok=True)
    print(output_of(sys.executable, "-m", "wheel", "pack", content, "--dest-dir", destination), end="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("destination", type=Path)
    parser.add_argument("--cmake", default="cmake")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        make_wheel(arguments.build, arguments.destination, arguments.cmake, Path(scratch))


if __name__ == "__main__":
    main()
