"""Measurements of playing strength and of speed."""
