"""The plain record on which all algorithms work."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from exactwfa.arithmetic.rational_functions import Scalar
from exactwfa.errors import InputError
from exactwfa.kernels.words import Symbol, symbol_order
from exactwfa.linalg import thresholds
from exactwfa.linalg.blocks import matrix_sum
from exactwfa.linalg.field import Field
from exactwfa.linalg.graph import heights, successors
from exactwfa.linalg.matrix import Matrix, common_field


class Representation(NamedTuple):
    """f(w) = initial * transitions[w_1] * ... * transitions[w_k] * final."""

    initial: Matrix  # m x n
    transitions: Mapping[Symbol, Matrix]  # n x n each, in alphabet order
    final: Matrix  # n x d
    # How a value is shown: 0 as a weight, 1 as a tuple of d weights, 2 as m such tuples.
    value_axes: int = 0
    # Symbolic matrices M for which I + M + M^2 + ... was summed formally, innermost sums first.
    # The weights are right only for parameters that give each a spectral radius below 1.
    conditions: tuple[Matrix, ...] = ()

    @property
    def n_states(self) -> int:
        return self.final.shape[0]

    @property
    def n_inputs(self) -> int:
        return self.initial.shape[0]

    @property
    def n_outputs(self) -> int:
        return self.final.shape[1]

    @property
    def is_vector_valued(self) -> bool:
        return self.value_axes > 0

    @property
    def is_matrix_valued(self) -> bool:
        return self.value_axes > 1

    @property
    def value_shape(self) -> tuple[int, ...]:
        return (self.n_inputs, self.n_outputs)[2 - self.value_axes :]

    @property
    def value_size(self) -> int:
        return self.n_inputs * self.n_outputs

    @property
    def alphabet(self) -> tuple[Symbol, ...]:
        return tuple(self.transitions)

    @property
    def matrices(self) -> list[Matrix]:
        return list(self.transitions.values())

    @property
    def parts(self) -> list[Matrix]:
        return [self.initial, *self.transitions.values(), self.final]

    @property
    def n_arcs(self) -> int:
        return sum(matrix.nnz for matrix in self.transitions.values())

    @property
    def bits(self) -> int:
        """About the length of a weight on an arc."""
        return max((matrix.bits for matrix in self.transitions.values()), default=0)

    @property
    def is_sparse(self) -> bool:
        return not any(matrix.is_full for matrix in self.transitions.values())

    @property
    def is_large_and_sparse(self) -> bool:
        """Whether it is so large and sparse that a search of its graph is cheap beside algebra."""
        return self.n_states > thresholds.LARGE_AUTOMATON and self.is_sparse

    @property
    def is_nonnegative(self) -> bool:
        """Whether no weight is negative. The weights must be rational."""
        return all(min(row.values()) > 0 for part in self.parts for row in part.rows.values())

    @property
    def is_deterministic(self) -> bool:
        """Whether each word has at most one path."""
        return all(len(row) == 1 for part in self.parts[:-1] for row in part.rows.values())

    @property
    def is_acyclic(self) -> bool:
        return heights(successors(self.matrices), range(self.n_states)) is not None

    @property
    def field(self) -> Field:
        """The smallest that holds the weights. Finding it takes a step for each symbol."""
        return common_field(self.parts)

    @property
    def is_symbolic(self) -> bool:
        return self.field.has_parameters

    def transposed(self) -> Representation:
        """The dual, with d initial rows. For a scalar function it computes the reversal."""
        transitions = {symbol: matrix.T for symbol, matrix in self.transitions.items()}
        return self._replace(initial=self.final.T, transitions=transitions, final=self.initial.T)

    def weights(self) -> Iterator[Scalar]:
        """Those that are not zero, in no fixed order."""
        return (x for part in self.parts for row in part.rows.values() for x in row.values())

    def mapped(self, function: Callable[[Matrix], Matrix]) -> Representation:
        return self.with_parts(map(function, self.parts))

    def with_parts(self, parts: Iterable[Matrix]) -> Representation:
        initial, *matrices, final = parts
        transitions = dict(zip(self.transitions, matrices, strict=True))
        return self._replace(initial=initial, transitions=transitions, final=final)

    def with_conditions(self, conditions: Iterable[Matrix]) -> Representation:
        """With these conditions after its own, each of them once."""
        added = tuple(conditions)
        if not added:
            return self
        distinct = {tuple(sorted(loop.entries())): loop for loop in self.conditions + added}
        return self._replace(conditions=tuple(distinct.values()))

    def matrix(self, symbol: Symbol) -> Matrix:
        """A symbol outside the alphabet has the zero matrix."""
        if symbol in self.transitions:
            return self.transitions[symbol]
        return Matrix.zeros(self.n_states, self.n_states, self.final.field)

    def transition_sum(self) -> Matrix:
        """The sum of the transition matrices."""
        return matrix_sum(self.matrices, (self.n_states, self.n_states), self.final.field)


def combined(
    sources: Sequence[Representation],
    initial: Matrix,
    transitions: Mapping[Symbol, Matrix],
    final: Matrix,
) -> Representation:
    """An automaton with these matrices, which inherits all else from those that it is made of."""
    f = Representation(initial, transitions, final, max(f.value_axes for f in sources))
    return f.with_conditions(loop for source in sources for loop in source.conditions)


def joint_alphabet(automata: Iterable[Representation]) -> list[Symbol]:
    return sorted({symbol for f in automata for symbol in f.transitions}, key=symbol_order)


def require_rational(f: Representation, job: str, remedy: str = "") -> None:
    f.field.require_rational(job, remedy)


def require_one_input(f: Representation, job: str) -> None:
    if f.n_inputs != 1:
        raise InputError(
            f"{job} needs one input, not {f.n_inputs}: choose one with select_input, in Python"
        )


def require_scalar(f: Representation, job: str) -> None:
    require_one_input(f, job)
    if f.n_outputs != 1:
        raise InputError(
            f"{job} needs one output, not {f.n_outputs}: choose one with component, in Python"
        )
