"""Layers, their compiled and torch forms, and checkpoints. Nothing here knows a game."""
