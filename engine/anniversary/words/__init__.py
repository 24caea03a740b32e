"""The game in words: questions, actions, refusals and events."""
