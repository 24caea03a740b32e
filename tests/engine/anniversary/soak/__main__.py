"""The soak's command. Exit status 1 means that it found a fault."""

import argparse
import json
import shlex
import sys
import time

from tests.engine.anniversary.soak.run import ENDLESS, LightSoak, Soak, SoakError, last_decisions
from tests.engine.variants import anniversary_variant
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
    played = parser.add_mutually_exclusive_group(required=True)
    played.add_argument("game", nargs="?")
    played.add_argument("--variants", type=positive, default=0, help="play so many random configs")
    parser.add_argument("--first", type=int, default=0, help="the number of the first variant")
    parser.add_argument("--decisions", type=positive, default=1_000_000, help="in all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--size", type=positive, default=64, help="games at a time")
    parser.add_argument("--sample", type=positive, default=500, help="decisions to a slow check")
    parser.add_argument("--last", type=positive, default=25, help="decisions shown with a fault")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--light", action="store_true", help="leave out the checker of the rules")
    parser.add_argument("--json", action="store_true")
    return parser


def _games(arguments):
    """Each game to play, and the words that name it on the command line."""
    settings = parse_settings(arguments.set)
    words = [word for setting in arguments.set for word in ("--set", setting)]
    if arguments.game:
        yield anniversary_rules(load_ruleset(arguments.game, **settings)), [arguments.game, *words]
    for number in range(arguments.first, arguments.first + arguments.variants):
        ruleset = load_ruleset(anniversary_variant(number), **settings)
        yield ruleset, ["--variants", "1", "--first", str(number), *words]


def _explain(ruleset, words, error, last):
    again = f"--seed {error.seed} --size 1 --decisions {max(error.decisions, 1)} --sample 1"
    print(error, file=sys.stderr)
    print(f"Again: {COMMAND} {shlex.join(words)} {again}", file=sys.stderr)
    print(*last_decisions(ruleset, error, last), sep="\n", file=sys.stderr)


def _combined(key, values):
    if key in ("longest_turn", "most_units", "bounds_checks"):
        return max(values)
    if isinstance(values[0], dict):
        return {name: sum(counts[name] for counts in values) for name in values[0]}
    return sum(values)


def _sum(reports):
    keys = (key for key in reports[0] if key != "game")
    totals = {key: _combined(key, [report[key] for report in reports]) for key in keys}
    return {"variants": len(reports)} | totals


def main(words=None):
    parser = _parser()
    arguments = parser.parse_args(words)
    kind = LightSoak if arguments.light else Soak
    began, reports, faults = time.process_time(), [], 0
    try:
        for ruleset, naming in _games(arguments):
            try:
                soak = kind(ruleset, arguments.size, arguments.seed, arguments.sample)
                soak.run(-(-arguments.decisions // max(arguments.variants, 1)))
            except SoakError as error:
                _explain(ruleset, naming, error, arguments.last)
                if arguments.game or error.problem == ENDLESS:  # its thread cannot be stopped
                    return 1
                faults += 1
            else:
                reports.append(soak.report())
                if arguments.variants:
                    print(f"{shlex.join(naming)}: no fault", file=sys.stderr)
    except InputError as error:
        parser.error(str(error))
    if faults:
        print(f"{faults} of {arguments.variants} variants have a fault", file=sys.stderr)
        return 1
    report = _sum(reports) if arguments.variants else reports[0]
    report["processor_seconds"] = round(time.process_time() - began, 1)
    if arguments.json:
        print(json.dumps(report))
    else:
        counts = report.pop("occurrences", {})
        print(*(f"{name}: {value}" for name, value in report.items()), sep="\n")
        if counts:
            print("seen:", ", ".join(f"{name} {count}" for name, count in counts.items() if count))
            print("never seen:", ", ".join(name for name, count in counts.items() if not count))
    return 0


if __name__ == "__main__":
    sys.exit(main())
