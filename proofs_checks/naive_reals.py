"""Plain mpmath, at the caller's precision."""

from fractions import Fraction

import mpmath


def real(x):
    return (
        x
        if isinstance(x, mpmath.mpf)
        else mpmath.mpf(Fraction(x).numerator) / Fraction(x).denominator
    )


def plain_kl(p, q):
    return sum(real(x) * mpmath.log(real(x) / real(q[word]), 2) for word, x in p.items())


def encloses(enclosure, value, bits=400):
    narrow, slack = enclosure.refined(bits), mpmath.mpf(2) ** -500
    is_narrow = narrow.upper - narrow.lower <= Fraction(max(1, abs(int(value)) + 1), 2**bits)
    return is_narrow and real(narrow.lower) - slack <= value <= real(narrow.upper) + slack


def log_representative(x, bits, cutoff, rule):
    n, depth, cutoff = 2**bits, -mpmath.log(real(x)), real(cutoff)
    if rule == "midpoint":
        return mpmath.exp(
            -cutoff * (min(mpmath.floor(depth * n / cutoff), n - 1) + mpmath.mpf(0.5)) / n
        )
    step = (cutoff + 2 * cutoff / (n - 1)) / n
    return mpmath.exp(-2 * cutoff if depth >= cutoff else -step * mpmath.floor(depth / step + 0.5))
