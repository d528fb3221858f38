"""The same few operations twice: by the library, and by plain Fractions and mpmath.

A statement is written once against either. It is refuted only if both find it false.
"""

from fractions import Fraction

import mpmath

import exactwfa as ew
from exactwfa import compression
from proofs_checks import naive, naive_reals


class Library:
    real = staticmethod(ew.Enclosure.of)
    rank = staticmethod(ew.WFA.rank)
    entropy = staticmethod(compression.entropy)
    kl = staticmethod(compression.kl)

    def value(self, f, word):
        return f(word)

    def same(self, f, g):
        return f == g

    def matrix_rank(self, rows):
        entries = {(i, j): x for i, row in enumerate(rows) for j, x in enumerate(row)}
        sides = [[(i,) for i in range(size)] for size in (len(rows), len(rows[0]))]
        return ew.hankel(entries, *sides, range(max(map(len, sides)))).rank()

    def ln(self, x):
        return self.real(x).log()

    def sqrt(self, x):
        return self.real(x).sqrt()

    def uniform_bin(self, x, bits):
        return compression.UniformQuantizer(bits).representative(x)

    def log_bin(self, x, bits, cutoff, rule="midpoint"):
        return compression.LogQuantizer(bits, cutoff, rule).representative(x)


class Plain:
    real = staticmethod(naive_reals.real)
    rank = staticmethod(naive.rank)
    value = staticmethod(naive.value)
    matrix_rank = staticmethod(naive.matrix_rank)

    def same(self, f, g):
        words = naive.words(f.alphabet, f.n_states + g.n_states)
        return all(naive.value(f, word) == naive.value(g, word) for word in words)

    def ln(self, x):
        return mpmath.log(self.real(x))

    def sqrt(self, x):
        return mpmath.sqrt(self.real(x))

    def entropy(self, p):
        return -naive_reals.plain_kl(normalized(p), dict.fromkeys(p, 1))

    def kl(self, p, q):
        return naive_reals.plain_kl(normalized(p), q)

    def uniform_bin(self, x, bits):
        return Fraction(2 * min(int(x * 2**bits), 2**bits - 1) + 1, 2 ** (bits + 1))

    def log_bin(self, x, bits, cutoff, rule="midpoint"):
        mantissa, exponent = naive_reals.log_representative(x, bits, cutoff, rule).man_exp
        return int(mantissa) * Fraction(2) ** exponent


def normalized(weights):
    total = sum(weights.values())
    return {word: Fraction(x) / total for word, x in weights.items() if x}


LIBRARY, PLAIN = Library(), Plain()
