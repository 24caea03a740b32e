"""Orders as text and dicts: any are carried out in full, or refused with nothing changed."""

import json
import re
from functools import cache

from tests.fuzz.mutations import ODD_VALUES, mutated
from warboard.agents import TextAgent, load_agent
from warboard.agents.orders import RefusedOrderError, carry_out, orders_of, read_orders
from warboard.engine import Game, View, load_ruleset
from warboard.envs import Replay

GAMES = "aa-1939", "aa-1942", "fall-of-france", "wwii-half", "wwii-half-4p"
SCRAPS = [
    *("from", "to", "via", "in", "with", "all", "done", "nothing", "answer", "and", "0", "-1"),
    *("1.5", "16", "9" * 30, "٣", "²", ",", ";", "\n", "\r\n", "\t", "\0", "\ufeff", "\ud800"),
    *("[", "{", "}", '"', "```", "*", "İ", "\u017f", "\u212a", "%", "x" * 2000, "__import__('os')"),
]
DRESS = ["{}", "- {}.", "1. **{}** (why not)", "I will {}.", "`{}`  # note"]
WRAPPERS = ["{}", "Move fast.\n```\n{}\n```", "Orders:\n{}\nDone.", "<orders>{}</orders>"]


@cache
def played(name, seed):
    """The actions of a short random game."""
    game = Game(load_ruleset(name, max_rounds=30 if "half" in name else 3), seed)
    agent = load_agent("random", game.ruleset)
    while not game.done:
        game.step(agent.act(View.of(game))[0])
    return game.ruleset, Replay.of(game).actions


def some_position(random):
    """A game at some question, and the orders with which it went on."""
    seed = random.randrange(3)
    ruleset, actions = played(random.choice(GAMES), seed)
    game, start = Game(ruleset, seed), random.randrange(len(actions))
    for action in actions[:start]:
        game.step(action)
    return game, orders_of(game, actions[start : start + random.choice([1, 4, 12])])


def spoilt(text, random):
    words = re.findall(r"\w+|\W", text)
    for _ in range(random.choice([0, 1, 1, 2, 5])):
        at = random.randrange(len(words) + 1)
        new = random.choice([[], [random.choice(SCRAPS)], [random.choice(words or [""]).upper()]])
        words[at : at + random.choice([0, 1, 1, 3])] = new
    return "".join(words)


def any_order(game, random):
    """Well formed, and likely to be illegal for one of the rules' many reasons."""
    position = game.position()
    regions = position["regions"]
    held = [name for name in regions if position["turn"] in regions[name]["units"]]
    origin = end = random.choice(held or list(regions))
    for _ in range(random.randrange(4)):
        end = random.choice(regions[end]["borders"])
    kinds = [*regions[origin]["units"].get(position["turn"], ()), "tank"]
    force = random.choice(["all", f"{random.randint(1, 3)} {random.choice(kinds)}"])
    forms = ["move {} from {} to {}"] * 3 + ["land {} from {} in {}", "airlift {} from {} to {}"]
    forms += ["raid {2} from {1} with {0}", "place {} in {}", "buy {}", "end the phase"]
    return random.choice(forms).format(force, origin, end)


def orders(random, folder):
    game, sound = some_position(random)
    if hasattr(game.ruleset, "regions") and random.random() < 0.3:
        given = any_order(game, random)
    elif random.random() < 0.65:
        given = spoilt(random.choice(["; ", "\n"]).join(map(str, sound)), random)
    else:
        given = mutated([order.as_dict() for order in sound], random)
        given = random.choice([given, given, json.dumps(given), random.choice(ODD_VALUES)])
    before, key = game.clone(), game.key
    try:
        carry_out(game, given)
    except RefusedOrderError:
        assert (game.key, Replay.of(game).actions) == (key, Replay.of(before).actions)
        raise
    except ValueError as error:
        raise AssertionError("it was refused with another error") from error
    # In full: one at a time, and printed afresh, the orders lead to the same place.
    for form in (str, lambda order: json.loads(json.dumps(order.as_dict()))):
        again = before.clone()
        for order in read_orders(game, given):
            carry_out(again, form(order))
        assert Replay.of(again).actions == Replay.of(game).actions


def replies(random, folder):
    game, sound = some_position(random)
    lines = [random.choice(DRESS).format(order) for order in sound[: random.choice([1, 1, 3])]]
    reply = spoilt(random.choice(WRAPPERS).format("\n".join(lines)), random)
    prompts, key = [], game.key
    agent = TextAgent(lambda prompt: prompts.append(prompt) or reply, retries=1, characters=12_000)
    view = View.of(game)
    try:
        game.clone().step(agent.act(view)[0])
    except ValueError as error:
        raise AssertionError("a reply is put back, and raises nothing") from error
    assert game.key == key
    assert all(len(prompt) <= 12_000 for prompt in prompts)
    if agent.take_counts(int(view.ids[0]))["refusals"]:
        assert "YOUR LAST REPLY WAS REFUSED" in prompts[1]
        raise RefusedOrderError("it was put back")
