"""Automata and Hankel blocks as tables. Large objects are summarized at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice

from exactwfa.arithmetic.rational_functions import RationalFunction
from exactwfa.arithmetic.weights import Scalar, rounded_text, weight_text
from exactwfa.automata.compare import Counterexample
from exactwfa.automata.wfa import WFA
from exactwfa.display.as_code import summary
from exactwfa.display.document import Block, Document, Table
from exactwfa.kernels.words import word_text
from exactwfa.linalg.blocks import vstack
from exactwfa.linalg.matrix import Matrix
from exactwfa.realization.hankel import HankelBlock

_MOST_STATES, _MOST_SYMBOLS, _MOST_BLOCK_SIDE = 12, 8, 32
_SAMPLE_ARCS = 6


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
    body = [[name, *map(text, row)] for name, row in zip(rows, matrix.lists(), strict=True)]
    return Table([[corner, *columns], *body])


def automaton_tables(automaton: WFA, text: Callable[[Scalar], str] = str) -> list[Block]:
    f = automaton.representation
    if not f.n_states:
        return ["There are no states: this is the zero function."]
    states = [f"q{i}" for i in range(f.n_states)]
    outputs = [f"final[{i}]" for i in range(f.n_outputs)] if f.is_vector_valued else ["final"]
    ends = vstack([f.initial, f.final.T], f.n_states)
    moves = [matrix_table(f"A({a})", m, states, states, text) for a, m in f.transitions.items()]
    return [matrix_table("", ends, ["initial", *outputs], states, text), *moves]


def automaton_view(f: WFA) -> Document[None]:
    title = summary(f.representation)
    if f.n_states <= _MOST_STATES and max(len(f.alphabet), f.n_outputs) <= _MOST_SYMBOLS:
        return Document([title, *automaton_tables(f, short)])
    matrices = f.representation.transitions.items()
    arcs = ((a, *entry) for a, matrix in matrices for entry in matrix.some_entries(_SAMPLE_ARCS))
    rows = [[f"q{i}", str(a), f"q{j}", short(x)] for a, i, j, x in islice(arcs, _SAMPLE_ARCS)]
    table = Table([["from", "symbol", "to", "weight"], *rows])
    return Document([f"{title}. Some of its arcs:", table])


def column_names(block: HankelBlock) -> list[str]:
    outputs = [f"[{i}]" for i in range(block.n_outputs)] if block.is_vector_valued else [""]
    return [word_text(v, block.alphabet) + output for output in outputs for v in block.suffixes]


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


def block_view(block: HankelBlock) -> Document[None]:
    if max(block.shape) > _MOST_BLOCK_SIDE or block.n_outputs > _MOST_BLOCK_SIDE:
        return Document([f"{repr(block)[1:-1]}: too large to show."])
    caption = f"Rank {block.rank()}; the marked entries are a largest nonsingular minor."
    return Document([block_table(block, short, is_marked=True), caption])


def counterexample_view(found: Counterexample) -> Document[None]:
    row = [word_text(found.word), weight_text(found.left), weight_text(found.right)]
    table = Table([["word", "left", "right"], row])
    return Document(["The functions differ; this is a shortest word on which they do.", table])
