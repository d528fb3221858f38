"""Weak further inputs and outputs, which spare a reduction the smallest singular values.

On one letter, singular values often fall by a decade or more with each state, and enclosing the
last of them takes thousands of bits. An input and an output of a tiny weight e at every state add
e^2 Y and e^2 Z to the Gramians P and Q, which keeps all the values above about e^2.

No value falls by that, and the sum of their squares is the trace of P Q. So no square rises by more
than the *excess*, e^2 times the trace of Y Q + P Z for the padded P and Q.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count

from flint import arb, arb_mat, fmpq

from exactwfa.arithmetic.dyadics import dyadic
from exactwfa.arithmetic.enclosure import FIRST_BITS
from exactwfa.arithmetic.float_formats import floor_log2
from exactwfa.arithmetic.precision import working_precision
from exactwfa.arithmetic.weights import real_value
from exactwfa.kernels.analysis.balancing import Balancing, gramians
from exactwfa.kernels.representation import Representation
from exactwfa.linalg import balls
from exactwfa.linalg.blocks import hstack, vstack
from exactwfa.linalg.gramians.singular_values import Enclosing
from exactwfa.linalg.matrix import Matrix

_FIRST_WEAKNESS = 64  # in bits, below the largest initial or final weight
_UNSEEN = fmpq(1, 2**40)  # a rise of a square that is far below the slack of any result
_UNSEEN_IN_A_TIE = fmpq(1, 2**110)  # with an allowed error, which is decided to 16 digits


@dataclass(frozen=True, eq=False)
class Padded:
    whole: Representation  # the inputs and outputs of the minimal automaton come first
    balancing: Balancing
    excess: fmpq

    def states(self, size: int | fmpq) -> int:
        """The size is that number, or the Hankel error to allow."""
        if isinstance(size, int):
            return size
        return sum(real_value(value.upper) >= size for value in self.balancing.values)

    def least(self, i: int) -> fmpq:
        """A lower bound on singular value i of the minimal automaton."""
        padded = real_value(self.balancing.values[i].lower)
        return padded - self.excess / padded

    def is_weak_for(self, size: int | fmpq) -> bool:
        """Whether it hardly moves the values that are kept, and the first that is not."""
        if not isinstance(size, int) and self.excess > size**2 * _UNSEEN_IN_A_TIE:
            return False
        first_discarded = self.balancing.values[self.states(size) :][:1]
        return all(self.excess < real_value(x.lower) ** 2 * _UNSEEN for x in first_discarded)


class Paddings:
    """For a minimal automaton that has states and is known to be stable."""

    def __init__(self, minimal: Representation, continuous: bool) -> None:
        self.minimal = minimal
        self.continuous = continuous
        self._padded = cache(self._with_weakness)

    def for_size(self, size: int | fmpq) -> Padded:
        """The size is a number of states, or a positive Hankel error to allow."""
        ever_weaker = (self._padded(_FIRST_WEAKNESS << j) for j in count())
        return next(padded for padded in ever_weaker if padded.is_weak_for(size))

    def _with_weakness(self, bits: int) -> Padded:
        f = self.minimal
        weight = fmpq(1, 2**bits)
        initial = vstack([f.initial, self._ports.initial.scaled(weight)], f.n_states)
        final = hstack([f.final, self._ports.final.scaled(weight)], f.n_states)
        whole = f._replace(initial=initial, final=final, value_axes=2)
        balancing = Balancing(whole, self.continuous)
        with working_precision(FIRST_BITS):
            p, q = map(_rough, balancing.gramians)
            y, z = self._of_ports
            rise = (y * q + p * z).trace()
            return Padded(whole, balancing, dyadic(rise.upper()) * weight**2)

    @cached_property
    def _ports(self) -> Representation:
        """An input and an output at each state, about as strong as those that there are."""
        f = self.minimal
        identity = Matrix.identity(f.n_states)
        initial, final = (identity.scaled(_scale(part)) for part in (f.initial, f.final))
        return f._replace(initial=initial, final=final, value_axes=2)

    @cached_property
    def _of_ports(self) -> list[arb_mat]:
        return list(map(_rough, gramians(self._ports, self.continuous)))


def _scale(matrix: Matrix) -> fmpq:
    return fmpq(2) ** floor_log2(max(abs(x) for _, _, x in matrix.entries()))


def _rough(gramian: Enclosing) -> arb_mat:
    return gramian(lambda x: bool(balls.norm_bound(x - x.mid()) < x.trace() * arb(2) ** -20))
