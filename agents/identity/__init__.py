"""Knowing an agent by all that decides its play, so that stored results stay its own."""
