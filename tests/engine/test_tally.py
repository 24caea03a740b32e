"""A game's ledger agrees with its positions and its events."""

from collections import Counter

import numpy as np
import pytest

from tests.engine.test_events import overflowing
from warboard.agents import load_agent
from warboard.benchmarks.stats.replaying import Replayer
from warboard.benchmarks.tournament.store import GameRow
from warboard.engine import Game, InputError, View
from warboard.engine.play.ledger import BY_KIND, Measure
from warboard.engine.tally import Tallier
from warboard.envs.replays import Replay


def prices(game):
    costs = game.ruleset.tables["cost"][0] if "regions" in game.position() else [1]
    return dict(zip(Tallier(game.ruleset).headings.kinds, map(int, costs), strict=True))


def stock(game):
    """Each power's cities and the worth of its forces, from the position alone."""
    position, price, found = game.position(), prices(game), Counter()
    for power, facts in position.get("powers", {}).items():
        found[power, Measure.CITIES] = facts["cities"]
    for region in position.get("regions", {}).values():
        for power, force in region["units"].items():
            found[power, Measure.FORCES] += sum(price[kind] * n for kind, n in force.items())
    forces = position.get("forces", {})
    for (player, own), capital in zip(
        forces.items(), Tallier(game.ruleset).headings.capitals, strict=False
    ):
        found[player, Measure.FORCES] = sum(own.values())
        holder = next((other for other in forces if capital in forces[other]), player)
        found[holder, Measure.CITIES] += bool(forces[holder])
    return found


def watch(game, agent):
    """Plays on. By round, power and measure, what the positions and the events show."""
    agent, price, seen = load_agent(agent, game.ruleset), prices(game), Counter()
    number = told = game.round
    while not game.done:
        game.step(agent.act(View.of(game))[0])
        for event in game.log:
            told = event.amount if event.kind == "turn" else told
            worth = sum(price[kind] * n for kind, n in event.units.items())
            if event.kind == "damaged":
                worth -= sum(price[f"{kind}_damaged"] * n for kind, n in event.units.items())
            measure = {
                "income": (Measure.INCOME, event.amount),
                "attackers": (Measure.ATTACKS, 1),
                **dict.fromkeys(["bought", "recruited"], (Measure.BOUGHT, worth)),
                **dict.fromkeys(["lost", "damaged"], (Measure.LOST, worth)),
            }.get(event.kind)
            if "army" in price and event.kind in ("raised", "declined"):
                measure = Measure.INCOME, 1
                seen[told, event.power, Measure.BOUGHT] += worth
            if measure:
                seen[told, event.power, measure[0]] += measure[1]
            for roll in event.rolls:
                seen[told, event.power, Measure.HITS] += roll.value <= (roll.needed or 0)
        if game.round != number or game.done:
            seen.update({(number, *key): value for key, value in stock(game).items()})
            number = told = game.round
    return seen


def check(game, agent):
    seen, replay = watch(game, agent), Replay.of(game)
    tallier = Tallier(game.ruleset, replay.position)
    ledger, results = tallier.tally(game.seed, replay.actions)
    assert (results == game.results).all()
    assert len(ledger) == game.round
    both = tallier.tally_all([game.seed] * 2, [np.array(replay.actions)] * 2)
    assert both.rounds.tolist() == [game.round] * 2
    assert (both.ledgers[:, : game.round] == ledger).all()
    assert (both.results == results).all()
    measures = [*{measure for _, _, measure in seen}]
    assert len(measures) == 7
    for (row, place, column), value in np.ndenumerate(ledger[:, :, measures]):
        if power := tallier.headings.powers[place]:
            assert value == seen[row + 1, power, measures[column]], (row, power, measures[column])
    return ledger


@pytest.mark.parametrize(
    ("name", "rounds"), [("wwii-half", 200), ("wwii-half-4p", 200), ("aa-1939", 5), ("aa-1942", 3)]
)
def test_the_ledger_agrees_with_the_positions_and_the_events(name, rounds):
    game = Game(name, 2, max_rounds=rounds)
    ledger = check(game, "greedy")
    total = ledger.sum((0, 1))
    assert total[Measure.DESTROYED] == total[Measure.LOST]  # `greedy` strands no aircraft
    assert abs(total[Measure.HITS] - total[Measure.EXPECTED]) < 3 * total[Measure.VARIANCE] ** 0.5
    worth = np.array([*prices(game).values()])
    assert total[BY_KIND:][: len(worth)] @ worth == total[Measure.BOUGHT]


def test_a_step_that_overflows_its_log_is_counted_in_full():
    game = overflowing(0)
    while not game.position()["france_fallen"]:
        game.step("done" if game.position()["phase"] == "combat_move" else "fight")
    assert "overflow" in [event.kind for event in game.log]
    watch(game, "random")
    replay, seen = Replay.of(game), watch_again(game)
    tallier = Tallier(game.ruleset, replay.position)
    france = tallier.tally(0, replay.actions).ledger[0, tallier.headings.powers.index("france")]
    before = stock(Game(game.ruleset, position=replay.position))["france", Measure.FORCES]
    assert france[Measure.LOST] == seen["lost"] == before - seen["seized"]
    assert france[Measure.CAPITAL_FALLS] == 1
    actions = np.array(replay.actions)
    assert tallier.tally_all([0], [actions]).rounds.tolist() == [0]
    row = GameRow(
        1, 0, 0, ["a", "b"], 1 + int(game.results[0] < 0), "rules", 1, None, None, actions
    )
    ((_, ledger),) = Replayer(tallier, 1).replay([row])
    assert (ledger == tallier.tally(0, actions).ledger).all()


def watch_again(game):
    """The worth of what France lost, and of what others took over from it."""
    replay, price, worth = Replay.of(game), prices(game), Counter()
    game = Game(game.ruleset, game.seed, position=replay.position)
    for action in replay.actions:
        game.step(action)
        for event in game.log:
            if (event.other if event.kind == "seized" else event.power) == "france":
                for kind, count in event.units.items():
                    left = price[f"{kind}_damaged"] if event.kind == "damaged" else 0
                    worth[event.kind.replace("damaged", "lost")] += count * (price[kind] - left)
    return worth


def test_an_invasions_odds_are_those_of_the_unseen_cards():
    """H-9, H-10."""
    forces = {"player_0": {"d4": 1}, "player_1": {"d5": 1}}
    position = {"forces": forces, "unseen": {"2": 3, "A": 1}}
    for seed in range(8):
        game = Game("wwii-half", seed, position=position)
        game.step("d4")
        game.step("d5")
        ledger = Tallier(game.ruleset, position).tally(seed, Replay.of(game).actions).ledger
        assert ledger[0, 0, Measure.EXPECTED] == 0.75
        assert ledger[0, 0, Measure.HITS] == (game.results[0] > 0)


@pytest.mark.parametrize("name", ["wwii-half", "aa-1941"])
def test_actions_that_are_no_whole_game_are_refused(name):
    game = Game(name, max_rounds=1)
    watch(game, "random")
    tallier, actions = Tallier(game.ruleset), list(Replay.of(game).actions)
    for spoilt, message in [
        (actions[:-1], "end before the game does"),
        ([*actions, 0], f"action {len(actions) + 1} is illegal"),
        ([9999, *actions], "action 1 is illegal"),
    ]:
        with pytest.raises(InputError, match=message):
            tallier.tally(0, spoilt)
