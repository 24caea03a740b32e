"""Tasks: games in which each episode draws its board and forces from its seed."""
