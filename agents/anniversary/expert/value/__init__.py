"""What a position is worth, region by region."""
