"""Orders as text and as dicts, and playing by them. Each game supplies its own orders."""
