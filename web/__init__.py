"""The pages for playing a game and for watching one."""
