"""Models and samples of the PAutomaC competition."""

from __future__ import annotations

import re
from functools import cache
from itertools import islice
from typing import Any

from exactwfa.automata.construct import from_entries
from exactwfa.automata.representation import Representation
from exactwfa.automata.words import Symbol, Word
from exactwfa.errors import FormatError, InputError, brief
from exactwfa.formats.text_files import naming_lines, numbered_lines, whole_number
from exactwfa.limits import MAX_NUMBERED_SYMBOLS, require_at_most
from exactwfa.linalg.matrix import Entry
from exactwfa.linalg.weights import ZERO, parse_rational

_INDICES = {"I": 1, "F": 1, "S": 2, "T": 3}
_HEADING = re.compile(r"([IFST]) *:\s*(\([a-z, ]*\))?")
_ENTRY = re.compile(r"\(([^()]*)\)\s*(\S+)")


def looks_like_model(line: str) -> bool:
    return bool(_HEADING.fullmatch(line))


def read_model(text: str) -> Representation:
    """The arc q -a-> r has the weight (1 - F[q]) S[q, a] T[q, a, r]."""
    start, stop, emit, move = _sections(text)
    _require_whole(stop, emit, move)
    k = 1 + max((key[1] for key in [*emit, *move]), default=-1)
    require_at_most(MAX_NUMBERED_SYMBOLS, k, "symbols")
    arcs: dict[Symbol, list[Entry]] = {a: [] for a in range(k)}
    for (q, a, r), x in move.items():
        arcs[a].append((q, r, (1 - stop.get((q,), ZERO)) * emit.get((q, a), ZERO) * x))
    n = 1 + max((q for key in [*start, *stop, *emit, *move] for q in key[::2]), default=-1)
    initial, final = [(q, x) for (q,), x in start.items()], [(q, 0, x) for (q,), x in stop.items()]
    return from_entries(n, initial, arcs, final)


def _require_whole(stop: dict[Any, Any], emit: dict[Any, Any], move: dict[Any, Any]) -> None:
    """The format has no end mark, but a file that is cut short leaves its last row of T light."""
    sums: dict[tuple[int, int], Any] = {}
    for (q, a, _), x in move.items():
        sums[q, a] = sums.get((q, a), ZERO) + x
    lacking = [key for key, x in emit.items() if x and stop.get(key[:1]) != 1 and key not in sums]
    light = [key for key, x in sums.items() if abs(x - 1) * 10**9 > 1]
    if len(sums) > 1 and light == list(sums)[-1:]:
        lacking += light
    if lacking:
        raise FormatError(
            f"the entries of T for {lacking[0]} do not add up to 1: is the file cut short?"
        )


def _sections(text: str) -> list[dict[Any, Any]]:
    sections: dict[str, dict[Any, Any]] = {}
    name = None
    with naming_lines(numbered_lines(text)) as each:
        for line in each:
            if name and (entry := _ENTRY.fullmatch(line)):
                key = tuple(whole_number(i.strip(), "an index") for i in entry[1].split(","))
                if len(key) != _INDICES[name]:
                    raise InputError(
                        f"an entry of {name} has {_INDICES[name]} indices, not {len(key)}"
                    )
                if key in sections[name]:
                    raise InputError(f"({entry[1]}) is given twice in {name}")
                sections[name][key] = parse_rational(entry[2])
            elif (heading := _HEADING.fullmatch(line)) and heading[1] not in sections:
                sections[name := heading[1]] = {}
            else:
                raise InputError(
                    f"expected a new section or an entry like (0,1) 0.25, got {brief(line)}"
                )
    for name in _INDICES:
        if name not in sections:
            raise FormatError(f"the section {name}: is missing", text.rstrip().count("\n") + 1)
    return [sections[name] for name in _INDICES]


def looks_like_sample(text: str) -> bool:
    """A line of two numbers, and then lines that mostly start with their own length."""
    rows = [line.split() for _, line in islice(numbered_lines(text), 200)]
    if not rows or len(rows[0]) != 2 or not all(field.isdigit() for field in rows[0]):
        return False
    counted = sum(row[0] == str(len(row) - 1) for row in rows[1:])
    return 2 * counted > len(rows) - 1 or (len(rows) == 1 and rows[0][0] == "0")


def read_sample(text: str) -> list[Word]:
    lines = list(numbered_lines(text))
    words: list[Word] = []
    with naming_lines(lines) as each:
        header = next(each, "")
        if len(header.split()) != 2:
            raise InputError("expected the number of words and the size of the alphabet")
        count, k = (whole_number(field, "a size") for field in header.split())
        symbol = cache(lambda field: _symbol(field, k))
        for line in each:
            length, *fields = line.split()
            if whole_number(length, "the length of a word") != len(fields):
                raise InputError(
                    f"the word has {len(fields)} symbols, but its length is given as {length}"
                )
            words.append(tuple(map(symbol, fields)))
    if len(words) != count:
        raise FormatError(
            f"the header promises {count} words, and there are {len(words)}", lines[0][0]
        )
    return words


def _symbol(field: str, k: int) -> int:
    if (symbol := whole_number(field, "a symbol")) >= k:
        raise InputError(f"the symbol {symbol} is outside the header's alphabet of size {k}")
    return symbol
