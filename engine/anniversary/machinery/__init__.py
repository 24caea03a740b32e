"""What the rules are written with: sets, the unit pool, dice and questions."""
