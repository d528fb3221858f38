"""The class that users hold."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError, brief
from exactwfa.ngrams.scoring import score
from exactwfa.ngrams.spelling_out import spelled_out
from exactwfa.ngrams.tables import Tables
from exactwfa.types import FilePath


class BackoffModel:
    r"""A back-off n-gram model of any order. `BackoffModel.load` reads one.

    After a context, a word has the probability that the model lists for that n-gram. If none is
    listed, it has the back-off weight of the context times its probability after the context
    without its first word.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("tiny.arpa").write_text(r'''
    ... \data\
    ... ngram 1=3
    ... ngram 2=1
    ... \1-grams:
    ... -99 <s> -0.4
    ... -0.3 </s>
    ... -0.3 yes
    ... \2-grams:
    ... -0.1 <s> yes
    ... \end\
    ... ''')
    >>> model = BackoffModel.load("tiny.arpa")
    >>> model
    <BackoffModel of order 2 with 3 words and 4 n-grams>
    >>> model.log10_probability("yes yes")
    Fraction(-7, 10)
    >>> round(model.perplexity(["yes yes", "yes"]), 4)
    1.6596
    >>> round(float(model.to_wfa()(["yes", "yes"])), 4)
    0.1995
    >>> model.save("tiny.arpa.gz")
    """

    def __init__(self, tables: Tables) -> None:
        if not isinstance(tables, Tables):
            raise InputError(f"read a model with BackoffModel.load(path); got {brief(tables)}")
        self.tables = tables  # internal

    @staticmethod
    def load(path: FilePath) -> BackoffModel:
        r"""Read an ARPA file, which may be compressed, or a packed model.

        - Any comment may come before ``\data\``. Fields are separated by ASCII spaces and tabs, and
          by nothing else.
        - A decimal of up to 15 significant digits is kept exactly. A longer one becomes the
          shortest decimal that gives the same double.
        - The 1-grams must list every word, and ``<s>`` and ``</s>``. The prefix or the suffix of an
          n-gram may be missing.
        - Wrong counts, a repeated n-gram, a back-off weight other than 0 at the highest order, text
          after ``\end\``, and a file that is cut short are errors. Binary models and IRSTLM's qARPA
          and iARPA are refused by name.

        Raises
        ------
        FormatError
            If the file is faulty, has another format or is past a limit.
        """
        from exactwfa.formats.files import read_backoff_tables

        return BackoffModel(read_backoff_tables(path))

    def save(self, path: FilePath) -> None:
        """Write an ARPA file, whole or not at all. The suffix .gz, .xz or .bz2 compresses it.

        Every sentence keeps its score. KenLM needs the prefix of each n-gram, so a missing one is
        listed with the probability that it has by backing off. You get a `RoundingWarning` if that
        sum has more digits than a double holds. KenLM refuses a positive log-probability and a
        back-off weight of -inf; these are written unchanged, with a warning. It also reads no model
        of order 1.

        Raises
        ------
        FormatError
            If the file cannot be written, or its suffix names another format.
        """
        from exactwfa.formats.files import save

        save(self, path)

    @property
    def order(self) -> int:
        """The number of words in the longest n-grams."""
        return self.tables.trie.order

    @property
    def vocabulary(self) -> tuple[str, ...]:
        """The words in sorted order, with ``<s>`` and ``</s>``."""
        return self.tables.trie.words

    @property
    def counts(self) -> tuple[int, ...]:
        """How many n-grams are listed, for each order from 1 up."""
        levels = map(self.tables.trie.level, range(1, self.order + 1))
        return tuple(int(self.tables.is_listed[level].sum()) for level in levels)

    def __repr__(self) -> str:
        sizes = f"{len(self.vocabulary):,} words and {sum(self.counts):,} n-grams"
        return f"<BackoffModel of order {self.order} with {sizes}>"

    def log10_probability(self, words: str | Iterable[str]) -> Fraction | float:
        """The score of a sentence after ``<s>``, with its end, as the exact sum of the decimals.

        An unknown word is scored as ``<unk>`` or ``<UNK>``. If the model has neither, it is scored
        as a 1-gram with the logarithm -100, as in KenLM.

        If a model lists both spellings, we keep them apart and use ``<unk>``, whereas KenLM merges
        them.

        Parameters
        ----------
        words : list of str, or str
            The sentence without ``<s>`` and ``</s>``. A string is split at ASCII white space.

        Returns
        -------
        Fraction
            Or the float ``-inf``, if the probability is 0.
        """
        return score(self.tables, [words]).log10_probabilities()[0]

    def perplexity(self, sentences: Iterable[str | Iterable[str]], unknown: bool = True) -> float:
        """The perplexity per token, in floating point. The end of each sentence is a token.

        Parameters
        ----------
        sentences : iterable of sentences
            Each is as in `log10_probability`, so an open text file will do.
        unknown : bool
            Whether unknown words count. If not, their scores and their number are left out.
            These are the two figures that KenLM's ``query`` prints.
        """
        if not isinstance(unknown, bool):
            raise InputError(f"unknown is True or False, not {brief(unknown)}")
        return score(self.tables, sentences).perplexity(unknown)

    def to_wfa(self) -> WFA:
        """A deterministic automaton that gives each sentence its probability.

        Its states are contexts, and its symbols are the words other than ``<s>`` and ``</s>``.
        Most powers of ten are irrational. So each listed probability and each back-off weight is
        rounded to 17 significant decimal digits, with a relative error of at most 1e-16, and
        the weight of an arc is the exact product of those that it uses. Nothing is normalized.

        Raises
        ------
        LimitError
            If the contexts times the words exceed `limits.MAX_SPELLED_OUT_ARCS`.
        """
        return spelled_out(self.tables)
