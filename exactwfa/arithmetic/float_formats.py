"""Binary floating-point formats, and exact rounding to them."""

from __future__ import annotations

from typing import NamedTuple

from flint import fmpq

from exactwfa.errors import require_choice


class FloatFormat(NamedTuple):
    name: str
    digits: int  # binary, the hidden one included
    max_exponent: int  # of the largest power of two
    flushes: bool = False  # whether subnormal numbers may be replaced by zero

    @property
    def unit_roundoff(self) -> float:
        return 2.0**-self.digits

    @property
    def least_exponent(self) -> int:
        """Of the smallest subnormal number: twice the most that one underflow can lose."""
        return 2 - self.max_exponent - (0 if self.flushes else self.digits)

    def flushing(self) -> FloatFormat:
        """As XLA and many GPU kernels compute. They keep the subnormals of float16."""
        return self._replace(flushes=self.name != "float16")

    @property
    def least_normal_exponent(self) -> int:
        return 1 - self.max_exponent

    def ulp(self, x: fmpq) -> fmpq:
        """The spacing of the format's numbers at x."""
        exponent = floor_log2(abs(x)) + 1 - self.digits if x else self.least_exponent
        return fmpq(2) ** max(exponent, self.least_exponent)

    def rounded(self, x: fmpq) -> fmpq | None:
        """To nearest with ties to even; None where that overflows."""
        ulp = self.ulp(x)
        nearest = nearest_integer(x / ulp) * ulp
        return nearest if not nearest or floor_log2(abs(nearest)) <= self.max_exponent else None


FLOAT_FORMATS = {
    "float64": FloatFormat("float64", 53, 1023),
    "float32": FloatFormat("float32", 24, 127),
    "tf32": FloatFormat("tf32", 11, 127),
    "float16": FloatFormat("float16", 11, 15),
    "bfloat16": FloatFormat("bfloat16", 8, 127),
}


def float_format(dtype: object) -> FloatFormat:
    """From a name, or a NumPy, PyTorch or JAX type."""
    name = "float64" if dtype is float else getattr(dtype, "__name__", None) or str(dtype)
    name = name.removeprefix("torch.")
    name = {"complex64": "float32", "complex128": "float64"}.get(name, name)  # for each part
    require_choice(name, FLOAT_FORMATS, "dtype")
    return FLOAT_FORMATS[name]


def floor_log2(x: fmpq) -> int:
    guess = int(x.p.bit_length() - x.q.bit_length())
    return guess if x >= fmpq(2) ** guess else guess - 1


def nearest_integer(x: fmpq) -> int:
    """With ties to even. FLINT's own `round` takes a slow way through Fraction."""
    nearest, rest = divmod(2 * x.p + x.q, 2 * x.q)
    return int(nearest if rest else nearest - nearest % 2)
