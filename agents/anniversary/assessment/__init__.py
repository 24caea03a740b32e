"""Reading a position: forces and their battles, threats, prizes, and the mover's own units."""
