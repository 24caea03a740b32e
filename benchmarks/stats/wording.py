"""The statistics in words, for both the page and the terminal."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from warboard.benchmarks.stats.differences import FEWEST_GAMES
from warboard.benchmarks.stats.matchups import LESS_IS_BETTER, MATERIAL
from warboard.benchmarks.tournament.wording import percent
from warboard.engine.anniversary.words.plain import unit_name

Stats = Mapping[str, Any]
Row = Mapping[str, Any]

_MOST_MATCHUPS = 6  # with more, `told` chooses among them
_SLIGHT = 0.2  # of the largest lead in material
_REASONS = {
    "income": "had more {income}: {own} a round, against {other}.",
    "unspent": "turned more of its {income} into {units}: {own}, against {other}.",
    "lost": "came off better in battle: it lost {own} {worth} a round, against {other}.",
    "cities": "held more {cities} after those rounds: {own}, against {other}.",
    "luck": "was luckier: {own} {hits} a round above those expected, against {other}.",
}


class Verdict(NamedTuple):
    """On two agents that met."""

    agent: str
    opponent: str
    result: str
    remark: str  # leads into the reasons, or says why there are none
    reasons: list[str]


def heading(label: str) -> str:
    """Unlike `str.capitalize`, this leaves "IPCs" alone."""
    return label[:1].upper() + label[1:]


def label(stats: Stats, measure: str) -> str:
    """Of a measure, or of a kind bought."""
    kind = measure.removesuffix(" bought")
    return stats["labels"][measure] if kind == measure else f"{unit_name(kind, 2)} bought"


def notes(stats: Stats) -> dict[str, str]:
    """By section, what a reader needs to know."""
    labels, early = stats["labels"], _early(stats)
    games = f"{_games(stats['games'])} of {stats['game']}"
    forfeits = f", leaving out {stats['forfeits']:,} forfeited" if stats["forfeits"] else ""
    scores = ", ".join(f"{row['agent']} {percent(row['score'])}" for row in stats["scores"])
    stocks = f"{labels['cities']} and {labels['forces']}"
    return {
        "games": f"{games}{forfeits}.",
        "scores": f"Scores: {scores}.",
        "reasons": "Reasons are means over the sides that each agent played, and only gaps beyond "
        "chance are given. A difference need not be a cause.",
        "totals": f"Means for a whole game, against all opponents. Units are counted in "
        f"{stats['worth']}, and luck in {labels['hits']} above those expected.",
        "rows": "Means over the games that reached each round, so late rounds show only long "
        f"games. {heading(stocks)} are as the round ends.",
        "luck": "Each agent's own dice or cards. Fair ones are within 2 deviations of what was "
        "expected 19 times in 20. An agent is lucky in a game if it is luckier than its enemies.",
        "capitals": f"The share of games in which a {labels['power']} lost its capital, and when "
        "it first did.",
        "sides": "What two agents did differently with the same side, against each other.",
        "differences": "What differs between the games that an agent won and those that it lost, "
        "on one side and against the same opponents.",
        "gaps": f"Figures are means a round over {early}; {stocks} are counted after that. "
        "The effect is the gap in standard deviations, and is marked * if it is beyond chance.",
        "no_sides": f"Nothing to show: each agent must play a side {FEWEST_GAMES} times, and "
        f"their play must differ in {early}.",
        "no_differences": f"Nothing to show: an agent needs {FEWEST_GAMES} wins and {FEWEST_GAMES} "
        f"losses on one side against the same opponents, and those games must differ in {early}.",
    }


def told(stats: Stats) -> list[Row]:
    """Every matchup, or if they are many, each agent's with the nearest above it that it met."""
    if len(stats["matchups"]) <= _MOST_MATCHUPS:
        return list(stats["matchups"])
    ranks = {row["agent"]: rank for rank, row in enumerate(stats["scores"])}
    nearest = {max(ranks[row["agent"]], ranks[row["opponent"]]): row for row in stats["matchups"]}
    return [nearest[rank] for rank in sorted(nearest)]


