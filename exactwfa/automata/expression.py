"""Weighted rational expressions in Vcsn's syntax, such as `<2>(<3>a+<5>b)*`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from exactwfa.automata import linear, products
from exactwfa.automata.construct import from_entries, items, prefix_tree
from exactwfa.automata.parameters import parameters as used_parameters
from exactwfa.automata.parameters import substitute
from exactwfa.automata.representation import Representation
from exactwfa.automata.trim import trim
from exactwfa.automata.words import Symbol, to_alphabet, to_symbol
from exactwfa.errors import InputError
from exactwfa.limits import MAX_POWER_STATES, require_at_most
from exactwfa.linalg.scanner import Scanner
from exactwfa.linalg.weight_syntax import parse_weight
from exactwfa.linalg.weights import ONE

_LETTER = re.compile(r"""'((?:[^'\\]|\\.)+)'|\\([^\w])|([^\s()\[\]{}<>+*?&:.,|%^!'"\\/=;ε∅⟨⟩·-])""")
_BARE_DECIMAL = re.compile(r"(?=\d\.\d+[^\d\s.+*)])")
_WEIGHT = re.compile(r"<([^<>]*)>")
_REPEAT = re.compile(
    r"\*|\?|\{\*\}|\{\+\}|\{\?\}|\{ *(\d{1,9}) *\}|\{ *(\d{0,9}) *, *(\d{0,9}) *\}", re.ASCII
)
_NAMED_REPEATS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_FACTOR_START = re.compile(r"(?=[(\[<]|\\[ez])|" + f"(?={_LETTER.pattern})")


def from_expression(
    text: str, alphabet: Any = (), parameters: Iterable[Any] = ()
) -> Representation:
    named = {str(name): name for name in (items(parameters) if parameters else ())}
    parser = _Parser(text, to_alphabet(alphabet), list(named))
    f = parser.sum()
    parser.scanner.expect_end()
    if symbols := {
        name: named[name] for name in used_parameters(f) if type(named[name]) is not str
    }:
        f = substitute(f, symbols)  # the user's own symbols, with their assumptions
    return linear.with_symbols(f, parser.alphabet)


