"""Reading a position: threats, distances, prizes, and the mover's own units."""
