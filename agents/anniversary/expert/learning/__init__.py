"""From games of self-play to the loss that trains the value."""
