"""`expert`: a search over whole turns, judged by a value that self-play has taught."""
