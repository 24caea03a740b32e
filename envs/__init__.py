"""Adapters from the engine to reinforcement-learning libraries."""
