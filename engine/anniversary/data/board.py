"""The names of a config's regions and powers, and the check that the regions form a board."""

from collections.abc import Iterable, Mapping

from warboard.configs.errors import InputError, brief, within
from warboard.configs.names import Names, fold
from warboard.engine.anniversary.data.config import Region
from warboard.engine.anniversary.data.vocabulary import Powers
from warboard.engine.anniversary.terms import Verb
from warboard.engine.compile.sets import Regions, each, has, only


def _check_name(name: str) -> None:
    """A region's name is an answer, in scripts and beside "done" or "fight"."""
    if not fold(name) or set(name) & set(",;") or not name.isprintable():
        raise InputError(
            f"regions: {brief(name)} needs a letter or digit, and no comma, semicolon or line break"
        )
    if fold(name) in (fold(verb.name) for verb in Verb):
        raise InputError(f"regions: {brief(name)} is already the name of an action")


class Board:
    def __init__(self, regions: Mapping[str, Region], powers: Powers) -> None:
        for name in regions:
            _check_name(name)
        shorter = {name.removesuffix(" S.S.R."): name for name in regions}
        self.names = Names("region", regions, shorter)
        self.powers = powers
        self.regions = tuple(regions.values())
        self.sea = sum(only(index) for index, region in enumerate(self.regions) if region.sea)
        self.closed = sum(only(index) for index, region in enumerate(self.regions) if region.closed)
        self.borders = []
        for name, region in regions.items():
            with within(f"regions.{name}"):
                if region.sea and (region.ipc or region.city or region.closed):
                    raise InputError("a sea zone has no income and no city, and cannot be closed")
                if region.overflight and not region.closed:
                    raise InputError("overflight applies only to a closed territory")
                self.borders.append(self.any_of(region.borders))
        self._check_borders()
        self.neighbours = tuple(tuple(self.listed(borders)) for borders in self.borders)

    def _check_borders(self) -> None:
        for index, name in enumerate(self.names):
            if has(self.borders[index], index):
                raise InputError(f"regions.{name}: borders itself")
            for other in each(self.borders[index]):
                if not has(self.borders[other], index):
                    raise InputError(
                        f"regions.{name}: borders {self.names[other]}, which does not list it"
                    )

    def any_of(self, names: Iterable[str]) -> Regions:
        return sum({only(self.names.find(name)) for name in names})

    def territory(self, name: str) -> int:
        index = self.names.find(name)
        if has(self.sea, index):
            raise InputError(f"{self.names[index]} is a sea zone, not a territory")
        if has(self.closed, index):
            raise InputError(f"{self.names[index]} is closed")
        return index

    def territories(self, names: Iterable[str]) -> Regions:
        return sum({only(self.territory(name)) for name in names})

    def zone(self, name: str) -> int:
        index = self.names.find(name)
        if not has(self.sea, index):
            raise InputError(f"{self.names[index]} is a territory, not a sea zone")
        return index

    def zones(self, names: Iterable[str]) -> Regions:
        return sum({only(self.zone(name)) for name in names})

    def listed(self, regions: Regions) -> list[str]:
        return [self.names[index] for index in each(regions)]
