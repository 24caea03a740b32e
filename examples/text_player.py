"""A player in text that needs no model: `reply` reads each briefing with a few patterns.

Put a call to a language model in its place, and nothing else changes.

python examples/text_player.py
warboard tournament fall-of-france examples/text_player.py random --games 20
"""

import re

from warboard.agents import TextAgent
from warboard.envs import make_text


def reply(prompt):
    phase, choices = re.search(r"^YOUR (.*) PHASE\n((?s:.*?))\n\nHOW TO", prompt, re.M).groups()
    orders = []
    if "YOUR LAST REPLY WAS REFUSED" in prompt:
        pass
    elif free := re.search(r"one free unit: (\w+)", choices):
        orders = [f"buy 1 {free[1]}"]
    elif phase == "PURCHASE":
        cash, price = re.search(r"You have (\d+).* infantry (\d+)", choices).groups()
        orders = [f"buy {int(cash) // int(price)} infantry"]
    elif phase == "COMBAT MOVE":
        orders = attack(choices)
    elif phase == "NONCOMBAT MOVE":
        flights = re.findall(r"MUST LAND: (.*) in (.*) to: ([^,\n]*)", choices)
        orders = [f"move {force} from {origin} to {base}" for force, origin, base in flights]
    elif site := re.search(r"infantry can go in: ([^,\n]*)", choices):
        orders = [f"place all in {site[1]}"]
    elif "Japan asks for" in choices:
        orders = ["refuse the deal"]
    return "My orders:\n```\n" + ("\n".join(orders) or "done") + "\n```"


def attack(choices):
    """The likeliest capture that needs no ships, with all that can come."""
    for target, chance, sources in re.findall(r"- (.*?) \(.*?\) (\d+)% to take.*?: (.*)", choices):
        if int(chance) >= 80 and "land from" not in sources:
            origins = re.findall(r"from (.*?) \d+ (?=[A-Za-z])", sources)
            return [f"move all from {origin} to {target}" for origin in origins]
    return []


class PatternReader(TextAgent):
    def __init__(self):
        super().__init__(reply)


if __name__ == "__main__":
    env = make_text("fall-of-france")
    env.reset(seed=0)
    for agent in env.agent_iter():
        briefing, reward, terminated, truncated, info = env.last()
        if terminated or truncated:
            print(agent, reward, env.counts(agent))
        env.step(None if terminated or truncated else reply(briefing))
