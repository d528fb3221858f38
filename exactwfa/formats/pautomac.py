"""Models of the PAutomaC competition.

The arc from q to r with the letter a has the weight (1 - F[q]) S[q, a] T[q, a, r]. The published
decimals add up to 1 only within about 2e-12, and are not renormalized. If only the last row of T
does not add up to 1, the file is taken to be truncated and is refused.
"""

import re

from exactwfa.arithmetic.weights import ZERO, Scalar, parse_rational
from exactwfa.errors import FormatError, InputError, brief
from exactwfa.formats.text_files import naming_lines, numbered_lines, whole_number
from exactwfa.kernels.construct import from_entries
from exactwfa.kernels.representation import Representation
from exactwfa.limits import MAX_NUMBERED_SYMBOLS, require_at_most
from exactwfa.linalg.matrix import Entry
from exactwfa.types import Symbol

_INDICES = {"I": 1, "F": 1, "S": 2, "T": 3}
_HEADING = re.compile(r"([IFST]) *:\s*(\([a-z, ]*\))?")
_ENTRY = re.compile(r"\(([^()]*)\)\s*(\S+)")
Section = dict[tuple[int, ...], Scalar]


def looks_like(lines: list[str]) -> bool:
    return any(map(_HEADING.fullmatch, lines))


def read(text: str) -> Representation:
    """The arc q -a-> r has the weight (1 - F[q]) S[q, a] T[q, a, r]."""
    start, stop, emit, move = _sections(text)
    _require_whole(stop, emit, move)
    k = 1 + max((key[1] for key in [*emit, *move]), default=-1)
    require_at_most(MAX_NUMBERED_SYMBOLS, k, "symbols")
    arcs: dict[Symbol, list[Entry]] = {a: [] for a in range(k)}
    for (q, a, r), x in move.items():
        arcs[a].append((q, r, (1 - stop.get((q,), ZERO)) * emit.get((q, a), ZERO) * x))
    n = 1 + max((q for key in [*start, *stop, *emit, *move] for q in key[::2]), default=-1)
    initial = [(q, x) for (q,), x in start.items()]
    final = [(q, 0, x) for (q,), x in stop.items()]
    return from_entries(n, initial, arcs, final)


def _require_whole(stop: Section, emit: Section, move: Section) -> None:
    """The format has no end mark, but if it is cut short, a row of T adds up to too little."""
    sums: Section = {}
    for (q, a, _), x in move.items():
        sums[q, a] = sums.get((q, a), ZERO) + x
    lacking = [key for key, x in emit.items() if x and stop.get(key[:1]) != 1 and key not in sums]
    faulty = [key for key, x in sums.items() if abs(x - 1) * 10**9 > 1]
    if len(sums) > 1 and faulty == list(sums)[-1:]:
        lacking += faulty
    if lacking:
        raise FormatError(f"the row {lacking[0]} of T does not add up to 1: is the file cut short?")


def _sections(text: str) -> list[Section]:
    sections: dict[str, Section] = {}
    name = None
    with naming_lines(numbered_lines(text)) as each:
        for line in each:
            entry = _ENTRY.fullmatch(line)
            if name and entry:
                key = tuple(whole_number(i.strip(), "an index") for i in entry[1].split(","))
                if len(key) != _INDICES[name]:
                    raise InputError(f"{name} takes {_INDICES[name]} indices, not {len(key)}")
                if key in sections[name]:
                    raise InputError(f"({entry[1]}) is given twice in {name}")
                sections[name][key] = parse_rational(entry[2])
                continue
            heading = _HEADING.fullmatch(line)
            if not heading or heading[1] in sections:
                raise InputError(f"expected a new section or (0,1) 0.25, got {brief(line)}")
            name = heading[1]
            sections[name] = {}
    for name in _INDICES:
        if name not in sections:
            raise FormatError(f"the section {name}: is missing", text.rstrip().count("\n") + 1)
    return [sections[name] for name in _INDICES]
