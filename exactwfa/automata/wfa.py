"""The automaton that users hold: an immutable wrapper around `Representation`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NoReturn

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.weights import Scalar, binary_value, to_weight
from exactwfa.automata.shapes import shaped
from exactwfa.errors import InputError, brief, inside, to_count
from exactwfa.kernels import construct, expression, vector_inputs
from exactwfa.kernels.algebra import concatenation, linear, pairings, quotients, relabel, residues
from exactwfa.kernels.analysis import norms, parameters, probabilistic, state_elimination, sums
from exactwfa.kernels.analysis.balancing import Balancing
from exactwfa.kernels.ball_evaluation import enclosed_logs
from exactwfa.kernels.evaluation import Evaluate, path_products
from exactwfa.kernels.reduction import equivalence, minimize, word_basis
from exactwfa.kernels.reduction.integers import with_integer_weights
from exactwfa.kernels.reduction.minimize import Reduction
from exactwfa.kernels.reduction.trim import trim
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import require_known, to_alphabet, to_word, to_words
from exactwfa.limits import MAX_ENTRIES, require_at_most
from exactwfa.linalg.export import flat_entries, inexact_arrays, weight_rows
from exactwfa.linalg.field import Field
from exactwfa.linalg.matrix import Matrix
from exactwfa.linalg.prime_field import field_of
from exactwfa.types import (
    AlphabetLike,
    ArrayLike,
    Floats,
    Grid,
    RoundedArray,
    Row,
    Shaped,
    State,
    Symbol,
    SymbolKey,
    TransitionsLike,
    Value,
    ValueLike,
    Weight,
    WeightLike,
    Word,
    WordKey,
    WordLike,
)

if TYPE_CHECKING:
    from sympy import Expr

    from exactwfa.automata.approximation import Approximation


class WFA:
    """A weighted finite automaton: f(w) = initial * transitions[w_1] * ... * final.

    A weight is an int, a Fraction, a Decimal, or text such as "3/10" or "sqrt(5)". It may also be a
    complex number, or a sympy expression for an algebraic number or a rational function.
    `==` and `hash` concern the function on all words, not the matrices.

    A radical is the principal one, and a complex float counts as a Gaussian rational, under the
    rule of `floats`. Arrays may hold bfloat16 or float8 numbers, and may be sparse. A sparse array
    is expanded, so build a large model with `from_arcs`.

    Equal functions have equal hashes. The repr is code that rebuilds the matrices, once `WFA` is
    imported and any parameters are sympy symbols. It is a summary instead if the code would pass
    2,000 characters, or if a symbolic star put a condition on the parameters. A pickle serves to
    pass an automaton between processes, but another release may not open it.

    Parameters
    ----------
    initial : array_like of n weights, or m x n
        With a matrix there are m inputs, and values are m x d matrices, as tuples of rows.
    transitions : mapping or array_like
        An n x n matrix for each symbol. A list of matrices has the symbols 0, 1, ...
    final : array_like of n weights, or n x d
        With a vector, values are weights. With a matrix, they are d-tuples.
    floats : {"binary", "decimal"}, optional
        Whether a float stands for its exact binary value or for the decimal that it prints as.
        Without it, a float is accepted only if the two are equal.
    modulus : int, optional
        A prime p. The weights and values are then integers modulo p.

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
    _field: Field
    __array_ufunc__ = None  # so that a NumPy number times a WFA comes to __rmul__

    def __init__(
        self,
        initial: ArrayLike,
        transitions: TransitionsLike,
        final: ArrayLike,
        *,
        floats: Floats = None,
        modulus: int | None = None,
    ) -> None:
        field = field_of(modulus)
        convert = field.converter(floats)
        representation = construct.from_arrays(initial, transitions, final, convert, field)
        _hold(self, representation)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a WFA is immutable")

    def __reduce__(self) -> tuple[object, ...]:
        return _wrap, (self.representation,)

    # Construction

    @staticmethod
    def from_representation(representation: Representation) -> WFA:
        """Wrap the library's internal record, which `f.representation` gives back.

        This is for code that extends exactwfa. The record may change from one release to the next.

        Parameters
        ----------
        representation : Representation

        Returns
        -------
        WFA

        Examples
        --------
        >>> WFA.from_representation(WFA([2], {}, [3]).representation)("")
        Fraction(6, 1)
        """
        return _wrap(representation)

    @staticmethod
    def from_floats(
        initial: ArrayLike,
        transitions: TransitionsLike,
        final: ArrayLike,
        *,
        max_denominator: int | None = None,
    ) -> WFA:
        """Build an automaton from floats, each at its exact binary value.

        Parameters
        ----------
        initial, transitions, final : array_like
            As for `WFA`.
        max_denominator : int, optional
            Take the nearest fraction with at most this denominator in place of each float.

        Returns
        -------
        WFA

        Raises
        ------
        InputError
            If a weight is not finite, or the sizes do not fit.

        Examples
        --------
        >>> WFA.from_floats([1], {"a": [[1 / 3]]}, [1], max_denominator=100)("a")
        Fraction(1, 3)
        """
        convert = construct.float_converter(max_denominator)
        return _wrap(construct.from_arrays(initial, transitions, final, convert))

    @staticmethod
    def from_arcs(
        initial: Mapping[State, WeightLike],
        arcs: Iterable[tuple[State, Symbol | None, State, WeightLike]],
        final: Mapping[State, ValueLike],
        alphabet: AlphabetLike = (),
        *,
        floats: Floats = None,
        modulus: int | None = None,
    ) -> WFA:
        """Build a sparse automaton from its arcs.

        Empty transitions are removed exactly. Their sum diverges if the matrix of those that lie on
        successful paths has an eigenvalue of modulus 1 or more.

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
        modulus : int, optional
            A prime p. The weights and values are then integers modulo p.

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
        field = field_of(modulus)
        f, empty = construct.from_arcs(
            initial, arcs, final, alphabet, field.converter(floats), field
        )
        return _wrap(relabel.with_empty_transitions(f, empty))

    @staticmethod
    def from_words(
        weights: Mapping[WordKey, ValueLike],
        alphabet: AlphabetLike = (),
        *,
        floats: Floats = None,
        modulus: int | None = None,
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
        modulus : int, optional
            A prime p. The weights and values are then integers modulo p.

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
        field = field_of(modulus)
        return _wrap(construct.prefix_tree(weights, alphabet, field.converter(floats), field))

    @staticmethod
    def from_expression(
        text: str,
        alphabet: AlphabetLike = (),
        parameters: Iterable[str | Expr] = (),
        *,
        modulus: int | None = None,
    ) -> WFA:
        """Build an automaton from a rational expression in Vcsn's syntax.

        Vcsn's Unicode output is read too: ⟨w⟩, ε, ∅, a power such as a¹⁰, and ᵗ for the reversal.

        Text from a PDF or a word processor often has characters that only look like this syntax.
        TeX's star (U+2217) is read as a star, and its minus sign (U+2212) in a weight as a minus.
        Other look-alikes are errors that name the character: dashes, curly quotes, other stars and
        brackets, signs for a union or a raised plus, full-width and mathematical forms, and
        invisible characters. In single quotes, any of these characters is a letter.

        Parameters
        ----------
        text : str
        alphabet : iterable of symbols, optional
            Symbols to include even if the expression lacks them.
        parameters : iterable of names or sympy symbols, optional
            The parameters that weights may use.
        modulus : int, optional
            A prime p. The weights and values are then integers modulo p.

        Returns
        -------
        WFA

        Raises
        ------
        InputError
            If the text is not an expression. The message points at the place.
        DivergenceError
            If a star has no value.

        Examples
        --------
        >>> WFA.from_expression("<2>(<3>a+<5>b)*")("ab")
        Fraction(30, 1)
        """
        return _wrap(expression.from_expression(text, alphabet, parameters, field_of(modulus)))

    @staticmethod
    def zero(
        alphabet: AlphabetLike = (),
        n_outputs: int | None = None,
        n_inputs: int | None = None,
        *,
        modulus: int | None = None,
    ) -> WFA:
        """The automaton with no states, whose value is 0 on every word.

        Parameters
        ----------
        alphabet : iterable of symbols, optional
        n_outputs : int, optional
            With it, the values are tuples.
        n_inputs : int, optional
            With it, the values are matrices.
        modulus : int, optional
            A prime p. The weights and values are then integers modulo p.

        Returns
        -------
        WFA

        Examples
        --------
        >>> WFA.zero("ab", 2)("a")
        (Fraction(0, 1), Fraction(0, 1))
        """
        d = None if n_outputs is None else to_count(n_outputs, "the number of outputs", 1)
        field = field_of(modulus)
        f = construct.from_entries(0, [], dict.fromkeys(to_alphabet(alphabet), ()), [], d, field)
        if n_inputs is None:
            return _wrap(f)
        initial = Matrix.zeros(to_count(n_inputs, "the number of inputs", 1), 0, field)
        return _wrap(f._replace(initial=initial, value_axes=2))

    # The matrices

    @property
    def n_states(self) -> int:
        """The number of states. `rank` gives the least number that would do.

        Examples
        --------
        >>> WFA([1, 1], {}, [1, 1]).n_states
        2
        """
        return self.representation.n_states

    @property
    def n_inputs(self) -> int:
        """The number of rows of `initial`, which is 1 if it is a vector.

        Examples
        --------
        >>> WFA([[1], [2]], {}, [1]).n_inputs
        2
        """
        return self.representation.n_inputs

    @property
    def is_matrix_valued(self) -> bool:
        """Whether the values are tuples of rows, as they are when `initial` is a matrix.

        Examples
        --------
        >>> WFA([[1], [2]], {}, [1]).is_matrix_valued
        True
        """
        return self.representation.is_matrix_valued

    @property
    def n_outputs(self) -> int:
        """The number of columns of `final`, which is 1 for a scalar function.

        Examples
        --------
        >>> WFA([1], {}, [[1, 2, 3]]).n_outputs
        3
        """
        return self.representation.n_outputs

    @property
    def is_vector_valued(self) -> bool:
        """Whether the values are tuples, as they are when `final` is a matrix.

        Examples
        --------
        >>> WFA([1], {}, [[1]]).is_vector_valued
        True
        """
        return self.representation.is_vector_valued

    @property
    def alphabet(self) -> tuple[Symbol, ...]:
        """The symbols, sorted, with numbers first.

        A symbol stays in the alphabet even if no arc carries it.

        Examples
        --------
        >>> WFA.from_expression("ba").alphabet
        ('a', 'b')
        """
        return self.representation.alphabet

    @property
    def modulus(self) -> int | None:
        """The prime p if the weights are integers modulo p, and otherwise None.

        Examples
        --------
        >>> WFA([1], {}, [1], modulus=2).modulus
        2
        """
        return self._field.modulus

    @property
    def initial(self) -> Row | Grid:
        """The initial weights: a weight for each state, or one such row for each input.

        Examples
        --------
        >>> WFA(["1/2"], {}, [3]).initial
        (Fraction(1, 2),)
        """
        rows = weight_rows(self.representation.initial)
        return rows if self.is_matrix_valued else rows[0]

    @property
    def transitions(self) -> dict[Symbol, Grid]:
        """The full matrix of each symbol. For a large sparse automaton, use `arcs`.

        Examples
        --------
        >>> WFA([1], {"a": [[2]]}, [1]).transitions
        {'a': ((Fraction(2, 1),),)}
        """
        self._require_room_for_full_matrices()
        return {a: weight_rows(matrix) for a, matrix in self.representation.transitions.items()}

    @property
    def final(self) -> Row | Grid:
        """The final weights: a weight for each state, or a row if there are several outputs.

        Examples
        --------
        >>> WFA(["1/2"], {}, [3]).final
        (Fraction(3, 1),)
        """
        rows = weight_rows(self.representation.final)
        return rows if self.is_vector_valued else tuple(row[0] for row in rows)

    @property
    def n_arcs(self) -> int:
        """The number of nonzero transitions.

        Examples
        --------
        >>> WFA([1], {"a": [[2]], "b": [[0]]}, [1]).n_arcs
        1
        """
        return self.representation.n_arcs

    def arcs(self) -> Iterator[tuple[int, Symbol, int, Weight]]:
        """List the nonzero transitions.

        Returns
        -------
        iterator of (source, symbol, target, weight)

        Examples
        --------
        >>> list(WFA([1], {"a": [[2]], "b": [[0]]}, [1]).arcs())
        [(0, 'a', 0, Fraction(2, 1))]
        """
        for symbol, matrix in self.representation.transitions.items():
            for i, j, x in sorted(matrix.entries()):
                yield i, symbol, j, matrix.field.to_weight(x)

    def to_numpy(self) -> tuple[RoundedArray, RoundedArray, RoundedArray]:
        """Round the weights to the nearest float64 arrays.

        An algebraic weight is rounded from 128 correct bits. If one is not real, all three arrays
        are of complex128.

        Returns
        -------
        initial : ndarray, (n,) or (m, n)
        transitions : ndarray, (k, n, n)
            In the order of the alphabet.
        final : ndarray, (n,) or (n, d)

        Raises
        ------
        InputError
            If a weight is symbolic, a residue, or too large for float64.

        Examples
        --------
        >>> WFA([1], {"a": [["1/4"]]}, [3]).to_numpy()
        (array([1.]), array([[[0.25]]]), array([3.]))
        """
        import numpy as np

        self._require_room_for_full_matrices()
        initial, *matrices, final = inexact_arrays(self.representation.parts)
        shape = len(matrices), self.n_states, self.n_states
        transitions = np.array(matrices, final.dtype).reshape(shape)
        return (
            initial if self.is_matrix_valued else initial[0],
            transitions,
            final if self.is_vector_valued else final[:, 0],
        )

    def _require_room_for_full_matrices(self) -> None:
        count = len(self.representation.transitions) * self.n_states**2
        require_at_most(MAX_ENTRIES, count, "entries for full matrices (arcs() lists nonzero ones)")

    def to_expression(self) -> str:
        r"""A rational expression for this function, which `from_expression` reads back.

        Its length can grow exponentially with the number of states, so try `minimize` first.

        Conditions that symbolic stars put on the parameters are not recorded.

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

        Conditions that symbolic stars put on the parameters are not recorded.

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
        from exactwfa.display.notation import latex_matrices

        return latex_matrices(self.representation)

    def __repr__(self) -> str:
        from exactwfa.display.as_code import as_code

        return as_code(self.representation)

    def __str__(self) -> str:
        from exactwfa.display.views import automaton_view

        return automaton_view(self).text()

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from exactwfa.display.diagrams import notebook_bundle

        return notebook_bundle(self)

    # Values

    def __call__(self, word: WordLike) -> Value:
        """The value on a word.

        Parameters
        ----------
        word : sequence of symbols
            A `str` is a sequence of characters.

        Returns
        -------
        value
            A weight, a tuple with one for each output, or a tuple of those for each input.

        Raises
        ------
        InputError
            If a symbol is not in the alphabet.

        Examples
        --------
        >>> WFA([1], {"a": [[2]]}, [1])("aaa")
        Fraction(8, 1)
        """
        return self._value(exact_values(self, [to_word(word)])[0])

    def evaluate(self, words: Iterable[WordLike]) -> list[Value]:
        """The values on many words. This is far quicker than one word at a time.

        Parameters
        ----------
        words : iterable of words

        Returns
        -------
        list of values

        Raises
        ------
        InputError
            If a symbol is not in the alphabet.

        Examples
        --------
        >>> WFA([1], {"a": [[2]]}, [1]).evaluate(["", "aa"])
        [Fraction(1, 1), Fraction(4, 1)]
        """
        rows = exact_values(self, to_words(words))
        shape = self.representation.value_shape
        return [shaped(list(map(self._field.to_weight, row)), shape) for row in rows]

    def on_vectors(
        self, xs: ArrayLike | Iterable[Mapping[SymbolKey, WeightLike]], *, floats: Floats = None
    ) -> Value:
        """The output of the linear 2-RNN that has these weights, on a sequence of vectors.

        Each vector x multiplies the state by the sum of `x[a] * transitions[a]`. Equal automata
        agree on all such sequences.

        Parameters
        ----------
        xs : array_like, length x symbols
            Each x has a weight for each symbol, in the order of `alphabet`. It may also be a
            mapping from symbols to weights, in which a missing symbol has the weight 0.
        floats : {"binary", "decimal"}, optional
            Whether a float stands for its exact binary value or for the decimal that it prints as.
            Without it, a float is accepted only if the two are equal.

        Returns
        -------
        value
            A weight, a tuple with one for each output, or a tuple of those for each input.

        Raises
        ------
        InputError
            If a weight is not valid, or a vector has the wrong length.

        Examples
        --------
        >>> WFA.from_expression("ab + <2>ba").on_vectors([[1, 3], [5, 7]])
        Fraction(37, 1)
        """
        f = self.representation
        vectors = vector_inputs.to_vectors(xs, f, field_of(self.modulus).converter(floats))
        return self._value(vector_inputs.output_on_vectors(f, vectors))

    def log_value(self, word: WordLike) -> Shaped[Enclosure]:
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
        self._field.require_real("a logarithm")
        word = to_word(word)
        logs = enclosed_logs(self.representation, word)
        if not logs:
            values = map(Enclosure.of, exact_values(self, [word])[0])
            logs = [x.log() if x else Enclosure.of(-math.inf) for x in values]
        return shaped(logs, self.representation.value_shape)

    @cached_property
    def _path_products(self) -> Evaluate:
        f = self.representation
        return path_products(f.initial, f.transitions, f.final)

    def _value(self, row: Sequence[Scalar]) -> Value:
        return shaped(list(map(self._field.to_weight, row)), self.representation.value_shape)

    def features(self, word: WordLike) -> Row | Grid:
        """The vector of state weights after a word: initial * transitions[w_1] * ...

        Parameters
        ----------
        word : sequence of symbols

        Returns
        -------
        tuple of n weights, or one such row for each input

        Examples
        --------
        >>> WFA([1], {"a": [[2]]}, [5]).features("aa")
        (Fraction(4, 1),)
        """
        return self.left_quotient(to_word(word)).initial

    # Rank and equality

    @cached_property
    def _reductions(self) -> list[Reduction]:
        return minimize.reductions(self.representation)

    @property
    def _minimal(self) -> Representation:
        return self._reductions[-1].result if self._reductions else self.representation

    def rank(self) -> int:
        """The least number of states for this function: the rank of its Hankel matrix.

        Returns
        -------
        int
            With symbolic weights, it is the rank for generic values of the parameters.

        Examples
        --------
        >>> WFA.from_expression("a* + a*").rank()
        1
        """
        return self._minimal.n_states

    def minimize(self, *, integers: bool = False) -> WFA:
        """An automaton for the same function with `rank()` states.

        The states are an echelon basis, which keeps the weights short.

        Parameters
        ----------
        integers : bool
            Whether all its weights must be integers. They can be if all values are integers.

        Returns
        -------
        WFA
            If f already is such an automaton, it is f itself.

        Raises
        ------
        InputError
            If integer weights are asked for and a value is not an integer. It names the word.

        Examples
        --------
        >>> WFA.from_expression("a* + a*").minimize().n_states
        1
        """
        minimal = with_integer_weights(self._minimal) if integers else self._minimal
        return self if minimal is self.representation else _known_minimal(minimal)

    def canonical(self) -> WFA:
        """The minimal automaton whose states are the shortlex-least basis of words.

        Returns
        -------
        WFA
            Equal functions over one alphabet get identical matrices. Their weights can be far
            longer than those of `minimize`.

        Examples
        --------
        >>> WFA([2], {"a": [[5]]}, [3]).canonical().final
        (Fraction(6, 1),)
        """
        return _known_minimal(word_basis.canonical(self._minimal))

    def trim(self) -> WFA:
        """Drop the states that lie on no path from an initial to a final state.

        Returns
        -------
        WFA

        Examples
        --------
        >>> WFA([1, 0], {}, [1, 1]).trim().n_states
        1
        """
        return _wrap(trim(self.representation))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, WFA):
            return NotImplemented
        if (self.n_inputs, self.n_outputs) != (other.n_inputs, other.n_outputs):
            return False
        if self.modulus != other.modulus:
            return False
        return equivalence.some_difference(self.representation, other.representation) is None

    @cached_property
    def _hash(self) -> int:
        if self.modulus:
            return equivalence.fingerprint_of_residues(self._minimal)
        return equivalence.fingerprint(self.representation)

    def __hash__(self) -> int:
        return self._hash

    # Algebra. Nothing here minimizes its result.

    def __add__(self, other: WFA) -> WFA:
        if not isinstance(other, WFA):
            return NotImplemented
        return _wrap(linear.add([self.representation, other.representation]))

    def __radd__(self, other: int) -> WFA:
        """So that `sum` works."""
        return self if type(other) is int and other == 0 else NotImplemented

    def __sub__(self, other: WFA) -> WFA:
        if not isinstance(other, WFA):
            return NotImplemented
        return _wrap(linear.subtract(self.representation, other.representation))

    def __neg__(self) -> WFA:
        return self * -1

    def __mul__(self, weight: WeightLike) -> WFA:
        if isinstance(weight, WFA):
            raise InputError("f * g is ambiguous: use f.concat(g), f.hadamard(g) or f.shuffle(g)")
        factor = self._field.plain_converter()(weight)
        return _wrap(linear.scale(factor, self.representation))

    __rmul__ = __mul__

    def __truediv__(self, weight: WeightLike) -> WFA:
        divisor = self._field.plain_converter()(weight)
        if not divisor:
            raise InputError("division by zero")
        return _wrap(linear.scale(self._field.one / divisor, self.representation))

    def component(self, index: int) -> WFA:
        """One output, on the same states. With one input, it is a scalar function.

        Parameters
        ----------
        index : int

        Returns
        -------
        WFA

        Raises
        ------
        InputError
            If there is no such output.

        Examples
        --------
        >>> WFA([1], {}, [[5, 7]]).component(1)("")
        Fraction(7, 1)
        """
        return _wrap(linear.component(self.representation, index))

    def select_input(self, index: int) -> WFA:
        """One input, on the same states. Its values are one row of the values of f.

        Parameters
        ----------
        index : int

        Returns
        -------
        WFA

        Raises
        ------
        InputError
            If there is no such input.

        Examples
        --------
        >>> WFA([[1], [2]], {}, [[5, 7]]).select_input(1)("")
        (Fraction(10, 1), Fraction(14, 1))
        """
        return _wrap(linear.select_input(self.representation, index))

    def reverse(self) -> WFA:
        """The function that reads each word backwards.

        With several outputs, the states are copied for each output.

        Returns
        -------
        WFA

        Examples
        --------
        >>> WFA.from_expression("<3>ab").reverse()("ba")
        Fraction(3, 1)
        """
        return _wrap(linear.reverse(self.representation))

    def change_basis(self, matrix: ArrayLike, *, floats: Floats = None) -> WFA:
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
        field = field_of(self.modulus)
        n = self.n_states
        with inside("matrix"):
            basis = construct.to_matrix(matrix, n, n, field.converter(floats), field)
        return _wrap(linear.change_basis(self.representation, basis))

    def mod(self, prime: int) -> WFA:
        """The automaton on the same states whose values are those of f modulo a prime.

        Parameters
        ----------
        prime : int

        Returns
        -------
        WFA
            Its weights and values are ints from 0 to `prime - 1`.

        Raises
        ------
        InputError
            If a weight is not rational, or the prime divides its denominator.

        Examples
        --------
        >>> WFA.from_expression("(<1/2>a)*").mod(7)("aa")
        2
        """
        if prime is None:
            raise InputError("the modulus must be a prime, not None")
        return _wrap(residues.reduced(self.representation, field_of(prime)))

    def concat(self, other: WFA) -> WFA:
        """The Cauchy product, whose value on w is the sum of f(u) g(v) over all uv = w.

        It acts output by output, and a factor with one output goes with each output of the other.

        The result has the states of both, copied for each output. Arcs are normally copied to each
        final state of f. If that would add over 1,000 arcs and about double their number, one more
        state collects them instead.

        Parameters
        ----------
        other : WFA

        Returns
        -------
        WFA

        Examples
        --------
        >>> f = WFA.from_expression("a*")
        >>> f.concat(f)("aa")
        Fraction(3, 1)
        """
        return _wrap(concatenation.concat(self.representation, checked(other).representation))

    def star(self) -> WFA:
        """The sum of all concatenation powers.

        The result has one more state than f, and its states are copied for each output. A large
        automaton may get a further state that saves arcs, as in `concat`.

        A symbolic value p on the empty word is summed as 1 / (1 - p), and so is a symbolic loop of
        empty transitions. The result, and every automaton made from it, keeps the condition `|p| <
        1`, which `subs` checks.

        Returns
        -------
        WFA

        Raises
        ------
        DivergenceError
            If the value on the empty word has a modulus of 1 or more.

        Examples
        --------
        >>> WFA.from_expression("<2>a").star()("aaa")
        Fraction(8, 1)
        """
        return _wrap(concatenation.star(self.representation))

    def hadamard(self, other: WFA) -> WFA:
        """The pointwise product, whose value on w is f(w) g(w).

        It acts entry by entry, and a factor with one output goes with each output of the other.

        The result has all pairs of states. If both factors are sparse and have over 30 states, it
        has only the pairs that some word reaches.

        Parameters
        ----------
        other : WFA

        Returns
        -------
        WFA

        Examples
        --------
        >>> f = WFA.from_expression("(<3>a)*")
        >>> f.hadamard(f)("a")
        Fraction(9, 1)
        """
        return _wrap(pairings.hadamard(self.representation, checked(other).representation))

    def shuffle(self, other: WFA) -> WFA:
        """The sum of f(u) g(v) over all ways to interleave u and v into the word.

        It acts output by output, as `concat` does. The result has all pairs of states.

        Parameters
        ----------
        other : WFA

        Returns
        -------
        WFA

        Examples
        --------
        >>> WFA.from_expression("ab").shuffle(WFA.from_expression("a"))("aab")
        Fraction(2, 1)
        """
        return _wrap(pairings.shuffle(self.representation, checked(other).representation))

    def left_quotient(self, by: WordLike | WFA) -> WFA:
        """The function whose value on w is f(uw).

        Parameters
        ----------
        by : word or WFA
            The word u. For an automaton g, the value is the sum of g(u) f(uw) over all u.
            Unless the weights are rational, only finitely many terms may be nonzero.

        Returns
        -------
        WFA

        Raises
        ------
        DivergenceError
            If that sum diverges.

        Examples
        --------
        >>> WFA.from_expression("<3>ab").left_quotient("a")("b")
        Fraction(3, 1)
        """
        return _wrap(quotients.left_quotient(self.representation, _divisor(by)))

    def right_quotient(self, by: WordLike | WFA) -> WFA:
        """The function whose value on w is f(wv).

        Parameters
        ----------
        by : word or WFA
            The word v. For an automaton g, the value is the sum of f(wv) g(v) over all v.
            Unless the weights are rational, only finitely many terms may be nonzero.

        Returns
        -------
        WFA

        Raises
        ------
        DivergenceError
            If that sum diverges.

        Examples
        --------
        >>> WFA.from_expression("<3>ab").right_quotient("b")("a")
        Fraction(3, 1)
        """
        return _wrap(quotients.right_quotient(self.representation, _divisor(by)))

    def rename(self, names: Mapping[SymbolKey, Symbol | None]) -> WFA:
        """Rename, merge or erase symbols.

        Parameters
        ----------
        names : mapping from old symbols to new ones
            Symbols with the same new name are merged, and those with None are erased.

        Returns
        -------
        WFA

        Raises
        ------
        DivergenceError
            If the sum over loops of erased symbols diverges.

        Examples
        --------
        >>> WFA.from_expression("ac + bc").rename({"b": "a", "c": None})("a")
        Fraction(2, 1)
        """
        return _wrap(relabel.rename(self.representation, names))

    # Sums over all words

    def total(self) -> Value:
        """The sum of the values on all words, taken by length.

        Every absolutely convergent series has a total, but a total does not imply absolute
        convergence: that of `(<5>a+<-5>b)*` is 1. The same rule governs `expected_length`, the
        prefix, suffix and substring versions and, for the pointwise product, `inner` and `norm`.

        Returns
        -------
        value
            A weight, a tuple with one for each output, or a tuple of those for each input.

        Raises
        ------
        DivergenceError
            If the sum of the minimal automaton's transition matrices has a spectral radius of 1 or
            more. This is decided exactly.

        Examples
        --------
        >>> WFA.from_expression("(<1/2>a)*").total()
        Fraction(2, 1)
        """
        return self._value(flat_entries(sums.total(self.representation)))

    def total_of_length(self, length: int) -> Value:
        """The sum of the values on the words of one length.

        Parameters
        ----------
        length : int

        Returns
        -------
        value
            A weight, a tuple with one for each output, or a tuple of those for each input.

        Examples
        --------
        >>> WFA.from_expression("(a+b)*").total_of_length(10)
        Fraction(1024, 1)
        """
        length = to_count(length, "a length")
        require_at_most(MAX_ENTRIES, length, "symbols in a word")
        return _wrap(sums.by_length(self.representation))((0,) * length)

    def generating_function(self, variable: str | Expr = "z") -> Shaped[Expr]:
        """The sum of f(w) z^|w| over all words, as a rational function of z.

        Parameters
        ----------
        variable : str or sympy Symbol

        Returns
        -------
        sympy expression, or a tuple with one for each output
            With a modulus, its coefficients stand for residues.

        Examples
        --------
        >>> WFA.from_expression("(a+b)*").generating_function()
        -1/(2*z - 1)
        """
        entries = parameters.generating_expressions(self.representation, variable)
        return shaped(entries, self.representation.value_shape)

    def expected_length(self) -> Value:
        """The sum of `|w| f(w)` over all words, divided by the total.

        Returns
        -------
        value
            A weight, a tuple with one for each output, or a tuple of those for each input.

        Raises
        ------
        InputError
            If the total is 0.
        DivergenceError
            If there is no total.

        Examples
        --------
        >>> WFA.from_expression("(<3/4>a)*").expected_length()
        Fraction(3, 1)
        """
        return self._value(sums.expected_length(self.representation))

    def inner(self, other: WFA) -> Weight:
        """The sum of f(w) g(w) over all words and outputs.

        Parameters
        ----------
        other : WFA

        Returns
        -------
        Fraction

        Raises
        ------
        DivergenceError
            If the pointwise product has no total.

        Examples
        --------
        >>> f = WFA.from_expression("(<1/2>a)*")
        >>> f.inner(f)
        Fraction(4, 3)
        """
        return to_weight(sums.inner_product(self.representation, checked(other).representation))

    def norm(self) -> Enclosure:
        """The l2 norm: the root of the sum of the squared values, over all words.

        Returns
        -------
        Enclosure
            Its square is `f.inner(f)`, which is exact but can take far longer.

        Raises
        ------
        DivergenceError
            If the norm is infinite.

        Examples
        --------
        >>> WFA.from_expression("(<1/2>a)*").norm()
        Enclosure(1.15470053837925)
        """
        return norms.norm(self.representation)

    def singular_values(self) -> list[Enclosure]:
        """The nonzero singular values of the infinite Hankel matrix, in descending order.

        Returns
        -------
        list of Enclosure
            There are `rank()` of them. Each has the same relative accuracy, however small it is.

        Raises
        ------
        DivergenceError
            If the l2 norm is infinite.
        InputError
            If a weight is symbolic.

        Examples
        --------
        >>> WFA.from_expression("(<1/2>a)*").singular_values()
        [Enclosure(1.33333333333333)]
        """
        return list(self._balancing.values)

    def balanced(self) -> Approximation:
        """The singular value automaton, whose Gramians are the diagonal of the singular values s.

        Returns
        -------
        Approximation
            The entry i, j of each Gramian of its automaton is proven to be within 1e-15 sqrt(s_i
            s_j) of that diagonal matrix. The weights are rounded, and `error` is the l2 distance
            from f that this causes. It is 0 if the weights are found to be short fractions. Where
            the singular values are distinct, the basis of f affects only the last digits.

        Raises
        ------
        DivergenceError
            If the l2 norm of f is infinite.
        InputError
            If a weight is not rational.

        Examples
        --------
        >>> result = WFA([8], {"a": [["1/3"]]}, ["1/2"]).balanced()
        >>> result.automaton, result.error
        (WFA([2], {'a': [['1/3']]}, [2]), Enclosure(0))
        """
        from exactwfa.automata.approximation import balanced  # which builds on this class

        return balanced(self)

    @cached_property
    def _balancing(self) -> Balancing:
        return Balancing(self._minimal)

    def prefix_version(self) -> WFA:
        """The function whose value on u is the sum of f(uv) over all v.

        Returns
        -------
        WFA

        Raises
        ------
        DivergenceError
            If there is no total.

        Examples
        --------
        >>> WFA.from_expression("ab + ac").prefix_version()("a")
        Fraction(2, 1)
        """
        return _wrap(sums.prefix_version(self.representation))

    def suffix_version(self) -> WFA:
        """The function whose value on v is the sum of f(uv) over all u.

        Returns
        -------
        WFA

        Raises
        ------
        DivergenceError
            If there is no total.

        Examples
        --------
        >>> WFA.from_expression("ac + bc").suffix_version()("c")
        Fraction(2, 1)
        """
        return _wrap(sums.suffix_version(self.representation))

    def substring_version(self) -> WFA:
        """The function whose value on w is the sum of f(uwv) over all u and v.

        Returns
        -------
        WFA

        Raises
        ------
        DivergenceError
            If there is no total.

        Examples
        --------
        >>> WFA.from_expression("abab").substring_version()("ab")
        Fraction(2, 1)
        """
        return self.prefix_version().suffix_version()

    # Distributions

    def is_probabilistic(self, tolerance: WeightLike = 0) -> bool:
        """Whether these very weights are the probabilities of a process that surely stops.

        They must be nonnegative. The initial weights must add up to 1, and so must the arcs and the
        final weight of each accessible state.

        Another automaton for the same function may get another answer.

        Parameters
        ----------
        tolerance : number
            How far from 1 each sum may be.

        Returns
        -------
        bool

        Examples
        --------
        >>> WFA([1], {"a": [["1/4"]]}, ["3/4"]).is_probabilistic()
        True
        """
        return probabilistic.is_probabilistic(self.representation, binary_value(tolerance))

    def normalize(self) -> WFA:
        """A probabilistic automaton for f divided by its total.

        Returns
        -------
        WFA

        Raises
        ------
        InputError
            If a weight is negative, or the total is 0.
        DivergenceError
            If there is no total.

        Examples
        --------
        >>> WFA.from_expression("a + <3>b").normalize()("a")
        Fraction(1, 4)
        """
        return _wrap(probabilistic.normalize(self.representation))

    def sample(self, count: int, seed: int = 0) -> list[Word]:
        """Draw independent words, each with exactly its value over the total as its probability.

        The weights may have any signs, as long as no value is negative.

        Parameters
        ----------
        count : int
        seed : int

        Returns
        -------
        list of words

        Raises
        ------
        InputError
            If the total is not positive, or the draw meets a word or a prefix of negative weight.
            The message names it. A negative value that the draw does not meet goes unnoticed.
        DivergenceError
            If there is no total.

        Examples
        --------
        >>> WFA.from_expression("<5>ab").sample(2)
        [('a', 'b'), ('a', 'b')]
        """
        count = to_count(count, "the number of words")
        seed = to_count(seed, "a seed")
        return probabilistic.sample(self.representation, count, seed)

    def find_negative(self, max_length: int) -> Word | None:
        """Find a shortest word with a negative value.

        Parameters
        ----------
        max_length : int
            Longer words are not searched, since the unbounded question is undecidable.

        Returns
        -------
        word, or None if there is none up to that length

        Examples
        --------
        >>> WFA.from_expression("a + <-1>ab").find_negative(5)
        ('a', 'b')
        """
        return probabilistic.find_negative(self.representation, to_count(max_length, "a length"))

    # Symbolic weights

    @property
    def parameters(self) -> tuple[Expr, ...]:
        """The sympy symbols in the weights, sorted by name.

        Parameters are told apart by their names alone.

        Examples
        --------
        >>> WFA.from_expression("<p>a", parameters=["p"]).parameters
        (p,)
        """
        return tuple(x.to_sympy() for x in parameters.parameters(self.representation).values())

    def subs(
        self,
        values: Mapping[str, WeightLike] | Mapping[Expr, WeightLike] | None = None,
        /,
        **named: WeightLike,
    ) -> WFA:
        """Give values to some or all of the parameters.

        Parameters
        ----------
        values : mapping from names or sympy symbols to weights, optional
        **named : weights
            More values, by name.

        Returns
        -------
        WFA

        Raises
        ------
        DivergenceError
            If a star or a loop of empty transitions diverges at these values.

        Examples
        --------
        >>> WFA.from_expression("<p>a", parameters=["p"]).subs(p="1/3")("a")
        Fraction(1, 3)
        """
        if values is not None and not isinstance(values, Mapping):
            raise InputError(f"expected a mapping from parameters to values, got {brief(values)}")
        return _wrap(parameters.substitute(self.representation, {**(values or {}), **named}))

    def rank_condition(self) -> Expr:
        """A polynomial in the parameters that is zero wherever the rank may drop.

        Where it is not zero, the weights are defined. Where it is zero, the rank need not drop.

        Returns
        -------
        sympy expression
            Where it is not zero and no star diverges, `subs` keeps the rank.

        Examples
        --------
        >>> WFA.from_expression("(<p>a)* + a*", parameters=["p"]).rank_condition()
        p - 1
        """
        import sympy

        factors = parameters.rank_condition(self.representation, self._minimal)
        condition: Expr = sympy.Mul(*map(to_weight, factors))
        return condition


def _wrap(representation: Representation) -> WFA:
    f = object.__new__(WFA)
    _hold(f, representation)
    return f


def _hold(f: WFA, representation: Representation) -> None:
    f.__dict__["representation"] = representation
    f.__dict__["_field"] = representation.field  # which refuses a mix of two fields


def _known_minimal(representation: Representation) -> WFA:
    f = _wrap(representation)
    f.__dict__["_reductions"] = []
    return f


def checked(f: object) -> WFA:
    if not isinstance(f, WFA):
        raise InputError(f"expected a WFA, got {brief(f)}")
    return f


def exact_values(f: WFA, words: Sequence[Word]) -> list[list[Scalar]]:
    """For each word, the entries of the value, row after row, as FLINT holds them."""
    try:
        return f._path_products(words)
    except KeyError:
        require_known(words, f.alphabet)
        raise


def reductions(f: WFA) -> list[Reduction]:
    """The steps that lead from f to its minimal automaton."""
    return checked(f)._reductions


def balancing(f: WFA) -> Balancing:
    """Of `f.minimize()`."""
    return f._balancing


def _divisor(by: WordLike | WFA) -> Word | Representation:
    return by.representation if isinstance(by, WFA) else to_word(by)
