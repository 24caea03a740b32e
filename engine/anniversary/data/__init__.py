"""Configs and positions: from checked data to records, and back."""