class _Parser:
    """Recursive descent. From loosest to tightest: `+`, then `&` and `:`, products, postfixes."""

    def __init__(self, text: str, alphabet: Sequence[Symbol], parameters: Sequence[str]) -> None:
        self.scanner, self.alphabet, self._parameters = Scanner(text), alphabet, parameters

    def sum(self) -> Representation:
        terms = [self._conjunction()]
        while self.scanner.take("+"):
            terms.append(self._conjunction())
        return trim(linear.add(terms)) if len(terms) > 1 else terms[0]

    def _conjunction(self) -> Representation:
        f = self._product()
        while True:
            if self.scanner.take("&"):
                f = trim(products.hadamard(f, self._product()))
            elif self.scanner.take(":"):
                f = trim(products.shuffle(f, self._product()))
            else:
                return f

    def _product(self) -> Representation:
        factors = [self._factor()]
        while self.scanner.take(".") or self.scanner.match(_FACTOR_START):
            factors.append(self._factor())
        return _concat_all(factors)

    def _factor(self) -> Representation:
        """As in Vcsn, `<2>a*` is `<2>(a*)` and `a<2>*` is `(a<2>)*`."""
        weight = self._weights()
        f = self._atom()
        while True:
            place = self.scanner.place()
            if repeat := self.scanner.match(_REPEAT):
                with self.scanner.blaming(place):
                    f = self._repeated(f, repeat)
            elif self.scanner.take("{T}"):
                f = linear.reverse(f)
            elif self.scanner.sees("<"):
                f = linear.scale(self._weights(), f)
            else:
                return f if weight == 1 else linear.scale(weight, f)

    def _weights(self) -> Any:
        product = ONE
        while self.scanner.sees("<"):
            place = self.scanner.place()
            if not (weight := self.scanner.match(_WEIGHT)):
                raise self.scanner.error("this weight lacks its closing '>'")
            with self.scanner.blaming(place + 1):
                product *= parse_weight(weight[1], self._parameters)
        return product

    def _atom(self) -> Representation:
        scanner = self.scanner
        if scanner.take("("):
            with scanner.nested():
                f = self.sum()
            scanner.expect(")")
            return f
        if scanner.take("\\e"):
            return _EMPTY_WORD
        if scanner.take("\\z"):
            return from_entries(0, [], {}, [])
        if scanner.match(_BARE_DECIMAL):
            raise scanner.error("a weight goes in angle brackets, as in <0.5>a")
        letters = (
            letter_class(scanner, self._known) if scanner.take("[") else [read_letter(scanner)]
        )
        return from_entries(2, [(0, ONE)], {a: [(0, 1, ONE)] for a in letters}, [(1, 0, ONE)])

    def _known(self) -> Sequence[Symbol]:
        if not self.alphabet:
            raise self.scanner.error("a negated class needs the alphabet to be given")
        return self.alphabet

    def _repeated(self, f: Representation, repeat: re.Match[str]) -> Representation:
        exactly, low, high = repeat.groups()
        most: int | None
        if exactly:
            least, most = int(exactly), int(exactly)
        elif low is not None:
            least, most = int(low or 0), int(high) if high else None
        else:
            least, most = _NAMED_REPEATS[repeat[0].strip("{}")]
        if most is not None and most < least:
            raise InputError(f"the range {repeat[0]} is empty")
        require_at_most(MAX_POWER_STATES, (f.n_states + 1) * (most or least), "states in a power")
        rest = products.star(f) if most is None else _powers_below(f, most - least + 1)
        return trim(_concat_all([*[f] * least, rest]))


_EMPTY_WORD = prefix_tree({(): 1})


def _concat_all(factors: Sequence[Representation]) -> Representation:
    """By halves: from left to right, a long product would be copied once for each factor."""
    if len(factors) == 1:
        return factors[0]
    half = len(factors) // 2
    return trim(products.concat(_concat_all(factors[:half]), _concat_all(factors[half:])))


def _powers_below(f: Representation, count: int) -> Representation:
    """1 + f + ... + f^(count - 1), by doubling."""
    if count == 1:
        return linear.with_symbols(_EMPTY_WORD, f.alphabet)
    if count % 2:
        return linear.add([_EMPTY_WORD, _concat_all([f, _powers_below(f, count - 1)])])
    upper_half = linear.add([_EMPTY_WORD, _concat_all([f] * (count // 2))])
    return _concat_all([upper_half, _powers_below(f, count // 2)])


def read_letter(scanner: Scanner) -> Symbol:
    """One character, an escaped one, or a longer symbol in single quotes."""
    if not (letter := scanner.match(_LETTER)):
        raise scanner.error("expected a letter, \\e, \\z or '('")
    quoted, escaped, plain = letter.groups()
    return to_symbol(re.sub(r"\\(.)", r"\1", quoted) if quoted else escaped or plain)


def letter_class(scanner: Scanner, alphabet: Callable[[], Sequence[Symbol]]) -> list[Symbol]:
    """The rest of `[abx-z]` or `[^a]`, after the opening bracket."""
    is_negated = scanner.take("^")
    letters: list[Symbol] = []
    while not scanner.take("]"):
        letters.append(read_letter(scanner))
        if scanner.take("-"):
            first, last = str(letters[-1]), str(read_letter(scanner))
            if len(first) > 1 or len(last) > 1 or not 0 <= ord(last) - ord(first) <= 30_000:
                raise scanner.error(f"{first}-{last} is not a range of characters")
            letters += [to_symbol(chr(code)) for code in range(ord(first), ord(last) + 1)]
    return (
        [a for a in alphabet() if a not in letters] if is_negated else list(dict.fromkeys(letters))
    )
