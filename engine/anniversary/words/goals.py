"""What wins a game, and how near the sides are to it, in words."""

from collections.abc import Iterator

from warboard.engine.anniversary import goals, victory
from warboard.engine.anniversary.data.records import settled
from warboard.engine.anniversary.data.vocabulary import KIND_NAMES
from warboard.engine.anniversary.ruleset import anniversary_rules
from warboard.engine.anniversary.state import State, Tables
from warboard.engine.anniversary.terms import ALLIES, AXIS
from warboard.engine.anniversary.words.plain import force_name, listing, money
from warboard.engine.anniversary.words.wording import piece
from warboard.engine.compile.sets import each
from warboard.engine.game import Game
from warboard.engine.ruleset import Ruleset


def goal_places(ruleset: Ruleset) -> list[str]:
    """The territories and sea zones of a scenario's goal."""
    rules = anniversary_rules(ruleset)
    return rules._board.listed(rules._tables.goal | rules._tables.goal_zones)


def goal_text(ruleset: Ruleset) -> str:
    t = anniversary_rules(ruleset)._tables
    if not t.goal_side:
        ranking = "the most cities wins, and if they are equal the higher income"  # V-WIN-3
        then = ranking if t.tiebreak else "the game stops without a result"
        return (
            f"Hold {t.victory_cities} victory cities with your side at the end of a round. "
            f"After round {t.max_rounds}, {then}."
        )
    when = f"round {t.max_rounds}" if t.goal_at_limit else f"a round, by round {t.max_rounds}"
    sentences = [
        f"The {_side(t.goal_side)} must {listing(_demands(t, goal_places(ruleset)))} at the end "
        f"of {when}. The {_side(goals.opponents(t))} must prevent it."
    ]
    if t.goal_preserve.any():
        sentences.append("The goal fails if any round ends without the force to keep.")
    if t.goal_zones:
        sentences.append("A side holds a sea zone where only it has a surface warship.")
    if t.goal_counts_material:
        sentences.append("Material is the cost of all units and factories, and money.")
    return " ".join(sentences)


def _demands(t: Tables, places: list[str]) -> Iterator[str]:
    if t.goal_needed:
        some = "" if t.goal_needed == len(places) else f"{t.goal_needed} of "
        yield f"hold {some}{listing(places) if places else 'the cities'}"  # which a task draws
    if t.goal_destroy:
        kinds = listing(piece(kind, 2) for kind in each(t.goal_destroy))
        yield f"have destroyed all enemy {'units' if t.goal_destroy == t.in_use else kinds}"
    if t.goal_preserve.any():
        kept = zip(KIND_NAMES, t.goal_preserve.tolist(), strict=True)
        yield f"keep {force_name({kind: count for kind, count in kept if count})}"
    if t.goal_counts_material and t.goal_lead > 0:
        yield f"lead in material by {money(t.goal_lead)}"
    elif t.goal_counts_material:
        yield f"be no more than {money(-t.goal_lead)} behind in material"


def goal_score(game: Game) -> str:
    """Such as "Axis: 1 of 4 needed", or "Cities that count: Axis 6, Allies 12"."""
    t, s = anniversary_rules(game.ruleset)._tables, settled(game._state)
    if t.goal_side:
        return f"{_side(t.goal_side)}: {', '.join(_scores(t, s))}"
    axis, allies = victory.cities_of(t, s, AXIS), victory.cities_of(t, s, ALLIES)
    return f"Cities that count: Axis {axis}, Allies {allies}"


def _scores(t: Tables, s: State) -> Iterator[str]:
    if t.goal_needed:
        yield f"{goals.places_held(t, s)} of {t.goal_needed} needed"
    if t.goal_destroy:
        yield f"{goals.on_board(t, s, goals.opponents(t), t.goal_destroy)} left to destroy"
    for kind in t.goal_preserve.nonzero()[0].tolist():
        count = goals.on_board(t, s, t.goal_side, 1 << kind)
        yield f"{count} {piece(kind, count)} ({t.goal_preserve[kind]} to keep)"
    if t.goal_counts_material:
        lead = goals.material(t, s, t.goal_side) - goals.material(t, s, goals.opponents(t))
        yield f"material {lead:+} ({t.goal_lead:+} needed)"


def _side(powers: int) -> str:
    return "Axis" if powers == AXIS else "Allies"
