"""The Anniversary games in words."""

from collections.abc import Callable, Mapping

from warboard.configs.names import Names
from warboard.engine import Game
from warboard.engine.anniversary.data.catalogue import catalogue
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.anniversary.words import goals
from warboard.engine.anniversary.words.plain import force_name, money, power_name, unit_name
from warboard.engine.core.state import Ending
from warboard.engine.ruleset import Ruleset
from warboard.envs.drawing import counters, pictures, standings
from warboard.envs.drawing.scene import Position
from warboard.web.guides import briefing
from warboard.web.guides.base import Card

_SIDES = "axis", "allies"


class AnniversaryGuide:
    def __init__(self, ruleset: Ruleset) -> None:
        config, regions = ruleset.config, Names("region", anniversary_rules(ruleset).regions)
        self._powers = anniversary_rules(ruleset).powers
        self._limit, self._cities = config["max_rounds"], config.get("victory_cities")
        self._scenario, self.goal_places = "goal" in config, goals.goal_places(ruleset)
        self.title = ruleset.name.replace("aa-", "Anniversary ")
        self.goal = goals.goal_text(ruleset)
        self.goal += " Those places are edged in gold." if self.goal_places else ""
        powers = pictures.painter_of(ruleset).colours
        members = (", ".join(power_name(p) for p in powers if self.side_of(p) == s) for s in _SIDES)
        self.rules, self.key = briefing.rules(config, *members), briefing.KEY
        self.marks, self.marks_at = ("move", "battle", "capture", "place"), (0, -14)
        self.units = {
            kind: {
                "name": unit_name(kind),
                "plural": unit_name(kind, 2),
                "code": "" if kind == "factory" else counters.code(kind),
                "note": briefing.unit_note(kind, config),
                **figures._asdict(),
                "room": 0 if kind == "factory" else figures.room,  # it is not built by a factory
            }
            for kind, figures in catalogue(ruleset).items()
        }
        self.partial_answers = {*regions, *self.units}
        self._spelt_out = {kind: unit_name(kind) for kind in self.units}
        self._spelt_out |= {power: power_name(power) for power in powers}

    def name(self, power: str) -> str:
        return power_name(power)

    def force(self, units: Mapping[str, int]) -> str:
        return force_name(units)

    def plain(self, text: str) -> str:
        """The engine's sentences are plain already, and only an answer is an id."""
        return self._spelt_out.get(text, text)

    def side_of(self, power: str) -> str:
        return self._powers.side(power)

    def card(self, position: Position, power: str) -> Card:
        facts = position["powers"][power]
        enemies = ", ".join(map(power_name, facts["at_war"]))
        details = [
            f"Cash: {money(facts['cash'])}. Territory value: {money(facts['income'])}",
            f"Victory cities: {facts['cities']}",
            f"At war with {enemies}" if enemies else "At peace",
            *(line[0].upper() + line[1:] for line in standings.holdings(facts)),
        ]
        figures = {
            "Territory value": facts["income"],
            "Units": facts["units"],
            "Victory cities": facts["cities"],
        }
        return Card(
            f"{money(facts['cash'])}, +{facts['income']}, ★{facts['cities']}", details, figures
        )

    def score(self, game: Game, position: Position) -> str:
        if self._scenario:
            return goals.goal_score(game)
        return f"Cities that count: {_by_side(position, _cities_that_count)}"

    def why_over(self, game: Game) -> str:
        if self._scenario:
            return f"The goal after round {game.round}. {goals.goal_score(game)}."
        position = game.position()
        cities = _by_side(position, _cities_that_count)
        if game.ending == Ending.RULES:
            return f"After round {game.round}, one side held {self._cities} cities: {cities}."
        if game.ending == Ending.TRUNCATED:
            return f"The game reached its limit of {self._limit} rounds, and has no tiebreak."
        why = f"At the limit of {self._limit} rounds, the side with more cities wins: {cities}."
        if len({_total(position, side, _cities_that_count) for side in _SIDES}) == 1:
            why += f" Then income decides: {_by_side(position, lambda power: power['income'])}."
        return why


def _cities_that_count(power: Position) -> int:
    return power["cities"] if power["at_war"] else 0  # V-WIN-2


def _total(position: Position, side: str, figure: Callable[[Position], int]) -> int:
    return sum(figure(power) for power in position["powers"].values() if power["side"] == side)


def _by_side(position: Position, figure: Callable[[Position], int]) -> str:
    return ", ".join(f"{side.title()} {_total(position, side, figure)}" for side in _SIDES)
