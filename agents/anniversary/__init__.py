"""The scripted players of the Anniversary games."""
