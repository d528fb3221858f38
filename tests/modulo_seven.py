"""A third field, which the library has never heard of."""

from dataclasses import dataclass

from exactwfa.linalg.field import Field

PRIME = 7


@dataclass(frozen=True)
class Residue:
    """It has no order and mixes with no other number, so a rational 0 or 1 in a kernel fails."""

    residue: int

    def __add__(self, other):
        return Residue((self.residue + other.residue) % PRIME)

    def __neg__(self):
        return Residue(-self.residue % PRIME)

    def __sub__(self, other):
        return self + -other

    def __mul__(self, other):
        return Residue(self.residue * other.residue % PRIME)

    def __truediv__(self, other):
        return self * Residue(pow(other.residue, -1, PRIME))

    def __eq__(self, other):
        return self.residue == other.residue

    def __str__(self):
        return str(self.residue)

    def __bool__(self):
        return self.residue != 0


@dataclass(frozen=True)
class ModuloSeven(Field):
    name = "the integers modulo 7"
    zero = Residue(0)
    one = Residue(1)

    def from_integer(self, n):
        return Residue(int(n) % PRIME)

    def size(self, weight):
        return PRIME.bit_length()

    def to_weight(self, weight):
        return weight.residue
