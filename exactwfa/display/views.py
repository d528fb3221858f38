"""Automata and Hankel blocks as tables. Large objects are summarized at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice

from exactwfa.arithmetic.rational_functions import RationalFunction
from exactwfa.arithmetic.weights import Scalar, rounded_text, weight_text
from exactwfa.automata.compare import Counterexample
from exactwfa.automata.wfa import WFA, record
from exactwfa.display.as_code import summary
from exactwfa.display.document import Block, Document, Table
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import word_text
from exactwfa.linalg.blocks import vstack
from exactwfa.linalg.matrix import Matrix
from exactwfa.realization.hankel import HankelBlock

_MOST_STATES, _MOST_SYMBOLS, _MOST_BLOCK_SIDE = 12, 8, 32


def short(weight: Scalar) -> str:
    """A long weight is rounded, and marked so."""
    if type(weight) is RationalFunction:
        return text if len(text := str(weight)) <= 60 else text[:57] + "..."
    return str(weight) if weight.height_bits() <= 34 else "~" + rounded_text(weight, 6)


def matrix_table(
    corner: str,
    matrix: Matrix,
    rows: Sequence[str],
    columns: Sequence[str],
    text: Callable[[Scalar], str] = str,
) -> Table:
    return Table(
        [
            [corner, *columns],
            *([name, *map(text, row)] for name, row in zip(rows, matrix.lists(), strict=True)),
        ]
    )


def automaton_tables(f: Representation, text: Callable[[Scalar], str] = str) -> list[Block]:
    if not f.n_states:
        return ["There are no states: this is the zero function."]
    states = [f"q{i}" for i in range(f.n_states)]
    outputs = [f"final[{i}]" for i in range(f.n_outputs)] if f.is_vector_valued else ["final"]
    ends = matrix_table(
        "", vstack([f.initial, f.final.T], f.n_states), ["initial", *outputs], states, text
    )
    return [
        ends,
        *(matrix_table(f"A({a})", m, states, states, text) for a, m in f.transitions.items()),
    ]


def is_small(f: WFA) -> bool:
    return (
        f.n_states <= _MOST_STATES
        and len(f.alphabet) <= _MOST_SYMBOLS
        and f.n_outputs <= _MOST_SYMBOLS
    )


def automaton_view(f: WFA) -> Document:
    title = summary(record(f))
    if is_small(f):
        return Document([title, *automaton_tables(record(f), short)])
    arcs = (
        (a, i, j, x)
        for a, matrix in record(f).transitions.items()
        for i, j, x in matrix.some_entries(8)
    )
    rows = [[f"q{i}", str(a), f"q{j}", short(x)] for a, i, j, x in islice(arcs, 8)]
    return Document(
        [f"{title}. Some of its arcs:", Table([["from", "symbol", "to", "weight"], *rows])]
    )


def column_names(block: HankelBlock) -> list[str]:
    suffixes = [word_text(word, block.alphabet) for word in block.suffixes]
    return (
        [f"{v}[{i}]" for i in range(block.n_outputs) for v in suffixes]
        if block.is_vector_valued
        else suffixes
    )


def row_names(block: HankelBlock) -> list[str]:
    return [word_text(word, block.alphabet) for word in block.prefixes]


def block_table(
    block: HankelBlock, text: Callable[[Scalar], str] = str, *, is_marked: bool = False
) -> Table:
    table = matrix_table("", block.exact.flat, row_names(block), column_names(block), text)
    if not is_marked:
        return table
    prefixes, columns = block.basis()
    down = [1 + block.prefixes.index(u) for u in prefixes]
    across = [1 + i * len(block.suffixes) + block.suffixes.index(v) for v, i in columns]
    return table._replace(marked=frozenset((i, j) for i in down for j in across))


def shift_tables(block: HankelBlock) -> list[Block]:
    names = row_names(block), column_names(block)
    return [matrix_table(f"H({a})", block.exact.shifted(a), *names) for a in block.alphabet]


def block_view(block: HankelBlock) -> Document:
    if max(block.shape) > _MOST_BLOCK_SIDE or block.n_outputs > _MOST_BLOCK_SIDE:
        return Document([f"{repr(block)[1:-1]}: too large to show."])
    caption = f"Rank {block.rank()}; the marked entries are a largest nonsingular minor."
    return Document([block_table(block, short, is_marked=True), caption])


def counterexample_view(found: Counterexample) -> Document:
    rows = [
        ["word", "left", "right"],
        [word_text(found.word), *map(weight_text, (found.left, found.right))],
    ]
    return Document(
        ["The functions differ; this is a shortest word on which they do.", Table(rows)]
    )
