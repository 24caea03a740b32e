"""The player that tries out its plans: `general`, with weights chosen anew for each move."""

from warboard.agents.anniversary.bots import GeneralAgent, Source
from warboard.agents.anniversary.search import climbing
from warboard.agents.anniversary.strategy import DEFAULT
from warboard.engine import checks
from warboard.engine.core.state import Records, allocate
from warboard.engine.play.policies import Policy


class SearchAgent(GeneralAgent):
    """Before each combat and noncombat move, plays up to `plans` ways of making it a round on."""

    deterministic = False

    def __init__(self, plans: int = 4, axis: Source = DEFAULT, allies: Source = DEFAULT) -> None:
        self.plans = checks.whole_number("plans", plans, 1, climbing.MOST_PLANS)
        super().__init__(axis, allies)

    def _following(self, strategies: Records) -> Policy:
        settings = allocate(climbing.SETTINGS, 1)
        settings["usual"], settings["plans"] = strategies, self.plans
        return Policy(climbing.choose, 100.0 * self.plans, settings, climbing.PLANNED)
