"""The field that the weights of a matrix lie in.

Kernels ask it for zero and one, for the size of a weight, and for the fast routes that apply.
Of the weights themselves they use only `+`, `-`, `*`, `/`, `==`, `hash` and `bool`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from typing import NamedTuple

from flint import fmpq, fmpq_mat, fmpz

from exactwfa.arithmetic.algebraic_numbers import AlgebraicNumber
from exactwfa.arithmetic.number_fields import NumberField, compositum
from exactwfa.arithmetic.rational_functions import RationalFunction
from exactwfa.arithmetic.weights import (
    ONE,
    ZERO,
    Convert,
    Floats,
    Scalar,
    Weight,
    converter,
    to_scalar,
    to_weight,
)
from exactwfa.errors import InputError, brief, mixed_fields
from exactwfa.limits import Measurable
from exactwfa.linalg.dense import Dense, DenseRationals
from exactwfa.linalg.dense_algebraic import DenseAlgebraic
from exactwfa.linalg.sparse import Sparse


class Field(ABC):
    """A subclass gives `name`, `zero`, `one` and the abstract methods. Two instances that stand
    for one field must be equal. With no flag set, it gets the methods that suit every field."""

    name: str  # as in "weights in the rationals"
    zero: Scalar
    one: Scalar

    # Every weight is an `fmpq`. So there is an order, and these routes apply: `Matrix.dense`,
    # common denominators, lifting from primes, and guesses in floating point.
    is_rational = False
    # Its weights mix in arithmetic with `fmpq`, `fmpz` and `int`, and grow as they are multiplied.
    contains_rationals = False
    # Values for the parameters give rational weights. Until then, infinite sums are formal.
    has_parameters = False
    # The prime p, if the weights are the integers modulo p.
    modulus: int | None = None
    # So many rationals or residues make up one weight.
    degree = 1

    @abstractmethod
    def from_integer(self, n: int | fmpz) -> Scalar:
        """The sum of n ones, which may be zero."""

    @abstractmethod
    def size(self, weight: Scalar) -> int:
        """About its length in bits, for budgets, limits and shortcuts."""

    @abstractmethod
    def to_weight(self, weight: Scalar) -> Weight:
        """The weight as users get it."""

    def dense(self, shape: tuple[int, int], flat: Sequence[Scalar]) -> Dense:
        """Storage for all these entries, row after row. Only rational functions have none."""
        raise TypeError(f"{self.name} have no dense storage")

    def dense_copy(self, storage: Sparse | Dense) -> Dense:
        """The same, for entries that are stored otherwise."""
        return self.dense(storage.shape, list(chain.from_iterable(storage.lists())))

    def from_scalar(self, scalar: Scalar) -> Scalar:
        """The weight that a user's number, as `to_scalar` reads it, stands for here."""
        if self.contains_rationals:
            return scalar
        if type(scalar) is fmpq:
            denominator = self.from_integer(scalar.q)
            if denominator:
                return self.from_integer(scalar.p) / denominator
        raise InputError(f"the weight {scalar} has no value in {self.name}")

    def converter(self, floats: Floats = None) -> Convert:
        """What turns each of a user's weights into one of this field."""
        convert = converter(floats)
        return convert if self.contains_rationals else lambda x: self.from_scalar(convert(x))

    def plain_converter(self) -> Convert:
        """The same where there is no keyword `floats`, which an error must then not recommend."""
        return to_scalar if self.contains_rationals else lambda x: self.from_scalar(to_scalar(x))

    def joined_with(self, other: Field) -> Field | None:
        """A field that holds the weights of both just as they are, if this one knows of any."""
        contains_it = (self.contains_rationals and other.is_rational) or self == other
        return self if contains_it else None

    def narrowed_to(self, weights: Iterable[Scalar]) -> Field:
        """The smallest subfield that holds these weights of its own."""
        return self

    def extended_by(self, factor: Scalar) -> Field:
        """A field that holds the products of its weights with the factor."""
        return self

    def measured(self, weights: Collection[Scalar]) -> Collection[Measurable]:
        """The weights as a `Room` counts them."""
        return [_Size(self.size(x)) for x in weights]

    def require_rational(self, job: str, remedy: str = "", advice: str = "") -> None:
        """The one place that refuses a job that needs an order or a limit.

        `remedy` ends the message for parameters, and `advice` that for other weights.
        """
        if self.is_rational:
            return
        if self.has_parameters:
            way_out = f"give the parameters values with subs, in Python{remedy}"
            raise InputError(f"{job} needs rational weights: {way_out}")
        raise InputError(f"{job} needs rational weights, not weights in {self.name}{advice}")

    def require_real(self, job: str) -> None:
        """For a job that has its own way with parameters, such as a formal sum."""
        if not self.has_parameters:
            self.require_rational(job)


