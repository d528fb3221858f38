"""The automaton that users hold: a thin immutable face over `Representation`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NoReturn

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import (
    ONE,
    Floats,
    Scalar,
    Weight,
    binary_value,
    converter,
    to_scalar,
    to_weight,
)
from exactwfa.errors import InputError, brief, inside, to_count
from exactwfa.kernels import construct, expression
from exactwfa.kernels.algebra import concatenation, linear, pairings, quotients, relabel
from exactwfa.kernels.analysis import parameters, probabilistic, state_elimination, sums
from exactwfa.kernels.evaluation import PathProducts
from exactwfa.kernels.reduction import equivalence, minimize, word_basis
from exactwfa.kernels.reduction.minimize import Reduction
from exactwfa.kernels.reduction.trim import trim
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import Symbol, Word, require_known, to_alphabet, to_word, to_words
from exactwfa.limits import MAX_ENTRIES, require_at_most
from exactwfa.linalg.export import float_array, weight_rows


class WFA:
    """A weighted finite automaton: f(w) = initial * transitions[w_1] * ... * final.

    A weight is an int, a Fraction, a Decimal, text such as "3/10" or "0.3", or a sympy rational
    function. `==` and `hash` concern the function on all words, not the matrices.

    Parameters
    ----------
    initial : array_like of n weights
    transitions : mapping or array_like
        An n x n matrix for each symbol. A list of matrices has the symbols 0, 1, ...
    final : array_like of n weights, or n x d
        With a vector, values are weights. With a matrix, they are d-tuples.
    floats : {"binary", "decimal"}, optional
        Whether a float stands for its exact binary value or for the decimal that it prints as.
        Without it, a float is accepted only if the two are equal.

    Raises
    ------
    InputError
        If a weight is not valid, or the sizes do not fit.

    Examples
    --------
    >>> WFA([1], {"a": [[0.1]]}, [3], floats="decimal")("aa")
    Fraction(3, 100)
    """

    representation: Representation
    __array_ufunc__ = None  # so that a NumPy number times a WFA comes to __rmul__

    def __init__(
        self, initial: Any, transitions: Any, final: Any, *, floats: Floats = None
    ) -> None:
        self.__dict__["representation"] = construct.from_arrays(
            initial, transitions, final, converter(floats)
        )

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a WFA is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return wrap, (self.representation,)

    # Construction

    @staticmethod
    def from_representation(representation: Representation) -> WFA:
        return wrap(representation)

    @staticmethod
    def from_floats(
        initial: Any, transitions: Any, final: Any, *, max_denominator: int | None = None
    ) -> WFA:
        """Each float at its exact binary value, or as the nearest fraction with a given bound."""
        convert = construct.float_converter(max_denominator)
        return wrap(construct.from_arrays(initial, transitions, final, convert))

    @staticmethod
    def from_arcs(
        initial: Mapping[Any, Any],
        arcs: Iterable[Any],
        final: Mapping[Any, Any],
        alphabet: Iterable[Symbol] = (),
        *,
        floats: Floats = None,
    ) -> WFA:
        """Build a sparse automaton from its arcs.

        Parameters
        ----------
        initial, final : mapping from states to weights
        arcs : iterable of (source, symbol, target, weight)
            Parallel arcs add up. The symbol None is an empty transition.
        alphabet : iterable of symbols, optional
            Symbols to include even if no arc has them.
        floats : {"binary", "decimal"}, optional
            Whether a float stands for its exact binary value or for the decimal that it prints as.
            Without it, a float is accepted only if the two are equal.

        Returns
        -------
        WFA

        Raises
        ------
        InputError
            If an arc or a weight is not valid.
        DivergenceError
            If the sum over loops of empty transitions diverges.

        Examples
        --------
        >>> WFA.from_arcs({0: 1}, [(0, "a", 1, 0.3)], {1: 1}, floats="decimal")("a")
        Fraction(3, 10)
        """
        f, empty = construct.from_arcs(initial, arcs, final, alphabet, converter(floats))
        return wrap(relabel.with_empty_transitions(f, empty))

    @staticmethod
    def from_words(
        weights: Mapping[Any, Any], alphabet: Iterable[Symbol] = (), *, floats: Floats = None
    ) -> WFA:
        """Build the prefix tree of a finite weighted language. Every other word has the value 0.

        Parameters
        ----------
        weights : mapping from words to weights
            Tuples of weights give several outputs.
        alphabet : iterable of symbols, optional
            Symbols to include even if no word has them.
        floats : {"binary", "decimal"}, optional
            Whether a float stands for its exact binary value or for the decimal that it prints as.
            Without it, a float is accepted only if the two are equal.

        Returns
        -------
        WFA

        Raises
        ------
        InputError
            If a word or a weight is not valid.

        Examples
        --------
        >>> WFA.from_words({"ab": 2, "b": 1}).evaluate(["ab", "a"])
        [Fraction(2, 1), Fraction(0, 1)]
        """
        return wrap(construct.prefix_tree(weights, alphabet, converter(floats)))

    @staticmethod
    def from_expression(text: str, alphabet: Any = (), parameters: Iterable[Any] = ()) -> WFA:
        """From Vcsn's syntax, such as `<2>(<3>a+<5>b)*`; weights may use the named `parameters`."""
        return wrap(expression.from_expression(text, alphabet, parameters))

    @staticmethod
    def zero(alphabet: Any = (), n_outputs: int | None = None) -> WFA:
        """The automaton with no states."""
        d = None if n_outputs is None else to_count(n_outputs, "the number of outputs", 1)
        return wrap(construct.from_entries(0, [], dict.fromkeys(to_alphabet(alphabet), ()), [], d))

    # The matrices

    @property
    def n_states(self) -> int:
        return self.representation.n_states

    @property
    def n_outputs(self) -> int:
        return self.representation.n_outputs

    @property
    def is_vector_valued(self) -> bool:
        return self.representation.is_vector_valued

    @property
    def alphabet(self) -> tuple[Symbol, ...]:
        return self.representation.alphabet

    @property
    def initial(self) -> tuple[Weight, ...]:
        return weight_rows(self.representation.initial)[0]

    @property
    def transitions(self) -> dict[Symbol, tuple[tuple[Weight, ...], ...]]:
        """The full matrices. For a large sparse automaton, use `arcs`."""
        self._require_room_for_full_matrices()
        return {a: weight_rows(matrix) for a, matrix in self.representation.transitions.items()}

    @property
    def final(self) -> tuple[Any, ...]:
        return tuple(map(self._value, self.representation.final.lists()))

    @property
    def n_arcs(self) -> int:
        return self.representation.n_arcs

    def arcs(self) -> Iterator[tuple[int, Symbol, int, Weight]]:
        """Each nonzero transition as (source, symbol, target, weight)."""
        for symbol, matrix in self.representation.transitions.items():
            for i, j, x in sorted(matrix.entries()):
                yield i, symbol, j, to_weight(x)

    def to_numpy(self) -> tuple[Any, Any, Any]:
        """The nearest float64 arrays: initial (n,), transitions (k, n, n), final (n,) or (n, d)."""
        import numpy as np

        self._require_room_for_full_matrices()
        initial, *matrices, final = map(float_array, self.representation.parts)
        transitions = np.array(matrices).reshape(len(matrices), self.n_states, self.n_states)
        return initial[0], transitions, final if self.is_vector_valued else final[:, 0]

    def _require_room_for_full_matrices(self) -> None:
        count = len(self.representation.transitions) * self.n_states**2
        require_at_most(MAX_ENTRIES, count, "entries for full matrices (arcs() lists nonzero ones)")

    def to_expression(self) -> str:
        r"""A rational expression for this function, which `from_expression` reads back.

        Its length can grow exponentially with the number of states, so try `minimize` first.

        Returns
        -------
        str
            The expression in Vcsn's syntax.

        Raises
        ------
        InputError
            If there are several outputs.
        LimitError
            If it would pass a million characters, or 100 nested brackets.

        Examples
        --------
        >>> WFA([1, 0], {"a": [["1/2", 3], [0, 1]]}, [0, 1]).to_expression()
        '<3>(<1/2>a)*aa*'
        """
        return state_elimination.to_expression(self.representation)

    def to_latex(self) -> str:
        r"""The matrices as a LaTeX formula, to be put in math mode. It needs no package.

        Returns
        -------
        str
            One line for the initial weights, one for each symbol, and one for the final weights.

        Raises
        ------
        LimitError
            If the matrices have more than a million entries.

        Examples
        --------
        >>> print(WFA([1], {"a": [["1/2"]]}, [3]).to_latex())
        \alpha^\top = \left(\begin{array}{c} 1 \end{array}\right),\quad
        A^{a} = \left(\begin{array}{c} \frac{1}{2} \end{array}\right),\quad
        \omega = \left(\begin{array}{c} 3 \end{array}\right)
        """
        from exactwfa.display.latex_matrices import latex_matrices

        return latex_matrices(self.representation)

    def __repr__(self) -> str:
        from exactwfa.display.as_code import as_code

        return as_code(self.representation)

    def __str__(self) -> str:
        from exactwfa.display.views import automaton_view

        return automaton_view(self).text()

    def _repr_html_(self) -> str:
        from exactwfa.display.diagrams import notebook_html

        return notebook_html(self)

    # Values

    def __call__(self, word: Any) -> Any:
        """The value on a word: any sequence of symbols, a `str` being one of characters."""
        return self._value(self._rows([to_word(word)])[0])

    def evaluate(self, words: Iterable[Any]) -> list[Any]:
        """The values on many words; far quicker than one by one."""
        return list(map(self._value, self._rows(to_words(words))))

    def log_value(self, word: Iterable[Symbol]) -> Enclosure | tuple[Enclosure, ...]:
        """The natural logarithm of the value on a word, however small or large the value is.

        Parameters
        ----------
        word : sequence of symbols

        Returns
        -------
        Enclosure, or a tuple with one for each output
            It is minus infinity where the value is 0.

        Raises
        ------
        InputError
            If the value is negative or symbolic.

        Examples
        --------
        >>> round(WFA([1], {"a": [["1/2"]]}, [1]).log_value("a" * 2000), 3)
        -1386.294
        """
        values = map(Enclosure.of, self._rows([to_word(word)])[0])
        logs = tuple(x.log() if x else Enclosure.of(-math.inf) for x in values)
        return logs if self.is_vector_valued else logs[0]

    def _rows(self, words: Sequence[Word]) -> list[list[Scalar]]:
        if (products := self.__dict__.get("_products")) is None:
            products = self.__dict__["_products"] = PathProducts(*self.representation[:3])
        try:
            return products(words)
        except KeyError:
            require_known(words, self.alphabet)
            raise

    def _value(self, row: Sequence[Scalar]) -> Any:
        return (
            tuple(map(to_weight, row))
            if self.representation.is_vector_valued
            else to_weight(row[0])
        )

    def features(self, word: Any) -> tuple[Weight, ...]:
        """The feature map: initial * transitions[w_1] * ... * transitions[w_k]."""
        return self.left_quotient(to_word(word)).initial

    # Rank and equality

    @cached_property
    def _reductions(self) -> list[Reduction]:
        return minimize.reductions(self.representation)

    @property
    def _minimal(self) -> Representation:
        return self._reductions[-1].result if self._reductions else self.representation

    def rank(self) -> int:
        """The rank of the Hankel matrix: the least number of states. Generic, if symbolic."""
        return self._minimal.n_states

    def minimize(self) -> WFA:
        """An automaton for the same function with `rank()` states: this one, if it is minimal."""
        return _known_minimal(self._minimal) if self._reductions else self

    def canonical(self) -> WFA:
        """The minimal automaton on the shortlex-least basis of words.

        Equal functions over one alphabet get identical matrices. Their weights can be far longer
        than those of `minimize`.
        """
        return _known_minimal(word_basis.canonical(self._minimal))

    def trim(self) -> WFA:
        """Without the states that lie on no path from an initial to a final state."""
        return wrap(trim(self.representation))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, WFA):
            return NotImplemented
        if self.n_outputs != other.n_outputs:
            return False
        return equivalence.some_difference(self.representation, other.representation) is None

    @cached_property
    def _hash(self) -> int:
        return equivalence.fingerprint(self.representation)

    def __hash__(self) -> int:
        return self._hash

    # Algebra. Nothing here minimizes its result.

    def __add__(self, other: WFA) -> WFA:
        if not isinstance(other, WFA):
            return NotImplemented
        return wrap(linear.add([self.representation, other.representation]))

    def __radd__(self, other: int) -> WFA:
        """So that `sum` works."""
        return self if type(other) is int and other == 0 else NotImplemented

    def __sub__(self, other: WFA) -> WFA:
        if not isinstance(other, WFA):
            return NotImplemented
        return wrap(linear.subtract(self.representation, other.representation))

    def __neg__(self) -> WFA:
        return self * -1

    def __mul__(self, weight: Any) -> WFA:
        if isinstance(weight, WFA):
            raise InputError("f * g is ambiguous: use f.concat(g), f.hadamard(g) or f.shuffle(g)")
        return wrap(linear.scale(to_scalar(weight), self.representation))

    __rmul__ = __mul__

    def __truediv__(self, weight: Any) -> WFA:
        if not (divisor := to_scalar(weight)):
            raise InputError("division by zero")
        return wrap(linear.scale(ONE / divisor, self.representation))

    def component(self, index: int) -> WFA:
        """One output, as a scalar function on the same states."""
        return wrap(linear.component(self.representation, index))

    def reverse(self) -> WFA:
        """w -> f(w read backwards)."""
        return wrap(linear.reverse(self.representation))

    def change_basis(self, matrix: Any, *, floats: Floats = None) -> WFA:
        """The same function in another basis: (initial T, T^-1 A T, T^-1 final).

        Parameters
        ----------
        matrix : array_like, n x n
            The invertible matrix T.
        floats : {"binary", "decimal"}, optional
            Whether a float stands for its exact binary value or for the decimal that it prints as.
            Without it, a float is accepted only if the two are equal.

        Returns
        -------
        WFA

        Raises
        ------
        InputError
            If the matrix is singular or has another size.

        Examples
        --------
        >>> WFA([1], {}, [6]).change_basis([[2]]).final
        (Fraction(3, 1),)
        """
        with inside("matrix"):
            basis = construct.to_matrix(matrix, self.n_states, self.n_states, converter(floats))
        return wrap(linear.change_basis(self.representation, basis))

    def concat(self, other: WFA) -> WFA:
        """The Cauchy product: w -> the sum of f(u) g(v) over all uv = w."""
        return wrap(concatenation.concat(self.representation, record(other)))

    def star(self) -> WFA:
        """The sum of all concatenation powers. It needs |f(empty word)| < 1."""
        return wrap(concatenation.star(self.representation))

    def hadamard(self, other: WFA) -> WFA:
        """w -> f(w) g(w)."""
        return wrap(pairings.hadamard(self.representation, record(other)))

    def shuffle(self, other: WFA) -> WFA:
        """w -> the sum of f(u) g(v) over all ways to interleave u and v into w."""
        return wrap(pairings.shuffle(self.representation, record(other)))

    def left_quotient(self, by: Any) -> WFA:
        """w -> f(uw) for a word u; for an automaton g, the sum of g(u) f(uw) over all u."""
        return wrap(quotients.left_quotient(self.representation, _divisor(by)))

    def right_quotient(self, by: Any) -> WFA:
        """w -> f(wv) for a word v; for an automaton g, the sum of f(wv) g(v) over all v."""
        return wrap(quotients.right_quotient(self.representation, _divisor(by)))

    def rename(self, names: Mapping[Any, Any]) -> WFA:
        """Rename symbols. Those with one new name are merged, and those with None are erased."""
        return wrap(relabel.rename(self.representation, names))

    # Sums over all words

    def total(self) -> Any:
        """The sum of all values, taken by length.

        It exists if the sum of the minimal automaton's transition matrices has spectral radius
        below 1, which is decided exactly. Otherwise `DivergenceError` is raised.
        """
        return self._value(sums.total(self.representation).lists()[0])

    def total_of_length(self, length: int) -> Any:
        """The sum of the values on the words of one length."""
        require_at_most(MAX_ENTRIES, length := to_count(length, "a length"), "symbols in a word")
        return wrap(sums.by_length(self.representation))((0,) * length)

    def generating_function(self, variable: Any = "z") -> Any:
        """The sum of f(w) z^|w| as a sympy expression."""
        import sympy

        functions = parameters.generating_functions(self.representation, variable)
        values = tuple(sympy.S.One * to_weight(x) for x in functions)
        return values if self.is_vector_valued else values[0]

    def expected_length(self) -> Any:
        """The sum of |w| f(w), divided by the total."""
        return self._value(sums.expected_length(self.representation))

    def inner(self, other: WFA) -> Weight:
        """The sum of f(w) g(w) over all words and outputs, where `total` allows it."""
        return to_weight(sums.inner_product(self.representation, record(other)))

    def norm(self) -> Enclosure:
        """The l2 norm: the square root of `f.inner(f)`."""
        return Enclosure.of(self.inner(self)).sqrt()

    def prefix_version(self) -> WFA:
        """u -> the sum of f(uv) over all v."""
        return wrap(sums.prefix_version(self.representation))

    def suffix_version(self) -> WFA:
        """v -> the sum of f(uv) over all u."""
        return wrap(sums.suffix_version(self.representation))

    def substring_version(self) -> WFA:
        """w -> the sum of f(uwv) over all u and v."""
        return self.prefix_version().suffix_version()

    # Distributions

    def is_probabilistic(self, tolerance: Any = 0) -> bool:
        """Whether these very weights are the probabilities of a process that surely stops.

        They are nonnegative, the initial ones add up to 1, and so do each accessible state's arcs
        and final weight, within `tolerance`.
        """
        return probabilistic.is_probabilistic(self.representation, binary_value(tolerance))

    def normalize(self) -> WFA:
        """For nonnegative weights: a probabilistic automaton for f divided by its total."""
        return wrap(probabilistic.normalize(self.representation))

    def sample(self, count: int, seed: int = 0) -> list[Word]:
        """Independent words, drawn exactly from `normalize()`."""
        count, seed = to_count(count, "the number of words"), to_count(seed, "a seed")
        return probabilistic.sample(self.representation, count, seed)

    def find_negative(self, max_length: int) -> Word | None:
        """A shortest word with a negative value, or None if there is none up to this length."""
        return probabilistic.find_negative(self.representation, to_count(max_length, "a length"))

    # Symbolic weights

    @property
    def parameters(self) -> tuple[Any, ...]:
        """The sympy symbols in the weights, sorted by name."""
        return tuple(map(to_weight, parameters.parameters(self.representation).values()))

    def subs(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> WFA:
        """Give values to some or all parameters: `f.subs({p: "1/3"})` or `f.subs(p="1/3")`.

        Values at which a star or a loop of empty transitions diverges raise `DivergenceError`.
        """
        if values is not None and not isinstance(values, Mapping):
            raise InputError(f"expected a mapping from parameters to values, got {brief(values)}")
        return wrap(parameters.substitute(self.representation, {**(values or {}), **named}))

    def rank_condition(self) -> Any:
        """A sympy polynomial: where it is not zero and no star diverges, `subs` keeps the rank."""
        import sympy

        factors = parameters.rank_condition(self.representation, self._minimal)
        return sympy.Mul(*map(to_weight, factors))


def wrap(representation: Representation) -> WFA:
    f = object.__new__(WFA)
    f.__dict__["representation"] = representation
    return f


def _known_minimal(representation: Representation) -> WFA:
    f = wrap(representation)
    f.__dict__["_reductions"] = []
    return f


def checked(f: Any) -> WFA:
    if not isinstance(f, WFA):
        raise InputError(f"expected a WFA, got {brief(f)}")
    return f


def record(f: WFA) -> Representation:
    return checked(f).representation


def exact_values(f: WFA, words: Sequence[Word]) -> list[list[Scalar]]:
    """For each word, the outputs as FLINT holds them."""
    return f._rows(words)


def reductions(f: WFA) -> list[Reduction]:
    """The steps that lead from f to its minimal automaton."""
    return checked(f)._reductions


def _divisor(by: Any) -> Word | Representation:
    return by.representation if isinstance(by, WFA) else to_word(by)
