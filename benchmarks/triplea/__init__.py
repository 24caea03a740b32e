"""Matches of `aa-1941` against TripleA's AIs. Each engine plays its own side's turns."""
