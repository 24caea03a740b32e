"""Finding and checking the user's own Java, TripleA and map."""

import os
import shutil
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from warboard.benchmarks.triplea.protocol import region_name
from warboard.configs.errors import InputError, brief, within
from warboard.configs.files import read_text

MAP_NAME = "World War II v3 1941"
ENGINE_CLASS = "games/strategy/engine/framework/ServerGame.class"


class Installation(NamedTuple):
    java: str
    jars: list[Path]
    map: str  # the XML itself


def find_java(name: str) -> str:
    found = shutil.which(os.path.expanduser(name))
    if found is None:
        raise InputError(
            f"cannot find the program {brief(name)}: install a JDK, 17 or later, or give --java"
        )
    return os.path.abspath(found)


def find_jars(places: Sequence[Path]) -> list[Path]:
    """The jars that are named, and those anywhere within the folders that are."""
    jars = []
    for place in places:
        if not os.path.exists(place):
            raise InputError(f"--jars: {place}: no such file or folder")
        found = sorted(place.rglob("*.jar")) if place.is_dir() else [place]
        jars += [jar.resolve() for jar in found if jar.is_file()]
    if not any(map(_is_engine, jars)):
        raise InputError(f"--jars: TripleA's own jar is not in {', '.join(map(str, places))}")
    return list(dict.fromkeys(jars))


def _is_engine(jar: Path) -> bool:
    try:
        with zipfile.ZipFile(jar) as archive:
            return ENGINE_CLASS in archive.namelist()
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"--jars: {jar}: cannot be read as a jar: {error}") from None


def read_map(path: Path, regions: Iterable[str]) -> str:
    """The map's XML in one spelling, with no reference to another file for Java to follow."""
    text = read_text(path)
    with within(path):
        try:
            game = ElementTree.fromstring(text)
        except ElementTree.ParseError as error:
            raise InputError(f"not valid XML: {error}") from None
        info = game.find("info[@name]")
        if info is None:
            raise InputError(f"not a TripleA map; {MAP_NAME!r} is needed")
        if info.get("name") != MAP_NAME:
            raise InputError(f"this map is {brief(info.get('name'))}; {MAP_NAME!r} is needed")
        theirs = {territory.get("name", "") for territory in game.iterfind("map/territory")}
        if odd := theirs ^ set(map(region_name, regions)):
            raise InputError(f"its board is not that of aa-1941: only one has {brief(min(odd))}")
    # TripleA has this DTD in its jar.
    return f'<!DOCTYPE game SYSTEM "game.dtd">\n{ElementTree.tostring(game, "unicode")}'
