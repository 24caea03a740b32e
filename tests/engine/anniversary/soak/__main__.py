"""The soak's command. Exit status 1 means that it found a fault."""

import argparse
import json
import shlex
import sys
import time

from tests.engine.anniversary.soak.run import Soak, SoakError, last_decisions
from warboard.configs.errors import InputError
from warboard.configs.settings import parse_settings
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.ruleset import load_ruleset

COMMAND = "python -m tests.engine.anniversary.soak"


def positive(text):
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def _parser():
    parser = argparse.ArgumentParser(COMMAND)
    parser.add_argument("game")
    parser.add_argument("--decisions", type=positive, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--size", type=positive, default=64, help="games at a time")
    parser.add_argument("--sample", type=positive, default=500, help="decisions to a slow check")
    parser.add_argument("--last", type=positive, default=25, help="decisions shown with a fault")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--json", action="store_true")
    return parser


def _explain(arguments, ruleset, error):
    settings = [word for setting in arguments.set for word in ("--set", setting)]
    again = f"--seed {error.seed} --size 1 --decisions {max(error.decisions, 1)} --sample 1"
    print(error, file=sys.stderr)
    print(f"Again: {COMMAND} {shlex.join([arguments.game, *settings])} {again}", file=sys.stderr)
    print(*last_decisions(ruleset, error, arguments.last), sep="\n", file=sys.stderr)


def main(words=None):
    parser = _parser()
    arguments = parser.parse_args(words)
    try:
        ruleset = anniversary_rules(load_ruleset(arguments.game, **parse_settings(arguments.set)))
        soak = Soak(ruleset, arguments.size, arguments.seed, arguments.sample)
        began = time.process_time()
        soak.run(arguments.decisions)
    except InputError as error:
        parser.error(str(error))
    except SoakError as error:
        _explain(arguments, ruleset, error)
        return 1
    report = soak.report() | {"processor_seconds": round(time.process_time() - began, 1)}
    if arguments.json:
        print(json.dumps(report))
    else:
        counts = report.pop("occurrences")
        print(*(f"{name}: {value}" for name, value in report.items()), sep="\n")
        print("seen:", ", ".join(f"{name} {count}" for name, count in counts.items() if count))
        print("never seen:", ", ".join(name for name, count in counts.items() if not count))
    return 0


if __name__ == "__main__":
    sys.exit(main())
