from collections import Counter
from itertools import chain, combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import tomli_w
from PIL import Image, ImageDraw

from tests.envs.drawing.support import LARGE_GAMES, played
from warboard.engine import Game, InputError
from warboard.envs import drawing
from warboard.envs.drawing import counters, palette, pictures, standings
from warboard.envs.drawing.names import display_name
from warboard.envs.drawing.scene import Box, Text

BOARDS = "aa-1939", "aa-1941"


def borders_of(game):
    regions = game.position()["regions"]
    return {frozenset((name, other)) for name in regions for other in regions[name]["borders"]}


def painted(game):
    """The regions' names, and for each pixel the index of the one that is seen there."""
    scene = pictures.scene(game)
    canvas = Image.new("I", (scene.board.width, scene.board.height), -1)
    for index, outlines in enumerate(scene.places.values()):
        for outline in outlines:
            ImageDraw.Draw(canvas).polygon(outline, index)
    return list(scene.places), np.array(canvas)


def seen_borders(game):
    """What a reader would take for a border: 8 pixels side by side, or a line between two."""
    names, pixels = painted(game)
    contact = Counter()
    for one, other in ((pixels[1:], pixels[:-1]), (pixels[:, 1:], pixels[:, :-1])):
        differ = (one != other) & (one >= 0) & (other >= 0)
        for first, second in zip(one[differ], other[differ], strict=True):
            contact[frozenset((names[first], names[second]))] += 1
    return {border for border, length in contact.items() if length >= 8}


@pytest.mark.parametrize("name", BOARDS)
def test_every_border_is_visible_and_no_other(name):
    game = Game(name)
    names, pixels = painted(game)
    links = pictures.painter_of(game.ruleset).geometry.links
    joined = {
        frozenset(names[pixels[round(y), round(x)]] for x, y in (path[0], path[-1]))
        for path in links.values()
    }
    assert len(joined) == 4  # Suez, Panama, and two ways through the Dardanelles
    assert seen_borders(game) | joined == borders_of(game)


@pytest.mark.parametrize("name", BOARDS)
def test_labels_and_counters_keep_clear_of_each_other(name):
    game = Game(name)
    world, (names, pixels) = pictures.painter_of(game.ruleset), painted(game)
    users = np.zeros(pixels.shape, int)
    for index, region in enumerate(names):
        x, y = world.geometry.places[region].at
        assert pixels[round(y), round(x)] == index, region
        claimed = np.zeros(pixels.shape, bool)
        for left, top, width, height in (world.labels[region], *chain(*world.slots[region])):
            claimed[top : top + height, max(left, 0) : left + width] = True
        assert not users[claimed].any(), region
        users += claimed
        for slots in world.slots[region]:
            for one, other in combinations(slots, 2):
                assert one.top != other.top or abs(one.left - other.left) >= one.width


def counters_by_region(game):
    layers = pictures.scene(game).board.layers
    return {
        layer.place: [shape for shape in layer.shapes if isinstance(shape, Text)]
        for layer in layers
        if layer.place
    }


@pytest.mark.parametrize("name", LARGE_GAMES)
def test_the_set_up_has_a_readable_counter_for_every_stack(name):
    game = Game(name)
    for region, shown in counters_by_region(game).items():
        stacks = [
            f"{count} {counters.code(unit)}"
            for units in game.position()["regions"][region]["units"].values()
            for unit, count in units.items()
            if unit != "factory"
        ]
        assert [text.words for text in shown] == stacks
        assert all(text.size >= 6.5 for text in shown), region


def test_a_crowded_island_still_accounts_for_every_unit():
    game = Game("aa-1939")
    world, region = pictures.painter_of(game.ruleset), game.position()["regions"]["Midway"]
    units = dict.fromkeys(list(counters.CODES)[:9], 2)
    region["units"] = {"united_states": units, "united_kingdom": {"infantry": 7, "tank": 1}}
    shapes = list(counters.counters(region, world.slots["Midway"], world.colours))
    totals = Counter()
    for box, text in zip(shapes[::2], shapes[1::2], strict=True):
        totals[box.fill] += int(text.words.split()[0])
    assert totals == {world.colours["united_states"]: 18, world.colours["united_kingdom"]: 8}
    assert any(text.words.startswith("+") for text in shapes[1::2])


