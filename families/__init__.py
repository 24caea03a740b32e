"""The one table of what the layers above the engine have for each family of games.

A family is a set of rules, and the `rules` key of a game's config. Each entry is the import path
of a piece, which `pkgutil.resolve_name` loads when it is first needed. The table lies apart from
`envs`, as importing that loads Gymnasium and PettingZoo.
"""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import NamedTuple

from warboard.engine.notation.language import Language
from warboard.engine.notation.player import Briefer
from warboard.engine.ruleset import Ruleset


class Family(NamedTuple):
    # By name, what makes each shipped agent. See `agents/registry.py`.
    agents: Mapping[str, str]
    networks: Mapping[str, str]  # by `kind`, the policy networks that are made for this game
    trained: str  # the package that holds the shipped policies
    value: str  # its `ValueModel`, which plays a learned value
    value_recipe: str  # its `Recipe`, which trains one
    language: str  # makes its `Language`, which reads, prints and carries out orders
    briefer: str  # makes its `Briefer`, for play in text
    painter: str  # makes its `Painter`
    measures: str  # what pages call each measure of the statistics
    guide: str  # makes the pages' `Guide`, which words the game
    desk: str  # makes the play page's `Desk`, which puts its questions
    workload: str  # what `warboard bench` times in this family alone


FAMILIES = {
    "wwii-half": Family(
        agents={
            "random": "warboard.agents.base:RandomAgent",
            "greedy": "warboard.agents.half.greedy:GreedyAgent",
            "search": "warboard.agents.half.search:SearchAgent",
            "trained": "warboard.agents.networks.saved_policy:shipped_agent",
            "expert": "warboard.agents.networks.value:expert_agent",
        },
        networks={"squares": "warboard.agents.half.policy.network:SquaresNetwork"},
        trained="warboard.agents.half.policy",
        value="warboard.agents.half.expert.agent:Model",
        value_recipe="warboard.agents.half.expert.recipe:HalfRecipe",
        language="warboard.engine.half.orders:language",
        briefer="warboard.engine.half.briefing:briefer",
        painter="warboard.envs.drawing.chessboard:build",
        measures="warboard.envs.drawing.names:HALF_MEASURES",
        guide="warboard.web.guides.half:HalfGuide",
        desk="warboard.web.desks.half:HalfDesk",
        workload="warboard.benchmarks.speed.ours:search_workload",
    ),
    "anniversary": Family(
        agents={
            "random": "warboard.agents.base:RandomAgent",
            "greedy": "warboard.agents.anniversary.bots:GreedyAgent",
            "general": "warboard.agents.anniversary.bots:GeneralAgent",
            "search": "warboard.agents.anniversary.search.agent:SearchAgent",
            "expert": "warboard.agents.networks.value:expert_agent",
            "trained": "warboard.agents.networks.saved_policy:shipped_agent",
        },
        networks={"map": "warboard.agents.anniversary.policy.network:MapNetwork"},
        trained="warboard.agents.anniversary.policy",
        value="warboard.agents.anniversary.expert.agent:Model",
        value_recipe="warboard.agents.anniversary.expert.learning.recipe:AnniversaryRecipe",
        language="warboard.engine.anniversary.orders.language:language",
        briefer="warboard.engine.anniversary.briefing.briefer:briefer",
        painter="warboard.envs.drawing.world:build",
        measures="warboard.envs.drawing.names:ANNIVERSARY_MEASURES",
        guide="warboard.web.guides.anniversary:AnniversaryGuide",
        desk="warboard.web.desks.anniversary:AnniversaryDesk",
        workload="warboard.benchmarks.speed.ours:odds_workload",
    ),
}


def family_of(ruleset: Ruleset) -> Family:
    return FAMILIES[ruleset.family]


def language_of(ruleset: Ruleset) -> Language:
    language: Language = resolve_name(family_of(ruleset).language)(ruleset)
    return language


def briefer_of(ruleset: Ruleset) -> Briefer:
    briefer: Briefer = resolve_name(family_of(ruleset).briefer)(ruleset)
    return briefer
