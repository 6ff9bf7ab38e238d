"""Models and shorthands for the tests of vtb sweep."""

from pathlib import Path

from harness import need_plugins, read_rows, run, write_model

PRODUCT = """
<signal.Constant name="a" value="1" unit="m"/><signal.Gain name="b" k="1" unit="m"/><Connector from="a:out" to="b:in"/>
<signal.Constant name="idle"/><Recorder select="b:out"/>
"""

# Each start leaves a line in `starts`. With a file `crash-X`, `hang-X` or `fail-X`, the run with that x does so.
TROUBLE = r"""#!/bin/sh
while read -r verb name value; do
    case $verb$name in
    setx) x=$value ;;
    set*) ;;
    stop) exit ;;
    start*)
        echo "$x" >>starts
        [ ! -e "crash-$x" ] || kill -SEGV $PPID
        [ ! -e "fail-$x" ] || echo "error it does not like $x"
        [ ! -e "hang-$x" ] || echo $$ >"hanging-$x"
        while [ -e "hang-$x" ]; do sleep 0.05; done
        printf 'set y %s\ndone\n' "$x" ;;
    *) echo done ;;
    esac
done
"""


def product_model(more=""):
    """Records a:value times b:k."""
    need_plugins("signal", "scenario")
    return write_model(PRODUCT + more)


def troubled_model():
    need_plugins("process")
    Path("trouble.sh").write_text(TROUBLE)
    return write_model(
        """<process.Stepped name="p" period="1 s" program="sh" file="trouble.sh" parameters="x note[text]" outputs="y"
        timeout="1 h"/>"""
    )


def starts():
    return Path("starts").read_text().split() if Path("starts").exists() else []


def sweep(*arguments, out="out", status=0):
    run("vtb", "sweep", *arguments, "--out", out, status=status)
    return read_rows(f"{out}/runs.csv")


def refusal(*arguments):
    """What it says as it refuses to start."""
    outcome = run("vtb", "sweep", *arguments, "--out", "refused", status=2)
    assert not Path("refused").exists()
    return outcome.stderr


def numbers(rows, column):
    return [float(row[column]) for row in rows]
