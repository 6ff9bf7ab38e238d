"""Runs what was built or installed as a machine without the checkout would."""

import os
import shlex
from pathlib import Path

from harness import BUILD, SOURCE, need, run

FLIGHT = "12 of 12 checks passed"


def away_from_checkout(script, overlaid=()):
    """The checkout and its build are empty folders for the script, and what it writes to `overlaid` is thrown away."""
    namespace = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    need(run(*namespace, "true", status=None).returncode == 0, "mount namespaces")
    lines = [f"mount -t tmpfs none {shlex.quote(str(folder))}" for folder in (BUILD, SOURCE)]
    if overlaid:
        Path("layers").mkdir(exist_ok=True)
        lines.append("mount -t tmpfs none layers")
    for number, folder in enumerate(overlaid):
        upper, work = f"$PWD/layers/upper{number}", f"$PWD/layers/work{number}"
        lines.append(f'mkdir "{upper}" "{work}"')
        lines.append(f'mount -t overlay none -o "lowerdir={folder},upperdir={upper},workdir={work}" {folder}')
    lines.append(f"test ! -e {shlex.quote(str(SOURCE / 'models'))}")
    environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": os.getcwd(), "LANG": "C.UTF-8"}
    return run(*namespace, "bash", "-euo", "pipefail", "-c", "\n".join([*lines, script]), env=environment)


def git_url():
    """Of a repository with the sources as they are, committed or not."""
    git = ["git", "--git-dir", Path("origin.git").resolve()]
    run(*git, "init", "--bare", "--initial-branch=main")
    git += [
        "--work-tree",
        SOURCE,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
        "-c",
        "commit.gpgsign=false",
    ]
    run(*git, "add", "--all", cwd=SOURCE)
    run(*git, "commit", "--message=Sources", cwd=SOURCE)
    return Path("origin.git").resolve().as_uri()
