"""What the compiled code of every game shares."""
