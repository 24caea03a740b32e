"""The scripted players of WWII 1/2."""
