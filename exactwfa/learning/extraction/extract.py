"""`extract`: search for a basis, choose the number of states, and test the automaton."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise

from exactwfa.automata.wfa import WFA
from exactwfa.errors import to_count
from exactwfa.learning.extraction.answers import Answers, Code
from exactwfa.learning.extraction.blocks import CLEAR_GAP
from exactwfa.learning.extraction.choice import Fit, choose
from exactwfa.learning.extraction.evaluation import Trials
from exactwfa.learning.extraction.long_words import (
    FIRST_TERMS,
    far_lengths,
    far_words,
    leading_terms,
    lengthened,
    needs_longer,
)
from exactwfa.learning.extraction.probes import Probes
from exactwfa.learning.extraction.search import Found, search, search_lengths
from exactwfa.learning.extraction.tails import without_tail
from exactwfa.types import AlphabetLike, WordLike

_LEAST_QUERIES = 1000
_LEAST_PER_LETTER = 8  # queries, which pay for the shifts of a basis of two words
_TEST_WORDS = 1000  # at most, in each draw of words that choose or test the automaton
_DRAWS = 6  # at most
_GIVEN_SHARE = 0.1  # of the queries, for the words that the user gives
_LONGER_BY = 8  # symbols, at most, than the longest word that was fitted
_SPARSE_SHARE = 0.5  # of zeros among the fitted values
_CLEAR_GAIN = 1.5  # a second fit has seen some of the words that judge it
_SHOWN = 3  # singular values on each side of the cut


@dataclass(frozen=True, repr=False)
class Extracted:
    """An automaton that `extract` fitted in floating point. Nothing about it is proven.

    Attributes
    ----------
    automaton : WFA
        Its weights are the exact values of the fitted floats.
    precision : str
        The format that the bits of the answers show, such as "float32".
    singular_values : tuple of float
        Those of the scaled Hankel block, divided by the largest.
    noise : float
        What errors in the answers add to them: the height of a floor that was taken for noise, or
        else an estimate of the rounding to that format.
    has_gap : bool
        Whether the singular values fall by a factor of 30 or more after the last state.
    is_settled : bool
        Whether the search reached the noise, and did not just stop at a limit.
    is_sparse : bool
        Whether most of the fitted values are zero, over several letters. States can then hide
        from the search and from the tests alike.
    fitted_error, error, long_error : float
        The relative l2 error on the prefixes and suffixes of the basis, on test words that were not
        fitted, and on test words that are longer than every fitted word. On one letter, the first
        two count all the fitted words. Noise in the answers counts as error. Where the function
        grows with the length, values and errors are scaled to undo that. If it is zero on all the
        words of one kind, the error is relative to its largest value on short words.
    largest_error : float
        The largest absolute error on any of those words.
    n_nonzero, n_long_nonzero : int
        On how many of the test words the function is not zero.
    fitted_length, tested_length : int
        The lengths of the longest words that were fitted and tested.
    n_queries : int
    failure : str
        If the function raised an error or overflowed on a long word, where and how; otherwise "".

    Examples
    --------
    >>> result = extract(lambda word: 0.3 ** len(word), "ab")
    >>> result.has_gap, result.error < 1e-12
    (True, True)
    """

    automaton: WFA
    precision: str
    singular_values: tuple[float, ...]
    noise: float
    has_gap: bool
    is_settled: bool
    is_sparse: bool
    fitted_error: float
    error: float
    long_error: float
    largest_error: float
    n_nonzero: int
    n_long_nonzero: int
    fitted_length: int
    tested_length: int
    n_queries: int
    failure: str

    def __repr__(self) -> str:
        n = self.automaton.n_states
        states = "1 state" if n == 1 else f"{n} states"
        lines = [f"{states}, fitted in floating point to {self.n_queries:,} queries; not a proof"]
        if any(self.singular_values):
            kept = [f"{x:.2g}" for x in self.singular_values[:n]]
            dropped = [f"{x:.2g}" for x in self.singular_values[n : n + _SHOWN]]
            if n > _SHOWN + 1:
                kept[1:-_SHOWN] = ["..."]
            lines.append(f"singular values: {' '.join(kept)} | {' '.join(dropped)}")
            lines.append(f"noise: about {self.noise:.1g}, in answers of {self.precision}")
            if not self.has_gap:
                lines.append("There is no clear gap here, so the automaton is an approximation.")
                lines += self._earlier_gap()
        elif not self.largest_error:
            lines.append("The search found no word whose value is not zero.")
        if not self.is_settled:
            lines.append("The search stopped at its limit, and the function may have more states.")
        if self.is_sparse:
            lines.append("Most values are zero, so rare words may hide states; words= can help.")
        if self.failure:
            lines.append(f"The function failed {self.failure}, so only shorter words were used.")
        return "\n".join(lines + self._errors())

    def _errors(self) -> list[str]:
        fitted, tested = self.fitted_length, self.tested_length
        lines = [f"relative error on fitted words, up to length {fitted}: {self.fitted_error:.2g}"]
        tests = [("longer words", self.long_error, self.n_long_nonzero)]
        if len(self.automaton.alphabet) > 1:
            tests.insert(0, ("words that were not fitted", self.error, self.n_nonzero))
        if tested <= fitted:
            tests.pop()
        for words, error, count in tests:
            lines.append(f"relative error on {words}: {error:.2g} ({count} nonzero values)")
        longest = max(fitted, tested)
        lines.append(f"largest absolute error, up to length {longest}: {self.largest_error:.2g}")
        return lines

    def _earlier_gap(self) -> list[str]:
        """A network that has nearly learned a small automaton shows one, well above the noise."""
        kept = self.singular_values[: self.automaton.n_states]
        gaps = [upper / lower for upper, lower in pairwise(kept)]
        if max(gaps, default=0) < CLEAR_GAP:
            return []
        option = f"states={gaps.index(max(gaps)) + 1}"
        return [f"For a smaller one, {option} cuts at a gap of a factor {max(gaps):,.0f}."]


def extract(
    function: Callable[..., object],
    alphabet: AlphabetLike,
    states: int | None = None,
    *,
    words: Iterable[WordLike] = (),
    batched: bool = False,
    max_queries: int = 200_000,
    max_length: int | None = None,
    seed: int = 0,
) -> Extracted:
    """Fit an automaton, in floating point, to a black box such as a trained RNN.

    It grows a basis from the words that its automaton gets wrong, and runs the spectral algorithm
    on the scaled Hankel block. On one letter the block holds the first 400 terms, or 1,600 if those
    fail on later ones, and gives up to 300 states. A state that shows only on words that it never
    tries is missed.
    `python -m benchmarks extraction` measures it on the PAutomaC targets.

    Parameters
    ----------
    function : callable
        It gets `str` words if `alphabet` is a `str`, and tuples otherwise; the empty word is among
        them. It returns a number or a vector, of Python, NumPy, PyTorch or JAX. Return
        probabilities and not their logarithms. No word is asked twice.
    alphabet : iterable of symbols
    states : int, optional
        By default the gap above the noise in the singular values decides, whether that noise is
        rounding or not. Without a gap, it is about the fewest states that do best on probing words.
    words : iterable of words, optional
        Words on which the function matters, such as a training sample. The search tries them too,
        the commonest first, with up to a tenth of its queries. They can reveal rare states.
    batched : bool
        Whether the function takes a list of up to 4,096 words, of mixed lengths, and returns a
        value for each.
    max_queries : int
        At least 1,000. Finding n states over k letters takes about 2 (k + 5) n^2 queries, and
        40,000 or more besides if most values are zero. The search also ends when the basis has 200
        prefixes or suffixes, which noise beyond rounding usually brings about.
    max_length : int, optional
        Of the words in which states are sought. Blocks and tests join such words, so the function
        gets some over twice as long. By default the search starts at 24, and a few words of some
        hundred letters test for slow states; on one letter, of up to 6,400. If the function raises
        an error or overflows on these, shorter ones are used, and the result says so.
    seed : int

    Returns
    -------
    Extracted

    Raises
    ------
    InputError
        If a value that the search needs is not a finite number or vector, or fewer than `states`
        states stand above the noise.

    Examples
    --------
    >>> import numpy as np
    >>> result = extract(lambda word: np.float32(word.count("ab") * 0.9 ** len(word)), "ab")
    >>> result.automaton.n_states, result.precision
    (3, 'float32')
    """
    states = None if states is None else to_count(states, "the number of states", 1)
    max_length = None if max_length is None else to_count(max_length, "max_length", 1)
    answers = Answers(function, alphabet, batched=batched)
    least_queries = max(_LEAST_QUERIES, _LEAST_PER_LETTER * len(answers.letters))
    max_queries = to_count(max_queries, "for this alphabet, max_queries", least_queries)
    probes = Probes(answers, to_count(seed, "a seed"))
    given = answers.codes(words)[: int(_GIVEN_SHARE * max_queries)]
    probes.ask(given)
    run = _Run(answers, probes, max_queries, max_length)
    found, fit = run.fit(given, states)
    return _result(answers, found, fit, *run.tests(found, fit))


def _result(
    answers: Answers, found: Found, fit: Fit, tests: list[Code], long_tests: list[Code]
) -> Extracted:
    arrays, block = fit.arrays, fit.block
    fitted = Trials(answers, found.basis.leading_words(answers.letters))
    new = Trials(answers, tests)
    long = Trials(answers, long_tests)
    largest = block.singular_values[0] or 1
    noise = block.singular_values[fit.n_states] if fit.is_above_floor else block.noise
    return Extracted(
        automaton=(arrays if answers.shape else arrays.component(0)).automaton(answers.symbols),
        precision=answers.precision().name,
        singular_values=tuple((block.singular_values / largest).tolist()),
        noise=float(noise / largest),
        has_gap=block.has_gap_at(fit.n_states),
        is_settled=found.is_settled or fit.is_above_floor,
        is_sparse=len(answers.letters) > 1 and found.block.zero_share() > _SPARSE_SHARE,
        fitted_error=fitted.relative_error(arrays),
        error=new.relative_error(arrays),
        long_error=long.relative_error(arrays),
        largest_error=max(float(t.errors(arrays).max(initial=0)) for t in (fitted, new, long)),
        n_nonzero=new.n_nonzero(),
        n_long_nonzero=long.n_nonzero(),
        fitted_length=found.basis.fitted_length(),
        tested_length=max(map(len, tests + long_tests), default=0),
        n_queries=len(answers),
        failure=answers.failure and f"at length {answers.reach} ({answers.failure})",
    )


class _Run:
    """The steps of one extraction, which share its queries."""

    def __init__(
        self, answers: Answers, probes: Probes, max_queries: int, max_length: int | None
    ) -> None:
        self._answers = answers
        self._probes = probes
        self._max_length = max_length
        self._n_tests = min(_TEST_WORDS, max_queries // 20)
        self._budget = max_queries - _DRAWS * self._n_tests
        self._is_sequence = len(answers.letters) == 1
        self._is_lengthened = False
        self._tried: list[Code] = []  # the words that chose the automaton

    def fit(self, given: list[Code], states: int | None) -> tuple[Found, Fit]:
        answers = self._answers
        found, near = self._first_basis()
        far = self._far_words(found)
        # An approximation that is chosen on long words gives up much of its accuracy on short ones.
        judges_far = self._is_sequence or found.is_settled
        self._tried = list(dict.fromkeys(near + given + (far if judges_far else [])))
        fit = self._choose(found)
        if self._max_length is None and needs_longer(answers, fit, near, far):
            found, fit = self._with_long_words(found, fit, far)
        if states not in (None, fit.n_states):
            fit = choose(answers, found, self._tried, states)
        return found, fit

    def tests(self, found: Found, fit: Fit) -> tuple[list[Code], list[Code]]:
        """New words, and some longer than all fitted. On one letter the fitted ones count too."""
        far = self._far_words(found)
        if self._is_sequence:
            return found.basis.leading_words(self._answers.letters) + far, far
        fitted = found.basis.words(self._answers.letters)
        length = found.basis.fitted_length()
        lengths = search_lengths(self._answers, found.widest.n_sure(), self._max_length)
        if self._is_lengthened:
            # Many words as long as the fitted ones would be slow.
            return self._probes.draw(self._n_tests, lengths, fit.arrays, fitted), far
        lengths = range(max(lengths.stop, length + 1))
        tests = self._probes.draw(self._n_tests, lengths, fit.arrays, fitted)
        longer = range(length + 1, length + _LONGER_BY + 1)
        long_tests = self._probes.draw(self._n_tests, longer, fit.arrays, fitted)
        return tests + long_tests, long_tests + far

    def _first_basis(self) -> tuple[Found, list[Code]]:
        """With words of the lengths that it covers, on which to compare automata."""
        answers = self._answers
        if self._is_sequence:
            count = FIRST_TERMS if self._max_length is None else 2 * self._max_length + 2
            found = leading_terms(answers, count, self._budget - len(answers))
            return found, found.basis.leading_words(answers.letters)
        found = search(answers, self._probes, self._budget, self._max_length)
        lengths = search_lengths(answers, found.widest.n_sure(), self._max_length)
        guide = found.block.arrays(found.widest.rank())
        drawn = self._probes.draw(self._n_tests, lengths, guide)
        return found, drawn + found.basis.leading_words(answers.letters)

    def _choose(self, found: Found) -> Fit:
        fit = choose(self._answers, found, self._tried, None)
        return without_tail(self._answers, found, fit, self._tried) if self._is_sequence else fit

    def _with_long_words(self, found: Found, fit: Fit, far: list[Code]) -> tuple[Found, Fit]:
        """A second fit, to a basis with longer words, if it is clearly better."""
        answers = self._answers
        if not (self._is_sequence or found.is_settled or fit.is_above_floor):
            return found, fit  # short words have not shown all their states yet
        longer = lengthened(answers, found, fit.n_states, far, self._budget)
        if longer is None:
            return found, fit
        self._tried = list(dict.fromkeys(self._tried + far))
        self._tried += self._far_words(longer)
        other = self._choose(longer)
        trials = Trials(answers, self._tried)
        if _CLEAR_GAIN * trials.relative_error(other.arrays) < trials.relative_error(fit.arrays):
            self._is_lengthened = True
            return longer, other
        if self._is_sequence and not (longer.is_settled or other.is_above_floor):
            found = found._replace(is_settled=False)
        return found, fit

    def _far_words(self, found: Found) -> list[Code]:
        lengths = far_lengths(self._answers, found.basis, is_limited=self._max_length is not None)
        return far_words(self._answers, self._probes, lengths, self._n_tests, set(self._tried))
