"""`extract`: search for a basis, choose the number of states, and test the automaton."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.linalg import norm

from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, to_count
from exactwfa.learning.extraction.answers import Answers, Code
from exactwfa.learning.extraction.blocks import CLEAR_GAP, ROUNDINGS, Block, values_of
from exactwfa.learning.extraction.probes import Probes
from exactwfa.learning.extraction.search import Found, search, search_lengths
from exactwfa.learning.spectral.algorithm import Arrays
from exactwfa.types import AlphabetLike, WordLike

_LEAST_QUERIES = 1000
_LEAST_PER_LETTER = 8  # queries, which pay for the shifts of a basis of two words
_TEST_WORDS = 1000  # at most, in each of three draws: to choose, to test, and to test longer words
_GIVEN_SHARE = 0.1  # of the queries, for the words that the user gives
_EVENNESSES = (1, 0.5, 0)  # the scalings that are tried when no gap decides
_RANKS_TRIED = 14  # in geometric steps, beside those at a gap
_NEARLY_BEST = 1.2  # fewer states win if their error is within this factor of the least
_LONGER_BY = 8  # symbols, at most, than the longest word that was fitted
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
        An estimate of what rounding to that format adds to them.
    has_gap : bool
        Whether the singular values fall by a factor of 30 or more after the last state.
    is_settled : bool
        Whether the search ended because it found no more states, and not at a limit.
    error, long_error : float
        The relative l2 error on test words that were not fitted, and on test words that are longer
        than every fitted word. If the function is zero on all of them, the error is relative to
        the largest value that it gave anywhere.
    n_nonzero, n_long_nonzero : int
        On how many of those test words the function is not zero.
    fitted_length : int
        The length of the longest word that was fitted.
    n_queries : int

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
    error: float
    long_error: float
    n_nonzero: int
    n_long_nonzero: int
    fitted_length: int
    n_queries: int

    def __repr__(self) -> str:
        n = self.automaton.n_states
        states = "1 state" if n == 1 else f"{n} states"
        lines = [f"{states}, fitted in floating point to {self.n_queries:,} queries; not a proof"]
        if not any(self.singular_values):
            lines.append("The search found no word whose value is not zero.")
        else:
            kept = [f"{x:.2g}" for x in self.singular_values[:n]]
            dropped = [f"{x:.2g}" for x in self.singular_values[n : n + _SHOWN]]
            if n > _SHOWN + 1:
                kept[1:-_SHOWN] = ["..."]
            lines.append(f"singular values: {' '.join(kept)} | {' '.join(dropped)}")
            lines.append(f"noise of {self.precision}: about {self.noise:.1g}")
            if not self.has_gap:
                lines.append("There is no clear gap here, so the automaton is an approximation.")
                lines += self._earlier_gap()
        if not self.is_settled:
            lines.append("The search stopped at its limit, and the function may have more states.")
        longer = f"words longer than {self.fitted_length}, the longest fitted"
        for words, error, count in (
            ("words that were not fitted", self.error, self.n_nonzero),
            (longer, self.long_error, self.n_long_nonzero),
        ):
            lines.append(f"relative error on {words}: {error:.2g} ({count} nonzero values)")
        return "\n".join(lines)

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
    on the scaled Hankel block. A state that shows only on words that it never tries is missed.
    `python -m benchmarks extraction` measures it on the PAutomaC targets.

    Parameters
    ----------
    function : callable
        It gets `str` words if `alphabet` is a `str`, and tuples otherwise; the empty word is among
        them. It returns a number or a vector, of Python, NumPy, PyTorch or JAX. Return
        probabilities and not their logarithms. No word is asked twice.
    alphabet : iterable of symbols
    states : int, optional
        By default the gap in the singular values decides. Without a gap, it is about the fewest
        states that do best on a set of probing words.
    words : iterable of words, optional
        Words on which the function matters, such as a training sample. The search tries them too,
        the commonest first, with up to a tenth of its queries. They can reveal rare states.
    batched : bool
        Whether the function takes a list of up to 4,096 words, of mixed lengths, and returns a
        value for each.
    max_queries : int
        At least 1,000. Finding n states over k letters takes about 2 (k + 5) n^2 queries, and
        up to 40,000 more if most values are zero. The search also ends when the basis has 200
        prefixes or suffixes.
    max_length : int, optional
        Of the words in which states are sought. By default it is 24, and grows with the states
        found. Blocks and tests join such words, so the function gets some over twice as long.
    seed : int

    Returns
    -------
    Extracted

    Raises
    ------
    InputError
        If a value is not a finite number or vector, or fewer than `states` states stand above
        the noise.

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
    probes.ask(answers.codes(words)[: int(_GIVEN_SHARE * max_queries)])
    n_tests = min(_TEST_WORDS, max_queries // 20)
    found = search(answers, probes, max_queries - 3 * n_tests, max_length)

    lengths = search_lengths(answers, found.widest.n_sure(), max_length)
    fitted = found.basis.words(answers.letters)
    fitted_length = max(map(len, fitted))
    rank = found.widest.rank()
    is_decided = found.is_settled and (not rank or found.widest.has_gap_at(rank))
    shown = found.widest
    arrays = Block(answers, found.basis).arrays(rank)
    if not is_decided or states not in (None, rank):
        trials = probes.draw(n_tests, lengths, arrays) + found.basis.prefixes + found.basis.suffixes
        shown, arrays = _best_fit(answers, found, states, trials)

    tests = probes.draw(n_tests, range(max(lengths.stop, fitted_length + 1)), arrays, fitted)
    longer = range(fitted_length + 1, fitted_length + _LONGER_BY + 1)
    long_tests = probes.draw(n_tests, longer, arrays, fitted)
    largest = shown.singular_values[0] or 1
    return Extracted(
        automaton=(arrays if answers.shape else arrays.component(0)).automaton(answers.symbols),
        precision=answers.precision().name,
        singular_values=tuple((shown.singular_values / largest).tolist()),
        noise=float(shown.noise / largest),
        has_gap=shown.has_gap_at(len(arrays.initial)),
        is_settled=found.is_settled,
        error=_error(answers, arrays, tests + long_tests),
        long_error=_error(answers, arrays, long_tests),
        n_nonzero=int(answers(tests + long_tests).any(axis=1).sum()),
        n_long_nonzero=int(answers(long_tests).any(axis=1).sum()),
        fitted_length=fitted_length,
        n_queries=len(answers),
    )


def _best_fit(
    answers: Answers, found: Found, states: int | None, words: Sequence[Code]
) -> tuple[Block, Arrays]:
    """The scaling, and the rank unless it is given, that do best on the words."""
    blocks = [Block(answers, found.basis, evenness) for evenness in _EVENNESSES]
    most = max(block.n_above_noise() for block in blocks)
    if found.is_settled:
        most = min(most, found.widest.rank())
    elif states is None:
        states = next(filter(None, (block.rank_above_plateau() for block in blocks)), None)
    if states is not None and states > most:
        cause = "stand above the noise" if found.is_settled else "were found within max_queries"
        raise InputError(f"{states} states were asked for, but only {most} {cause}")
    fits = []
    for block in blocks:
        whole = block.arrays(block.n_above_noise())
        for rank in _ranks_to_try(block, states):
            arrays = whole.leading(rank)
            fits.append((_error(answers, arrays, words), block, arrays))
    least = min(error for error, _, _ in fits)
    enough = max(_NEARLY_BEST * least, ROUNDINGS * answers.precision().unit_roundoff)
    good = [fit for fit in fits if fit[0] <= enough]
    _, block, arrays = min(good, key=lambda fit: (len(fit[2].initial), fit[0]))
    return block, arrays


def _ranks_to_try(block: Block, states: int | None) -> list[int]:
    most = block.n_above_noise()
    if states is not None:
        return [states] if states <= most else []
    if not most:
        return [0]
    steps = np.geomspace(1, most, _RANKS_TRIED).round().astype(int)
    widest_gaps = np.argsort(-block.gaps())[:_SHOWN] + 1
    return sorted({*steps.tolist(), *widest_gaps.tolist()})


def _error(answers: Answers, arrays: Arrays, words: Sequence[Code]) -> float:
    values = answers(words)
    difference = (values_of(arrays, words) - values).ravel()
    size = norm(values.ravel()) or answers.largest() or 1
    return float(norm(difference, check_finite=False) / size)
