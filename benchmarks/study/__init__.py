"""Experiments whose arms differ in one thing."""
