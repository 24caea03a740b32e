"""Whole orders, each of which stands for several answers."""
