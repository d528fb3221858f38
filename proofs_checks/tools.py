"""The same few operations twice: by the library, and by plain Fractions and mpmath.

A statement is written once against either. It is refuted only if both find it false.
"""

from fractions import Fraction
from typing import Any, TypeAlias

import mpmath

import exactwfa as ew
from exactwfa import compression
from proofs_checks import naive, naive_reals
from proofs_checks.naive import Matrix, Weight, Word
from proofs_checks.naive_reals import Real, Weights


class Library:
    rank = staticmethod(ew.WFA.rank)
    entropy = staticmethod(compression.entropy)
    kl = staticmethod(compression.kl)

    def real(self, x: Real) -> Real:
        return ew.Enclosure.of(x)

    def value(self, f: ew.WFA, word: Word) -> Weight:
        return f(word)

    def same(self, f: ew.WFA, g: ew.WFA) -> bool:
        return f == g

    def matrix_rank(self, rows: Matrix) -> int:
        entries = {(i, j): x for i, row in enumerate(rows) for j, x in enumerate(row)}
        prefixes, suffixes = ([(i,) for i in range(size)] for size in (len(rows), len(rows[0])))
        return ew.hankel(entries, prefixes, suffixes, range(max(len(rows), len(rows[0])))).rank()

    def ln(self, x: Real) -> Real:
        return self.real(x).log()

    def sqrt(self, x: Real) -> Real:
        return self.real(x).sqrt()

    def uniform_bin(self, x: Fraction, bits: int) -> Real:
        return compression.UniformQuantizer(bits).representative(x)

    def log_bin(self, x: Fraction, bits: int, cutoff: int, rule: str = "midpoint") -> Real:
        return compression.LogQuantizer(bits, cutoff, rule).representative(x)


class Plain:
    real = staticmethod(naive_reals.real)
    rank = staticmethod(naive.rank)
    value = staticmethod(naive.value)
    matrix_rank = staticmethod(naive.matrix_rank)

    def same(self, f: ew.WFA, g: ew.WFA) -> bool:
        words = naive.words(f.alphabet, f.n_states + g.n_states)
        return all(naive.value(f, word) == naive.value(g, word) for word in words)

    def ln(self, x: Real) -> Real:
        return mpmath.log(self.real(x))

    def sqrt(self, x: Real) -> Real:
        return mpmath.sqrt(self.real(x))

    def entropy(self, p: Weights) -> Real:
        return -naive_reals.plain_kl(normalized(p), dict.fromkeys(p, 1))

    def kl(self, p: Weights, q: Weights) -> Real:
        return naive_reals.plain_kl(normalized(p), q)

    def uniform_bin(self, x: Fraction, bits: int) -> Real:
        return Fraction(2 * min(int(x * 2**bits), 2**bits - 1) + 1, 2 ** (bits + 1))

    def log_bin(self, x: Fraction, bits: int, cutoff: int, rule: str = "midpoint") -> Real:
        mantissa, exponent = naive_reals.log_representative(x, bits, cutoff, rule).man_exp
        return int(mantissa) * Fraction(2) ** exponent


def normalized(weights: Weights) -> dict[Any, Fraction]:
    total = sum(weights.values())
    return {word: Fraction(x) / total for word, x in weights.items() if x}


Tools: TypeAlias = Library | Plain
LIBRARY, PLAIN = Library(), Plain()
