"""One learner against opponents, in many games: the core of the single-agent adapters."""

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warboard.configs.errors import InputError, brief
from warboard.engine import checks
from warboard.engine.batch import Batch
from warboard.engine.core.state import Bytes, Indices, Records, allocate
from warboard.engine.game import Game
from warboard.engine.play.episodes import TERMS
from warboard.engine.play.learners import LearnerSeating
from warboard.engine.play.players import Named
from warboard.engine.play.policies import Uniform
from warboard.engine.play.reading import Reader
from warboard.engine.play.rebinding import Rebinding
from warboard.engine.play.warming import warm_up
from warboard.engine.positions import Positions
from warboard.engine.ruleset import GameSource, load_ruleset, sides_of
from warboard.envs import common
from warboard.envs.controls import DEFAULT_DELEGATE, Controls, sides_to_learn
from warboard.envs.opponents import Opponents, cumulative_shares, resolve

_NOBODY = Uniform()
_MOST_UNASKED_GAMES = 100
_EPISODE_FIELDS = ["side", "seat", "result", "truncated", "length", "total"]


class Episode(NamedTuple):
    """A game that is over for the learner."""

    game: int  # its index
    side: str
    result: float  # the rules' reward, without shaping
    truncated: bool
    length: int  # the learner's decisions
    total: float  # its rewards, with shaping
    observation: Any  # the last position, from the learner's side


