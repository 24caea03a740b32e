"""A turn as a job for each unit, and what it is worth."""
