"""What a player in text is told: the rules, the news, the board and its choices."""
