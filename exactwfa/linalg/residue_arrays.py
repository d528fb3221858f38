"""Exact products of NumPy arrays modulo a prime of any size. The type of an array tells the way.

- float64 holds residues of magnitude at most p/2 + 2, for a prime so small that a whole dot product
  stays below 2^52. Then every operation is exact in any order.
- int64 holds residues from 0 to p - 1, for a prime below 2^62. They are cut into digits so short
  that the products of the digits are exact in float64.
- Python's integers hold all others, and FLINT multiplies them.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from flint import fmpz_mat, fmpz_mod_ctx, fmpz_mod_mat, nmod_mat

from exactwfa.limits import MAX_ENTRIES, require_at_most
from exactwfa.linalg.thresholds import INT64_PRIME_BITS

Array: TypeAlias = Any  # of NumPy or SciPy, with floats, int64 or Python integers
FlintResidues: TypeAlias = Any  # an nmod_mat or an fmpz_mod_mat

_DIGIT_BITS = 21
# A sum of two digits has a magnitude of at most 2^21, so this many products add up to at most 2^53.
_EXACT_TERMS = 2**11

_context = lru_cache(16)(fmpz_mod_ctx)  # making one tests the prime


def largest_float_prime(length: int) -> int:
    """A bound on the primes for which float64 holds dot products of this length."""
    return int(2 * (2**52 / (max(length, 64) + 1)) ** 0.5) - 8


def reduced(values: Array, p: int) -> Array:
    """As float64, for a small prime."""
    multiples = values * (1 / p)
    np.rint(multiples, out=multiples)
    multiples *= p
    return np.subtract(values, multiples, out=multiples)


def integer_type(p: int) -> type:
    return np.int64 if p.bit_length() <= INT64_PRIME_BITS else object


def integer_array(residues: Iterable[object], shape: tuple[int, int], p: int) -> Array:
    """From FLINT's residues, row after row."""
    integers: list[int] = list(map(int, residues))  # type: ignore[arg-type]
    return np.array(integers, integer_type(p)).reshape(shape)


def scattered(rows: Mapping[int, Mapping[int, Any]], shape: tuple[int, int], p: int) -> Array:
    """From the nonzero residues of each row."""
    require_at_most(MAX_ENTRIES, shape[0] * shape[1], "entries in a full matrix")
    array: Array = np.zeros(shape, integer_type(p))
    for i, row in rows.items():
        array[i, list(row)] = list(map(int, row.values()))
    return array


def in_flint(values: Array, p: int) -> FlintResidues:
    height, width = values.shape
    entries = values.ravel().tolist()
    if p < 2**64:
        return nmod_mat(height, width, entries, p)
    return fmpz_mod_mat(fmpz_mat(height, width, entries), _context(p))


def from_flint(matrix: FlintResidues, p: int) -> Array:
    return integer_array(matrix.entries(), (matrix.nrows(), matrix.ncols()), p)


def product(left: Array, right: Array | RightFactor, p: int) -> Array:
    if left.dtype == np.float64:
        return reduced(left @ right, p)
    factor = right if isinstance(right, RightFactor) else RightFactor(right, p)
    return factor.after(left)


def minus_product(values: Array, left: Array, right: Array, p: int) -> Array:
    if values.dtype == np.float64:
        return reduced(values - left @ right, p)
    return (values - product(left, right, p)) % p


class RightFactor:
    """An array of integers, ready for many products. One of int64 may be SciPy's `csr_array`."""

    def __init__(self, values: Array, p: int) -> None:
        self._prime = p
        self._is_long = values.dtype == object
        self._width = values.shape[1]
        self._prepared: Array
        if self._is_long:
            self._prepared = in_flint(values, p)
        elif isinstance(values, np.ndarray):
            self._prepared = _digits_and_sums(values, p)
        else:
            places = values.indices, values.indptr
            parts = _digits_and_sums(values.data, p)
            self._prepared = [type(values)((part, *places), values.shape) for part in parts]

    def after(self, left: Array) -> Array:
        p = self._prime
        if self._is_long:
            return from_flint(in_flint(left, p) * self._prepared, p)
        ours = _digits_and_sums(left, p)
        count = _digit_count(p)
        sums = np.zeros((2 * count - 1, len(left), self._width), np.int64)
        for first in range(0, left.shape[1], _EXACT_TERMS):
            if first:
                sums %= p
            terms = slice(first, first + _EXACT_TERMS)
            pairs = zip(ours, self._prepared, strict=True)
            products = np.array([x[:, terms] @ y[terms] for x, y in pairs], np.int64)
            sums[::2] += products[:count]
            # Karatsuba's trick: one product gives the two mixed terms of a pair of digits.
            for k, (i, j) in enumerate(combinations(range(count), 2), count):
                sums[i + j] += products[k] - products[i] - products[j]
        total = sums[-1] % p
        for digit in sums[-2::-1]:
            total = _shifted(total, p) + digit % p
            total %= p
        return total


def _digit_count(p: int) -> int:
    return 1 + p.bit_length() // _DIGIT_BITS


def _digits_and_sums(values: Array, p: int) -> Array:
    """As float64: the digits of either sign in base 2^21, and then the sum of each pair of them."""
    count = _digit_count(p)
    pairs = list(combinations(range(count), 2))
    half = 1 << (_DIGIT_BITS - 1)
    parts = np.empty((count + len(pairs), *values.shape))
    for k in range(count - 1):
        rest = (values + half) >> _DIGIT_BITS
        parts[k] = values - (rest << _DIGIT_BITS)
        values = rest
    parts[count - 1] = values
    for k, (i, j) in enumerate(pairs, count):
        np.add(parts[i], parts[j], out=parts[k])
    return parts


def _shifted(values: Array, p: int) -> Array:
    """Congruent to 2^21 times the residues, and of magnitude below p.

    Floats find the quotient to within 0.6. The remainder fits in int64, so it comes out exactly,
    although both of its terms wrap around.
    """
    quotients = np.rint(values * (2**_DIGIT_BITS / p)).astype(np.int64)
    return (values << _DIGIT_BITS) - quotients * p
