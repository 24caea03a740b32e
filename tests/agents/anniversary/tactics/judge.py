"""The chance that a player's turn reaches a position's aim.

The chance is a share of playouts with the game's own rules, as in `warboard odds`. Their dice are
fixed and are not those that the player met, so a lucky roll passes no bad plan.
"""

from collections import Counter
from statistics import fmean

from tests.agents.anniversary.tactics.players import assaults, standing_firm
from warboard.agents import load_agent
from warboard.engine import View
from warboard.engine.anniversary.data.records import fields
from warboard.engine.anniversary.data.vocabulary import parse_force
from warboard.engine.anniversary.orders.situation import Situation
from warboard.engine.anniversary.terms import AXIS, Phase
from warboard.engine.compile.sets import has
from warboard.engine.game import same_luck

PLAYOUTS = 300  # a chance has a standard error of at most 3 points
TURNS = 10  # of the player, where it rolls dice before the enemy replies


def agent_chance(problem, spec, seed=0):
    """The agent solves the position if this is at least `problem.needs`."""
    agent = load_agent(spec, problem.ruleset)
    return chance(problem, lambda: lambda game: agent.act(View.of(game))[0], seed)


def chance(problem, new_player, seed=0):
    """`new_player()` makes a player for one turn."""
    start = problem.start(seed)
    referee = Referee(problem, start)
    if not problem.attacker:
        return referee.share(start, referee.play_turn(start.clone(), new_player(), True), PLAYOUTS)
    chances = []
    for turn in range(TURNS):
        before = start.clone(seed * TURNS + turn)
        referee.play_turn(game := before.clone(), new_player())
        if not turn and same_luck(before, game):
            return referee.after_best_reply(game, PLAYOUTS)
        chances.append(referee.after_best_reply(game, PLAYOUTS // TURNS, first=turn * PLAYOUTS))
    return fmean(chances)


class Referee:
    """Plays all that the player does not. Only the position's attacker starts anything."""

    def __init__(self, problem, start):
        self.problem, self.start = problem, start
        self.powers = list(start.ruleset._board.powers)
        self.axis = has(AXIS, fields(start._state).power)

    def play_turn(self, game, player, until_dice=False):
        """Returns the actions. The other side's questions are the referee's."""
        actions = []
        while not game.done and game.turns == self.start.turns:
            own = self._is_friend(game._state["asked"].item())
            actions.append(int(player(game) if own else standing_firm(game)))
            game.step(actions[-1])
            if until_dice and not same_luck(self.start, game):
                break
        return actions

    def after_best_reply(self, game, playouts, first=0):
        state, attacker = fields(game._state), self.powers.index(self.problem.attacker)
        while not game.done and (state.power, state.phase) != (attacker, Phase.COMBAT_MOVE):
            if game.turns > self.start.turns + len(game.ruleset.seats):
                return self.share(game, (), 1)  # it has nothing left that can attack
            game.step(standing_firm(game))
        targets = [] if game.done else self.problem.targets or self._convoys(game)
        replies = [reply for target in targets for reply in assaults(game, target)] or [()]
        return min(self.share(game, reply, playouts, first) for reply in replies)

    def share(self, game, actions, playouts, first=0):
        """Of the playouts that begin with these actions, the share that reach the aim."""
        reached = 0
        for seed in range(first, first + playouts):
            trial = game.clone(seed)
            fresh = trial.clone()
            for action in actions:
                trial.step(action)
            while not trial.done and not self._is_settled(trial, game):
                trial.step(standing_firm(trial))
            if same_luck(fresh, trial):
                return float(self._is_reached(trial))
            reached += self._is_reached(trial)
        return reached / playouts

    def _is_settled(self, trial, game):
        if self.problem.aim in ("win", "survive"):
            return trial.round > max(self.start.round, game.round * bool(self.problem.attacker))
        return trial.turns > game.turns

    def _is_reached(self, game):
        problem, result = self.problem, game.results[self.start.seat]
        if game.done or problem.aim == "win":
            return bool(result > 0)
        if problem.aim == "hold":
            owners, index = fields(game._state).owner, game.ruleset.regions.index
            return all(self._is_friend(int(owners[index(name)])) for name in problem.within)
        if problem.aim == "keep":
            situation = Situation(game)
            forces = (situation.region(name).units.get(problem.turn) for name in problem.within)
            return sum(filter(None, forces), Counter()) >= Counter(parse_force(problem.force))
        return problem.aim == "survive"

    def _is_friend(self, power):
        return has(AXIS, power) == self.axis

    def _convoys(self, game):
        regions = map(Situation(game).region, game.ruleset.regions)
        return [r.name for r in regions if "transport" in r.units.get(self.problem.turn, ())]
