"""Words that are worth testing."""

from __future__ import annotations

import random
from collections.abc import Iterator
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from exactwfa.automata.wfa import WFA, checked
from exactwfa.errors import InputError, to_count
from exactwfa.kernels.algebra.linear import subtract
from exactwfa.kernels.reduction.equivalence import first_nonzero_word
from exactwfa.kernels.representation import Representation, require_rational
from exactwfa.kernels.words import Word, shortlex, words_up_to
from exactwfa.limits import MAX_WORDS, require_at_most
from exactwfa.linalg.matrix import positions
from exactwfa.realization.hankel import complete_basis
from exactwfa.testing.bounds.scaled import quietly
from exactwfa.testing.paths.model import AutomatonModel, Model
from exactwfa.testing.words.walks import Split, Walks

USUAL_LENGTH = 256  # longer words are extras, which often leave the range of a format
_LENGTHS = (3, 4, 6, 8, 12, 16, 24, 32, 64, 128, USUAL_LENGTH) * 3 + (512, 1024)
_LONGEST = 20_000  # whatever length is asked for
_RUNS = ((32, 96), (256, 768))
_MOST_CORE_WORDS = 10_000
_BEAM_WIDTH, _BEAM_LENGTH, _MOST_BEAM_ENTRIES = 8, 64, 10**7


class Probes(NamedTuple):
    """The words of `core` reach and tell apart all states, and are among the `words`."""

    words: list[Word]
    core: list[Split]


def complete_test_set(f: WFA, max_states: int | None = None) -> list[Word]:
    """Words on which no other automaton of a given size agrees with f.

    They are P . (words of up to max_states - rank + 1 letters) . S for a complete basis (P, S).
    Agreement on P S gives the candidate `rank` independent vectors, and each further letter
    adds one until they span all that it reaches.

    Parameters
    ----------
    f : WFA
    max_states : int, optional
        An automaton with at most so many states that agrees with f on these words equals f. The
        default is the rank of f.

    Returns
    -------
    list of tuples
        The words, shortest first.

    Examples
    --------
    >>> import exactwfa as ew
    >>> from exactwfa.testing import complete_test_set
    >>> complete_test_set(ew.WFA.from_expression("(<1/2>a)*"), max_states=2)
    [(), ('a',), ('a', 'a')]
    """
    rank = checked(f).rank()
    extra = 0 if max_states is None else to_count(max_states, "max_states") - rank
    if extra < 0:
        raise InputError(f"no automaton with {max_states} states equals f, whose rank is {rank}")
    prefixes, suffixes = complete_basis(f)
    middles = words_up_to(f.alphabet, extra + 1)
    heads = {u + middle for u in prefixes for middle in middles}
    require_at_most(MAX_WORDS, len(heads) * len(suffixes), "words in a complete test set")
    return sorted({head + v for head in heads for v in suffixes}, key=shortlex)


def probe_words(f: WFA, seed: int = 0) -> list[Word]:
    """The words from which `assert_close` chooses by default.

    They are `complete_test_set(f)`, or a sample of it and a word through each arc; random words
    and accepted paths of up to 1,024 letters; the words of each length with the largest values;
    words whose paths cancel; and long runs in which a state underflows and later dominates.

    Parameters
    ----------
    f : WFA
    seed : int

    Returns
    -------
    list of tuples
        The words, shortest first.

    Notes
    -----
    A sample is taken if the complete test set has over 10,000 words, or if f is large and sparse.
    The words through the arcs stop after two million letters; for a prefix tree they are all its
    words. The words with the largest values have up to 64 letters, and are the last to underflow.
    The runs have up to 6,000 letters.

    In `assert_close`, `max_length` extends the random words to as many as 20,000 letters, and
    `log=True` leaves out words with a negative value. If `actual` is a model, it adds a shortest
    word on which the two differ, and the default words of their difference.

    Examples
    --------
    >>> import exactwfa as ew
    >>> from exactwfa.testing import probe_words
    >>> probe_words(ew.count("a", "ab"))[:3]
    [(), ('a',), ('b',)]
    """
    return probes(f, seed).words


