"""Learn a value of your own on a task, and let it choose among the turns of `expert`.

python examples/own_value.py [TASK] [--updates N] [--games N] [--budget B] [--out DIR]

Once it is trained, the result is an agent:

warboard suite --task sea expert:evaluator=examples/own_value.py:Judge,weights=runs/value/sea.pt

`Value` also suits `warboard train sea --method value --network examples/own_value.py:Value`.
"""

import argparse
from collections import deque
from pathlib import Path

import numpy as np
import torch
from torch import nn

from warboard.agents import load_agent
from warboard.benchmarks import run_tournament
from warboard.engine import Game, View, load_ruleset

GAMES, KEPT, STEPS, MINIBATCH = 128, 10, 24, 192  # an update plays GAMES, and learns from KEPT such
LAMBDA, LEARNING_RATE = 0.7, 3e-3
TEACHER = "expert:budget=25"  # quick, as a value needs many games more than it needs good ones
PRIOR = 0.5  # the weight of expert's log odds, to which the value learns to add its own
CANDIDATES, DICE = 4, 8  # with few dice, the luckiest candidate is often taken for the best


class Value(nn.Module):
    """The log odds that the mover wins. Regions pass messages to their neighbours."""

    observation = "graph"

    def __init__(self, ruleset, width=32, depth=2):
        super().__init__()
        self.embed = nn.Linear(len(ruleset.features.regions), width)
        self.context = nn.Linear(len(ruleset.features.globals), width)
        self.layers = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(depth))
        self.head = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, graph):
        # Most rows are closed regions, so bring the others to the front and drop the rest.
        exists, rows = graph["exists"].sort(descending=True, stable=True)
        most, games = exists.sum(1).max(), torch.arange(len(rows))[:, None]
        exists, rows = exists[:, :most, None], rows[:, :most]
        edges = graph["edges"][games, rows].gather(2, rows[:, None].expand(-1, most, -1)) / 4

        context = self.context(graph["globals"])
        nodes = (self.embed(4 * graph["regions"][games, rows]) + context[:, None]).relu()
        for layer in self.layers:
            nodes = nodes + layer(torch.cat([nodes, edges @ nodes], 2)).relu()
        return self.head(torch.cat([(nodes * exists).sum(1) / 16, context], 1))[:, 0]


def tensors(graph):
    return {key: torch.from_numpy(graph[key]) for key in ("regions", "globals", "edges", "exists")}


class Judge:
    """The evaluator: what `expert` asks about the positions that its turns lead to."""

    def __init__(self, ruleset, weights=None):
        self.value, self.expert = Value(ruleset), load_agent("expert", ruleset)
        if weights is not None:
            self.value.load_state_dict(torch.load(weights, weights_only=True))

    def prior(self, view):
        """For the mover. expert knows tactics, and the value learns what this task asks."""
        first = torch.from_numpy(self.expert.raw_chances(view)).float().logit(1e-3).numpy()
        return PRIOR * np.where(view.seats == 0, first, -first)

    @torch.no_grad()
    def win_chances(self, view):
        logits = self.value(tensors(view.graph)) + torch.from_numpy(self.prior(view))
        chances = logits.sigmoid().numpy()
        return np.where(view.seats == 0, chances, 1 - chances)  # the first side's


def play(ruleset, teacher, judge, seeds):
    """The observation and the prior at the start of each turn, and its mover's TD(λ) target."""
    games, turns = [Game(ruleset, seed) for seed in seeds], []
    while live := [number for number, game in enumerate(games) if not game.done]:
        view = View.of([games[number] for number in live])
        turns.append(
            (live, view.observations, judge.prior(view), view.seats, judge.win_chances(view))
        )
        for number, (turn,) in zip(live, teacher.candidates(view, count=1, dice=1), strict=True):
            games[number] = turn.positions[0]

    ahead, rows = np.array([(game.results[0] + 1) / 2 for game in games]), []
    for live, seen, priors, seats, chances in reversed(turns):
        rows.append((seen, priors, np.where(seats == 0, ahead[live], 1 - ahead[live])))
        ahead[live] = LAMBDA * ahead[live] + (1 - LAMBDA) * chances
    return [np.concatenate(column) for column in zip(*rows, strict=True)]


def train(ruleset, updates):
    torch.manual_seed(0)
    teacher, judge, kept = load_agent(TEACHER, ruleset), Judge(ruleset), deque(maxlen=KEPT)
    optimiser = torch.optim.AdamW(judge.value.parameters(), LEARNING_RATE, fused=True)
    for update in range(updates):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        kept.append(play(ruleset, teacher, judge, range(update * GAMES, (update + 1) * GAMES)))
        observations, priors, targets = map(np.concatenate, zip(*kept, strict=True))
        for rows in torch.randint(len(targets), (STEPS, MINIBATCH)).numpy():
            logits = judge.value(tensors(ruleset.features.graph(observations[rows])))
            logits = logits + torch.from_numpy(priors[rows])
            wanted = torch.from_numpy(targets[rows])
            optimiser.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(logits, wanted).backward()
            optimiser.step()
    return judge.value


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("task", nargs="?", default="sea")
    parser.add_argument("--updates", type=int, default=120)
    parser.add_argument("--games", type=int, default=1000, help="against expert, on unseen boards")
    parser.add_argument("--budget", type=int, help="of both players in those games")
    parser.add_argument("--out", type=Path, default=Path("runs/value"))
    options = parser.parse_args()

    torch.set_num_threads(1)  # the network is too small to gain from more
    options.out.mkdir(parents=True, exist_ok=True)
    weights = options.out / f"{options.task}.pt"
    torch.save(train(load_ruleset(options.task), options.updates).state_dict(), weights)
    ruleset = load_ruleset(options.task, split="test")
    expert = load_agent(f"expert:budget={options.budget}" if options.budget else "expert", ruleset)
    mine = expert.with_evaluator(Judge(ruleset, weights), CANDIDATES, DICE)
    results = run_tournament(ruleset, {"mine": mine, "expert": expert}, games=options.games)
    row = next(row for row in results["standings"] if row["agent"] == "mine")
    print("{:.1%} ({:.1%} to {:.1%}) against expert".format(row["score"], *row["score_interval"]))
