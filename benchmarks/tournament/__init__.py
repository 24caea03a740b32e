"""Tournaments: who plays whom, the games, their store, and what the results show."""
