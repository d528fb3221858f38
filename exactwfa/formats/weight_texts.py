"""The weights of one file, which must all lie in one field, and the modulus of that field."""

from collections.abc import Callable, Sequence
from functools import cache

from flint import fmpz

from exactwfa.arithmetic.weight_syntax import parse_weight
from exactwfa.arithmetic.weights import Scalar
from exactwfa.errors import InputError, brief
from exactwfa.limits import Allowance
from exactwfa.linalg.field import Field


def weight_reader(
    text: str, field: Field, parameters: Sequence[str] = ()
) -> Callable[[str], Scalar]:
    """`text` is that of the file. The first weight that does not fit the others is refused."""
    allowance = Allowance(text, "terms to multiply out in the weights")
    so_far = field.narrowed_to([])

    @cache
    def read(written: str) -> Scalar:
        nonlocal so_far
        weight = field.from_scalar(parse_weight(written, parameters, allowance))
        so_far = so_far.extended_by(weight)
        return weight

    return read


def parse_modulus(text: str) -> int:
    """With any number of digits. `field_of` checks that it is a prime."""
    digits = text.strip()
    if not (digits.isascii() and digits.isdigit()):
        raise InputError(f"the modulus must be a prime, written in digits, not {brief(digits)}")
    return int(fmpz(digits))
