"""The algebraic steps of the written proofs, each with whether sympy confirms it.

The prose that joins them is in the docstring of each claim.
"""

from typing import Any, TypeAlias

import sympy
from sympy import Matrix, Rational, diff, exp, log, sqrt

Steps: TypeAlias = dict[str, bool]
Expression: TypeAlias = Any  # sympy has no types

h, n, p, q, r, t, x = sympy.symbols("h n p q r t x", positive=True)
j = sympy.Symbol("j", nonnegative=True)
SHARE = x / (1 + x)  # any number between 0 and 1


def equal(left: Expression, right: Expression) -> bool:
    return bool(sympy.simplify(sympy.expand_log(sympy.simplify(left - right))) == 0)


def at_most(left: Expression, right: Expression) -> bool:
    """For all values that the assumptions on the symbols allow."""
    return sympy.factor(right - left).is_nonnegative is True


def equal_blocks(left: Expression, right: Expression) -> bool:
    """For matrices whose entries are blocks, which do not commute."""
    return all(sympy.expand(entry) == 0 for entry in left - right)


def blocks(names: str) -> Expression:
    return sympy.symbols(names, commutative=False)


def logarithm() -> Steps:
    gap = x - 1 - log(x)
    return {
        "x − 1 − ln x is convex, and it and its slope are 0 at 1, so ln x ≤ x − 1": (
            at_most(0, diff(gap, x, 2)) and gap.subs(x, 1) == diff(gap, x).subs(x, 1) == 0
        )
    }


def spread() -> Steps:
    """The KL is at most t − 1 − ln t, and at most h² / 8, if Y stays in an interval of length h."""
    y, mean, total = sympy.symbols("y m R", positive=True)
    chord = 1 + y * (exp(h) - 1) / h
    two_ends = 1 - q + q * exp(h)
    g = log(two_ends) - q * h
    return logarithm() | {
        "ln(p / (r / R)) = ln R − Y, where R = E e^Y": equal(
            log(p / (r / total)), log(total) - log(r / p)
        ),
        "the chord 1 + y / t meets the convex e^y at 0 and h": (
            at_most(0, diff(exp(y), y, 2)) and all(equal(chord.subs(y, e), exp(e)) for e in (0, h))
        ),
        "ln(1 + m / t) − m = t − 1 − ln t − (z − 1 − ln z) for z = t + m": equal(
            log((t + mean) / t) - mean, t - 1 - log(t) - (t + mean - 1 - log(t + mean))
        ),
        "g and its slope are 0 at h = 0": g.subs(h, 0) == diff(g, h).subs(h, 0) == 0,
        "1/4 − g″ is a square": equal(
            Rational(1, 4) - diff(g, h, 2), ((1 - q - q * exp(h)) / (2 * two_ends)) ** 2
        ),
    }


def uniform_bins() -> Steps:
    i, width = 4 + j, log(Rational(5, 4))
    return spread() | {
        "from bin 4 up, e^Y lies between 9/10 and 9/8": (
            at_most(Rational(9, 10), (2 * i + 1) / (2 * i + 2))
            and at_most((2 * i + 1) / (2 * i), Rational(9, 8))
        ),
        "that interval has h = ln(5/4) < 1": (
            equal(log(Rational(9, 8)) - log(Rational(9, 10)), width) and at_most(width, 1)
        ),
        "for it, t − 1 − ln t is under 0.0089734 bits": at_most(
            4 * width - 1 - log(4 * width), Rational("0.0089734") * log(2)
        ),
    }


def narrow_bins() -> Steps:
    width = 4 / (1 + j)
    return spread() | {"h² / 8 ≤ h / 2 for h ≤ 4": at_most(width**2 / 8, width / 2)}


def uniform_residuals() -> Steps:
    mean = sympy.integrate(n * (p - r) ** 2 / r, (p, r - 1 / (2 * n), r + 1 / (2 * n)))
    return logarithm() | {
        "p (p / r − 1) + (r − p) = (p − r)² / r": equal(p * (p / r - 1) + r - p, (p - r) ** 2 / r),
        "its mean over the bin is 1 / (12 n² r)": equal(mean, 1 / (12 * n**2 * r)),
        "that is at most 1 / (54 n) for r ≥ 4.5 / n": at_most(
            mean.subs(r, (Rational(9, 2) + j) / n), 1 / (54 * n)
        ),
    }


def fine_bins() -> Steps:
    return uniform_residuals() | {
        "T / (12 n²) ≤ 1 / (8 n) for n ≥ 2T / 3": at_most(
            (t / (12 * n**2)).subs(n, 2 * t / 3 + j), (1 / (8 * n)).subs(n, 2 * t / 3 + j)
        )
    }


def flag() -> Steps:
    rest = 1 / (1 + x)
    entropy = -SHARE * log(SHARE) - rest * log(rest)
    return logarithm() | {
        "P ln(e / P) − H = (1 − P)(z − 1 − ln z) for z = 1 / (1 − P)": equal(
            SHARE * (1 - log(SHARE)) - entropy, rest * (1 / rest - 1 - log(1 / rest))
        )
    }


