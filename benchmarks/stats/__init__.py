"""What happened in a tournament's games, by agent, power and round."""
