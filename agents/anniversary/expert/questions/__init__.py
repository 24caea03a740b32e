"""The questions of a turn that are not part of a plan."""
