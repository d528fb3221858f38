"""An automaton's values on words, as paths for the kernel of `bounds`, or to many digits."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from flint import fmpq

from exactwfa.arithmetic.enclosure import dyadic
from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.arithmetic.precision import working_precision
from exactwfa.kernels.ball_evaluation import ball_values
from exactwfa.kernels.evaluation import PathProducts
from exactwfa.kernels.representation import Representation, require_rational
from exactwfa.kernels.words import Word
from exactwfa.linalg.matrix import Entry, Matrix, positions
from exactwfa.testing.bounds.factors import Factors
from exactwfa.testing.bounds.logarithms import enclose_logs
from exactwfa.testing.bounds.products import Products, in_batches
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF, Flags, Indices, Scaled
from exactwfa.testing.bounds.stepwise import Balls, enclose, may_overflow
from exactwfa.testing.bounds.trees import tree_errors

Place = tuple[Word, int]  # a word, and an entry of its value: input * outputs + output

PRECISE_BITS = 128
_LONG_WORD = 64  # past this, exact values of a dense automaton are slower than balls
_SMALL = 100  # states; larger sparse automata are cut down to the states that each word uses
_MOST_CUT_ENTRIES = 10**7


def pick(places: Sequence[Place], indices: Indices | Sequence[int]) -> list[Place]:
    return [places[int(i)] for i in indices]


class Reference:
    """The matrices of f are numbered: the transitions, the initial rows, and the final columns."""

    def __init__(self, f: Representation) -> None:
        require_rational(f, "a comparison with floating point")
        self.f, self.width = f, f.value_size
        self._number = positions(f.alphabet)
        self._exact = PathProducts(f.initial, f.transitions, f.final)

    def places(self, words: Iterable[Word]) -> list[Place]:
        return [(word, j) for word in words for j in range(self.width)]

    def any_output(self, flags: Flags) -> Flags:
        """From a flag for each place to one for each word."""
        return np.asarray(flags.reshape(-1, self.width).any(axis=1))

    def entry_names(self, entry: int) -> list[str]:
        """One for each axis of the value."""
        i, j = divmod(entry, self.f.n_outputs)
        return [f"input {i}", f"output {j}"][2 - self.f.value_axes :]

    def products(self, places: Sequence[Place]) -> Iterator[Products]:
        """One path for each place, in batches."""
        if not places:
            return
        number, k, d = self._number.__getitem__, len(self._number), self.f.n_outputs
        first_column = k + self.f.n_inputs
        paths = [[k + j // d, *map(number, word), first_column + j % d] for word, j in places]
        cut = self.f.n_states > _SMALL and self.f.is_sparse and _cut_down(self._matrices, paths)
        factors, paths = cut or (self.factors, paths)
        lengths = np.array(list(map(len, paths)))
        steps = np.fromiter(chain.from_iterable(paths), np.intp, lengths.sum())
        yield from in_batches(factors, steps, lengths)

    def tree_errors(self, places: Sequence[Place], form: FloatFormat) -> Scaled:
        return Scaled.joined([tree_errors(products, form) for products in self.products(places)])

    def may_overflow(self, places: Sequence[Place], form: FloatFormat) -> Flags:
        found = [may_overflow(products, form) for products in self.products(places)]
        return np.concatenate([np.zeros(0, bool), *found])

    def balls(
        self, places: Sequence[Place], form: FloatFormat | None = None, *, log: bool = False
    ) -> Balls:
        """With the error allowed to code that computes the values, or their logs, in `form`."""
        found = [
            enclose_logs(products, form) if form and log else enclose(products, form)[0]
            for products in self.products(places)
        ]
        return Balls(*(Scaled.joined([x[k] for x in found]) for k in range(len(Balls._fields))))

    def approximate(self, places: Sequence[Place]) -> Scaled:
        """The values as a pass in doubles gives them."""
        return Scaled.joined([products.values for products in self.products(places)])

    def sharp(self, places: Sequence[Place], balls: Balls) -> tuple[Scaled, Scaled]:
        """The centres and radii of these balls, each made good to six digits if it was not."""
        center, radius = balls.center.copy(), balls.radius.copy()
        vague = (~(radius <= abs(center) * 2.0**-20)).nonzero()[0]
        center[vague] = Scaled.of_rationals(self.precise(pick(places, vague)))
        radius[vague] = abs(center[vague]) * (2 * UNIT_ROUNDOFF)
        return center, radius

    def exact(self, places: Sequence[Place]) -> list[fmpq]:
        rows = self._exact([word for word, _ in places])
        return [row[j] for row, (_, j) in zip(rows, places, strict=True)]

    def precise(self, places: Sequence[Place]) -> list[fmpq]:
        """The values to a relative accuracy of PRECISE_BITS, and exactly where that is quick."""
        is_dense = self.f.n_states <= _SMALL or not self.f.is_sparse
        long = [place for place in places if is_dense and len(place[0]) > _LONG_WORD]
        values = {place: x for place in long if (x := self._by_balls(place)) is not None}
        rest = [place for place in places if place not in values]
        values.update(zip(rest, self.exact(rest), strict=True))
        return [values[place] for place in places]

    def _by_balls(self, place: Place) -> fmpq | None:
        """Balls widen by a few bits for each letter, unless the weights are positive."""
        word, entry = place
        for bits in (2 * PRECISE_BITS, 2 * PRECISE_BITS + 8 * len(word)):
            with working_precision(bits):
                value = ball_values(self.f, word)[divmod(entry, self.f.n_outputs)]
                if value.rel_accuracy_bits() >= PRECISE_BITS:
                    return dyadic(value.mid())
        return None

    @cached_property
    def weight_bits(self) -> int:
        """Of the longest weight."""
        return max((x.height_bits() for x in self.f.weights()), default=1)

    @cached_property
    def _matrices(self) -> list[Matrix]:
        columns = (self.f.final.select(columns={j: 0}) for j in range(self.f.n_outputs))
        rows = (self.f.initial.select(rows={i: 0}) for i in range(self.f.n_inputs))
        return [*self.f.matrices, *rows, *columns]

    @cached_property
    def factors(self) -> Factors:
        return _to_factors([list(x.entries()) for x in self._matrices], max(self.f.n_states, 1))


def _to_factors(matrices: Sequence[Sequence[Entry]], size: int) -> Factors:
    entries = list(chain.from_iterable(matrices))
    numbers = np.repeat(np.arange(len(matrices)), list(map(len, matrices)))
    rows, columns = (np.array([entry[k] for entry in entries], np.intp) for k in (0, 1))
    ratios = [(int(x.p), int(x.q)) for _, _, x in entries]
    are_doubles = all(q.bit_count() == 1 and abs(p) < 2**53 for p, q in ratios)
    weights = Scaled.of_ratios(ratios)
    return Factors(len(matrices), size, numbers, rows, columns, weights, not are_doubles)


def _cut_down(
    matrices: Sequence[Matrix], paths: Sequence[Sequence[int]]
) -> tuple[Factors, list[list[int]]] | None:
    """The same products, each matrix cut down to the states on the way from the start to the end.

    In a lexicon or an n-gram model that is one state. None if the sets of states grow large.
    """
    budget = 20 * sum(x.nnz for x in matrices) + 20 * sum(map(len, paths))
    successors: dict[tuple[frozenset[int], int], frozenset[int]] = {}
    known: dict[tuple[frozenset[int], int, tuple[int, ...]], tuple[int, tuple[int, ...]]] = {}
    pieces: list[list[Entry]] = [[]]
    cut_paths, width, start = [], 1, frozenset([0])
    for path in paths:
        reached = [start]
        for a in path:
            if (states := successors.get((reached[-1], a))) is None:
                rows = list(map(matrices[a].row, reached[-1]))
                if (budget := budget - sum(map(len, rows)) - len(rows)) < 0:
                    return None
                states = successors[reached[-1], a] = frozenset(chain.from_iterable(rows))
            if not states:
                cut_paths.append([0] * len(path))
                break
            reached.append(states)
        else:
            cut_path: list[int] = []
            useful: tuple[int, ...] = (0,)
            for states, a in zip(reached[-2::-1], path[::-1], strict=True):
                if (key := (states, a, useful)) not in known:
                    piece, sources = _piece(matrices[a], states, useful)
                    known[key], width = (len(pieces), sources), max(width, len(sources))
                    pieces.append(piece)
                number, useful = known[key]
                cut_path.append(number)
            cut_paths.append(cut_path[::-1])
            if width > _SMALL or len(pieces) * width**2 > _MOST_CUT_ENTRIES:
                return None
    return _to_factors(pieces, width), cut_paths


def _piece(
    matrix: Matrix, states: frozenset[int], targets: Sequence[int]
) -> tuple[list[Entry], tuple[int, ...]]:
    """The arcs from `states` to `targets`, both numbered anew, and the states that have one."""
    columns = list(map(matrix.T.row, targets))
    sources = sorted(
        {i for x in columns for i in min(x, states, key=len) if i in x and i in states}
    )
    arcs = [(k, j, x[i]) for j, x in enumerate(columns) for k, i in enumerate(sources) if i in x]
    return arcs, tuple(sources)
