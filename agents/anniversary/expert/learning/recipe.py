"""The Anniversary games for `warboard train --method value`."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from warboard.agents.anniversary.bots import check_game
from warboard.agents.anniversary.expert import style, turn
from warboard.agents.anniversary.expert.agent import MOST_BUDGET, Model, SearchSettings, axis_first
from warboard.agents.anniversary.expert.learning import games, loss, packing, starts, targets
from warboard.agents.anniversary.expert.value.sample import IPCS
from warboard.agents.networks.checkpoint import Tensors
from warboard.agents.training.settings import Share
from warboard.agents.training.value.recipe import Experience, Job, Recipe, Samples
from warboard.configs.errors import within
from warboard.configs.schema import Schema
from warboard.engine.anniversary.terms import NONE, POWERS
from warboard.engine.core.state import Ending, Records, allocate, duplicate
from warboard.engine.ruleset import Ruleset, load_ruleset

_MOST_ROUNDS = 60  # of a training game
_ROWS_A_TURN, _NOTES_A_TURN = 80, 6
_LEAST_TURNS = 40  # a job's game that is shorter is played again
_SPREAD = 0.25  # of each number of the style in a contest, as a power of e
_FULL_TURNS = 60  # a contest that is shorter counts for less
_ROWS_A_BOARD = 12  # for the regions' network, with each sample for the board's
_FUTURE = 0.8, 0.85  # the discount and λ of the regions' targets for the board's network
_BY_ROW = ("inputs", "stakes", "prior_odds", "worth", "battles", "ownership")
_Budget = Annotated[int, Field(ge=1, le=MOST_BUDGET)]

_Variety = Annotated[float, Field(ge=0, le=10)]


class Practice(Schema):
    """`configs/training/anniversary-value.toml` says what each means."""

    budget: tuple[_Budget, _Budget]
    discount: float = Field(gt=0, lt=1)
    td_lambda: Share
    other_games: list[str]
    # For the board's network. A stored run that has none lacks these keys.
    board_lambda: Share = 0.5
    margin_discount: float = Field(default=0.75, gt=0, lt=1)
    variety: tuple[_Variety, _Variety] = (0.0, 0.0)
    kept_share: float = Field(default=0.35, gt=0, le=1)
    resigning: Share = 0.0
    short_games: Share = 0.0
    bids: Share = 0.0
    most_bid: float = Field(default=0.0, ge=0, le=20)
    contests: Share = 0.0
    style_rate: tuple[Share, Share] = (0.0, 0.0)


class _Noted(NamedTuple):
    """The arrays that `games.play_game` fills."""

    turns: Records
    rows: Records
    notes: Records
    samples: Records


class _Played(NamedTuple):
    samples: Samples
    result: float  # the learner's
    turns: int
    rounds: int
    surprise: float  # the Axis's result, less what the value expected at the start


class AnniversaryRecipe(Recipe):
    Practice = Practice
    model: Model

    def __init__(self, model: Model, practice: Any) -> None:
        super().__init__(model, practice)
        with within("other_games"):
            others = {name: load_ruleset(name) for name in set(practice.other_games)}
            for ruleset in others.values():
                check_game(ruleset)
        self._games = [self.ruleset, *map(others.__getitem__, practice.other_games)]
        self._room = packing.Room.of([self.ruleset, *others.values()])

    def game_bytes(self) -> int:
        boards = _NOTES_A_TURN * self.practice.kept_share * games.KEPT.itemsize
        a_turn = _ROWS_A_TURN * games.ROW.itemsize + round(boards) * bool(self.model.board)
        return _MOST_ROUNDS * POWERS * a_turn

    def play(self, job: Job) -> Experience:
        practice, draws = self.practice, np.random.default_rng(job.seed)
        budget = round(np.interp(job.progress, (0, 1), practice.budget))
        weights = [job.weights, job.opponent] if job.opponent else [job.weights]
        contest = style.TENSOR in job.weights and not job.opponent
        contest = contest and draws.random() < practice.contests
        settings, played = SearchSettings(self.model, weights, budget), []
        if not contest:
            settings.records["variety"] = np.interp(job.progress, (0, 1), practice.variety)
        slope = np.zeros(style.POWERS, np.float32)
        for game in range(job.games):
            ruleset, turns = self._games[draws.integers(len(self._games))], 0
            learner = (job.first_side + game + (not axis_first(ruleset))) % 2
            # The two sides' settings, and those that judge the positions.
            sides, noted = allocate(turn.SETTINGS, 3), self._room_for(ruleset)
            sides[:], sides[1 - learner] = settings.records[0], settings.records[-1]
            while turns < _LEAST_TURNS:
                signs = self._part_styles(sides, job.weights, draws) if contest else 0
                played.append(last := self._play_game(ruleset, sides, learner, draws, noted))
                turns += max(last.turns, 1)
                slope += signs * last.surprise * min(last.turns / _FULL_TURNS, 1)
        parts, results, counts, rounds, _ = zip(*played, strict=True)
        samples = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        rate = np.interp(job.progress, (0, 1), practice.style_rate)
        nudges = {style.TENSOR: rate * slope} if contest else {}
        metrics = {"rounds": np.mean(rounds)}
        return Experience(samples, np.array(results), sum(counts), metrics=metrics, nudges=nudges)

    def _part_styles(self, sides: Records, weights: Tensors, draws: np.random.Generator) -> Any:
        """SPSA: the sides' styles step opposite ways. Returns the signs of the Axis's steps."""
        signs = draws.choice([-1, 1], style.POWERS)
        for side, step in enumerate((_SPREAD, -_SPREAD)):
            style.write(sides[side], self.model.settings, weights[style.TENSOR] + step * signs)
        return signs

    def _room_for(self, ruleset: Ruleset) -> _Noted:
        rounds = min(ruleset.config["max_rounds"], _MOST_ROUNDS)
        turns = rounds * ruleset.tables["turn_count"][0].item()
        notes = turns * _NOTES_A_TURN * bool(self.model.board)
        sizes = turns, turns * _ROWS_A_TURN, notes, round(notes * self.practice.kept_share)
        return _Noted(*map(allocate, (games.TURN, games.ROW, games.NOTE, games.KEPT), sizes))

    def _play_game(
        self,
        ruleset: Ruleset,
        sides: Records,
        learner: int,
        draws: np.random.Generator,
        room: _Noted,
    ) -> _Played:
        practice, state = self.practice, duplicate(ruleset.start)
        habits, counts = allocate(starts.HABITS, 1), allocate(games.COUNTS, 1)
        habits[0] = tuple(getattr(practice, name) for name in starts.HABITS.names or ())
        seed, kept = int(draws.integers(2**40, 2**62)), allocate(turn.KEPT, 2)
        games.play_game(ruleset.tables, state, sides, kept, seed, habits, *room, counts)
        noted = _Noted(*(array[: counts[key][0]] for key, array in room._asdict().items()))
        result = float(state["results"][0, 0]) * (1 if axis_first(ruleset) else -1)
        ending = result if state["ending"][0] in (Ending.RULES, Ending.TIEBREAK) else np.nan
        rows = targets.of_regions(noted.turns, noted.rows, practice.discount, practice.td_lambda)
        if not self.model.board:
            samples = rows | targets.of_summaries(noted.turns, len(rows["worth"]), ending)
        else:
            a_turn = 1 / ruleset.tables["turn_count"][0].item()
            rates = practice.margin_discount**a_turn, practice.board_lambda**a_turn
            verdicts = targets.of_verdicts(noted.notes, ending, float(counts["lead"][0]), *rates)
            samples = self._boards(noted, verdicts, rows, draws)
            if state["ending"][0] == Ending.NONE:  # a side has resigned
                result = float(np.sign(noted.notes["result"][-1]))
        rounds = int(state["round_number"][0])
        surprise = result - noted.notes["result"][:1].sum()
        return _Played(samples, result * (1 - 2 * learner), len(noted.turns), rounds, surprise)

    def _boards(
        self, noted: _Noted, verdicts: Any, rows: Samples, draws: np.random.Generator
    ) -> Samples:
        """A row for each kept sample, with some of the regions' rows beside it."""
        kept = np.flatnonzero(noted.notes["sample"] != NONE)
        notes, count = noted.notes[kept], len(rows["worth"])
        turns = notes["turn"].clip(max=len(noted.turns) - 1)[:, None]
        places = turns, noted.samples["regions"][:, : self._room.regions]
        battles, ownership = targets.by_region(noted.turns, *_FUTURE)
        futures = np.stack([battles[places] / IPCS, ownership[places]], axis=2)
        samples = packing.pack(noted.samples["sample"], self._room)
        samples["futures"] = (notes["sign"][:, None, None] * futures).astype(np.float16)
        samples["verdicts"] = verdicts[kept]
        chosen = draws.integers(max(count, 1), size=(len(kept), _ROWS_A_BOARD))
        for key, array in rows.items():
            # A game of one round has no rows. These teach nothing, as nothing is at stake in them.
            blank = np.full((1, *array.shape[1:]), key == "prior_odds", array.dtype)
            samples[key] = (array if count else blank)[chosen]
        return samples

    def loss(self, parameters: Any, batch: Any) -> dict[str, Any]:
        model = self.model
        if not model.board:
            return loss.of_regions(model.graph, parameters, batch) | loss.of_summaries(
                parameters, batch
            )
        rows = {key: batch[key].flatten(0, 1) for key in _BY_ROW}
        boards = loss.of_boards(model.board.learning, parameters, batch)
        return loss.of_regions(model.graph, parameters, rows) | boards
