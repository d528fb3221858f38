"""The names for the kinds of values that users give and get.

A name that ends in `Like` is what a function accepts. The name without it is what comes back.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from os import PathLike
from typing import TYPE_CHECKING, Literal, Protocol, TypeAlias, TypeVar, Union

if TYPE_CHECKING:  # NumPy and sympy are slow to import
    import numpy as np
    from flint import fmpq
    from numpy.typing import NDArray
    from sympy import Expr

    from exactwfa.automata.wfa import WFA


class SupportsArray(Protocol):
    """A NumPy array or number, a tensor, or a data frame."""

    def __array__(self) -> object: ...


# A weight comes back as a Fraction if it is rational, as an int if it is a residue modulo a prime,
# and otherwise as a sympy expression.
Weight: TypeAlias = Union[Fraction, int, "Expr"]
WeightLike: TypeAlias = Union[
    int, float, complex, str, Fraction, Decimal, "np.number", "Expr", "fmpq"
]
Floats: TypeAlias = Literal["binary", "decimal"] | None
Row: TypeAlias = tuple[Weight, ...]
Grid: TypeAlias = tuple[Row, ...]
# The value on a word: a row if there are several outputs, and a grid if there are several inputs.
Value: TypeAlias = Weight | Row | Grid
Item = TypeVar("Item")
Shaped: TypeAlias = Item | tuple[Item, ...] | tuple[tuple[Item, ...], ...]  # as a value is

Symbol: TypeAlias = str | int
Word: TypeAlias = tuple[Symbol, ...]
WordLike: TypeAlias = Iterable[Symbol]  # a str is a word of characters
AlphabetLike: TypeAlias = Iterable[Symbol]

# The keys of a mapping. They are variables, so that a dict with narrower keys is accepted too.
State = TypeVar("State", bound=Hashable)
SymbolKey = TypeVar("SymbolKey", bound=Symbol)
WordKey = TypeVar("WordKey", bound=WordLike)

# Weights nested to any depth, in lists, tuples or arrays.
ArrayLike: TypeAlias = SupportsArray | Iterable[Union[WeightLike, "ArrayLike"]]
ValueLike: TypeAlias = WeightLike | ArrayLike
FloatArray: TypeAlias = "NDArray[np.float64]"
RoundedArray: TypeAlias = "NDArray[np.inexact]"  # of float64, or of complex128

# A matrix for each symbol. A list of matrices has the symbols 0, 1, ...
TransitionsLike: TypeAlias = Mapping[str, ArrayLike] | Mapping[int, ArrayLike] | ArrayLike
# An automaton, or its arrays (initial, transitions, final).
ModelLike: TypeAlias = Union["WFA", tuple[ArrayLike, TransitionsLike, ArrayLike]]

FilePath: TypeAlias = str | PathLike[str]
