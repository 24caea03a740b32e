"""Scripted, searching and learned players."""

from warboard.agents.base import Agent, RandomAgent
from warboard.agents.registry import load_agent
from warboard.agents.text import TextAgent

__all__ = ["Agent", "RandomAgent", "TextAgent", "load_agent"]
