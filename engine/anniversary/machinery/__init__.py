"""What the rules are written with: the unit pool, dice and questions."""
