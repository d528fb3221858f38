"""What a document is made of. A `str` is always plain text, and is escaped when it is written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from exactwfa.display.mathematics import Math, formula
from exactwfa.kernels.representation import Representation


@dataclass(frozen=True)
class Prose:
    pieces: Sequence[str | Math]


Line: TypeAlias = str | Math | Prose


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 3  # 1 for a page, 2 for a problem, 3 for a step


@dataclass(frozen=True)
class Formulas:
    """Set side by side, on as many lines as they need."""

    items: Sequence[Math]


@dataclass(frozen=True)
class Table:
    """Row 0 and column 0 are labels. `marked` cells are highlighted."""

    rows: Sequence[Sequence[Line]]
    marked: frozenset[tuple[int, int]] = frozenset()
    is_prose: bool = False  # cells go to the left


@dataclass(frozen=True)
class Diagram:
    """A state diagram. Plain text lists its arrows, and the other styles need Graphviz."""

    automaton: Representation


@dataclass(frozen=True)
class Together:
    """Blocks that are printed on one page, unless they are longer than a page."""

    blocks: Sequence[Block]


@dataclass(frozen=True)
class Footer:
    """From here on, pages carry this text and are numbered from 1. Only LaTeX has pages."""

    text: str


class PageBreak:
    pass


Block: TypeAlias = Line | Heading | Formulas | Table | Diagram | Together | Footer | PageBreak


def prose(template: str, *parts: Math) -> Prose:
    """Our own sentence, with TeX between dollar signs and the parts in the places marked @."""
    remaining = iter(parts)
    pieces: list[str | Math] = []
    for place, text in enumerate(template.split("$")):
        if place % 2:
            pieces.append(formula(text, *(next(remaining) for _ in range(text.count("@")))))
        else:
            pieces.append(text)
    return Prose(pieces)
