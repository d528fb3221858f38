"""The families of models for a table of counts, and their transforms."""

from __future__ import annotations

from dataclasses import dataclass, replace

from exactwfa.errors import InputError, require_choice
from exactwfa.kernels.words import to_symbol, to_word, word_text
from exactwfa.types import Symbol, Word, WordLike

KINDS = ("list", "hub", "chain")


@dataclass(frozen=True)
class Model:
    """A family of models, and the transforms that are applied to it.

    A hub model has one state for each prefix, one hub, and one state for each last symbol. The fit
    splits each word there, which is not the likeliest split if the data has the empty word.

    Parameters
    ----------
    kind : {"list", "hub", "chain"}
        One state for each word; a prefix and, independently, a last symbol; or a Markov chain on
        the symbols. Add transforms with `with_arc`, `discarding` and `merging`.

    Examples
    --------
    >>> print(Model("hub").with_arc("ab").discarding("x"))
    hub + arc for ab + discard x
    """

    kind: str
    outliers: tuple[Word, ...] = ()
    discarded: tuple[Symbol, ...] = ()
    merged: tuple[tuple[Symbol, Symbol], ...] = ()

    def __post_init__(self) -> None:
        require_choice(self.kind, KINDS, "kind of model")
        if not all(type(part) is tuple for part in (self.outliers, self.discarded, self.merged)):
            raise InputError("add transforms with with_arc, discarding and merging")
        if self.outliers and self.kind != "hub":
            raise InputError("only a hub model takes an extra arc")
        gone = [*self.discarded, *(x for x, _ in self.merged)]
        if len(set(gone)) < len(gone) or any(y in gone for _, y in self.merged):
            raise InputError("a symbol that is discarded or merged away can take no further part")

    def with_arc(self, word: WordLike) -> Model:
        """Add an arc by which one word skips the hub.

        The model is then fitted by EM in floating point, and judged exactly.

        Examples
        --------
        >>> Model("hub").with_arc(["some", "how"]).outliers
        (('some', 'how'),)
        """
        return replace(self, outliers=tuple(dict.fromkeys([*self.outliers, to_word(word)])))

    def discarding(self, symbol: Symbol) -> Model:
        """Take the words with this symbol out of the model, and spell them after an escape.

        After the escape, all symbols are equally likely.

        Examples
        --------
        >>> Model("list").discarding("x").discarded
        ('x',)
        """
        return replace(self, discarded=(*self.discarded, to_symbol(symbol)))

    def merging(self, symbol: Symbol, into: Symbol) -> Model:
        """Fit the model with two symbols as one, and split them again in proportion.

        The second symbol stands in for the first, and its probability is then shared between them
        in proportion to their counts.

        Examples
        --------
        >>> print(Model("chain").merging("y", "i"))
        chain + merge y into i
        """
        return replace(self, merged=(*self.merged, (to_symbol(symbol), to_symbol(into))))

    def __str__(self) -> str:
        parts = [f"arc for {word_text(word)}" for word in self.outliers]
        if self.discarded:
            parts.append(f"discard {' '.join(map(str, self.discarded))}")
        for target in dict.fromkeys(into for _, into in self.merged):
            symbols = " ".join(str(symbol) for symbol, into in self.merged if into == target)
            parts.append(f"merge {symbols} into {target}")
        return " + ".join([self.kind, *parts])
