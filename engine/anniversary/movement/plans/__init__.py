"""The best plan for landing aircraft on carriers. `landing` states the problem, and this solves it.

A plan sends each carrier to one zone, and each aircraft to a free place in a zone that it reaches.
Each layer solves a looser problem than the one above it, and so tells it which choices to skip:

- `sites`: which site builds each carrier that has been bought.
- `zones`: how many large carriers go to each zone, if a new one may come from any site.
- `matching`: which place each aircraft gets, if a large carrier's two places may part.
"""
