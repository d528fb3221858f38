"""JSON with exact numbers, errors that name their line, and a layout with one row a line."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from exactwfa.errors import FileLimitError, FormatError, InputError, at_line, brief

_GAP = re.compile(r"[\s,:]*")
_compact = json.JSONEncoder(ensure_ascii=False).encode
_INT_DIGITS = 600  # Python may be set to refuse int() on more than 640 digits


def parse(text: str) -> object:
    """Decimals and very long integers come back as their text, so that nothing is rounded."""
    try:
        return json.loads(
            text,
            parse_float=str,
            parse_constant=str,
            parse_int=lambda digits: int(digits) if len(digits) < _INT_DIGITS else digits,
            object_pairs_hook=_without_repeats,
        )
    except json.JSONDecodeError as error:
        is_fraction = bool(re.match(r"/\s*\d", text[error.pos : error.pos + 9]))
        hint = ' (put a fraction in quotes, as in "1/2")' if is_fraction else ""
        cause = f"invalid JSON at column {error.colno}: {error.msg}{hint}"
        raise FormatError(cause, error.lineno) from None
    except KeyError as error:
        [key] = error.args
        places = [found.start() for found in re.finditer(re.escape(_compact(key)) + r"\s*:", text)]
        line = text.count("\n", 0, places[1]) + 1 if len(places) == 2 else None
        raise FormatError(f"the key {brief(key)} is given twice in one object", line) from None
    except RecursionError:
        raise FileLimitError("the JSON is nested too deeply") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise KeyError(key)
    return members


@contextmanager
def locating(text: str) -> Iterator[None]:
    """Turn the `where` of an input error into a line of the text."""
    try:
        yield
    except FormatError:
        raise
    except InputError as error:
        raise at_line(error, _line_of(text, error.where)) from None


def _line_of(text: str, where: Sequence[str | int]) -> int:
    decode = json.JSONDecoder(parse_int=str, parse_float=str).raw_decode

    def skip(place: int) -> int:
        return _GAP.match(text, place).end()  # type: ignore[union-attr]

    place = skip(0)
    for key in where:
        if text[place] not in "[{":
            break
        member = skip(place + 1)
        position = 0
        while text[member] not in "]}":
            name: object = position
            if text[place] == "{":
                name, member = decode(text, member)
            if str(name) == str(key):
                break
            _, end_of_value = decode(text, skip(member))
            member = skip(end_of_value)
            position += 1
        else:
            break
        place = skip(member)
    return text.count("\n", 0, place) + 1


def dumps(value: object, indent: str = "") -> str:
    """Lists of plain values stay on one line; whatever holds them is spread over lines."""
    deeper = indent + "  "
    if isinstance(value, dict) and value:
        members = [f"{_compact(key)}: {dumps(item, deeper)}" for key, item in value.items()]
        opening, closing = "{}"
    elif isinstance(value, list) and value and isinstance(value[0], list | dict):
        members = [dumps(item, deeper) if _holds_object(item) else _compact(item) for item in value]
        opening, closing = "[]"
    else:
        return _compact(value)
    body = f",\n{deeper}".join(members)
    return f"{opening}\n{deeper}{body}\n{indent}{closing}" + ("" if indent else "\n")


def _holds_object(item: object) -> bool:
    return type(item) is dict and dict in map(type, item.values())
