"""Asking the network of the whole board about a plan or a position."""