def escape_code() -> Steps:
    rest = 1 / (1 + x)
    return {
        "a word of q adds p′ times the flag's term, and 1 − P times its terms of H(p′) and the KL": equal(
            -rest * p * log(rest * q),
            p * -rest * log(rest) + rest * (-p * log(p) + p * log(p / q)),
        ),
        "the other words add the flag's other term and P log n": equal(
            -SHARE * log(SHARE / n), -SHARE * log(SHARE) + SHARE * log(n)
        ),
    }


def restriction() -> Steps:
    a11, a12, a22, start1, start2, y1 = blocks("A11 A12 A22 a1 a2 y1")
    step, start = Matrix([[a11, a12], [0, a22]]), Matrix([[start1, start2]])
    y, down = Matrix([y1, 0]), Matrix([[1, 0]])
    return {
        "(T A Tᵀ) T y = T A y for y in W": equal_blocks(
            down * step * down.T * down * y, down * step * y
        ),
        "(T α)ᵀ T y = αᵀ y for y in W": equal_blocks(start * down.T * down * y, start * y),
    }


def vandermonde() -> Steps:
    power = sympy.Symbol("k", integer=True, nonnegative=True)
    return {
        "column k + 1 less t₁ times column k is (t − t₁) tᵏ, so by induction the determinant is the product of the differences": equal(
            t ** (power + 1) - r * t**power, (t - r) * t**power
        )
    }


def projectors() -> Steps:
    """The distance between two projectors of one rank, in terms of one of them."""
    old, new = blocks("P Q")

    def trace(product: Expression) -> Expression:
        # tr PQ = tr QP = tr PQP = q, and both projectors have the trace r.
        reduced = sympy.expand(product).subs({old**2: old, new**2: new})
        return (
            reduced.subs(old * new * old, q)
            .subs({old * new: q, new * old: q})
            .subs({old: r, new: r})
        )

    return {
        "‖Π_U − Π_Û‖² = 2 ‖(I − Π_Û) Π_U‖², by expanding both traces": equal(
            trace((old - new) ** 2), 2 * trace(old * (1 - new) ** 2 * old)
        )
    }


def any_noise() -> Steps:
    matrix, noise, new = blocks("M E Q")
    return projectors() | {
        "(I − Π_Û) M = (I − Π_Û)(M + E) − (I − Π_Û) E": equal_blocks(
            Matrix([(1 - new) * matrix]), Matrix([(1 - new) * (matrix + noise) - (1 - new) * noise])
        )
    }


def spherical_noise() -> Steps:
    e, size, k, confidence = sympy.symbols("e s k L", positive=True)
    half = 1 / (2 + j)  # any number up to 1/2
    chernoff = (1 - Rational(2, 4)) ** (-k / 2) * exp(-2 * (k + 2 * confidence) / 4)
    return projectors() | {
        "x² / (1 − x²) − (x² − e²) / (1 − e)² is a square over 1 − x²": equal(
            x**2 / (1 - x**2) - (x**2 - e**2) / (1 - e) ** 2,
            ((e - x**2) / (1 - e)) ** 2 / (1 - x**2),
        ),
        "1 / (1 − e) ≤ 2 and √2 / (1 − x²) ≤ 2 for e, x ≤ 1/2": (
            at_most(1 / (1 - half), 2)
            and at_most(1 / (1 - half**2), Rational(4, 3))
            and at_most(sqrt(2) * Rational(4, 3), 2)
        ),
        "Chernoff's bound at 1/4 is (2/e)^(k/2) δ, which is at most δ": (
            equal(log(chernoff), k / 2 * (log(2) - 1) - confidence) and at_most(log(2), 1)
        ),
        "√2 · 2 · √(2c²) x = 4 c x": equal(sqrt(2) * 2 * sqrt(2 * size**2) * x, 4 * size * x),
    }


def large_spherical_noise() -> Steps:
    e, y = sympy.symbols("e y", positive=True)
    size = 1 / (sqrt(2) + j)  # any number up to 1/√2
    return spherical_noise() | {
        "y / (1 − e) = 2y + (2e − 1) y / (1 − e)": equal(
            y / (1 - e), 2 * y + (2 * e - 1) * y / (1 - e)
        ),
        "4x² − (2x (2x − 1) + 2√2 x²) = 2x (1 − √2 x), which is not negative for x ≤ 1/√2": (
            equal(4 * x**2 - 2 * x * (2 * x - 1) - 2 * sqrt(2) * x**2, 2 * x * (1 - sqrt(2) * x))
            and at_most(sqrt(2) * size, 1)
        ),
        "2√2 x ≤ 4x² for x ≥ 1/√2": at_most(
            2 * sqrt(2) * (1 / sqrt(2) + j), 4 * (1 / sqrt(2) + j) ** 2
        ),
    }
