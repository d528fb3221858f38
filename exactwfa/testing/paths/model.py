"""Words as paths for the kernel of `bounds`, and their values to many digits."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from flint import fmpq

from exactwfa.arithmetic.dyadics import dyadic
from exactwfa.arithmetic.float_formats import FloatFormat
from exactwfa.arithmetic.precision import working_precision
from exactwfa.kernels.ball_evaluation import ball_values
from exactwfa.kernels.construct import from_entries
from exactwfa.kernels.evaluation import PathProducts
from exactwfa.kernels.representation import Representation, require_rational
from exactwfa.kernels.words import Symbol, Word
from exactwfa.linalg.matrix import Entry, Matrix, positions
from exactwfa.testing.bounds.factors import Factors
from exactwfa.testing.bounds.logarithms import enclose_logs
from exactwfa.testing.bounds.products import Products, in_batches
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF, Flags, Indices, Scaled
from exactwfa.testing.bounds.stepwise import Balls, enclose
from exactwfa.testing.paths.pieces import cut_down, exact_factors

Place = tuple[Word, int]  # a word, and an entry of its value: input * outputs + output

PRECISE_BITS = 128
_LONG_WORD = 64  # past this, exact values of a dense automaton are slower than balls
_SMALL = 100  # states; larger sparse automata are cut down to the states that each word uses


def pick(places: Sequence[Place], indices: Indices | Sequence[int]) -> list[Place]:
    return [places[int(i)] for i in indices]


class Model(ABC):
    """Its matrices are numbered: the transitions, the initial rows, and the final columns."""

    def __init__(self, alphabet: Sequence[Symbol], n_inputs: int, n_outputs: int) -> None:
        self.alphabet, self._number = alphabet, positions(alphabet)
        self._n_inputs, self._n_outputs = n_inputs, n_outputs
        self.width = n_inputs * n_outputs

    @cached_property
    @abstractmethod
    def f(self) -> Representation: ...

    @cached_property
    @abstractmethod
    def factors(self) -> Factors: ...

    @property
    def has_signs(self) -> bool:
        return not self.factors.is_nonnegative

    def __getstate__(self) -> object:
        return {name: value for name, value in vars(self).items() if name != "_exact"}

    def places(self, words: Iterable[Word]) -> list[Place]:
        return [(word, j) for word in words for j in range(self.width)]

    def any_output(self, flags: Flags) -> Flags:
        """From a flag for each place to one for each word."""
        return np.asarray(flags.reshape(-1, self.width).any(axis=1))

    def entry_names(self, entry: int) -> list[str]:
        """One for each axis of the value."""
        i, j = divmod(entry, self._n_outputs)
        return [f"input {i}", f"output {j}"][2 - self.f.value_axes :]

    def products(self, places: Sequence[Place]) -> Iterator[Products]:
        """One path for each place, in batches."""
        if not places:
            return
        first_row = len(self.alphabet)
        first_column = first_row + self._n_inputs
        paths = []
        for word, entry in places:
            i, j = divmod(entry, self._n_outputs)
            paths.append([first_row + i, *map(self._number.__getitem__, word), first_column + j])
        factors, paths = self._factors_along(paths)
        lengths = np.array(list(map(len, paths)))
        steps = np.fromiter(chain.from_iterable(paths), np.intp, lengths.sum())
        yield from in_batches(factors, steps, lengths)

    def _factors_along(self, paths: list[list[int]]) -> tuple[Factors, list[list[int]]]:
        return self.factors, paths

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
        if not places:
            return []
        rows = self._exact([word for word, _ in places])
        return [row[j] for row, (_, j) in zip(rows, places, strict=True)]

    def precise(self, places: Sequence[Place]) -> list[fmpq]:
        """The values to a relative accuracy of PRECISE_BITS, and exactly where that is quick."""
        if not places:
            return []
        is_dense = self.f.n_states <= _SMALL or not self.f.is_sparse
        long = [place for place in places if is_dense and len(place[0]) > _LONG_WORD]
        by_balls = {place: self._by_balls(place) for place in long}
        values = {place: x for place, x in by_balls.items() if x is not None}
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
    def _exact(self) -> PathProducts:
        return PathProducts(self.f.initial, self.f.transitions, self.f.final)


class AutomatonModel(Model):
    def __init__(self, f: Representation) -> None:
        require_rational(f, "a comparison with floating point")
        super().__init__(f.alphabet, f.n_inputs, f.n_outputs)
        self._f = f

    @cached_property
    def f(self) -> Representation:
        return self._f

    @property
    def has_signs(self) -> bool:
        return not self.f.is_nonnegative

    def _factors_along(self, paths: list[list[int]]) -> tuple[Factors, list[list[int]]]:
        if self.f.n_states <= _SMALL or not self.f.is_sparse:
            return self.factors, paths
        return cut_down(self._matrices, paths, _SMALL) or (self.factors, paths)

    @cached_property
    def _matrices(self) -> list[Matrix]:
        columns = (self.f.final.select(columns={j: 0}) for j in range(self.f.n_outputs))
        rows = (self.f.initial.select(rows={i: 0}) for i in range(self.f.n_inputs))
        return [*self.f.matrices, *rows, *columns]

    @cached_property
    def factors(self) -> Factors:
        return exact_factors([list(x.entries()) for x in self._matrices], max(self.f.n_states, 1))


class MatrixModel(Model):
    """Matrices of doubles, and then an initial row and a final column. Each matrix is a letter."""

    def __init__(self, factors: Factors) -> None:
        super().__init__(range(factors.count - 2), 1, 1)
        self._factors = factors

    @cached_property
    def factors(self) -> Factors:
        return self._factors

    @cached_property
    def f(self) -> Representation:
        """Exact weights take long to make, and few verdicts need them."""
        factors, n = self.factors, self.factors.size
        entries: list[list[Entry]] = [[] for _ in range(factors.count)]
        columns = factors.numbers, factors.rows, factors.columns, factors.weights.doubles()
        for number, i, j, x in zip(*(column.tolist() for column in columns), strict=True):
            entries[number].append((i, j, fmpq(*x.as_integer_ratio())))
        *arcs, initial, final = entries
        return from_entries(n, [(j, x) for _, j, x in initial], dict(enumerate(arcs)), final)
