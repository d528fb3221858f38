"""Seeded inputs in three sizes, for `operations`. A job names what it needs by its parameters,
and gets a fresh one from the method of that name each time, so that no cached result is timed."""

import random
import string
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np

import exactwfa as ew
from benchmarks import peers
from benchmarks.inputs import flint_matrix, hidden
from exactwfa import verifier
from exactwfa.formats import json_text
from exactwfa.formats.doubles import ARRAYS


class Family:
    """Subclasses give `f`; all else here is made from it."""

    def __init__(self, size, folder):
        self.size, self.folder, self.rng = size, Path(folder), random.Random(size)

    def n(self):
        return self.size

    def out(self):
        return self.folder

    def minimal(self):
        return self.f().minimize()

    def _saved(self, name, **options):
        if not (path := self.folder / name).exists():
            ew.save(self.f(), path, **options)
        return path

    def as_json(self):
        return self._saved("model.json")

    def as_daut(self):
        return self._saved("model.daut")

    def as_att(self):
        return self._saved("model.att", weights="plain")

    def document(self):
        return verifier.read_json(self.as_json())

    def proof(self):
        if not (path := self.folder / "proof.json").exists():
            path.write_text(json_text.dumps(ew.certificate(self.f())))
        return path


class Dense(Family):
    """Three letters, weights with two decimals, and half the states redundant."""

    title, sizes = "dense states", (4, 40, 128)

    def __init__(self, size, folder):
        super().__init__(size, folder)
        self._lists, self._other = (
            hidden(size, letters=3, weight=self._decimal, seed=seed) for seed in (11, 12)
        )

    @staticmethod
    def _decimal(rng):
        return Fraction(rng.randint(-99, 99), 100)

    def lists(self):
        return self._lists

    def f(self):
        return ew.WFA(*self._lists)

    def g(self):
        return ew.WFA(*self._other)

    def off(self):
        initial, matrices, final = self._lists
        (first, *rows), *others = matrices
        return ew.WFA(initial, [[[first[0] + 1, *first[1:]], *rows], *others], final)

    def proper(self):
        """With the value 1/2 on the empty word."""
        return (f := self.f()) / (2 * f(()))

    def tiny(self):
        return ew.count([0], range(3))

    def matrices(self):
        return list(map(flint_matrix, self._lists[1]))

    def basis(self):
        return self._other[1][0]

    def arrays(self):
        return self.f().to_numpy()

    def as_npz(self):
        np.savez(path := self.folder / "model.npz", **dict(zip(ARRAYS, self.arrays(), strict=True)))
        return path

    def words(self):
        rng = random.Random(0)
        return [tuple(rng.choices(range(3), k=rng.randint(0, 20))) for _ in range(200)]

    def word(self):
        return random.Random(0).choices(range(3), k=1000)

    def sides(self):
        return ew.complete_basis(self.f())

    def block(self):
        return ew.hankel(self.f(), *self.sides())

    def r(self):
        return peers.as_ratser(*self._lists)

    def r_other(self):
        return peers.as_ratser(*self._other)

    def r_off(self):
        return peers.as_ratser(*_lists_of(self.off()))

    def r_minimal(self):
        return peers.as_ratser(*_lists_of(self.minimal()))

    def r_tiny(self):
        return peers.as_ratser(*_lists_of(self.tiny()))

    def s(self):
        return peers.as_sage(*self._lists)


def _lists_of(f):
    return f.initial, list(f.transitions.values()), f.final


class Stochastic(Dense):
    """A dense probabilistic automaton on three letters, with weights from small counts."""

    title = "probabilistic states"

    def __init__(self, size, folder):
        Family.__init__(self, size, folder)
        counts = [[self.rng.randint(1, 20) for _ in range(3 * size)] for _ in range(size)]
        rows = [[Fraction(9 * x, 10 * sum(row)) for x in row] for row in counts]
        matrices = [[row[a * size : (a + 1) * size] for row in rows] for a in range(3)]
        self._lists = [1] + [0] * (size - 1), matrices, [Fraction(1, 10)] * size

    def system(self):
        """The equations of the total."""
        identity = flint_matrix(np.eye(self.size, dtype=int).tolist())
        first, second, third = self.matrices()
        return identity - first - second - third, flint_matrix([[i] for i in range(self.size)])


class Lexicon(Family):
    """Stems with endings over 26 letters, and counts that follow Zipf's law."""

    title, sizes = "words of a lexicon", (5, 3_000, 30_000)

    def __init__(self, size, folder):
        super().__init__(size, folder)

        def spelled(low, high):
            letters = self.rng.choices(string.ascii_lowercase, range(26, 0, -1), k=high)
            return "".join(letters[: self.rng.randint(low, high)])

        stems, endings = [spelled(2, 8) for _ in range(size)], [spelled(0, 3) for _ in range(30)]
        words = (self.rng.choice(stems) + self.rng.choice(endings) for _ in range(size))
        self._table = {word: 1 + size // (1 + i) for i, word in enumerate(words)}

    def table(self):
        return self._table

    def words(self):
        return list(self._table)

    def f(self):
        return ew.WFA.from_words(self._table)

    def g(self):
        return ew.WFA.from_words(self._table | {max(self._table, key=len): 0})

    def arcs(self):
        return list(self.f().arcs())

    def text(self):
        return "+".join(f"<{count}>{word}" for word, count in self._table.items())

    def as_counts(self):
        rows = "".join(f"{word}\t{count}\n" for word, count in self._table.items())
        (path := self.folder / "counts.tsv").write_text(rows)
        return path


class Corpus(Family):
    """Sentences of about ten symbols among 17, from a Markov chain."""

    title, sizes = "sentences", (50, 20_000, 200_000)

    def __init__(self, size, folder):
        super().__init__(size, folder)
        rng = np.random.default_rng(size)
        symbols = (rng.zipf(1.5, 10 * size).cumsum() % 17).tolist()
        cuts = [0, *np.sort(rng.integers(0, 10 * size, size - 1)).tolist(), 10 * size]
        self._words = [tuple(symbols[cuts[i] : cuts[i + 1]]) for i in range(size)]

    def words(self):
        return self._words

    def model(self):
        from exactwfa.learning import SpectralLearner

        return SpectralLearner(5).fit(self._words[:1000]).model_

    def _written(self, name, lines):
        (path := self.folder / name).write_text("".join(f"{line}\n" for line in lines))
        return path

    def as_tokens(self):
        return self._written("words.txt", (" ".join(map(str, w)) or "\\e" for w in self._words))

    def as_sample(self):
        rows = (" ".join(map(str, [len(word), *word])) for word in self._words)
        return self._written("1.pautomac.train", [f"{self.size} 17", *rows])

    def as_conllu(self):
        rows = (
            "".join(f"{i}\tw\tw\tT{a}\t_\t_\t0\tdep\t_\t_\n" for i, a in enumerate(word, 1))
            for word in self._words
        )
        return self._written("corpus.conllu", rows)


class Counts(Family):
    """Counts that all differ, so that no work is shared between words."""

    title, sizes = "different counts", (10, 10_000, 100_000)

    def __init__(self, size, folder):
        super().__init__(size, folder)
        counts = self.rng.sample(range(1, 1000 * size), size)
        self._table = Counter({f"w{i}": count for i, count in enumerate(counts)})

    def p(self):
        return self._table
