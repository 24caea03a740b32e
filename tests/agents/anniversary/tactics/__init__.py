"""Small positions of the Anniversary games in which one kind of play is far better than the rest.

`problems` reads them, `judge` scores a player's turn, and `players` has the scripted players.
To score an agent: python -m tests.agents.anniversary.tactics AGENT [--held-out] [--seeds N]
"""
