"""How fast the engine runs, beside the peers that are installed."""
