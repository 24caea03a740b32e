"""One game's orders: reading them from text and dicts, and carrying them out."""

import dataclasses
import difflib
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from warboard.configs.errors import InputError, brief, unknown
from warboard.configs.names import Names
from warboard.engine.events import Event
from warboard.engine.game import Game, same_luck
from warboard.engine.notation.forms import NAME, NO_BREAK, Form
from warboard.engine.notation.order import (
    Answer,
    Order,
    RefusedOrderError,
    Rehearsal,
    refuse,
    scratch_copy,
)

Written = Order | str | Mapping[str, Any] | Sequence["Written"]

LONGEST_ORDER = 1000  # characters
SCHEMA_FORMAT = 1
_ABBREVIATION = re.compile(r"\.\w\.$")  # as in "Karelia S.S.R."


class Language(ABC):
    """`places` are the names of the game's regions or squares."""

    orders: ClassVar[Sequence[type[Order]]]

    def __init__(self, places: Names, powers: Sequence[str] = ()) -> None:
        self._places = places
        self._by_name = {order._name: order for order in self.orders}
        self._by_verb: dict[str, list[tuple[type[Order], Form]]] = {}
        for order in self.orders:
            for form in order._forms:
                for verb in form.verbs:
                    self._by_verb.setdefault(verb, []).append((order, form))
        self.verbs = frozenset(self._by_verb)
        words = self.verbs.union(*(form.keywords for o in self.orders for form in o._forms))
        spaced = (" ".join(name.split()) for name in (*places, *powers))
        awkward = [n for n in spaced if words & {*n.lower().split()} or re.search(r"[^\w ]", n)]
        longest_first = map(re.escape, sorted(awkward, key=len, reverse=True))
        self._awkward = re.compile(rf"(?<!\w)(?:{'|'.join(longest_first) or '(?!)'})(?!\w)", re.I)

    @abstractmethod
    def rehearse(
        self, game: Game, order: Order, after: Order | None = None, confined: bool = False
    ) -> Rehearsal:
        """An order, entered on a copy of `game`. `after` is the order before it.

        A whole order never runs on past its phase. If `confined`, nor do answers by name.
        """

    @abstractmethod
    def between_orders(self, game: Game) -> bool:
        """Whether a new order can begin at this question."""

    @abstractmethod
    def guesses(self, before: Game, actions: list[int], events: list[Event]) -> Iterator[Order]:
        """The whole orders that may stand for one run of actions, the plainest first."""

    def joined(self, first: Order, second: Order) -> Order | None:
        """One order that may stand for both."""
        return None

    def name_of(self, game: Game, action: int) -> str:
        """A legal action's name in the comma form."""
        return game.describe(action)

    def is_answer(self, word: str) -> bool:
        """Whether a word is the name of some action."""
        return False

    def protected(self, line: str) -> str:
        """With a name such as "Road to Rome" or "St. Lo" made one word, by no-break spaces."""
        return self._awkward.sub(lambda found: found[0].replace(" ", NO_BREAK), line)

    def is_plausible(self, order: Order) -> bool:
        """Whether its names are the game's, or near them. "Fight at once" is prose."""
        if isinstance(order, Answer):
            return all(map(self.is_answer, order.answers))
        fields = vars(order).items()
        given = [v for field, v in fields if isinstance(v, str) and field not in order._slots]
        near = (difflib.get_close_matches(name.title(), self._places, 1, 0.8) for name in given)
        return not given or any(map(self._places.knows, given)) or any(near)

    def without_verb(self, line: str) -> Order:
        return Answer(Answer._slots["answers"].read(line))

    def read(self, written: Written) -> list[Order]:
        """The orders in text, a dict, an `Order`, or a list of those."""
        if isinstance(written, str) and re.match(r'\s*(\[\s*[{"\]]|\{\s*["}])', written):
            try:
                written = json.loads(written)
            except (ValueError, RecursionError) as error:
                refuse(f"the orders are not sound JSON: {error}")
        if isinstance(written, Mapping) and list(written) == ["orders"]:
            written = written["orders"]
        parts: Any = written if isinstance(written, list | tuple) else [written]
        return [order for part in parts for order in self._read_part(part)]

    def _read_part(self, part: Any) -> list[Order]:
        if isinstance(part, str):
            return [self.read_line(line) for line in lines_of(part)]
        if isinstance(part, Mapping):
            return [self._read_dict(part)]
        if not isinstance(part, Order) or not isinstance(part, tuple(self.orders)):
            form = self.orders[0]._forms[0]
            refuse(f"{brief(part)} is not an order of this game, such as '{form}'")
        return [part]

    def read_line(self, line: str) -> Order:
        """One order, with single spaces between its words."""
        joined, line = self.protected(line), line.replace(NO_BREAK, " ")
        head, comma, _ = joined.partition(",")
        forms = self._by_verb.get(head.partition(" ")[0].rstrip(".!").lower(), [])
        if not forms or (comma and self.is_answer(head)):
            return self.without_verb(line)
        if len(line) > LONGEST_ORDER:
            refuse(f"{brief(line)} is longer than an order can be, {LONGEST_ORDER} characters")
        sentence = joined if _ABBREVIATION.search(joined) else joined.rstrip(".!, ")
        for order, form in forms:
            try:
                if (fields := form.read(sentence)) is not None:
                    return order(**fields)
            except InputError as error:
                refuse(f"{brief(line)} is refused: {error}")
        if self.is_answer(head):
            return self.without_verb(line)
        right = dict.fromkeys(repr(str(form)) for _, form in forms)
        refuse(f"{brief(line)} is not an order; write {' or '.join(right)}")

    def _read_dict(self, given: Mapping[str, Any]) -> Order:
        name = given.get("order")
        if not isinstance(name, str):
            refuse(f"{brief(given)} needs the key 'order', one of {', '.join(self._by_name)}")
        if name not in self._by_name:
            refuse(unknown("order", name, self._by_name))
        order, values = self._by_name[name], {k: v for k, v in given.items() if k != "order"}
        fields = _fields(order)
        for key in values:
            if key not in fields:
                refuse(f"{brief(given)} is refused: {unknown('key', key, fields)}")
        for field, required in fields.items():
            if required and field not in values:
                refuse(f"{brief(given)} is refused: it lacks {field!r}")
        return order(**values)

    def actions(self, game: Game, orders: Sequence[Order]) -> list[int]:
        """The actions of some orders, each given at the question that the last one leaves."""
        trial, actions, last = game, [], None
        for number, order in enumerate(orders, 1):
            try:
                rehearsal = self.rehearse(trial, order, last)
            except RefusedOrderError as error:
                refuse(f"order {number}: {error}" if len(orders) > 1 else str(error))
            trial, last = rehearsal.game, order
            actions += rehearsal.actions
        return actions

    def transcribe(self, game: Game, actions: Sequence[int]) -> list[Order]:
        """Orders that take `game` to the position that `actions` do."""
        played, orders = scratch_copy(game), list[Order]()
        before_last, remaining = None, iter(actions)
        for first in remaining:
            before, run, names, events = scratch_copy(played), [], [], []
            action: int | None = first
            while action is not None:
                names.append(self.name_of(played, action))
                played.step(action)
                run.append(action)
                events += played.log
                action = None if self.between_orders(played) else next(remaining, None)
            guesses = self.guesses(before, run, events) if self.between_orders(before) else ()
            candidates = *guesses, Answer(tuple(names))
            order = next((one for one in candidates if self._leads(before, one, played)), None)
            both = order and before_last and self.joined(orders[-1], order)
            if both and before_last and self._leads(before_last, both, played):
                orders[-1] = both
            else:
                # In one list, an answer can be mistaken for one that the game gave itself.
                orders += [order] if order else [Answer((name,)) for name in names]
                before_last = before
        return orders

    def _leads(self, before: Game, order: Order, after: Game) -> bool:
        try:
            reached = self.rehearse(before, order).game
        except RefusedOrderError:
            return False
        return self.alike(reached, after)

    def alike(self, game: Game, other: Game) -> bool:
        """Whether two games would go on in the same way, dice and all."""
        return game.key == other.key and same_luck(game, other)

    @classmethod
    def schema(cls) -> dict[str, Any]:
        """The JSON schema of `{"orders": [...]}`."""
        orders = [
            {
                "type": "object",
                "description": (order.__doc__ or "").partition("\n")[0],
                "properties": {"order": {"const": order._name}}
                | {field: dict(order._slots.get(field, NAME).schema) for field in _fields(order)},
                "required": ["order", *(f for f, required in _fields(order).items() if required)],
                "additionalProperties": False,
            }
            for order in cls.orders
        ]
        return {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "title": f"Warboard orders, format {SCHEMA_FORMAT}",
            "type": "object",
            "properties": {"orders": {"type": "array", "items": {"anyOf": orders}}},
            "required": ["orders"],
            "additionalProperties": False,
        }


def lines_of(text: str) -> list[str]:
    """Semicolons and line breaks end an order, except a line break beside a comma."""
    spaced = "\n".join(" ".join(line.split()) for line in text.lstrip("\ufeff").splitlines())
    whole = re.sub(r",\n+", ", ", re.sub(r"\n+", "\n", spaced).replace("\n,", ","))
    return list(filter(None, map(str.strip, re.split(r"[;\n]", whole))))


def _fields(order: Any) -> dict[str, bool]:
    """Each field's name, and whether it must be given."""
    return {f.name: f.default is dataclasses.MISSING for f in dataclasses.fields(order)}
