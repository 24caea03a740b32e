"""Players that search with a learned value: what a game provides, and their checkpoints."""
