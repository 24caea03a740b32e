"""WWII 1/2: the rules with ids H-."""
