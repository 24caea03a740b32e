"""Agents that play the Anniversary games in whole orders."""

from warboard.agents.orders.agent import OrderAgent
from warboard.engine.anniversary.orders.base import Order, carry_out
from warboard.engine.anniversary.orders.decisions import (
    AnswerDeal,
    Declare,
    Done,
    Fight,
    OfferDeal,
    Retreat,
)
from warboard.engine.anniversary.orders.dialogue import RefusedOrderError
from warboard.engine.anniversary.orders.economy import (
    Buy,
    Chart,
    Lend,
    Mend,
    Place,
    Repair,
    Research,
)
from warboard.engine.anniversary.orders.landings import Land
from warboard.engine.anniversary.orders.moves import Airlift, Barrage, Move, Raid
from warboard.engine.anniversary.orders.situation import Odds, Region, Situation

__all__ = [
    "Airlift",
    "AnswerDeal",
    "Barrage",
    "Buy",
    "Chart",
    "Declare",
    "Done",
    "Fight",
    "Land",
    "Lend",
    "Mend",
    "Move",
    "Odds",
    "OfferDeal",
    "Order",
    "OrderAgent",
    "Place",
    "Raid",
    "RefusedOrderError",
    "Region",
    "Repair",
    "Research",
    "Retreat",
    "Situation",
    "carry_out",
]
