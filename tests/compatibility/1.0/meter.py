"""A wrapped program. It fails the run at any line that this release does not write."""

import sys

values: dict[str, float] = {}
total = 0.0
for line in sys.stdin:
    verb, *words = line.split()
    if verb == "set":
        values[words[0]] = float(words[1])
    elif verb == "start":
        print("set energy 0\nlog ready\ndone", flush=True)
    elif verb == "step":
        total += values["gain"] * values["power"] * float(words[1])
        print(f"set energy {total / 1000} kJ\ndone", flush=True)
    elif verb != "stop":
        print(f"error it does not know '{verb}'\ndone", flush=True)
