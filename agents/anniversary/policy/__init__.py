"""The network for the Anniversary games, and the features that it works out from an observation."""
