"""Runs one loader's cases for a time, and prints the first of each kind of fault."""

import argparse
import faulthandler
import itertools
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from tests.fuzz.cases import LOADERS, run_case

parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
parser.add_argument("loader", choices=LOADERS)
parser.add_argument("--seconds", type=float, default=600, help="of CPU; 0 runs one case")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--first", type=int, default=0, help="the number of the first case")
parser.add_argument("--patience", type=float, default=300, help="CPU seconds that make a hang")
options = parser.parse_args()

# Compiled code cannot be interrupted, so a hang or a crash ends the process with a traceback.
faulthandler.enable()
faulthandler.register(signal.SIGPROF, chain=True)

counts, faults, started = Counter(), Counter(), time.process_time()
with tempfile.TemporaryDirectory(prefix="fuzz-") as name:
    folder = Path(name)
    print(f"If this dies, {folder / 'case'} has the number of the case.", flush=True)
    for number in itertools.count(options.first):
        (folder / "case").write_text(f"{number}\n")
        signal.setitimer(signal.ITIMER_PROF, options.patience)
        try:
            counts[run_case(options.loader, options.seed, number, folder)] += 1
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            kind = type(error), place.filename, place.lineno
            faults[kind] += 1
            if faults[kind] == 1:
                print(f"\nFault with --seed {options.seed} --first {number} --seconds 0:")
                print(traceback.format_exc(limit=-6), flush=True)
        if time.process_time() - started >= options.seconds:
            break
print(
    f"{options.loader}: {counts.total() + faults.total()} cases, {counts[True]} accepted, "
    f"{counts[False]} refused, {faults.total()} faults, in {time.process_time():.0f} s of CPU"
)
sys.exit(bool(faults))