class LearnerGames(Rebinding):
    """`size` games, each waiting at a question for the learner, who plays every seat of one side.

    With `controls`, a delegate answers that side's other questions. Game `i` depends only on its
    own seeds and the learner's actions in it.
    """

    _logs = False  # whether the seating keeps each game's actions

    def __init__(
        self,
        game: GameSource,
        size: int,
        /,
        opponents: Opponents = None,
        *,
        weights: ArrayLike | None = None,
        side: str | None = None,
        controls: str | Sequence[str] | None = None,
        delegate: Named | None = None,
        shaping: float = 0.0,
        gamma: float = 0.99,
        keep_lead: bool = False,
        discount: str = "decision",
        lenient: bool = False,
        max_episode_steps: int | None = None,
        threads: int = 1,
        seed: int | None = None,
        position: Positions = None,
        observation: str = "plain",
        **options: Any,
    ) -> None:
        self.ruleset = ruleset = load_ruleset(game, **options)
        self.sides = sides_of(ruleset)
        self.features = common.features_for(ruleset, observation)
        if discount not in ("decision", "round"):
            raise InputError(f"discount must be 'decision' or 'round', not {brief(discount)}")
        self.by_round, self.lenient = discount == "round", bool(lenient)
        self.max_steps = -1  # as in Gymnasium, this stands for no limit
        if max_episode_steps not in (None, -1):
            self.max_steps = checks.whole_number("max_episode_steps", max_episode_steps, 1, 2**62)
        terms = self._terms(side, controls)
        terms["shaping"] = common.number("shaping", shaping, 1e6)
        terms["gamma"], terms["keep_lead"] = common.number("gamma", gamma, 1), bool(keep_lead)
        if controls is None and delegate is not None:
            raise InputError("a delegate needs controls, which say what is left to the learner")
        named = DEFAULT_DELEGATE if delegate is None else delegate
        self._delegates = [] if controls is None else resolve([named], ruleset)
        agents = resolve(opponents, ruleset)
        warm_up(ruleset, self._delegates + agents)

        self.batch = Batch(ruleset, size, 0, threads, position=position)
        self.size, self.all = self.batch.size, np.arange(self.batch.size)
        self._position = self.first_position = copy.deepcopy(position)
        self._seed = common.checked_seed(seed, self.size)
        self._seating = LearnerSeating(self.batch, terms, log=self._logs)
        self._reader = Reader(self.batch)
        self._actions_name = f"{ruleset.name}: actions"
        self.seeded = False
        self.set_opponents(agents, weights)

    def _terms(self, side: str | None, controls: str | Sequence[str] | None) -> Records:
        """Those that say which questions are the learner's, and how its steps are counted."""
        ruleset, sides, terms = self.ruleset, self.sides, allocate(TERMS, 1)
        chosen = None if controls is None else Controls(ruleset, controls)
        learned, topics = sides_to_learn(ruleset, side, chosen), ruleset.topics
        fixed = learned[0] if len(learned) == 1 else -1
        if chosen is not None:
            terms["delegated"][0, : len(topics)] = ~chosen.covered
        terms["fixed_side"], terms["sides"], terms["topics"] = fixed, len(sides), len(topics)
        terms["first_seat"][0, : len(sides)] = [ruleset.sides.index(name) for name in sides]
        terms["side_of_topic"][0, : len(topics)] = [
            sides.index(ruleset.sides[topic.seat]) for topic in topics
        ]
        terms["by_round"], terms["lenient"] = self.by_round, self.lenient
        terms["max_steps"] = self.max_steps
        return terms

    def set_opponents(self, opponents: Opponents, weights: ArrayLike | None = None) -> None:
        """Whom new games draw from, for each other side. Games in play keep their opponents."""
        agents = resolve(opponents, self.ruleset)
        shares = cumulative_shares(weights, len(agents))
        seating, first = self._seating, len(self._delegates)
        # The delegate comes first. A place that no game in play refers to is free.
        roster = [*self._delegates, *seating.agents[first:]]
        places = {id(roster[place]): place for place in range(first, len(roster))}
        playing = np.unique(seating.learners["players"][:, : len(self.sides)]).tolist()
        wanted = {*playing, *(places.get(id(agent)) for agent in agents)}
        free = [place for place in range(first, len(roster)) if place not in wanted]
        for place in free:
            roster[place] = _NOBODY
        for agent in agents:
            if id(agent) not in places:
                place = places[id(agent)] = free.pop() if free else len(roster)
                roster[place : place + 1] = [agent]
        seating.set_agents(roster)
        roles = ["delegate"] * first + ["opponent"] * (len(roster) - first)
        seating.roles = [
            f"the {role} {type(a).__name__}" for role, a in zip(roles, roster, strict=True)
        ]
        seating.draw_from([places[id(agent)] for agent in agents], shares)

    # What the last step did in each game. These are views, which the next step overwrites.

    @cached_property
    def rewards(self) -> NDArray[np.float32]:
        return self._seating.learners["reward"]

    @cached_property
    def replaced(self) -> NDArray[np.bool_]:
        """The illegal actions that the lenient mode replaced."""
        return self._seating.learners["replaced"].view(np.bool_)

    @cached_property
    def elapsed(self) -> NDArray[np.int32]:
        """How many times `gamma` applies to what follows."""
        return self._seating.learners["elapsed"]

    @cached_property
    def side_indices(self) -> Bytes:
        return self._seating.learners["side"]

    @cached_property
    def _episode_fields(self) -> Records:
        return self._seating.learners[_EPISODE_FIELDS]

    def observations(self) -> Any:
        """New arrays with a row a game, from the side of the seat that is asked."""
        return self._reader.observations(self.features is not None)

    def masks(self) -> NDArray[np.bool_]:
        return self._reader.masks()

    def mask(self, index: int) -> NDArray[np.int8]:
        return self._reader.mask(index)

    def side(self, index: int) -> str:
        return self.sides[self.side_indices.item(index)]

    def cut_off(self, episode: Episode) -> bool:
        """Gymnasium's `truncated`, which at the limit of steps is true even with a result."""
        return episode.truncated or episode.length == self.max_steps

    def game(self, index: int) -> Game:
        """A copy of one game's position."""
        return self.batch.game(index)

    def start_from(self, position: Positions) -> None:
        """Where games begin from now on: a position, a list of them, or else the set-up."""
        self._seating.start_from(position)
        self._position = copy.deepcopy(position)

    def first_seed(self, seed: int | None) -> int:
        """Game 0's seed in a reset: the one given, or the keyword `seed`, or a random one."""
        return common.first_seed(seed, self.size, self._seed)

    def reset(self, seeds: ArrayLike, games: Indices | None = None) -> None:
        """Start from `seeds`, which also choose the learner's first sides."""
        games = self.all if games is None else games
        self._begin(games, checks.indices("seeds", seeds, len(games), checks.MAX_SEED + 1))
        self.seeded = True
        self._open(games)

    def restart(self, games: Indices) -> None:
        """Start the next episode of each of `games`, with the learner on the next side."""
        self._begin(games)
        self._open(games)

    def step(
        self, actions: ArrayLike, games: Indices | None = None, restart: bool = False
    ) -> list[Episode]:
        """Play the learner's actions, then the opponents' until the learner is asked or is out.

        With `games`, only those are played and the other actions are ignored.
        """
        seating, error = self._seating, checks.IllegalActionError
        seating.actions[:] = checks.integers(self._actions_name, actions, self.size, error)
        if games is not None:
            self.rewards[:], self.replaced[:], self.elapsed[:] = 0, False, 1
        over = seating.answer(self.all if games is None else games)
        if not len(over):
            return []
        episodes = self._episodes(over)
        if restart:
            self.restart(over)
        return episodes

    def _begin(self, games: Indices, seeds: Indices | None = None) -> None:
        self._seating.begin(games, seeds)

    def _open(self, games: Indices) -> None:
        """Play to the learner's first question. A game that is over before that is no episode."""
        for _ in range(_MOST_UNASKED_GAMES):
            games = self._seating.play_on(games)
            if not len(games):
                return
            self._begin(games)
        raise InputError(f"{self.ruleset.name}: the learner is never asked anything")

    def _episodes(self, games: Indices) -> list[Episode]:
        episodes = []
        for row, game in enumerate(games.tolist()):
            side, seat, result, cut, length, total = self._episode_fields.item(game)
            seen = self._reader.last_observations(games[row : row + 1], np.array([seat]))[0]
            seen = common.shown(self.features, seen)
            episodes.append(Episode(game, self.sides[side], result, bool(cut), length, total, seen))
        return episodes
