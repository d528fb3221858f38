"""Exact values of the points of balls."""

from flint import arb, fmpq


def dyadic(point: arb) -> fmpq:
    """The value of an `arb` ball of radius zero."""
    mantissa, exponent = point.man_exp()
    return fmpq(mantissa) * fmpq(2) ** int(exponent)
