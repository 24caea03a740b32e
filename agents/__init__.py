"""Scripted, searching and learned players."""

from warboard.agents.base import Agent, RandomAgent

__all__ = ["Agent", "RandomAgent"]