def verdicts(stats: Stats, name: Callable[[str], str] = str) -> list[Verdict]:
    """`name` words a power."""
    found = []
    for row in told(stats):
        agent, opponent = row["agent"], row["opponent"]
        rest = f", {row['neither']:,} won by other agents" if row["neither"] else ""
        result = (
            f"{agent} scored {percent(row['score'])} against {opponent} in {_games(row['games'])}: "
            f"{row['wins']:,} won, {row['draws']:,} drawn, {row['losses']:,} lost{rest}."
        )
        found.append(Verdict(agent, opponent, result, *_why(stats, row, name)))
    return found


def _why(stats: Stats, matchup: Row, name: Callable[[str], str]) -> tuple[str, list[str]]:
    """Early rounds come first, as in later ones a lead is as much an effect as a cause."""
    if not matchup["clear"]:
        return "Chance could explain that; more games would tell.", []
    if not matchup["reasons"]["early"]:
        return "To say why takes more games, with each agent on every side.", []
    early, whole = (
        [f"{matchup['agent']} {words}" for words in _reasons(stats, matchup["reasons"][span])]
        for span in ("early", "whole")
    )
    capital = list(_capital(matchup, name))
    if early:
        return f"The likeliest reasons, from {_early(stats)}:", early + capital
    if whole or capital:
        return f"No reason is clear in {_early(stats)}. Over whole games:", whole + capital
    return "Nothing that is measured here explains it.", []


def _reasons(stats: Stats, rows: Sequence[Row]) -> Iterator[str]:
    """Those that favour the winner, are beyond chance, and are not slight beside another."""
    by_measure = {row["measure"]: row for row in rows}
    leads = {
        measure: (row["own"] - row["other"]) * (-1 if measure in LESS_IS_BETTER else 1)
        for measure, row in by_measure.items()
    }
    slight, income = _SLIGHT * max(leads[measure] for measure in MATERIAL), by_measure["income"]
    for measure, row in by_measure.items():
        if not row["clear"] or leads[measure] <= max(slight * (measure in MATERIAL), 0):
            continue
        if measure != "unspent":
            own, other = _told_apart(row["own"], row["other"])
        elif income["own"] and income["other"]:
            spent = [100 * (1 - row[who] / income[who]) for who in ("own", "other")]
            if spent[0] <= spent[1]:  # it left less only because it had less
                continue
            own, other = (f"{share}%" for share in _told_apart(*spent))
        else:
            continue
        yield _REASONS[measure].format(
            own=own, other=other, worth=stats["worth"], **stats["labels"]
        )


def _capital(matchup: Row, name: Callable[[str], str]) -> Iterator[str]:
    """The one that the loser most often lost where the winner did not."""
    clear = [row for row in matchup["capitals"] if row["clear"] and row["other"] > row["own"]]
    if row := max(clear, key=lambda row: row["other"] - row["own"], default=None):
        yield (
            f"As {name(row['power'])}, {matchup['opponent']} lost its capital at some time in "
            f"{row['other']:.0%} of games, and {matchup['agent']} in {row['own']:.0%}."
        )


def _told_apart(*numbers: float) -> list[str]:
    """With as few decimals as show both their size and their difference."""
    least = 0 if min(map(abs, numbers)) >= 10 else 1 if min(map(abs, numbers)) >= 2 else 2
    for decimals in range(least, 4):
        shown = [f"{number:z.{decimals}f}" for number in numbers]
        if len(set(shown)) == len(shown):
            break
    return shown


def _early(stats: Stats) -> str:
    return "the first round" if stats["early"] == 1 else f"the first {stats['early']} rounds"


def _games(count: int) -> str:
    return "1 game" if count == 1 else f"{count:,} games"