def test_owners_cities_buildings_and_battles_are_drawn():
    game = Game("aa-1939")
    world, position = pictures.painter_of(game.ruleset), game.position()

    def shapes(**changes):
        france = {**position["regions"]["France"], **changes}
        scene = world.scene({**position, "regions": {**position["regions"], "France": france}})
        return {shape for layer in scene.board.layers for shape in layer.shapes}

    plain = shapes()
    assert {"Paris", "Cape Town"} <= {shape.words for shape in plain if isinstance(shape, Text)}
    assert palette.ALARM in {shape.stroke for shape in shapes(battle=True) - plain}
    assert "-3" in {shape.words for shape in shapes(damage=3) - plain if isinstance(shape, Text)}
    german = palette.tint(world.colours["germany"], 0.4)
    assert german in {shape.fill for shape in shapes(owner="germany") - plain}
    points = {len(getattr(shape, "points", ())) for shape in plain - shapes(fortification=False)}
    assert len(counters.FORT) in points


def test_the_panel_has_each_powers_figures():
    game = played("aa-1939", 600)
    position, (heading, *cards) = game.position(), pictures.scene(game).panel.layers
    assert heading.shapes[0].words == f"Round {game.round}"
    for (name, power), card in zip(position["powers"].items(), cards, strict=True):
        words = [shape.words for shape in card.shapes if not isinstance(shape, Box)]
        assert words[0] == display_name(name)
        assert words[2] == "cash {cash}, income {income}, cities {cities}".format(**power)
        assert words[4:] == [standings.initials(enemy) for enemy in power["at_war"]]


def test_a_board_without_geometry_is_a_graph():
    game = Game("aa-1941", map="")
    geometry = pictures.painter_of(game.ruleset).geometry
    assert seen_borders(game) == set()
    assert len({place.at for place in geometry.places.values()}) == 162
    assert geometry.links.keys() == borders_of(game)
    for border, path in geometry.links.items():
        boxes = [geometry.places[name].outlines[0] for name in border]
        for x, y in (path[0], path[-1]):
            assert any(
                left - 1 <= x <= right + 1 and top - 1 <= y <= bottom + 1
                for (left, top), _, (right, bottom), _ in boxes
            )


def edited_board(borders, **options):
    regions = Game("aa-1941").position()["regions"]
    changes = {
        name: {"borders": sorted(set(regions.get(name, {}).get("borders", ())) ^ {other})}
        for name, other in borders.items()
    }
    for name in changes.keys() - regions.keys():
        changes[name]["closed"] = True
    return Game("aa-1941", regions=changes, **options)


def test_borders_that_a_user_adds_or_removes_are_marked():
    game = edited_board(
        {"Iceland": "Greenland", "Greenland": "Iceland", "Libya": "Egypt", "Egypt": "Libya"}
    )
    geometry = pictures.painter_of(game.ruleset).geometry
    assert frozenset(("Iceland", "Greenland")) in geometry.links
    assert list(geometry.walls) == [frozenset(("Libya", "Egypt"))]


def test_a_map_of_format_1_adds_an_island():
    path = Path(__file__).parents[2] / "fixtures" / "maps" / "kerguelen-1.toml"
    borders = {"Kerguelen": "SZ 30", "SZ 30": "Kerguelen"}
    game = edited_board(borders, map=str(path))
    geometry = pictures.painter_of(game.ruleset).geometry
    assert frozenset(borders) in seen_borders(game)
    assert (len(geometry.links), geometry.walls) == (4, {})


def test_a_new_region_falls_back_to_the_graph_and_its_name_stays_text():
    game = edited_board({"<b>&": "SZ 2", "SZ 2": "<b>&"})
    assert pictures.painter_of(game.ruleset).geometry.links.keys() == borders_of(game)
    assert "<b>&" in ElementTree.fromstring(drawing.svg(game)).itertext()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"regions": {"Italy": {"outlines": ["1,2 3,4"]}}}, r"regions\.Italy\.outlines"),
        ({"regions": {"Italy": {"at": [2000, 5]}}}, "off the map"),
        ({"size": [10**6, 10**6]}, "size"),
        ({"format": 2}, "format"),
    ],
)
def test_a_faulty_map_is_named(tmp_path, changes, message):
    (tmp_path / "map.toml").write_text(tomli_w.dumps({"extends": "anniversary", **changes}))
    with pytest.raises(InputError, match=rf"map\.toml: .*{message}"):
        drawing.svg(Game("aa-1941", map=str(tmp_path / "map.toml")))
