"""The observation as a graph. It knows no game: each lists its own columns in its `features`."""
