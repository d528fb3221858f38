"""Number fields inside the complex numbers, each held as Q(t) for one primitive element t.

A field is named by its generators, such as sqrt(2) and I. They are adjoined in a fixed order, so
equal sets of generators give the same t. Balls serve only to tell which factor of an exact
polynomial vanishes at a number, or to guess one, and that choice is proven.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple, cast

from flint import acb, acb_poly, fmpq, fmpq_mat, fmpq_poly, nmod_poly

from exactwfa.arithmetic.precision import working_precision
from exactwfa.arithmetic.relative_polynomials import Ball, Extension, Root, small_extension
from exactwfa.errors import LimitError
from exactwfa.limits import MAX_FIELD_DEGREE, MAX_JOINED_DEGREES, require_at_most

if TYPE_CHECKING:
    from sympy import Expr

_REMEMBERED = 4096  # fields, and maps between them
_X = fmpq_poly([0, 1])


@dataclass(frozen=True)
class Generator:
    """An algebraic number that has a name in sympy, such as sqrt(5)."""

    expression: Expr
    coefficients: tuple[fmpq, ...] = field(compare=False)  # of its monic minimal polynomial
    ball: Ball = field(compare=False)
    order: int = field(default=0, compare=False)  # n, if it is exp(2 pi i / n)

    @property
    def degree(self) -> int:
        return len(self.coefficients) - 1

    @cached_property
    def rank(self) -> tuple[bool, int, int, str]:
        """Values are written in the earliest generators that will do, so square roots lead."""
        text = _text(self.expression)
        return self.degree > 2, -self.order, len(text), text


class Monomial(NamedTuple):
    """A product of powers of the generators, as `factor * expression`."""

    factor: fmpq
    expression: Expr
    text: str


class NumberField:
    """Its elements are the polynomials in t modulo `polynomial`. Get one from `generated_by`."""

    def __init__(
        self,
        polynomial: fmpq_poly,
        images: dict[Generator, fmpq_poly],
        multiples: dict[Generator, int],
        new_degrees: dict[Generator, int],
    ) -> None:
        self.polynomial = polynomial
        self.degree = int(polynomial.degree())
        self.generators = frozenset(images)
        self._images = images  # each generator as a polynomial in t
        self._multiples = multiples  # t is the sum of these multiples of generators
        self._new_degrees = new_degrees  # of each generator, over those before it

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NumberField) and self.generators == other.generators

    def __hash__(self) -> int:
        return hash(self.generators)

    def __reduce__(self) -> tuple[object, ...]:
        return generated_by, (list(self._images),)

    def __str__(self) -> str:
        needed = (g for g, degree in self._new_degrees.items() if degree > 1)
        return f"Q({', '.join(_text(g.expression) for g in needed)})"

    def image(self, generator: Generator) -> fmpq_poly:
        return self._images[generator]

    def ball(self) -> acb:
        """Around t, at the working precision."""
        return sum((c * g.ball() for g, c in self._multiples.items()), acb(0))

    def root_modulo(self, p: int) -> int | None:
        """A residue that t can go to, in a map that keeps sums and products, if this prime has one.

        By Chebotarev's theorem, at least one prime in d does, for a field of degree d.
        """
        if not self.polynomial.denom() % p:
            return None
        roots = nmod_poly(self.polynomial.numer().coeffs(), p).roots()
        return min((int(root) for root, _ in roots), default=None)

    def inverse(self, element: fmpq_poly) -> fmpq_poly:
        return _inverse(element, self.polynomial)

    def mean_of_conjugates(self, element: fmpq_poly) -> fmpq:
        """The trace over the degree, which is the same in every field that holds the number."""
        terms = zip(element.coeffs(), self._traces, strict=False)
        return sum((c * trace for c, trace in terms), fmpq(0)) / self.degree

    @cached_property
    def _traces(self) -> list[fmpq]:
        return _power_sums(self.polynomial, self.degree)

    def minimal_polynomial(self, element: fmpq_poly) -> fmpq_poly:
        multiples = (element * _X**k % self.polynomial for k in range(self.degree))
        minimal: fmpq_poly = self.coordinates(multiples).minpoly()
        return minimal

    def coordinates(self, elements: Iterable[fmpq_poly]) -> fmpq_mat:
        """A row for each element, with its coefficients of 1, t, t^2 and so on."""
        return fmpq_mat([[x[k] for k in range(self.degree)] for x in elements])

    def terms(self, element: fmpq_poly) -> list[tuple[fmpq, Monomial]]:
        """The element as a sum of nonzero multiples of monomials, as people write it."""
        monomials, to_monomials = self._monomials
        coefficients = (self.coordinates([element]) * to_monomials).entries()
        pairs = zip(coefficients, monomials, strict=True)
        return [(c * monomial.factor, monomial) for c, monomial in pairs if c]

    @cached_property
    def _monomials(self) -> tuple[list[Monomial], fmpq_mat]:
        """A basis of products of generators, and the matrix that gives coordinates in it."""
        import sympy

        basis = [(sympy.S.One, fmpq_poly([1]))]
        for generator, degree in self._new_degrees.items():
            powers = _powers(self._images[generator], self.polynomial, degree)
            basis = [
                (expression * generator.expression**k, element * power % self.polynomial)
                for k, power in enumerate(powers)
                for expression, element in basis
            ]
        monomials = []
        for expression, _ in basis:
            factor, rest = expression.as_coeff_Mul()
            text = f"({_text(rest)})" if rest.is_Add else _text(rest)
            monomials.append(Monomial(fmpq(int(factor.p), int(factor.q)), rest, text))
        return monomials, self.coordinates(element for _, element in basis).inv()

    def adjoined(self, generator: Generator) -> NumberField:
        """The field of t + c * generator, for the least c > 0 that makes this primitive."""
        for known, image in self._images.items():
            if generator.order and known.order and known.order % generator.order == 0:
                *_, power = _powers(image, self.polynomial, known.order // generator.order + 1)
                return self._with_member(generator, power)
        require_degree(math.lcm(self.degree, generator.degree))
        if self.degree * generator.degree <= MAX_JOINED_DEGREES:
            c, polynomial, old = self._joined_by_resultant(generator)
        else:
            extension = self._extension_by(generator)
            if len(extension.lower) == 1:
                return self._with_member(generator, -extension.lower[0])
            c, multiple, old = extension.primitive_element()
            polynomial = self._factor_at_sum(multiple, c, generator)
            old %= polynomial
        degree = int(polynomial.degree())
        new = (_X - old) / c % polynomial
        if degree == self.degree:  # it was here already, so the simpler t stays
            old_powers = self.coordinates(_powers(old, polynomial, degree))
            in_old = old_powers.transpose().solve(self.coordinates([new]).transpose())
            return self._with_member(generator, fmpq_poly(in_old.entries()))
        images = {g: _composed(image, old, polynomial) for g, image in self._images.items()}
        return NumberField(
            polynomial,
            images | {generator: new},
            self._multiples | {generator: c},
            self._new_degrees | {generator: degree // self.degree},
        )

    def _joined_by_resultant(self, generator: Generator) -> tuple[int, fmpq_poly, fmpq_poly]:
        """c, the polynomial of the new primitive element, and t as a polynomial in that."""
        for c in itertools.count(1):
            sums, weighted = _sums_of_roots(self.polynomial, generator, c)
            if sums.gcd(sums.derivative()).degree() == 0:
                break
        polynomial = self._factor_at_sum(sums, c, generator)
        require_degree(int(polynomial.degree()))
        old = weighted * _inverse(sums.derivative() % polynomial, polynomial) % polynomial
        return c, polynomial, old

    def _factor_at_sum(self, polynomial: fmpq_poly, c: int, generator: Generator) -> fmpq_poly:
        return vanishing_factor(polynomial, lambda: self.ball() + c * generator.ball())

    def _extension_by(self, generator: Generator) -> Extension:
        step = math.lcm(self.degree, generator.degree)
        degrees = [degree // self.degree for degree in range(step, MAX_FIELD_DEGREE + 1, step)]
        root = Root(fmpq_poly(list(generator.coefficients)), generator.ball)
        extension = small_extension(Root(self.polynomial, self.ball), root, degrees)
        if extension is None:
            raise LimitError(
                f"found no number field that holds both {self} and {_text(generator.expression)} "
                f"within the limit of {MAX_FIELD_DEGREE} dimensions over the rationals"
            )
        return extension

    def _with_member(self, generator: Generator, image: fmpq_poly) -> NumberField:
        images = self._images | {generator: image}
        return NumberField(self.polynomial, images, self._multiples, self._new_degrees)

    def primitive_element_in(self, larger: NumberField) -> fmpq_poly:
        return sum((c * larger.image(g) for g, c in self._multiples.items()), fmpq_poly())


def generated_by(generators: Iterable[Generator]) -> NumberField:
    return _tower(tuple(sorted(set(generators), key=lambda generator: generator.rank)))


@lru_cache(_REMEMBERED)
def _tower(generators: tuple[Generator, ...]) -> NumberField:
    if not generators:
        return NumberField(_X, {}, {}, {})
    return _tower(generators[:-1]).adjoined(generators[-1])


@lru_cache(_REMEMBERED)
def compositum(first: NumberField, second: NumberField) -> NumberField:
    return generated_by(first.generators | second.generators)


@lru_cache(_REMEMBERED)
def embedding(smaller: NumberField, larger: NumberField) -> fmpq_mat:
    """Row k has the coordinates, in the larger field, of the k-th power of the smaller one's t."""
    t = smaller.primitive_element_in(larger)
    return larger.coordinates(_powers(t, larger.polynomial, smaller.degree))


