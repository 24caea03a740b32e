"""Whole orders, and agents that play the Anniversary games by them."""

from warboard.agents.orders.agent import OrderAgent
from warboard.engine.anniversary.orders.decisions import (
    AnswerDeal,
    Declare,
    Done,
    Fight,
    OfferDeal,
    Retreat,
)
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
from warboard.engine.notation.order import Answer, Order, RefusedOrderError
from warboard.envs.orders import carry_out, order_schema, orders_of, read_orders

__all__ = [
    "Airlift",
    "Answer",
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
    "order_schema",
    "orders_of",
    "read_orders",
]
