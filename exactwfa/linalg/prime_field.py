"""The integers modulo a prime of any size, on FLINT's residues."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import count
from numbers import Integral
from typing import TYPE_CHECKING, Any

from flint import fmpz, fmpz_mod_ctx, nmod

from exactwfa.arithmetic.weights import Convert, Floats, Scalar, modulus_of
from exactwfa.errors import InputError, brief
from exactwfa.limits import MAX_MODULUS_BITS, require_at_most
from exactwfa.linalg.dense import Dense
from exactwfa.linalg.field import DEFAULT_FIELD, Field
from exactwfa.linalg.sparse import Sparse

if TYPE_CHECKING:
    from exactwfa.linalg.residue_arrays import Array

_WORD_BITS = 64  # up to which FLINT has its quicker residues
# Up to these bits, primality is proven within a second. A longer modulus is a prime if it passes
# the test of Baillie, Pomerance, Selfridge and Wagstaff, which no known composite number does.
_PROVEN_BITS = 768


class PrimeField(Field):
    """Get one from `field_of`."""

    modulus: int

    def __init__(self, modulus: int) -> None:
        self.modulus = modulus
        self.name = f"the integers modulo {brief(modulus)}"
        self._bits = modulus.bit_length()
        self._context = None if self._bits <= _WORD_BITS else fmpz_mod_ctx(modulus)
        self.zero = self.from_integer(0)
        self.one = self.from_integer(1)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PrimeField) and self.modulus == other.modulus

    def __hash__(self) -> int:
        return hash(self.modulus)

    def __reduce__(self) -> tuple[object, ...]:
        return field_of, (self.modulus,)

    def from_integer(self, n: int | fmpz) -> Scalar:
        return nmod(n, self.modulus) if self._context is None else self._context(n)

    def size(self, weight: Scalar) -> int:
        return self._bits

    def to_weight(self, weight: Scalar) -> int:
        return int(weight)

    def converter(self, floats: Floats = None) -> Convert:
        return partial(self._converted, super().converter(floats))

    def plain_converter(self) -> Convert:
        return partial(self._converted, super().plain_converter())

    def _converted(self, convert: Convert, weight: Any) -> Scalar:
        if type(weight) is int:
            return self.from_integer(weight)
        if modulus_of(weight) == self.modulus:
            return self.from_integer(int(weight))
        return convert(weight)

    def dense(self, shape: tuple[int, int], flat: Sequence[Scalar]) -> Dense:
        from exactwfa.linalg.residue_arrays import integer_array  # small jobs need not load NumPy

        return self.stored(integer_array(flat, shape, self.modulus))

    def dense_copy(self, storage: Sparse | Dense) -> Dense:
        from exactwfa.linalg.residue_arrays import scattered

        return self.stored(scattered(storage.rows, storage.shape, self.modulus))

    def stored(self, array: Array) -> Dense:
        """From an array of the type that `residue_arrays` gives this prime."""
        from exactwfa.linalg.dense_residues import DenseResidues

        return DenseResidues(array, self.modulus, self.from_integer)


def large_primes() -> Iterator[int]:
    """So large that one rarely divides a given number, and yet within a machine word."""
    return (p for p in count(2**61 - 1, -2) if fmpz(p).is_prime())


def field_of(modulus: object) -> Field:
    """The field that the keyword `modulus` asks for."""
    if modulus is None:
        return DEFAULT_FIELD
    if not isinstance(modulus, Integral | fmpz) or isinstance(modulus, bool):
        raise InputError(f"the modulus must be a prime, not {brief(modulus)}")
    return _prime_field(int(modulus))


@lru_cache(256)
def _prime_field(modulus: int) -> PrimeField:
    bits = modulus.bit_length()
    require_at_most(MAX_MODULUS_BITS, bits, "bits in the modulus")
    test = fmpz.is_prime if bits <= _PROVEN_BITS else fmpz.is_probable_prime
    if modulus < 2 or not test(fmpz(modulus)):
        raise InputError(f"the modulus must be a prime, not {brief(modulus)}")
    return PrimeField(modulus)