def require_degree(degree: int) -> None:
    require_at_most(MAX_FIELD_DEGREE, degree, "dimensions of a number field over the rationals")


def precisions() -> Iterator[int]:
    """For a question about balls that enough precision is sure to settle."""
    return (64 << k for k in itertools.count())


def vanishing_factor(polynomial: fmpq_poly, root: Ball) -> fmpq_poly:
    """The monic minimal polynomial of a root. No other factor vanishes there."""
    factors = [factor for factor, _ in polynomial.factor()[1]]
    bits = precisions()
    while len(factors) > 1:
        with working_precision(next(bits)):
            point = root()
            factors = [factor for factor in factors if acb_poly(factor)(point).contains(0)]
    [factor] = factors
    monic: fmpq_poly = factor / factor[factor.degree()]
    return monic


def are_one_root(minimal: fmpq_poly, first: Ball, second: Ball) -> bool:
    """Whether two roots of a minimal polynomial are equal.

    Otherwise the mean of its derivative between them is 0, so a ball around its values holds 0.
    """
    bits = precisions()
    while True:
        with working_precision(next(bits)):
            x = first()
            y = second()
            if not x.overlaps(y):
                return False
            if not acb_poly(minimal.derivative())(x.union(y)).contains(0):
                return True


def distinct_roots(polynomial: fmpq_poly) -> list[acb]:
    """At the working precision. The imaginary part of a real root is exactly 0."""
    return [root for root, _ in cast("list[tuple[acb, int]]", polynomial.complex_roots())]


