"""A linear system, as a thin layer over the automaton of its Markov parameters."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.arithmetic.rational_functions import substituted
from exactwfa.arithmetic.weights import ONE, converter, to_scalar, to_weight
from exactwfa.automata.approximation import NORM_NAMES, Norm, requested_size
from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, brief, require_choice
from exactwfa.kernels.analysis.parameters import generating_functions
from exactwfa.kernels.representation import Representation, require_rational
from exactwfa.linalg.blocks import from_blocks, vstack
from exactwfa.linalg.export import float_array, weight_rows
from exactwfa.linalg.matrix import Matrix, common_field
from exactwfa.systems import connections, h2, polynomials, realizations, stability
from exactwfa.systems.realizations import LETTER, StateSpace
from exactwfa.systems.reduction import Reduction
from exactwfa.systems.roots import Root, enclosed_roots
from exactwfa.types import ArrayLike, FloatArray, Floats, Grid, ValueLike, WeightLike

if TYPE_CHECKING:
    from sympy import Expr, ImmutableMatrix


class LinearSystem:
    """The system x[k+1] = A x[k] + B u[k], y = C x + D u, or x' = A x + B u in continuous time.

    Two systems are equal if they have the same transfer function and the same kind of time.

    `s * t`, `s + t`, `s - t` and `-s` are those operations on the transfer matrices, so in `s * t`
    the signal passes through t first. The result keeps the states of both. Either side may be a
    gain: a matrix with a row for each output, or a number. As in python-control, adding a number
    adds it to every entry, so write I + s with an identity matrix.

    Parameters
    ----------
    A : array_like, n x n
    B : array_like, n x m
        A vector is one input.
    C : array_like, d x n
        A vector is one output.
    D : array_like, d x m, optional
        By default it is zero.
    continuous : bool
    floats : {"binary", "decimal"}, optional
        Whether a float stands for its exact binary value or for the decimal that it prints as.
        Without it, a float is accepted only if the two are equal.

    Raises
    ------
    InputError
        If a weight is not valid, or the sizes do not fit.

    Examples
    --------
    >>> LinearSystem([[-1, 0], [0, -1]], [1, 1], [1, 2], continuous=True).order()
    1
    """

    __array_ufunc__ = None  # so that a NumPy array times a system comes to __rmul__
    _op_priority = 100  # and likewise a sympy matrix, whose own priority is about 10

    def __init__(
        self,
        A: ArrayLike,
        B: ArrayLike,
        C: ArrayLike,
        D: ValueLike | None = None,
        continuous: bool = False,
        floats: Floats = None,
    ) -> None:
        self._hold(realizations.from_matrices(A, B, C, D, converter(floats)), continuous)

    def _hold(self, form: StateSpace, continuous: bool, sampling_time: float | None = None) -> None:
        if not isinstance(continuous, bool):
            raise InputError(f"continuous is True or False, not {brief(continuous)}")
        common_field([*form.markov.parts, form.direct]).require_real("a linear system")
        self._markov = WFA.from_representation(form.markov)
        self._direct = form.direct
        self._continuous = continuous
        self._sampling_time = sampling_time

    @staticmethod
    def _of(form: StateSpace, continuous: bool, sampling_time: float | None = None) -> LinearSystem:
        system = object.__new__(LinearSystem)
        system._hold(form, continuous, sampling_time)
        return system

    def _with(self, markov: Representation) -> LinearSystem:
        return self._of(StateSpace(markov, self._direct), self._continuous, self._sampling_time)

    @property
    def _form(self) -> StateSpace:
        return StateSpace(self._markov.representation, self._direct)

    def __reduce__(self) -> tuple[object, ...]:
        return self._of, (self._form, self._continuous, self._sampling_time)

    @staticmethod
    def from_filter(b: ValueLike, a: ValueLike, floats: Floats = None) -> LinearSystem:
        """The digital filter that `scipy.signal.lfilter(b, a, ...)` applies.

        Parameters
        ----------
        b, a : array_like
            The coefficients of 1, 1/z, 1/z^2, ... in the numerator and in the denominator.
        floats : {"binary", "decimal"}, optional
            Whether a float stands for its exact binary value or for the decimal that it prints as.
            Without it, a float is accepted only if the two are equal.

        Returns
        -------
        LinearSystem
            In discrete time, with any common factors of b and a still in it.

        Raises
        ------
        InputError
            If a coefficient is not valid, or a[0] is 0.

        Examples
        --------
        >>> LinearSystem.from_filter([1, 1], [1, 0, -1]).order()
        1
        """
        return LinearSystem._of(realizations.from_filter(b, a, converter(floats)), False)

    @staticmethod
    def from_sections(sos: ArrayLike, floats: Floats = None) -> LinearSystem:
        """The digital filter that `scipy.signal.sosfilt(sos, ...)` applies.

        Parameters
        ----------
        sos : array_like, k x 6
            A row b0, b1, b2, a0, a1, a2 for each second-order section.
        floats : {"binary", "decimal"}, optional
            Whether a float stands for its exact binary value or for the decimal that it prints as.
            Without it, a float is accepted only if the two are equal.

        Returns
        -------
        LinearSystem
            In discrete time, with two states for each section.

        Raises
        ------
        InputError
            If a row does not have six valid coefficients, or its a0 is 0.

        Examples
        --------
        >>> LinearSystem.from_sections([[1, 1, 0, 2, 1, 0], [1, 0, 0, 1, 0, 0.25]]).order()
        3
        """
        return LinearSystem._of(connections.from_sections(sos, converter(floats)), False)

    @staticmethod
    def from_transfer_function(
        function: ValueLike, variable: Expr, *, continuous: bool, floats: Floats = None
    ) -> LinearSystem:
        """A minimal realization of a transfer function or a transfer matrix.

        Parameters
        ----------
        function : sympy expression, sympy Matrix, or nested list
            A row for each output and a column for each input. Other symbols are parameters.
        variable : sympy Symbol
        continuous : bool
        floats : {"binary", "decimal"}, optional
            Whether a float stands for its exact binary value or for the decimal that it prints as.
            Without it, a float is accepted only if the two are equal.

        Returns
        -------
        LinearSystem
            A pole that a zero cancels is not in it. `from_lti` and `from_filter` keep such poles.

        Raises
        ------
        InputError
            If an entry is not a proper rational function of the variable.

        Examples
        --------
        >>> from sympy.abc import s
        >>> g = 1 / (s + 1)
        >>> LinearSystem.from_transfer_function([[g, 0], [0, g]], s, continuous=True).order()
        2
        """
        form = realizations.from_expressions(function, variable, converter(floats))
        return LinearSystem._of(form, continuous)

    @staticmethod
    def from_lti(
        system: object, floats: Floats = None, *, continuous: bool | None = None
    ) -> LinearSystem:
        """Take a system from SciPy or python-control.

        SciPy's `lti` is always continuous, and its `dlti` is always discrete.

        Parameters
        ----------
        system : state space, transfer function, or zeros, poles and gain
            Its sampling time serves only to refuse a connection to a system with another one.
            `==` ignores it.
        floats : {"binary", "decimal"}, optional
            Whether a float stands for its exact binary value or for the decimal that it prints as.
            Without it, a float is accepted only if the two are equal.
        continuous : bool, optional
            The kind of time, for a system that leaves it open, as `dt=None` does in python-control.

        Returns
        -------
        LinearSystem
            A state space keeps its matrices. The other forms keep every pole of every entry, even
            one that a zero cancels. `minimize` removes those.

        Raises
        ------
        InputError
            If the object is of another kind, a number is not valid, or the kind of time is left
            open or contradicted.

        Examples
        --------
        >>> import scipy.signal
        >>> LinearSystem.from_lti(scipy.signal.lti([1, 1], [1, 3, 2])).transfer_function()
        1/(s + 2)
        """
        form = realizations.from_foreign(system, converter(floats))
        continuous = realizations.is_continuous(system, continuous)
        return LinearSystem._of(form, continuous, realizations.sampling_time(system))

    @property
    def continuous(self) -> bool:
        """Whether time is continuous.

        Examples
        --------
        >>> LinearSystem.from_filter([1], [1, "-1/2"]).continuous
        False
        """
        return self._continuous

    @property
    def n_states(self) -> int:
        """The size of A. `order` gives the least size that would do.

        Examples
        --------
        >>> LinearSystem.from_filter([1, 1], [1, 0, -1]).n_states
        2
        """
        return self._markov.n_states

    def matrices(self) -> tuple[Grid, Grid, Grid, Grid]:
        """The exact matrices.

        Returns
        -------
        A, B, C, D : tuples of rows of weights

        Examples
        --------
        >>> LinearSystem.from_filter([1], [1, "-1/2"]).matrices()[0]
        ((Fraction(1, 2),),)
        """
        a, b, c, d = map(weight_rows, self._matrices())
        return a, b, c, d

    def to_numpy(self) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
        """Round the matrices to the nearest float64 arrays.

        Returns
        -------
        A, B, C, D : ndarray

        Examples
        --------
        >>> LinearSystem.from_filter([1], [1, "-1/2"]).to_numpy()
        (array([[0.5]]), array([[1.]]), array([[0.5]]), array([[1.]]))
        """
        a, b, c, d = map(float_array, self._matrices())
        return a, b, c, d

    def _matrices(self) -> list[Matrix]:
        into, step, out_of = self._markov.representation.parts
        return [step.T, into.T, out_of.T, self._direct.T]

    def __repr__(self) -> str:
        m, d = self._direct.shape
        sizes = f"{self.n_states} states, {m} inputs, {d} outputs"
        return f"<LinearSystem: {sizes}, {'continuous' if self._continuous else 'discrete'} time>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, LinearSystem):
            return NotImplemented
        return self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._markov)

    def _identity(self) -> tuple[bool, Matrix, WFA]:
        return self._continuous, self._direct, self._markov

    def _connected(
        self,
        other: LinearSystem | ValueLike,
        connect: Callable[[StateSpace, StateSpace], StateSpace],
        unit: Matrix,
    ) -> LinearSystem:
        """A number stands for that multiple of `unit`."""
        if not isinstance(other, LinearSystem):
            other = self._of(connections.gain(other, unit), self._continuous)
        if self._continuous != other._continuous:
            raise InputError("one system is in continuous time, and the other in discrete time")
        time = connections.common_sampling_time(self._sampling_time, other._sampling_time)
        return self._of(connect(self._form, other._form), self._continuous, time)

    def __mul__(self, other: LinearSystem | ValueLike) -> LinearSystem:
        unit = Matrix.identity(self._direct.shape[0])
        return self._connected(other, lambda s, t: connections.series(t, s), unit)

    def __rmul__(self, other: ValueLike) -> LinearSystem:
        return self._connected(other, connections.series, Matrix.identity(self._direct.shape[1]))

    def __add__(self, other: LinearSystem | ValueLike) -> LinearSystem:
        return self._connected(other, connections.parallel, connections.ones(*self._direct.shape))

    __radd__ = __add__

    def __neg__(self) -> LinearSystem:
        return self * -1

    def __sub__(self, other: LinearSystem | ValueLike) -> LinearSystem:
        return self._connected(other, connections.difference, connections.ones(*self._direct.shape))

    def __rsub__(self, other: ValueLike) -> LinearSystem:
        return -self + other

    def feedback(self, t: LinearSystem | ValueLike = 1, sign: int = -1) -> LinearSystem:
        """The closed loop (I - sign * s * t)^-1 * s, where s is this system.

        Parameters
        ----------
        t : LinearSystem, matrix or number
            The path from the outputs back to the inputs. A number is that multiple of the identity.
        sign : {-1, 1}
            By default the feedback is negative.

        Returns
        -------
        LinearSystem
            It keeps the states of both, so `is_stable()` decides whether the loop is internally
            stable, even where an unstable pole cancels.

        Raises
        ------
        InputError
            If the loop is ill-posed, or the sizes, kinds of time or sampling times do not fit.

        Examples
        --------
        >>> LinearSystem([[0]], [1], [1], continuous=True).feedback(3).transfer_function()
        1/(s + 3)
        """
        if not isinstance(sign, Real) or sign not in (-1, 1):
            raise InputError(f"sign is -1 or 1, not {brief(sign)}")

        def close(forward: StateSpace, back: StateSpace) -> StateSpace:
            return connections.feedback(forward, back if sign == 1 else connections.negated(back))

        return self._connected(t, close, Matrix.identity(self._direct.shape[1]))

    def _rational_minimal(self, job: str) -> StateSpace:
        minimal = self.minimize()._form
        common_field([*minimal.markov.parts, minimal.direct]).require_rational(job)
        return minimal

    def poles(self) -> list[Root]:
        """The poles of the transfer function, which are those of a minimal realization.

        A mode that no input or no output meets is not among them, though `is_stable` counts it.

        Returns
        -------
        list of Root
            There are `order()` of them, since each is repeated by its multiplicity. They ascend by
            real part, and by imaginary part where the real parts agree to 64 bits.

        Raises
        ------
        InputError
            If a weight is not rational.

        Examples
        --------
        >>> LinearSystem.from_filter([1], [4, -4, 1]).poles()
        [Root(1/2), Root(1/2)]
        """
        return enclosed_roots(polynomials.pole_polynomial(self._rational_minimal("a pole")))

    def zeros(self) -> list[Root]:
        """The finite zeros of the transfer function. One that a pole cancels is not among them.

        For a transfer matrix of any shape and rank, they are the transmission zeros: those of its
        Smith-McMillan form. The zero system has none.

        Returns
        -------
        list of Root
            They are repeated and ordered as in `poles`.

        Raises
        ------
        InputError
            If a weight is not rational.

        Examples
        --------
        >>> LinearSystem.from_filter([1, 0, -2], [1]).zeros()
        [Root(-1.41421356237310), Root(1.41421356237310)]
        """
        return enclosed_roots(polynomials.zero_polynomial(self._rational_minimal("a zero")))

    def h2_norm(self) -> Enclosure:
        """The root of the energy of the impulse response, which in discrete time starts with D.

        Returns
        -------
        Enclosure
            `l2_distance(s, t)` is this norm of `s - t`.

        Raises
        ------
        DivergenceError
            If it is infinite: the minimal realization is not stable, or D is not zero in
            continuous time.

        Examples
        --------
        >>> LinearSystem([[-2]], [1], [1], continuous=True).h2_norm()
        Enclosure(1/2)
        """
        return h2.h2_norm(self._rational_minimal("an H2 norm"), self._continuous)

    def order(self) -> int:
        """The least number of states for this transfer function: its McMillan degree.

        Returns
        -------
        int

        Examples
        --------
        >>> LinearSystem([[2, 0], [0, 3]], [1, 0], [1, 1]).order()
        1
        """
        return self._markov.rank()

    def minimize(self) -> LinearSystem:
        """A minimal realization: a system with the same transfer function and `order()` states.

        Returns
        -------
        LinearSystem

        Examples
        --------
        >>> LinearSystem([[2, 0], [0, 3]], [1, 0], [1, 1]).minimize().n_states
        1
        """
        return self._with(self._markov.minimize().representation)

    def is_stable(self) -> bool:
        """Whether every eigenvalue of A is inside the unit circle, or in continuous time left of 0.

        This is decided exactly, and an eigenvalue on the boundary is not stable. Modes that no
        input or output meets count too: `minimize().is_stable()` leaves them out.

        Returns
        -------
        bool

        Raises
        ------
        InputError
            If a weight is symbolic.

        Examples
        --------
        >>> LinearSystem.from_filter([1], [1, -1]).is_stable()
        False
        """
        require_rational(self._markov.representation, "the test for stability")
        return stability.is_stable(self._markov.representation.matrices[0], self._continuous)

    def impulse_response(self) -> WFA:
        """The sequence D, C B, C A B, C A^2 B, ..., as a function of the letter "a".

        In continuous time these are the coefficients of 1, 1/s, 1/s^2, ... in the transfer
        function.

        Returns
        -------
        WFA
            With one input and one output, its values are weights. With several inputs they have a
            row for each input, and so are the transposes of the matrices above.

        Examples
        --------
        >>> LinearSystem.from_filter([1], [1, "-1/2"]).impulse_response().evaluate(["", "a"])
        [Fraction(1, 1), Fraction(1, 2)]
        """
        f = self._markov.representation
        (m, d) = self._direct.shape
        size = m + f.n_states  # with a state for each input, in which the impulse waits one step
        step = from_blocks((size, size), [(0, m, f.initial), (m, m, f.transitions[LETTER])])
        initial = from_blocks((m, size), [(0, 0, Matrix.identity(m))])
        final = vstack([self._direct, f.final], d)
        axes = 2 if m > 1 else 1 if d > 1 else 0
        return WFA.from_representation(Representation(initial, {LETTER: step}, final, axes))

    def transfer_function(self, variable: str | Expr | None = None) -> Expr | ImmutableMatrix:
        """The transfer function D + C (zI - A)^-1 B, in lowest terms.

        Parameters
        ----------
        variable : str or sympy Symbol, optional
            By default it is z, or s in continuous time.

        Returns
        -------
        sympy expression, or a d x m sympy matrix if there are several inputs or outputs

        Examples
        --------
        >>> LinearSystem.from_filter([1], [1, "-1/2"]).transfer_function()
        2*z/(2*z - 1)
        """
        import sympy

        if variable is None:
            variable = "s" if self._continuous else "z"
        series = generating_functions(self.impulse_response().representation, variable)
        z = to_scalar(sympy.Symbol(variable) if isinstance(variable, str) else variable)
        entries = [substituted(x, {str(z): ONE / z}) for x in series]
        matrix = sympy.ImmutableMatrix(*self._direct.shape, list(map(to_weight, entries))).T
        return matrix[0, 0] if matrix.shape == (1, 1) else matrix

    def singular_values(self) -> list[Enclosure]:
        """The Hankel singular values, in descending order.

        Returns
        -------
        list of Enclosure
            There are `order()` of them. Each has the same relative accuracy, however small it is.

        Raises
        ------
        DivergenceError
            If the minimal realization is not stable. The message says how far outside its worst
            pole is.

        Examples
        --------
        >>> LinearSystem([[-1]], [1], [3], continuous=True).singular_values()
        [Enclosure(1.50000000000000)]
        """
        return list(self._reduction.singular_values)

    @cached_property
    def _reduction(self) -> Reduction:
        return Reduction(self._markov.minimize().representation, self._continuous)

    def approximate(
        self, states: int | None = None, *, max_error: WeightLike | None = None, norm: Norm = "l2"
    ) -> ReducedSystem:
        """Reduce the system to fewer states, and prove the error.

        The Hankel norm ignores D. In either norm, the result keeps the D of the original.

        Parameters
        ----------
        states : int, optional
            The most states to keep.
        max_error : number, optional
            The Hankel error to allow, in place of `states`. The result has the fewest states that
            can meet it, as for `exactwfa.approximate`.
        norm : {"l2", "hankel"}
            "l2" gives the balanced truncation, with its H2 error. "hankel" gives the best system
            in the Hankel norm: its error is within a relative 1e-6 of the first discarded singular
            value. If the last kept value equals that one, the result has fewer states.

        Returns
        -------
        ReducedSystem

        Raises
        ------
        DivergenceError
            If the minimal realization is not stable.
        InputError
            If not exactly one of `states` and `max_error` is given, or `max_error` is given
            without the Hankel norm.
        UndecidedError
            If the error cannot be proven, as when a truncation parts equal singular values and is
            not stable.

        Examples
        --------
        >>> system = LinearSystem([[-1, 0], [0, -2]], [1, 1], [1, 1], continuous=True)
        >>> round(system.approximate(1).error, 4)
        0.034
        >>> round(system.approximate(1, norm="hankel").error, 4)
        0.019
        """
        require_choice(norm, NORM_NAMES, "norm")
        size = requested_size(states, max_error)
        if norm == "hankel":
            short, error, peak_bound = self._reduction.in_hankel_norm(size)
        elif isinstance(size, int):
            short, error, peak_bound = self._reduction.truncated(size)
        else:
            raise InputError('for a system, max_error needs norm="hankel": otherwise give states')
        return ReducedSystem(self._with(short), error, peak_bound, norm)


@dataclass(frozen=True, eq=False)
class ReducedSystem:
    """A system with fewer states, and how far it is from the original.

    Attributes
    ----------
    system : LinearSystem
        Its weights are short decimals, and its D is that of the original.
    error : Enclosure
        The proven norm of the difference between this very system and the original.
    peak_bound : Enclosure
        A proven bound on the gain of that difference at every frequency, which is its H-infinity
        norm. For a truncation it is within a thousandth of twice the sum of the discarded singular
        values. In the Hankel norm it is twice the sum of the singular values of the difference,
        which can be many times the true peak.
    norm : {"l2", "hankel"}
        The norm of `error`. "l2" is the H2 norm.

    Examples
    --------
    >>> system = LinearSystem([[-1, 0], [0, -2]], [1, 1], [1, 1], continuous=True)
    >>> round(system.approximate(1).peak_bound, 4)
    0.038
    """

    system: LinearSystem
    error: Enclosure
    peak_bound: Enclosure
    norm: Norm = "l2"
