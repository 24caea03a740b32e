"""Finding the orders in a reply that also has prose. A reply is only ever read, never run."""

import json
import re
from collections.abc import Iterable
from itertools import islice

from warboard.engine.notation.language import Language, lines_of
from warboard.engine.notation.order import Order, RefusedOrderError

Found = list[Order | RefusedOrderError]  # an order that cannot be read is its refusal

MOST_ORDERS = 500  # in one reply

_FENCED = re.compile(r"```(?:[a-z]*\n)?(.*?)(?:```|\Z)", re.S)
_TAGGED = re.compile(r"<orders>(.*?)(?:</orders>|\Z)", re.S | re.I)
_LABEL = re.compile(r"\borders?[*_]{0,2}:", re.I)
_JSON = re.compile(r'(?:\[\s*)?\{\s*"')
_BULLET = re.compile(r"^(?:[-+>#*\u2022] ?|[0-9]{1,3}[.)] ){1,4}")
_MARKUP = re.compile(r'\*\*|[`"\u201c\u201d]')
_REMARK = re.compile(r" (?:#|//|--? |[\u2013\u2014]|because |so that ).*", re.I)
_ASIDE = re.compile(r" \([^()]*\)\.?$")
_SENTENCE_END = re.compile(r"(?<![A-Z])[.!?] |: ")
_LEAD_IN = re.compile(
    r"^(?:(?:and|so|then|now|first|next|also|finally|ok|okay|i|we|will|shall|let['\u2019]s|"
    r"(?:i|we)['\u2019]ll),? ){1,5}",
    re.I,
)
# After a verb, these show that an order was meant, so that a slip in it is refused.
_AMOUNT = re.compile(r"\S+ (?:an? |all |from |\D*[0-9])", re.I)


def orders_in(language: Language, reply: str) -> Found:
    """Those in the last marked block; else JSON; else the lines, or sentences, that are orders."""
    reply = reply.replace("\r\n", "\n").rpartition("</think>")[2]
    for block in reversed(_TAGGED.findall(reply) or _FENCED.findall(reply)):
        if found := _from_json(language, block) or _from_lines(language, block, marked=True):
            return found
    for text in dict.fromkeys([_LABEL.split(reply)[-1], reply]):
        found = _from_json(language, text) or _from_lines(language, text, marked=False)
        if found := found or _from_sentences(language, text):
            return found
    return []


def _from_json(language: Language, text: str) -> Found:
    found: Found = []
    start = _JSON.search(text)
    while start:
        try:
            data, end = json.JSONDecoder().raw_decode(text, start.start())
            found += language.read(data)
        except RefusedOrderError as refusal:
            return [*found, refusal]
        except (ValueError, RecursionError) as error:
            return [*found, RefusedOrderError(f"the orders are not sound JSON: {error}")]
        start = _JSON.search(text, end)
    return found


def _from_lines(language: Language, text: str, marked: bool) -> Found:
    """In a `marked` block every line is meant as an order, but for headings and comments."""
    lines = (
        line for line in lines_of(text) if line[0] != "#" and line[:2] != "//" and line[-1] != ":"
    )
    return _read_all(language, map(_undressed, lines), marked)


def _from_sentences(language: Language, text: str) -> Found:
    quoted = [line for span in re.findall(r"`([^`\n]+)`", text) for line in lines_of(span)]
    sentences = [
        part for line in lines_of(text) for part in _SENTENCE_END.split(language.protected(line))
    ]
    for parts in (quoted, sentences):
        plain = (_LEAD_IN.sub("", _undressed(part)) for part in parts)
        if found := _read_all(language, plain, marked=False):
            return found
    return []


def _undressed(line: str) -> str:
    return _BULLET.sub("", _MARKUP.sub("", line).strip())


def _read_all(language: Language, lines: Iterable[str], marked: bool) -> Found:
    """It stops just past the most that a reply may have."""
    orders = (order for line in lines for order in _read(language, line, marked))
    return list(islice(orders, MOST_ORDERS + 1))


def _read(language: Language, line: str, marked: bool) -> Found:
    """The orders on a line. Prose may begin with a verb too, but then names nothing of the game."""
    line = _ASIDE.sub("", _REMARK.sub("", language.protected(line)).strip())
    next_order = rf"(?:, |,? and |,? (?:and )?then )(?=(?:{'|'.join(language.verbs)}) )"
    found: Found = []
    for sentence in _SENTENCE_END.split(line) if marked or _is_command(language, line) else ():
        if not marked and not _is_command(language, sentence := _LEAD_IN.sub("", sentence)):
            continue
        for part in filter(None, re.split(next_order, sentence, flags=re.I)):
            meant = marked or _AMOUNT.match(part) or part.lower().rstrip(".!") == "done"
            try:
                order = language.read_line(part)
            except RefusedOrderError as refusal:
                found += [refusal] if meant else []
            else:
                found += [order] if meant or language.is_plausible(order) else []
    return found


def _is_command(language: Language, line: str) -> bool:
    verb = line.partition(" ")[0].rstrip(".!").lower()
    return verb in language.verbs or line.lower().rstrip(".!") == "done"
