"""`expert`: a value learned by self-play, under a search over whole turns."""
