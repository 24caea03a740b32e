"""The bot that tries its plans out on copies of the game."""
