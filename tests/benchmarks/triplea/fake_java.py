"""Stands in for Java and Bridge.java. It passes every turn, unless FAKE_JAVA names a manner.

It notes its process id and each request in the folder that FAKE_NOTES names.
"""

import json
import os
import sys
import time
from pathlib import Path

MANNER = os.environ.get("FAKE_JAVA", "passes")
NOTES = Path(os.environ["FAKE_NOTES"])
COMPLAINTS = {
    "dies": "INFO: a warning\nerror: java.lang.OutOfMemoryError: Java heap space\n\tat somewhere",
    "cannot compile": "Bridge.java:1: error: package games does not exist\n1 error",
    "dies silently": "",
}
AXIS = ("Germans", "Japanese", "Italians")


def note(name, value):
    with (NOTES / name).open("a") as file:
        print(json.dumps(value), file=file)


def answer(lines, mover):
    if MANNER in COMPLAINTS:
        sys.exit(COMPLAINTS[MANNER])
    if MANNER == "dies as the axis" and mover in AXIS:
        sys.exit(3)
    if MANNER == "hangs":
        time.sleep(600)
    if MANNER == "babbles":
        lines.append(["T", "Atlantis", mover])
    if MANNER == "cheats":
        lines.append(["U", "1 Sea Zone", mover, "armour", "0", "-1"])
    if MANNER == "conquers":
        lines = [[*line[:2], mover] if line[0] == "T" else line for line in lines if line[0] != "U"]
    if MANNER == "bankrupts":
        lines = [["P", line[1], "0"] if line[0] == "P" else line for line in lines]
    if MANNER == "bankrupts" and mover == "Americans":
        lines.append(["H", "Chinese", "infantry"])
    cash = next(int(line[2]) for line in lines if line[:2] == ["P", mover])
    for line in [*lines, ["END", "1500", str(cash + 31)]]:
        print(*line, sep="\t")
    sys.stdout.flush()


def main():
    files = {name: Path(name).read_text() for name in ("hosts", sys.argv[-1])}
    note("starts", {"pid": os.getpid(), "arguments": sys.argv[1:], "home": os.getcwd(), **files})
    lines = []
    for text in sys.stdin:
        line = text.rstrip("\n").split("\t")
        if line[0] == "GO":
            note("turns", {"go": line[1:4], "unplaced": [each for each in lines if each[0] == "H"]})
            answer(lines, line[2])
            lines = []
        else:
            lines.append(line)


main()
