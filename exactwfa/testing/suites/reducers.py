"""The conformance suites for minimizers and for spectral learners.

Their algorithms are unknown, so no bound can be proved for them. They are judged by a criterion:
the right number of states, and on each test word an error of at most
`SLACK * u * condition * (largest value)`, where the condition number is that of a complete Hankel
block, taken from proven enclosures.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np

from exactwfa.automata.arrays import as_automaton
from exactwfa.errors import InputError
from exactwfa.formats.doubles import ARRAYS
from exactwfa.kernels.words import Word, shortlex, words_up_to
from exactwfa.linalg.gramians.singular_values import nonzero_singular_values
from exactwfa.realization.hankel import HankelBlock, complete_basis, hankel
from exactwfa.testing.assertions import compare
from exactwfa.testing.bounds.scaled import UNIT_ROUNDOFF
from exactwfa.testing.suites.recipes import Recipe, draw_recipes, realized, smaller_recipes
from exactwfa.testing.suites.subject import TIMEOUT, Fault, Subject
from exactwfa.testing.words.probes import complete_test_set

_HINT = " A threshold near 1e-16 counts rounding errors as dimensions."
SLACK = 2**16
_LONG_LENGTHS = (8, 12, 20, 40)  # errors in the transitions add up along a word


def check_minimizer(
    function: Callable[..., object],
    *,
    vector_valued: bool = False,
    level: str = "default",
    letters: int | None = None,
    cases: int = 250,
    seed: int = 0,
    timeout: float | None = TIMEOUT,
) -> None:
    """Test `function(initial, transitions, final) -> (initial, transitions, final)` in float64.

    The inputs are generic or structured automata whose redundancy is exact in float64.

    Parameters
    ----------
    function : callable
    level : {"default", "hard"}
        The hard level adds ill-conditioned cases, tiny and large values, and the zero function
        in disguise.
    vector_valued, letters, cases, seed, timeout
        As for `check_evaluator`.

    Raises
    ------
    AssertionError
        With a small case that fails, and code that reproduces it.

    Notes
    -----
    The result is judged by a criterion, which is not a proof. It must have the rank as its number
    of states. On a complete test set and some long words, it may err by at most `2**16 * u *
    condition` times the largest value. Here u is the unit roundoff, and the condition number is
    that of a complete Hankel block.

    The cases are dense, sparse or structured: chains, lexicons, deterministic and left-to-right
    automata, and automata in which only one letter leads to half of the states. The last case is
    the zero function. By default every space involved has a condition number below 500, so any
    threshold from 1e-12 to 1e-4 finds the rank. The hard level has fading states, and scales values
    by up to 2**200 either way.

    Examples
    --------
    >>> import exactwfa as ew
    >>> from exactwfa.testing import check_minimizer
    >>> check_minimizer(lambda *arrays: ew.WFA.from_floats(*arrays).minimize().to_numpy(), cases=9)
    """
    __tracebackhide__ = True
    subject = Subject(function, timeout)

    def fault_in(recipe: Recipe) -> Fault | None:
        case = _Case(recipe)
        arguments = dict(zip(ARRAYS, case.arrays, strict=True))
        return case.fault_in(subject.call(arguments), arguments)

    recipes = draw_recipes(cases, seed, vector_valued, level, letters, most_redundant=2)
    subject.check(recipes, fault_in, partial(smaller_recipes, least_letters=letters or 1))


def check_learner(
    function: Callable[..., object],
    *,
    vector_valued: bool = False,
    level: str = "default",
    letters: int | None = None,
    cases: int = 250,
    seed: int = 0,
    timeout: float | None = TIMEOUT,
) -> None:
    """Test `function(H, shifted, rank) -> (initial, transitions, final)` in float64.

    H is a complete Hankel block of shape (P, S), correctly rounded, with the empty word as row and
    column 0; `shifted` has the shape (k, P, S). If `vector_valued`, the shapes are (P, d, S) and
    (k, P, d, S).

    Parameters
    ----------
    function : callable
    level : {"default", "hard"}
        The hard level adds ill-conditioned cases, and tiny and large values.
    vector_valued, letters, cases, seed, timeout
        As for `check_evaluator`.

    Raises
    ------
    AssertionError
        With a small case that fails, and code that reproduces it.

    Notes
    -----
    The result is judged by the criterion of `check_minimizer`, which is not a proof.

    Examples
    --------
    >>> from exactwfa.testing import check_learner
    >>> def spectral(H, shifted, rank):
    ...     V = np.linalg.svd(H)[2][:rank].T
    ...     inverse = np.linalg.pinv(H @ V)
    ...     return H[0] @ V, inverse @ shifted @ V, inverse @ H[:, 0]
    >>> check_learner(spectral, cases=9)
    """
    __tracebackhide__ = True
    subject = Subject(function, timeout)

    def fault_in(recipe: Recipe) -> Fault | None:
        case = _Case(recipe)
        flat, shifted = case.block.to_numpy()
        shape = (len(flat), recipe.outputs, -1) if recipe.outputs else flat.shape
        blocks = {"H": flat.reshape(shape), "shifted": shifted.reshape(recipe.letters, *shape)}
        arguments = blocks | {"rank": case.block.rank()}
        return case.fault_in(subject.call(arguments), arguments)

    recipes = draw_recipes(cases, seed, vector_valued, level, letters, most_redundant=0)
    nonzero = (recipe for recipe in recipes if recipe.rank)
    subject.check(nonzero, fault_in, partial(smaller_recipes, least_letters=letters or 1))


class _Case:
    def __init__(self, recipe: Recipe) -> None:
        self._rng = np.random.default_rng(recipe.seed)
        self._recipe, self.arrays, self._f = realized(recipe, self._rng)

    @cached_property
    def block(self) -> HankelBlock:
        """Complete, larger than it need be, and not square."""
        sides = complete_basis(self._f)
        recipe = self._recipe
        length = {1: 8, 2: 3, 3: 3}.get(recipe.letters, 2)  # enough words for the larger side
        short = words_up_to(self._f.alphabet, length)
        # The sides differ in size, so that code that mixes them up fails.
        extra = self._rng.permutation([recipe.rank + 2, recipe.rank + 5])
        rows, columns = (
            sorted({*side, *short[:more]}, key=shortlex)
            for side, more in zip(sides, extra, strict=True)
        )
        return hankel(self._f.minimize(), rows, columns)

    def fault_in(self, result: Any, arguments: dict[str, Any]) -> Fault | None:
        description = result.description if isinstance(result, Fault) else self._misjudged(result)
        return Fault(description, arguments) if description else None

    def _misjudged(self, result: Any) -> str | None:
        rank = self._recipe.rank
        f = self._f.minimize()
        try:
            g = as_automaton(tuple(result))
        except (InputError, TypeError) as error:
            return (
                f"The result is not (initial, transitions, final) of finite real numbers: {error}."
            )
        if g.n_states != rank:
            hint = _HINT if g.n_states > rank else ""
            return f"The result has {g.n_states} states, and the rank is {rank}.{hint}"
        if not rank:
            return None
        if (g.alphabet, g.n_outputs) != (f.alphabet, f.n_outputs):
            found = f"{len(g.alphabet)} matrices and {g.n_outputs} outputs"
            return f"The result has {found}, not {len(f.alphabet)} and {f.n_outputs}."
        values = nonzero_singular_values(self.block.exact.flat)
        condition = float(values[0].upper / values[-1].lower)
        words = self._test_words()
        largest = float(abs(np.array(f.evaluate(words), float)).max())
        outcome = compare(g, f, words, atol=SLACK * UNIT_ROUNDOFF * condition * largest)
        return None if outcome.passed else f"The condition number is {condition:.3g}. {outcome}"

    def _test_words(self) -> list[Word]:
        letters = self._recipe.letters
        long = [tuple(self._rng.integers(0, letters, size).tolist()) for size in _LONG_LENGTHS]
        return [*complete_test_set(self._f), *long]
