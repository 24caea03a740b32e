"""Prints the share of the positions that an agent solves."""

import argparse
from collections import defaultdict

from tests.agents.anniversary.tactics.judge import agent_chance
from tests.agents.anniversary.tactics.problems import problems
from warboard.configs.errors import InputError


def _share(verdicts):
    return f"{sum(verdicts):3} of {len(verdicts):<3} {sum(verdicts) / len(verdicts):4.0%}"


def report(spec, held_out, seeds):
    """The lines to print. Of the held-out positions they tell nothing but the share."""
    kinds, failures = defaultdict(list), []
    for problem in problems(held_out):
        for seed in range(seeds):
            found = agent_chance(problem, spec, seed)
            kinds[problem.kind].append(found >= problem.needs)
            if found < problem.needs:
                where = f"{problem.kind}.{problem.name}, seed {seed}"
                failures.append(f"failed {where}: {found:.0%}, and it needs {problem.needs:.0%}")
    everything = [verdict for verdicts in kinds.values() for verdict in verdicts]
    if held_out:
        return [f"held out {_share(everything)}"]
    rows = kinds | {"all": everything}
    return [f"{kind:16}{_share(verdicts)}" for kind, verdicts in rows.items()] + failures


def main(arguments=None):
    parser = argparse.ArgumentParser("python -m tests.agents.anniversary.tactics")
    parser.add_argument("agent", help="such as expert:budget=4000, or a checkpoint's folder")
    parser.add_argument("--held-out", action="store_true", help="the third not to tune on")
    parser.add_argument("--seeds", type=int, default=1, help="tries at each position")
    given = parser.parse_args(arguments)
    if given.seeds < 1:
        parser.error("--seeds must be at least 1")
    try:
        print(*report(given.agent, given.held_out, given.seeds), sep="\n")
    except InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