def probes(f: WFA, seed: int, other: Representation | None = None, longest: int = 0) -> Probes:
    """With another model, also the words of their difference. Some words reach `longest`."""
    require_rational(checked(f).representation, "a comparison with floating point")
    rng = random.Random(to_count(seed, "a seed"))
    words, core = _probes(f, rng, longest)
    if other is not None:
        require_rational(other, "a comparison with floating point")
        difference = WFA.from_representation(subtract(f.representation, other))
        if not difference.representation.is_large_and_sparse:
            difference = difference.minimize()
        if (first := first_nonzero_word(difference.representation)) is not None:
            words |= {first, *_probes(difference, rng, longest)[0]}
    return Probes(sorted(words, key=shortlex), core)


def core_words(f: WFA, walks: Walks, rng: random.Random) -> list[Split]:
    """A complete test set, or a sample of it and a word through each arc."""
    middles = words_up_to(f.alphabet, 1)
    if f.representation.is_large_and_sparse:  # a basis may take minutes, and the graph will do
        prefixes, suffixes = walks.some_ends(rng)
        count = _MOST_CORE_WORDS // 10  # nearly all of these give zero
    else:
        (prefixes, suffixes), count = complete_basis(f), _MOST_CORE_WORDS
        if len(prefixes) * len(suffixes) * len(f.alphabet) <= count:
            return list(product(prefixes, middles, suffixes))
    draws = (rng.choices(side, k=count) for side in (prefixes, middles, suffixes))
    letters = (((), a, ()) for a in middles)
    return [*zip(*draws, strict=True), *letters, *walks.through_each_arc(rng)]


def _probes(f: WFA, rng: random.Random, longest: int) -> tuple[set[Word], list[Split]]:
    walks = Walks(f.representation)
    core = core_words(f, walks, rng)
    words = {u + a + v for u, a, v in core}
    if f.alphabet:
        model = AutomatonModel(f.representation)
        longest = min(longest, _LONGEST)
        lengths = [*_LENGTHS, *(n for n in (longest // 4, longest) if n > _LENGTHS[-1])]
        words.update(tuple(rng.choices(f.alphabet, k=length)) for length in lengths)
        words.update(walks.draw(rng, length) for length in lengths)
        pairs = list(permutations(rng.sample(f.alphabet, min(3, len(f.alphabet))), 2))
        words.update((a,) * m + (b,) * n for a, b in pairs for m, n in _RUNS)
        words.update(walks.underflowing_runs(rng))
        with quietly():
            words.update(_largest_of_each_length(model, {v for _, _, v in core}))
            if not f.representation.is_nonnegative:
                candidates = [walks.draw(rng, 2 + i % 12) for i in range(300)]
                words.update(_most_cancelling(model, candidates))
    return words, core


def _largest_of_each_length(model: Model, suffixes: set[Word]) -> Iterator[Word]:
    """By a beam search on the rows of the Hankel matrix. These words are the last to underflow."""
    f = model.f
    k, n = len(f.alphabet), f.n_states
    if not n or f.is_large_and_sparse or max(k + model.width, n) * n**2 > _MOST_BEAM_ENTRIES:
        return
    matrices, exponents = model.factors.normalized
    moves = matrices[:k] * np.exp2(exponents[:k] - exponents[:k].max())[:, None, None]
    initial, final = matrices[k : k + f.n_inputs, 0], matrices[k + f.n_inputs :, :, 0].T
    number = positions(f.alphabet)
    columns = {Word(): final}
    for suffix in sorted({v[i:] for v in suffixes for i in range(len(v))}, key=shortlex):
        columns[suffix] = moves[number[suffix[0]]] @ columns[suffix[1:]]
    future = np.hstack(list(columns.values()))
    words, vectors = [Word()] * len(initial), initial
    for _ in range(_BEAM_LENGTH):
        vectors = (vectors @ moves).reshape(-1, n)
        words = [(*word, a) for a in f.alphabet for word in words]
        yield words[abs(vectors @ final).max(axis=1).argmax()]
        best = np.argsort(-abs(vectors @ future).max(axis=1), kind="stable")[:_BEAM_WIDTH]
        words, vectors = [words[i] for i in best], vectors[best] / (abs(vectors[best]).max() or 1)


def _most_cancelling(model: Model, words: list[Word]) -> list[Word]:
    places = model.places(words)
    balls = model.balls(places)
    left_over = (abs(balls.center) / balls.terms).doubles()
    return [places[i][0] for i in np.argsort(left_over, kind="stable")[:20]]
