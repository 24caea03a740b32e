"""The one play loop, and all else that runs games whatever their rules."""
