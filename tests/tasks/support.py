"""The generated tasks, and ways to play them."""

from warboard.engine import Game, load_ruleset

TASKS = ["land", "sea", "landing", "air", "economy", "skirmish"]


def open_regions(game):
    regions = game.position()["regions"]
    return {name: region for name, region in regions.items() if not region.get("closed")}


def games_of(task, count, **options):
    ruleset = load_ruleset(task, **options)
    return [Game(ruleset, seed) for seed in range(count)]
