"""Automata, Hankel blocks and counterexamples as documents. A large object is only summarized."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from exactwfa.arithmetic.weights import Scalar, to_scalar
from exactwfa.automata.compare import Counterexample
from exactwfa.automata.wfa import WFA
from exactwfa.display.as_code import summary
from exactwfa.display.blocks import Formulas, Line, Table
from exactwfa.display.document import Document
from exactwfa.display.mathematics import Math, formula, short_weight, symbol, vector, weight, word
from exactwfa.display.notation import FIRST
from exactwfa.errors import brief
from exactwfa.realization.hankel import HankelBlock
from exactwfa.types import Value, Word

_MOST_STATES = 12
_MOST_SYMBOLS = 8
_MOST_BLOCK_SIDE = 32
_SAMPLE_ARCS = 6


def value(x: Value) -> Math:
    return vector(map(value, x)) if isinstance(x, tuple) else weight(to_scalar(x))


def automaton_view(automaton: WFA) -> Document[None]:
    f = automaton.representation
    ends = max(f.initial.shape[0], f.n_outputs)
    if f.n_states <= _MOST_STATES and max(len(f.alphabet), ends) <= _MOST_SYMBOLS:
        return Document([summary(f), Formulas(FIRST.matrices(f, short_weight))])
    arcs = (
        [FIRST.state(i), symbol(a), FIRST.state(j), short_weight(x)]
        for a, matrix in f.transitions.items()
        for i, j, x in matrix.some_entries(_SAMPLE_ARCS)
    )
    table = Table([["from", "symbol", "to", "weight"], *islice(arcs, _SAMPLE_ARCS)])
    return Document([f"{summary(f)}. Some of its arcs:", table])


def row_names(block: HankelBlock) -> list[Math]:
    return _names(block.prefixes, block, block.n_inputs if block.is_matrix_valued else None)


def column_names(block: HankelBlock) -> list[Math]:
    return _names(block.suffixes, block, block.n_outputs if block.is_vector_valued else None)


def _names(words: Sequence[Word], block: HankelBlock, count: int | None) -> list[Math]:
    """With a count of inputs or outputs, each word appears once for each of them."""
    names = [word(w, block.alphabet) for w in words]
    return [formula(f"@[{i}]", name) for i in range(count) for name in names] if count else names


def block_table(block: HankelBlock, entry: Callable[[Scalar], Line] = str) -> Table:
    rows = zip(row_names(block), block.exact.flat.lists(), strict=True)
    return Table([["", *column_names(block)], *([u, *map(entry, row)] for u, row in rows)])


def block_view(block: HankelBlock) -> Document[None]:
    if max(*block.shape, block.n_outputs) > _MOST_BLOCK_SIDE:
        return Document([f"{repr(block)[1:-1]}: too large to show."])
    down, across = block.exact.basis()
    minor = frozenset((1 + i, 1 + j) for i in down for j in across)
    prime = block.exact.flat.field.modulus
    modulo = f" modulo {brief(prime)}" if prime else ""
    caption = f"Rank {block.rank()}{modulo}; the marked entries are a largest nonsingular minor."
    return Document([replace(block_table(block, short_weight), marked=minor), caption])


def counterexample_view(found: Counterexample) -> Document[None]:
    row = [word(found.word), value(found.left), value(found.right)]
    caption = "The functions differ; this is a shortest word on which they do."
    return Document([caption, Table([["word", "left", "right"], row])])
