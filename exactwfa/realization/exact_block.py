"""The exact matrices behind a `HankelBlock`, computed when they are first needed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import itemgetter

from exactwfa.automata.wfa import WFA
from exactwfa.kernels.representation import Representation
from exactwfa.limits import MAX_ENTRIES, require_at_most
from exactwfa.linalg.closure.chooser import basis_steps, matrix_rank, row_space
from exactwfa.linalg.closure.subspace import ROOT, Step, Subspace, step_vectors
from exactwfa.linalg.matrix import Matrix, positions
from exactwfa.realization.black_box import BlackBox
from exactwfa.types import Symbol, Word


@dataclass(frozen=True, eq=False)
class ExactBlock:
    source: WFA | BlackBox
    prefixes: tuple[Word, ...]
    suffixes: tuple[Word, ...]

    @property
    def shape(self) -> tuple[int, int]:
        return self.source.n_inputs * len(self.prefixes), self.source.n_outputs * len(self.suffixes)

    @property
    def value_axes(self) -> int:
        source = self.source
        return (source.representation if isinstance(source, WFA) else source).value_axes

    @cached_property
    def flat(self) -> Matrix:
        """The values f(uv), with the outputs side by side, and the inputs one below another."""
        return self._values(())

    def shifted(self, symbol: Symbol) -> Matrix:
        """The values f(u symbol v)."""
        return self._values((symbol,))

    @cached_property
    def row_space(self) -> Subspace:
        return row_space(self.flat)

    def factors(self) -> tuple[Matrix, Matrix]:
        """A rank factorization of `flat`."""
        return self.row_space.restricted()[0], self.row_space.basis

    def rank(self) -> int:
        if isinstance(self.source, WFA) and self.source.n_states < min(self.shape):
            forward, backward = self.features
            return matrix_rank(row_space(forward).basis @ backward)
        return matrix_rank(self.flat)

    def basis(self) -> tuple[list[int], list[int]]:
        """The earliest independent rows and columns."""
        rank = self.rank()
        rows, columns = (
            basis_steps(side, [], rank, least=True) for side in (self.flat, self.flat.T)
        )
        return [i for _, i in rows], [j for _, j in columns]

    def automaton(self, left: Matrix, matrices: Sequence[Matrix], right: Matrix) -> Representation:
        """Its ends are the rows of `left` and the columns of `right` for the empty word."""
        height, width = self.shape
        empty_rows = range(self.prefixes.index(()), height, len(self.prefixes))
        empty_columns = range(self.suffixes.index(()), width, len(self.suffixes))
        initial = left.select(rows=positions(empty_rows))
        final = right.select(columns=positions(empty_columns))
        transitions = dict(zip(self.source.alphabet, matrices, strict=True))
        return Representation(initial, transitions, final, self.value_axes)

    @property
    def is_closed(self) -> bool:
        """Whether it has the prefixes of its prefixes, and the suffixes of its suffixes."""
        prefixes = set(self.prefixes)
        suffixes = set(self.suffixes)
        return all(u[:-1] in prefixes for u in prefixes) and all(
            v[1:] in suffixes for v in suffixes
        )

    def row(self, i: int) -> tuple[Word, int]:
        """The prefix and the input of a row."""
        input_, place = divmod(i, len(self.prefixes))
        return self.prefixes[place], input_

    def column(self, j: int) -> tuple[Word, int]:
        """The suffix and the output of a column."""
        output, place = divmod(j, len(self.suffixes))
        return self.suffixes[place], output

    def require_room(self, copies: int = 1) -> None:
        height, width = self.shape
        require_at_most(MAX_ENTRIES, copies * height * width, "entries in a Hankel block")

    @cached_property
    def features(self) -> tuple[Matrix, Matrix]:
        """The vectors of the prefixes as rows, and of the suffixes as columns."""
        assert isinstance(self.source, WFA)
        f = self.source.representation
        mirrored = [suffix[::-1] for suffix in self.suffixes]
        return _word_vectors(f, self.prefixes), _word_vectors(f.transposed(), mirrored).T

    def _values(self, middle: Word) -> Matrix:
        source = self.source
        if isinstance(source, WFA):
            forward, backward = self.features
            for symbol in middle:
                forward @= source.representation.transitions[symbol]
            return forward @ backward
        self.require_room()
        values = [source.after(u + middle, self.suffixes) for u in self.prefixes]
        self.require_room()  # again, now that the number of outputs is known
        d = source.n_outputs
        rows = [
            list(chain.from_iterable(map(itemgetter(i * d + j), row) for j in range(d)))
            for i in range(source.n_inputs)
            for row in values
        ]
        return Matrix.from_lists(rows, self.shape[1], source.field)


def _word_vectors(f: Representation, words: Sequence[Word]) -> Matrix:
    """Each initial row times each word's matrices, by way of the tree of the words."""
    letter = positions(f.alphabet)
    nodes: dict[Step, int] = {}
    ends = []
    for root in range(f.initial.shape[0]):
        for word in words:
            node = nodes.setdefault((ROOT, root), len(nodes))
            for symbol in word:
                node = nodes.setdefault((node, letter[symbol]), len(nodes))
            ends.append(node)
    vectors = step_vectors(f.initial, f.matrices, list(nodes))
    if vectors.is_full:
        rows = vectors.lists()
        return Matrix.from_lists([rows[node] for node in ends], f.n_states, vectors.field)
    return Matrix.from_vectors([vectors.row(node) for node in ends], f.n_states, vectors.field)
