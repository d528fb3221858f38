"""Aligned plain text."""

from __future__ import annotations

from collections.abc import Sequence

from exactwfa.automata.words import word_text
from exactwfa.linalg.weights import weight_text
from exactwfa.realization.hankel import HankelBlock


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """The first column to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    )


def hankel_table(block: HankelBlock) -> str:
    suffixes = [word_text(word, block.alphabet) for word in block.suffixes]
    if block.is_vector_valued:
        suffixes = [f"{word}[{i}]" for i in range(block.n_outputs) for word in suffixes]
    rows = [
        [word_text(word, block.alphabet), *map(weight_text, values)]
        for word, values in zip(block.prefixes, block.flatten(), strict=True)
    ]
    return aligned([["", *suffixes], *rows])
