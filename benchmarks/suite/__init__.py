"""The suite: a method's normalised scores on fixed tasks, against fixed opponents."""
