"""Seeded sparse automata of the kinds that users bring."""

import random
from collections import Counter
from fractions import Fraction
from itertools import accumulate

import exactwfa as ew
from benchmarks.timing import DATA


def tag_sentences():
    return ew.load_words(DATA / "ud-upos" / "en_ewt.upos.txt")


def zipf_sentences(count, vocabulary, seed=0):
    """Each word has a few favourite successors, and otherwise words follow Zipf's law."""
    rng = random.Random(seed)
    words, zipf = range(vocabulary), list(accumulate(1 / k for k in range(1, vocabulary + 1)))
    favourites = [rng.choices(words, cum_weights=zipf, k=3) for _ in words]

    def sentence():
        result = rng.choices(words, cum_weights=zipf)
        while rng.random() < 0.92:
            is_favourite = rng.random() < 0.6
            drawn = rng.choices(words, cum_weights=zipf)[0]
            result.append(rng.choice(favourites[result[-1]]) if is_favourite else drawn)
        return tuple(result)

    return [sentence() for _ in range(count)]


def ngram(sentences, order):
    """The maximum-likelihood model, with one state for each history that occurs."""
    events, visits = Counter(), Counter()
    for sentence in sentences:
        history = ()
        for symbol in (*sentence, None):
            events[history, symbol] += 1
            visits[history] += 1
            history = (*history, symbol)[1 - order :]
    arcs, final = [], {}
    for (history, symbol), count in events.items():
        weight = Fraction(count, visits[history])
        if symbol is None:
            final[history] = weight
        else:
            arcs.append((history, symbol, (*history, symbol)[1 - order :], weight))
    return ew.WFA.from_arcs({(): 1}, arcs, final)


def chain(n):
    """i -a-> i + 1, with every state final."""
    arcs = [(i, "a", i + 1, 1) for i in range(n - 1)]
    return ew.WFA.from_arcs({0: 1}, arcs, dict.fromkeys(range(n), 1))


def birth_death(n, letters="aa", seed=0):
    """Up on the first letter and down on the second, with a chance to stop in every state."""
    rng, arcs, final = random.Random(seed), [], {}
    for i in range(n):
        up, down = rng.randint(1, 9) * (i < n - 1), rng.randint(1, 9) * (i > 0)
        moves = [(letters[0], i + 1, up), (letters[1], i - 1, down)]
        arcs += [(i, a, j, Fraction(count, 20)) for a, j, count in moves if count]
        final[i] = Fraction(20 - up - down, 20)
    return ew.WFA.from_arcs({0: 1}, arcs, final)


def weighted_cycle(n, seed=0):
    rng = random.Random(seed)
    stops = [Fraction(rng.randint(1, 9), 10) for _ in range(n)]
    arcs = [(i, "a", (i + 1) % n, 1 - stop) for i, stop in enumerate(stops)]
    return ew.WFA.from_arcs({0: 1}, arcs, dict(enumerate(stops)))


def left_to_right(n):
    """A chain with a loop of 9/10 in each state."""
    arcs = [(i, "a", i, Fraction(9, 10)) for i in range(n)]
    arcs += [(i, "b", i + 1, Fraction(1, 10)) for i in range(n - 1)]
    return ew.WFA.from_arcs({0: 1}, arcs, {n - 1: Fraction(1, 10)})
