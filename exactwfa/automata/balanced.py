"""The singular value automaton, with all its states."""

from __future__ import annotations

from exactwfa.arithmetic.enclosure import Enclosure
from exactwfa.automata.approximation import Approximation
from exactwfa.automata.wfa import WFA, balancing, checked


def balanced(f: WFA) -> Approximation:
    """The automaton of least size whose two Gramians are the diagonal of the singular values s.

    Parameters
    ----------
    f : WFA

    Returns
    -------
    Approximation
        The entry i, j of each Gramian of its automaton is proven to be within
        1e-15 sqrt(s_i s_j) of that diagonal matrix. The weights are rounded, and `error` is the l2
        distance from f that this causes. It is 0 if the weights are found to be short fractions.
        Where the singular values are distinct, the basis of f affects only the last digits.

    Raises
    ------
    DivergenceError
        If the l2 norm of f is infinite.
    InputError
        If a weight is not rational.

    Examples
    --------
    >>> result = balanced(WFA([8], {"a": [["1/3"]]}, ["1/2"]))
    >>> result.automaton, result.error
    (WFA([2], {'a': [['1/3']]}, [2]), Enclosure(0))
    """
    from exactwfa.kernels.analysis.balanced_form import balanced_form  # which imports NumPy

    form, error = balanced_form(checked(f).minimize().representation, balancing(f))
    return Approximation(WFA.from_representation(form), error, Enclosure.of(error.upper))