class _Size(NamedTuple):
    bits: int

    def height_bits(self) -> int:
        return self.bits


class _WithRationalConstants(Field):
    """What the fields below share, because a rational number is an `fmpq` in all of them."""

    zero = ZERO
    one = ONE
    contains_rationals = True

    def from_integer(self, n: int | fmpz) -> Scalar:
        return fmpq(n)

    def size(self, weight: Scalar) -> int:
        return weight.height_bits()

    def to_weight(self, weight: Scalar) -> Weight:
        return to_weight(weight)

    def measured(self, weights: Collection[Scalar]) -> Collection[Measurable]:
        return weights

    def extended_by(self, factor: Scalar) -> Field:
        return self if type(factor) is fmpq else join(self, _smallest_field([factor]))

    def narrowed_to(self, weights: Iterable[Scalar]) -> Field:
        return self if self.is_rational else _smallest_field(list(weights))


@dataclass(frozen=True)
class Rationals(_WithRationalConstants):
    name = "the rationals"
    is_rational = True

    def dense(self, shape: tuple[int, int], flat: Sequence[Scalar]) -> Dense:
        return DenseRationals(fmpq_mat(*shape, flat))


@dataclass(frozen=True)
class RationalFunctions(_WithRationalConstants):
    """In any parameters: each weight knows its own."""

    name = "the rational functions"
    has_parameters = True


@dataclass(frozen=True)
class AlgebraicNumbers(_WithRationalConstants):
    """A number field. Each weight knows the subfield in which it is written."""

    numbers: NumberField

    @property
    def name(self) -> str:  # type: ignore[override]
        return str(self.numbers)

    @property
    def degree(self) -> int:  # type: ignore[override]
        return self.numbers.degree

    def dense(self, shape: tuple[int, int], flat: Sequence[Scalar]) -> Dense:
        return DenseAlgebraic.of(self.numbers, shape, flat)

    def joined_with(self, other: Field) -> Field | None:
        if isinstance(other, AlgebraicNumbers):
            return AlgebraicNumbers(compositum(self.numbers, other.numbers))
        return super().joined_with(other)


def _smallest_field(weights: Collection[Scalar]) -> Field:
    kinds = set(map(type, weights)) - _RATIONAL_TYPES
    if not kinds:
        return RATIONALS
    if not kinds <= {RationalFunction, AlgebraicNumber}:
        # They must not pass for rationals, or they would go down the rational routes.
        raise TypeError(f"a matrix with entries of {kinds} must be told its field")
    fields: list[Field] = [RATIONAL_FUNCTIONS] if RationalFunction in kinds else []
    if AlgebraicNumber in kinds:
        number_fields = {x.field for x in weights if type(x) is AlgebraicNumber}
        fields.append(AlgebraicNumbers(reduce(compositum, number_fields)))
    return reduce(join, fields)


_RATIONAL_TYPES = frozenset([fmpq, fmpz, int])

RATIONALS: Field = Rationals()
RATIONAL_FUNCTIONS: Field = RationalFunctions()
# It stands for all that `to_scalar` gives, and narrows to the field of the weights at hand.
DEFAULT_FIELD = RATIONAL_FUNCTIONS


def are_joinable(first: Field, second: Field) -> bool:
    """Whether some field within the limits holds the weights of both."""
    try:
        join(first, second)
    except InputError:
        return False
    return True


def join(first: Field, second: Field) -> Field:
    """The field in which weights of the two are combined. Without one, the mix is refused."""
    if first is second:
        return first
    joined = first.joined_with(second) or second.joined_with(first)
    if joined is not None:
        return joined
    modulus = first.modulus or second.modulus
    is_reducible = modulus and (first.is_rational or second.is_rational)
    advice = (
        f": reduce the rational automaton with mod({brief(modulus)}) or --modulus"
        if is_reducible
        else ""
    )
    raise mixed_fields(first.name, second.name, advice)
