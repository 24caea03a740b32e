"""Players that are neural networks. Playing needs only numpy."""
