"""Scripted, searching and learned players."""

from warboard.agents.base import Agent, RandomAgent
from warboard.agents.registry import load_agent

__all__ = ["Agent", "RandomAgent", "load_agent"]
