"""Finding the orders in a reply that has prose too."""

import pytest

from warboard.agents.orders import RefusedOrderError
from warboard.configs.names import Names
from warboard.engine import load_ruleset
from warboard.engine.half.orders import HalfLanguage
from warboard.engine.notation.replies import orders_in
from warboard.families import language_of

ORDERS = ["move 3 infantry, 1 tank from Germany to Poland", "raid England from Germany"]
MOVE, RAID = ORDERS


def found(reply, game="aa-1939"):
    return [
        "REFUSED" if isinstance(order, RefusedOrderError) else str(order)
        for order in orders_in(language_of(load_ruleset(game)), reply)
    ]


@pytest.mark.parametrize(
    "reply",
    [
        f"{MOVE}; {RAID}",
        f"Poland is weak.\r\nMove quickly, I think.\r\n{MOVE}\r\n{RAID}\r\nFight hard!",
        f"I could:\n```\nbuy 1 tank\n```\nNo, rather:\n```text\n# the attack\n{MOVE}\n{RAID}\n```",
        f"```orders\n{MOVE}  # enough\n{RAID} (for the damage)",
        f"move 9 tanks from France to Italy is silly.\n**Orders:**\n1. {MOVE}.\n2) **{RAID}**",
        f"- `{MOVE}` - it is weak\n* {RAID} because we can",
        f"<think>\nmove 1 tank from Germany to France\n</think>{MOVE}\n{RAID}",
        f"Well. <orders>{MOVE}\n{RAID}</orders> Good luck.",
        f"Here are my orders: {MOVE}, then {RAID}.",
        f"Land is what counts. I will not buy 3 tanks. I'll {MOVE}. Then I will {RAID}.",
        f"My choice is `{MOVE}`, along with `{RAID}`.",
        'Sure:\n{"orders": [{"order": "move", "origin": "Germany", "destination": "Poland", '
        '"force": "3 inf, 1 tank"},\n{"order": "raid", "origin": "Germany", "destination": '
        '"England"}]} Done.',
    ],
)
def test_the_orders_are_found_and_the_prose_is_not(reply):
    assert found(reply) == ORDERS


@pytest.mark.parametrize(
    ("reply", "orders"),
    [
        ("Thinking.\nbuy 3 tnaks\nbuy 1 inf", ["REFUSED", "buy 1 infantry"]),
        ("move 3 inf to Poland\nretreat to Polnad", ["REFUSED", "retreat to Polnad"]),
        ("declare war on Japan\nlend 5 to uk", ["declare war on Japan", "lend 5 IPCs to Uk"]),
        ("Nothing to do.\nDone.", ["answer Done."]),
        (
            "move 1 inf from Karelia S.S.R. to Finland",
            ["move 1 infantry from Karelia S.S.R. to Finland"],
        ),
        (
            "```\nplace 1 inf in Karelia S.S.R.\nGermany, Poland\n```",
            ["place 1 infantry in Karelia S.S.R.", "answer Germany, Poland"],
        ),
        ('{"order": "buy", "force": ', ["REFUSED"]),
        ("Retreat to safety is never wise.\nAnswer the threat first.", []),
        ("Attack Poland with 3 inf.\nbuy a tnak", ["REFUSED", "REFUSED"]),
        ("", []),
    ],
)
def test_a_slip_is_refused_and_not_dropped(reply, orders):
    assert found(reply) == orders


def test_a_name_may_look_like_the_end_of_a_sentence_or_like_a_remark():
    places = Names("square", ["St. Lo", "Korea (North)", "Alsace - Lorraine", "Road to Rome"])
    for origin, end in (places[:2], places[2:]):
        order = f"move 1 army from {origin} to {end}"
        for reply in (order, f"So. I will {order}."):
            assert list(map(str, orders_in(HalfLanguage(places), reply))) == [order]


def test_wwii_half():
    reply = "I'll move 4 armies from a1 to b2 and raise an army at g7."
    assert found(reply, "wwii-half") == ["move 4 armies from a1 to b2", "raise an army on g7"]
    assert found("Pass\nRaise c3", "wwii-half") == ["pass", "raise an army on c3"]
