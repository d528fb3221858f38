"""Exact learning of a minimal automaton from value queries and counterexamples.

Each counterexample adds one row and one column to a nonsingular Hankel minor.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache, partial, reduce
from typing import TypeVar

from flint import fmpz

from exactwfa.arithmetic.lists import items
from exactwfa.arithmetic.weights import Scalar
from exactwfa.automata.builders import field_for
from exactwfa.automata.compare import Counterexample
from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, brief, to_count
from exactwfa.kernels.reduction.equivalence import some_difference
from exactwfa.kernels.words import require_known, shortlex, to_word, words_up_to
from exactwfa.limits import MAX_WORDS, require_at_most
from exactwfa.linalg.prime_field import field_of
from exactwfa.realization.black_box import BlackBox
from exactwfa.realization.evidence import values_to_predict
from exactwfa.realization.minor import Minor
from exactwfa.realization.pumping import challenges
from exactwfa.types import AlphabetLike, ArrayLike, ValueLike, Word, WordKey, WordLike

Oracle = Callable[[WFA], WordLike | Counterexample | None]

_DEFAULT_TEST_WORDS = 1000
# With few states, an exact check of the later tests is quicker than one modulo a prime.
_FIRST_TESTS, _FEW_STATES = 128, 24
# An automaton can be fitted to any values. These say how many more it must then predict.
_FRESH_TERMS, _FRESH_LISTED_TERMS = 64, 8
_FRESH_LENGTHS, _WORDS_PER_FRESH_LENGTH = 4, 16
_PUMPING_FACTOR = 2  # times the length so far; a callable may be slow on much longer words
_FARTHEST_TERM_FACTOR = 4  # times the last n that a guess was fitted to

Key = TypeVar("Key")


@dataclass(frozen=True)
class Learned:
    """A minimal automaton that was learned from values, and what was verified about it.

    Attributes
    ----------
    automaton : WFA
        The target needs at least as many states: that is always proved.
    is_proved : bool
        Whether an equivalence oracle accepted the automaton.
    verified : str
        What was verified, in words.
    n_queries : int
        How many values were asked for.
    n_confirmed : int
        How many of them are evidence for a guess: the automaton predicted them without being
        fitted to them, and they differ from the commonest value, which is often zero.

    Examples
    --------
    >>> learn_from_queries(len, "a", max_length=9).n_confirmed
    6
    """

    automaton: WFA
    is_proved: bool
    verified: str
    n_queries: int
    n_confirmed: int


def learn_from_queries(
    f: WFA | Callable[..., ValueLike] | Mapping[WordKey, ValueLike],
    alphabet: AlphabetLike | None = None,
    *,
    equivalence: Oracle | None = None,
    max_length: int | None = None,
    max_states: int = 200,
    modulus: int | None = None,
) -> Learned:
    """Learn a minimal automaton for a function by asking for its values.

    Some automaton fits any finite set of values, so a guess is refused if it fails on longer words
    of two sorts. The first are random words, up to 50% or four symbols longer, whichever is more,
    than the longest word that it was fitted to. These expose noise, and functions such as the
    primes. A mapping must hold at least four words that are longer than the fitted ones.

    The second are words that continue a pattern, up to twice as long as the fitted ones. They pump
    the words on which earlier candidates failed, and join the prefixes and suffixes of the guess.
    These expose functions such as a^n b^n, which are zero on nearly all random words.

    Parameters
    ----------
    f : callable, mapping from words to values, or WFA
        A callable gets `str` words if `alphabet` is a `str`, and tuples otherwise. A WFA is its own
        equivalence oracle.
    alphabet : iterable of symbols
    equivalence : callable, optional
        Given a candidate, it returns None or a word on which the candidate is wrong. Without it,
        the result is a guess, which must also predict longer words: random ones, and ones that
        continue the patterns of the words on which earlier candidates failed.
    max_length : int, optional
        Candidates are tested on all words up to this length. By default these are at least 1,000
        words, or those up to length 64, or all the words of a mapping.
    max_states : int
    modulus : int, optional
        A prime p, to take the values modulo p. An automaton brings its own.

    Returns
    -------
    Learned

    Raises
    ------
    InputError
        If the values give no evidence for the guess.
    LimitError
        If the rank is above `max_states`.

    Examples
    --------
    >>> learn_from_queries(lambda word: word.count("ab"), "ab").automaton.n_states
    3
    """
    if isinstance(f, WFA) and alphabet is None:
        alphabet = f.alphabet
    if equivalence is not None and not callable(equivalence):
        raise InputError(f"the equivalence oracle must be callable, not {brief(equivalence)}")
    field = field_for(f, modulus)
    as_strings = isinstance(alphabet, str)
    box = BlackBox(f, alphabet, as_strings=as_strings, convert=field.plain_converter(), field=field)
    if isinstance(f, WFA) and equivalence is None:
        require_known([f.alphabet], box.alphabet)
        return _accepted(f, box, *_learn_automaton(box, f, max_states))
    tests = [] if equivalence and max_length is None else _test_words(box, max_length)
    automaton, minor = _learn(box, tests, equivalence, max_states)
    if equivalence is not None:
        return _accepted(f, box, automaton, minor)
    if box.alphabet:
        tested_length = max(map(len, tests))
        _require_longer_words(
            box, automaton, minor, tested_length, is_capped=max_length is not None
        )
    confirmed = _count_evidence(box.known, minor.words())
    tested = "the table" if box.is_table else f"all words up to length {len(tests[-1])}"
    return Learned(automaton, False, _evidence(tested, confirmed), len(box.known), confirmed)


def _accepted(target: object, box: BlackBox, automaton: WFA, minor: Minor) -> Learned:
    if isinstance(target, WFA):
        conditions = target.representation.conditions
        automaton = WFA.from_representation(automaton.representation.with_conditions(conditions))
    confirmed = _count_evidence(box.known, minor.words())
    return Learned(automaton, True, "accepted by the equivalence oracle", len(box.known), confirmed)


def _count_evidence(known: Mapping[Key, Sequence[Scalar]], fitted: Set[Key]) -> int:
    """A constant would predict the commonest value too."""
    [(commonest, _)] = Counter(map(tuple, known.values())).most_common(1)
    return sum(tuple(value) != commonest for key, value in known.items() if key not in fitted)


def _test_words(box: BlackBox, max_length: int | None) -> list[Word]:
    if max_length is None and box.is_table:
        return sorted(box.known, key=shortlex)
    if max_length is None:
        k = len(box.alphabet)
        max_length = next((n for n in range(64) if k**n >= _DEFAULT_TEST_WORDS), 64)
    return words_up_to(box.alphabet, max_length)


def _require_longer_words(
    box: BlackBox, guess: WFA, minor: Minor, tested: int, *, is_capped: bool
) -> None:
    """A count is not enough: a function of the length alone repeats each value on many words.

    `is_capped` says that the user chose the tested length, so only a long fit justifies passing it.
    """
    fitted = max(map(len, minor.words()))
    needed = values_to_predict(_FRESH_LENGTHS, box.field)
    if box.is_table:
        count = sum(len(word) > fitted for word in box.known)
        if count < needed:
            cause = f"was fitted to words up to length {fitted}, and only {count} are longer"
            raise _no_evidence(guess, cause, "extend the table")
        return
    rng = random.Random(0)
    n_lengths = _FRESH_LENGTHS if len(box.alphabet) > 1 else needed  # one word of each length
    last = fitted + max(n_lengths, fitted // 2)
    lengths = range(max(fitted, tested) + 1, last + 1)
    fresh = [
        tuple(rng.choices(box.alphabet, k=length))
        for length in lengths
        for _ in range(_WORDS_PER_FRESH_LENGTH)
    ]
    longest = _PUMPING_FACTOR * (fitted if is_capped else max(fitted, tested))
    fresh += challenges(minor, box.alphabet, longest)
    wrong = box.first_disagreement(guess, fresh)
    if wrong is not None:
        place = f"on {box.text(wrong)}" if len(box.alphabet) > 1 else f"at length {len(wrong)}"
        cause = f"fits the words up to length {tested}, and is wrong {place}"
        raise _no_evidence(guess, cause, "if the rank is finite, raise max_length")


def _evidence(tested: str, confirmed: int) -> str:
    predicted = f"predicted {confirmed:,} values beyond its fit, apart from the commonest value"
    return f"agrees on {tested}, and {predicted}; not a proof"


def _no_evidence(guess: WFA, cause: str, advice: str) -> InputError:
    automaton = f"an automaton of {guess.n_states} states"
    return InputError(f"there is no evidence for a guess: {automaton} {cause}; {advice}")


def guess_regular_sequence(
    sequence: Callable[[int], ValueLike] | ArrayLike,
    base: int = 2,
    *,
    terms: int = 256,
    max_states: int = 200,
    modulus: int | None = None,
) -> Learned:
    """Guess an automaton with `automaton(digits(n, base)) == sequence(n)`.

    Parameters
    ----------
    sequence : callable, or list of terms
        A callable gives term n, and may be asked for terms beyond `terms`. A list starts at n = 0.
        The guess is tested on all of it, and must predict at least its last 8 terms, or up to 20
        modulo a small prime.
    base : int
    terms : int
        For a callable, the guess is tested on each n below this, on the 64 terms after the last
        that it was fitted to, and on chosen terms up to four times as far.
    max_states : int
    modulus : int, optional
        A prime p, to take the terms modulo p.

    Returns
    -------
    Learned
        Leading zeros do not change the value of its automaton.

    Raises
    ------
    InputError
        If the guess only absorbs the terms, and fails to predict the next ones.
    LimitError
        If the rank is above `max_states`.

    Examples
    --------
    >>> guess_regular_sequence(lambda n: n * n).automaton(digits(1000))
    Fraction(1000000, 1)
    """
    base = to_count(base, "the base", 2)
    terms = to_count(terms, "the number of terms", 1)
    field = field_of(modulus)
    if callable(sequence):
        term = cache(sequence)
        n_fresh = _FRESH_TERMS
    else:
        listed = items(sequence)
        term = cache(partial(_listed_term, listed))
        n_fresh = values_to_predict(_FRESH_LISTED_TERMS, field)
        terms = len(listed)
    require_at_most(MAX_WORDS, terms, "terms to verify")

    def number(word: Word) -> int:
        return reduce(lambda n, digit: n * base + int(digit), reversed(word), 0)

    def padding_matters(candidate: WFA) -> Word | None:
        """One of w and w0 is wrong wherever the candidate tells them apart."""
        padded = candidate.right_quotient((0,))
        word = some_difference(candidate.representation, padded.representation)
        return None if word is None else box.first_disagreement(candidate, [word, (*word, 0)])

    box = BlackBox(
        lambda word: term(number(word)),
        range(base),
        as_strings=False,
        convert=field.plain_converter(),
        field=field,
    )
    tests = [digits(n, base) for n in range(terms)]
    automaton, minor = _learn(box, tests, padding_matters, max_states)
    fitted = set(map(number, minor.words()))
    last = max(fitted)
    fresh = list(range(last + 1, last + 1 + n_fresh))
    if callable(sequence):
        farthest = _FARTHEST_TERM_FACTOR * last
        pumped = challenges(minor, box.alphabet, len(digits(farthest, base)))
        fresh += [n for n in map(number, pumped) if n <= farthest]
    wrong = box.first_disagreement(automaton, [digits(n, base) for n in fresh])
    advice = "if the sequence is regular, raise terms"
    if wrong is not None:
        cause = f"absorbs {len(fitted):,} terms, and is wrong at n = {number(wrong)}"
        raise _no_evidence(automaton, cause, advice)
    asked = {number(word): value for word, value in box.known.items()}
    confirmed = _count_evidence(asked, fitted)
    if last >= terms and automaton.n_states and not confirmed:
        cause = f"absorbs {len(fitted):,} terms, and predicts only the commonest value"
        raise _no_evidence(automaton, cause, advice)
    verified = _evidence(f"all n below {terms}", confirmed)
    return Learned(automaton, False, verified, len(asked), confirmed)


def _listed_term(terms: Sequence[ValueLike], n: int) -> ValueLike:
    if n >= len(terms):
        raise InputError(
            f"there is no evidence for a guess: it needs term {n:,}, and the list has "
            f"{len(terms):,}; if the sequence is regular, give more terms"
        )
    return terms[n]


def digits(n: int, base: int = 2) -> Word:
    """The digits of a whole number, least significant first.

    Parameters
    ----------
    n : int
    base : int

    Returns
    -------
    tuple of int
        The number 0 gives the empty word.

    Examples
    --------
    >>> digits(6), digits(120, base=10)
    ((0, 1, 1), (0, 2, 1))
    """
    n = to_count(n, "n")
    base = to_count(base, "the base", 2)
    if n.bit_length() > 1000 + 4 * base.bit_length():  # by halves, or the time would be quadratic
        half = n.bit_length() // base.bit_length() // 2
        high, low = (digits(int(part), base) for part in divmod(fmpz(n), fmpz(base) ** half))
        return low + (0,) * (half - len(low)) + high
    word = []
    while n:
        n, digit = divmod(n, base)
        word.append(digit)
    return tuple(word)


def _learn(
    box: BlackBox, tests: Sequence[Word], equivalence: Oracle | None, max_states: int
) -> tuple[WFA, Minor]:
    minor = Minor(box, to_count(max_states, "max_states"))
    while True:
        if tests or box.is_table:
            minor.absorb(tests[:_FIRST_TESTS])
            if minor.size > _FEW_STATES:
                minor.absorb(tests)
        else:
            minor.explore()
        candidate = minor.automaton()
        wrong = box.first_disagreement(candidate, tests)
        if wrong is None and equivalence is not None:
            wrong = _ask(equivalence, candidate, box)
        if wrong is None:
            wrong = box.first_disagreement(candidate, sorted(box.known, key=len))
        if wrong is None:
            return candidate, minor
        minor.correct(wrong)


def _learn_automaton(box: BlackBox, f: WFA, max_states: int) -> tuple[WFA, Minor]:
    """Once the minor has the rank of f, its automaton is f by Fliess's theorem."""
    minor = Minor(box, to_count(max_states, "max_states"))
    minor.explore()
    while minor.size < f.rank():
        wrong = some_difference(minor.automaton().representation, f.representation)
        assert wrong is not None
        minor.correct(wrong)
        minor.explore()
    return minor.automaton(), minor


def _ask(equivalence: Oracle, candidate: WFA, box: BlackBox) -> Word | None:
    answer = equivalence(candidate)
    if answer is None:
        return None
    word = answer.word if isinstance(answer, Counterexample) else to_word(answer)
    require_known([word], box.alphabet)
    if box.first_disagreement(candidate, [word]) is None:
        raise InputError(f"the oracle gave {box.text(word)}, but the candidate is right on it")
    return word