def _text(expression: Expr) -> str:
    """Each CRootOf is written in x. sympy calls two of them equal whatever their variables, and
    would print a name that no reader takes back, such as I."""
    import sympy

    x = sympy.Symbol("x")
    names = {
        root: sympy.Symbol(f"CRootOf({root.poly.as_expr(x)}, {root.index})")
        for root in expression.atoms(sympy.CRootOf)
    }
    return str(expression.xreplace(names))


def _composed(outer: fmpq_poly, inner: fmpq_poly, modulus: fmpq_poly) -> fmpq_poly:
    value = fmpq_poly()
    for coefficient in reversed(outer.coeffs()):
        value = (value * inner + coefficient) % modulus
    return value


def _powers(element: fmpq_poly, modulus: fmpq_poly, count: int) -> list[fmpq_poly]:
    powers = [fmpq_poly([1])]
    while len(powers) < count:
        powers.append(powers[-1] * element % modulus)
    return powers


def _inverse(element: fmpq_poly, modulus: fmpq_poly) -> fmpq_poly:
    _, inverse, _ = element.xgcd(modulus)
    return inverse


def _sums_of_roots(
    polynomial: fmpq_poly, generator: Generator, c: int
) -> tuple[fmpq_poly, fmpq_poly]:
    """With t over the roots of the polynomial and g over the generator's conjugates, these are
    R(z), the product of all z - t - c g, and N(z), the sum of all t R(z) / (z - t - c g).

    At a simple root of R, t is N / R'. Both come from power sums, by the binomial theorem.
    """
    size = int(polynomial.degree()) * generator.degree
    factorials = [math.factorial(k) for k in range(size + 1)]

    def exponential(terms: list[fmpq]) -> fmpq_poly:
        return fmpq_poly([x / factorial for x, factorial in zip(terms, factorials, strict=False)])

    def binomial_products(left: list[fmpq], right: list[fmpq]) -> list[fmpq]:
        product = exponential(left) * exponential(right)
        return [product[k] * factorial for k, factorial in enumerate(factorials)]

    of_t = _power_sums(polynomial, size + 2)
    of_g = _power_sums(fmpq_poly(list(generator.coefficients)), size + 1)
    of_multiples = [c**k * x for k, x in enumerate(of_g)]
    of_sums = binomial_products(of_t, of_multiples)
    descending = [fmpq(1)]
    for k in range(1, size + 1):  # Newton's identities
        total = sum((descending[k - i] * of_sums[i] for i in range(1, k + 1)), fmpq(0))
        descending.append(-total / k)
    series = fmpq_poly(descending) * fmpq_poly(binomial_products(of_t[1:], of_multiples))
    return fmpq_poly(descending[::-1]), fmpq_poly([series[k] for k in reversed(range(size))])


def _power_sums(monic: fmpq_poly, count: int) -> list[fmpq]:
    """The sums of the powers 0, 1, ... of its roots, by Newton's identities."""
    degree = int(monic.degree())
    descending = monic.coeffs()[::-1]
    sums = [fmpq(degree)]
    for k in range(1, count):
        total = k * descending[k] if k <= degree else fmpq(0)
        total += sum(descending[i] * sums[k - i] for i in range(1, min(k - 1, degree) + 1))
        sums.append(-total)
    return sums
