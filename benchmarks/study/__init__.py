"""Experiments whose arms differ in one thing, and play the same seeds."""
