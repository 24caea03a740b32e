"""Potential fields that draw units towards fronts too far off for the value to see.

A field is highest at the prizes, and falls by 1 for each step of a march. A prize is a territory
that is worth much, and that the value doubts that the mover's side will hold.
"""

import math

from warboard.agents.anniversary.assessment.distances import flow
from warboard.agents.anniversary.expert.plan.record import (
    EMPTY_TRANSPORTS,
    FLIERS,
    TROOPS,
    WARSHIPS,
    Plan,
)
from warboard.agents.anniversary.expert.value.board import onward, powers_of
from warboard.agents.anniversary.movement.ferries import TROOPS as CARGO
from warboard.engine.anniversary.relations import near
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import OWNERS, Power
from warboard.engine.compile.casts import real, wide
from warboard.engine.compile.program import rule
from warboard.engine.compile.sets import Regions, each, empty, has, only

_NONE = -25.0


@rule
def _prize_worth(t: Tables, p: Plan, prize: int) -> float:
    """With a share of the land behind it. It falls as the side outnumbers the enemy there."""
    b, side, style = p.board, wide(p.side), p.style
    around = onward(b, side, only(prize)) | only(prize)
    around |= onward(b, side, around)
    behind, own, enemy = 0.0, 0.0, real(style.sentries)
    for region in each(around):
        if has(b.held[1 - side], region):
            behind += b.worth[region] * (region != prize)
            enemy += style.recruits * b.output[region]
        for power in each(b.powers[region]):
            troops = b.stacks[region * OWNERS + power].guard.worth
            own += (
                troops
                * has(powers_of(side), power)
                * (1 if power == p.power else style.allied_troops)
            )
            enemy += troops * has(powers_of(1 - side), power)
    shortage = min(2 * enemy / (enemy + own), 1.0)
    worth = b.worth[prize] + style.prize_output * b.output[prize] + style.hinterland * behind
    return worth * shortage**style.saturation


@rule
def _place_prizes(t: Tables, s: State, p: Plan) -> Regions:
    b, field, style = p.board, p.pulls[TROOPS], p.style
    prizes = (s.hostile | p.claims | b.held[1 - p.side]) & ~s.friendly
    if p.power == Power.CHINA:  # B-CHN-6
        prizes &= s.hostile
    for prize in each(prizes):
        doubt = max(1 - style.prize_doubt * (1 - p.spots[prize].ownership), 0.05)
        open_to_attack = 1.0 if has(s.hostile | p.claims, prize) else real(style.at_peace)
        field[prize] = style.worth_steps * math.log(
            _prize_worth(t, p, prize) * doubt * open_to_attack
        )
    for own in each(s.friendly & b.contested):
        need = style.rescue * _prize_worth(t, p, own) * (1 - p.spots[own].ownership) / 2
        if need > 1:
            field[own] = style.worth_steps * math.log(need)
            prizes |= only(own)
    return prizes


@rule
def _draw_troops(t: Tables, s: State, p: Plan, prizes: Regions) -> None:
    """At sea, the field is that of cargo."""
    field, style, sea = p.pulls[TROOPS], p.style, s.open_sea & t.sea
    land = prizes | s.friendly | s.land[p.power]
    flow(t, s, field, prizes, land, 1.0, False)
    for zone in each(sea):
        for shore in each(t.borders[zone] & land):
            defence = p.spots[shore].defence
            garrison = (defence.hits + defence.air_hits) * (not has(p.claims, shore))
            toll = style.aboard + style.worth_steps * math.log(1 + garrison / style.beach_garrison)
            field[zone] = max(field[zone], field[shore] - toll)
    flow(t, s, field, sea, sea, real(style.voyage), False)
    for shore in each(s.friendly & near(t, sea) if p.power != Power.CHINA else empty()):
        wait = style.embark + style.straggler * (not has(p.sites, shore))
        overland = field[shore]
        for zone in each(t.borders[shore] & sea):
            field[shore] = max(field[shore], field[zone] - wait)
        if field[shore] > overland + 1:
            p.ports |= only(shore) & p.sites
    flow(t, s, field, p.sites, s.friendly & t.everywhere, 1.0, False)


@rule
def _draw_transports(t: Tables, s: State, p: Plan) -> None:
    """To the troops that would gain most by a voyage."""
    field, troops, sea = p.pulls[EMPTY_TRANSPORTS], p.pulls[TROOPS], s.open_sea & t.sea
    zones = empty()
    for port in each((p.origins | p.sites) & ~t.sea):
        waiting = p.board.output[port] / 2 * has(p.sites, port)
        for kind in each(p.spots[port].ending_kinds & CARGO):
            waiting += p.spots[port].ending[kind]
        for zone in each(t.borders[port] & sea):
            gain = min((troops[zone] - troops[port]) / max(p.style.embark, 0.01), 1.0)
            if gain * waiting >= 1:
                lure = p.style.worth_steps * math.log(min(gain * waiting, real(p.style.full_loads)))
                field[zone] = max(field[zone], lure)
                zones |= only(zone)
    flow(t, s, field, zones, sea, 1.0, False)


@rule
def find(t: Tables, s: State, p: Plan) -> None:
    p.pulls[:], p.ports = _NONE, empty()
    prizes = _place_prizes(t, s, p)
    _draw_troops(t, s, p, prizes)
    _draw_transports(t, s, p)
    for prize in each(prizes):
        p.pulls[FLIERS, prize] = p.pulls[TROOPS, prize]
    flow(t, s, p.pulls[FLIERS], prizes, ~t.closed, real(p.style.flight), True)
    for region in range(t.region_count):
        p.pulls[WARSHIPS, region] = p.style.warships * p.pulls[TROOPS, region]
        p.pulls[TROOPS, region] *= p.style.troops
        p.pulls[FLIERS, region] *= p.style.aircraft
        p.pulls[EMPTY_TRANSPORTS, region] *= p.style.transports
    for row in range(len(p.baseline)):
        p.baseline[row] = _NONE
        for spot in each(near(t, p.sites) & t.sea if row >= WARSHIPS else p.sites & t.everywhere):
            p.baseline[row] = max(p.baseline[row], p.pulls[row, spot])
