"""Weighted rational expressions in Vcsn's syntax, such as `<2>(<3>a+<5>b)*`."""

from __future__ import annotations

import operator
import re
import unicodedata
from collections.abc import Iterable, Sequence

from exactwfa.arithmetic.halving import by_halves
from exactwfa.arithmetic.lists import items
from exactwfa.arithmetic.look_alikes import disguise
from exactwfa.arithmetic.scanner import Scanner
from exactwfa.arithmetic.weight_syntax import parse_weight
from exactwfa.arithmetic.weights import Scalar
from exactwfa.errors import InputError
from exactwfa.kernels.algebra import concatenation, linear, pairings
from exactwfa.kernels.analysis.parameters import parameters as used_parameters
from exactwfa.kernels.analysis.parameters import substitute
from exactwfa.kernels.construct import from_entries
from exactwfa.kernels.reduction.trim import trim
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import Symbol, letter_range, to_alphabet, to_symbol
from exactwfa.limits import Allowance
from exactwfa.linalg.field import DEFAULT_FIELD, Field
from exactwfa.linalg.matrix import Entry
from exactwfa.types import AlphabetLike

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED = _SUPERSCRIPTS + "ᵗᶜ"  # Vcsn prints its postfix operators so
_STARS = "*\N{ASTERISK OPERATOR}"  # the second is how TeX prints the first
_LETTER = re.compile(
    rf"""'((?:[^'\\]|\\.)+)'|\\([^\w])|([^\s()\[\]{{}}<>+{_STARS}?&:.,|%^!'"\\/=;ε∅⟨⟩·{_RAISED}-])"""
)
# Letters with no postfix.
_WORD = re.compile(rf"(?:(?:{_LETTER.pattern})\s*+(?![{_STARS}?{{<⟨.{_RAISED}]))++")
_BARE_DECIMAL = re.compile(rf"(?=\d\.\d++\s*+[{_STARS}]?\s*+[^\d\s.+{_STARS})])")
_WEIGHT = re.compile(r"<[^<>]*>|⟨[^⟨⟩]*⟩")
_WEIGHT_START = re.compile("(?=[<⟨])")
_COMPLEMENT = re.compile(r"(?=\{c\}|ᶜ)")
_REPEAT = re.compile(
    rf"[{_STARS}]|\{{[{_STARS}]\}}|"
    r"\?|\{\+\}|\{\?\}|\{ *(\d{1,9}) *\}|\{ *(\d{0,9}) *, *(\d{0,9}) *\}"
    rf"|([{_SUPERSCRIPTS}]{{1,9}})(?![{_SUPERSCRIPTS}])",
    re.ASCII,
)
_NAMED_REPEATS = dict.fromkeys(_STARS, "0,") | {"+": "1,", "?": "0,1"}
_FACTOR_START = re.compile(r"(?=[(\[<⟨ε∅]|\\[ez])|" + f"(?={_LETTER.pattern})")


def from_expression(
    text: str,
    alphabet: AlphabetLike = (),
    parameters: Iterable[object] = (),
    field: Field = DEFAULT_FIELD,
) -> Representation:
    named = {str(name): name for name in items(parameters)}
    parser = _Parser(text, to_alphabet(alphabet), list(named), field)
    f = parser.sum()
    parser.scanner.expect_end()
    symbols = {name: named[name] for name in used_parameters(f) if type(named[name]) is not str}
    if symbols:
        f = substitute(f, symbols)  # the user's own symbols, with their assumptions
    return linear.with_symbols(f, parser.alphabet)


class _Parser:
    """Recursive descent. From loosest to tightest: `+`, then `&` and `:`, products, postfixes."""

    def __init__(
        self, text: str, alphabet: Sequence[Symbol], parameters: Sequence[str], field: Field
    ) -> None:
        self.scanner = Scanner(text)
        self.alphabet = alphabet
        self._parameters = parameters
        self._field = field
        self._empty_word = _path([], field)
        self._allowance = Allowance(text, "weights to build for this expression")

    def _paid(self, f: Representation) -> Representation:
        self._allowance.spend(_bulk(f))
        return f

    def sum(self) -> Representation:
        terms = [self._conjunction()]
        while self.scanner.take("+"):
            terms.append(self._conjunction())
        return trim(self._paid(linear.add(terms))) if len(terms) > 1 else terms[0]

    def _conjunction(self) -> Representation:
        f = self._product()
        while True:
            if self.scanner.take("&"):
                pairing = pairings.hadamard
            elif self.scanner.take(":"):
                pairing = pairings.shuffle
            else:
                return f
            g = self._product()
            self._allowance.spend(_bulk(f) * _bulk(g) // 4)
            f = trim(pairing(f, g))

    def _product(self) -> Representation:
        factors = [self._factor()]
        while self.scanner.take(".") or self.scanner.match(_FACTOR_START):
            factors.append(self._factor())
        return by_halves(self._concat, factors)

    def _concat(self, f: Representation, g: Representation) -> Representation:
        self._allowance.spend(_STEP)
        return trim(self._paid(concatenation.concat(f, g)))

    def _factor(self) -> Representation:
        """As in Vcsn, `<2>a*` is `<2>(a*)` and `a<2>*` is `(a<2>)*`."""
        weight = self._weights()
        f = self._atom()
        while True:
            place = self.scanner.place()
            repeat = self.scanner.match(_REPEAT)
            if repeat:
                with self.scanner.blaming(place):
                    f = self._repeated(f, repeat)
            elif self.scanner.take("{T}") or self.scanner.take("ᵗ"):
                f = self._paid(linear.reverse(f))
            elif self.scanner.match(_COMPLEMENT):
                raise self.scanner.error("the complement of a weighted expression is not supported")
            elif self.scanner.match(_WEIGHT_START):
                f = self._paid(linear.scale(self._weights(), f))
            else:
                return f if weight == self._field.one else linear.scale(weight, f)

    def _weights(self) -> Scalar:
        weights = [self._field.one]
        while self.scanner.match(_WEIGHT_START):
            place = self.scanner.place()
            bracketed = self.scanner.match(_WEIGHT)
            if not bracketed:
                raise self.scanner.error("this weight lacks its closing '>'")
            with self.scanner.blaming(place + 1):
                inner_text = bracketed[0][1:-1]
                weight = parse_weight(inner_text, self._parameters, self._allowance)
                weights.append(self._field.from_scalar(weight))
        return by_halves(operator.mul, weights)

    def _atom(self) -> Representation:
        scanner = self.scanner
        if scanner.take("("):
            with scanner.nested():
                f = self.sum()
            scanner.expect(")")
            return f
        if scanner.take("\\e") or scanner.take("ε"):
            return self._empty_word
        if scanner.take("\\z") or scanner.take("∅"):
            return from_entries(0, [], {}, [], field=self._field)
        if scanner.match(_BARE_DECIMAL):
            raise scanner.error("a weight goes in angle brackets, as in <0.5>a")
        word = scanner.match(_WORD)
        if word:
            spelled = _LETTER.finditer(word.string, word.start(), word.end())
            return _path([[self._symbol(letter)] for letter in spelled], self._field)
        if scanner.take("["):
            letters = self._letter_class()
            self._allowance.spend(_STEP * len(letters))
            return _path([letters], self._field)
        return _path([[self._letter()]], self._field)

    def _letter(self) -> Symbol:
        """One character, an escaped one, or a longer symbol in single quotes."""
        letter = self.scanner.match(_LETTER)
        if not letter:
            raise self.scanner.error("expected a letter, \\e, \\z or '('")
        return self._symbol(letter)

    def _symbol(self, letter: re.Match[str]) -> Symbol:
        quoted, escaped, plain = letter.groups()
        cause = plain and disguise(plain)
        if cause:
            with self.scanner.blaming(letter.start()):
                raise InputError(f"{cause}: retype it, or put it in single quotes to mean a letter")
        return to_symbol(re.sub(r"\\(.)", r"\1", quoted) if quoted else escaped or plain)

    def _letter_class(self) -> list[Symbol]:
        """The rest of `[abx-z]` or `[^a]`, after the opening bracket."""
        scanner = self.scanner
        letters = []
        is_negated = scanner.take("^")
        if is_negated and not self.alphabet:
            raise scanner.error("a negated class needs the alphabet to be given")
        while not scanner.take("]"):
            letters.append(self._letter())
            if scanner.take("-"):
                last = self._letter()
                with scanner.blaming(scanner.place()):
                    letters += letter_range(str(letters[-1]), str(last))
        listed = dict.fromkeys(letters)
        return [a for a in self.alphabet if a not in listed] if is_negated else list(listed)

    def _repeated(self, f: Representation, repeat: re.Match[str]) -> Representation:
        counts = unicodedata.normalize("NFKC", repeat[0]).strip("{}").replace(" ", "")
        low, comma, high = _NAMED_REPEATS.get(counts, counts).partition(",")
        least = int(low or 0)
        most = None if comma and not high else int(high or least)
        if most is not None and most < least:
            raise InputError(f"the range {repeat[0]} is empty")
        self._allowance.spend((f.n_states + 1) * (most or least))
        if most is None:
            rest = self._paid(concatenation.star(f))
        else:
            rest = self._powers_below(f, most - least + 1)
        return self._concat(self._power(f, least), rest) if least else trim(rest)

    def _power(self, f: Representation, count: int) -> Representation:
        if count == 1:
            return f
        half = self._power(f, count // 2)
        square = self._concat(half, half)
        return self._concat(square, f) if count % 2 else square

    def _powers_below(self, f: Representation, count: int) -> Representation:
        """1 + f + ... + f^(count - 1), by doubling."""
        if count == 1:
            return linear.with_symbols(self._empty_word, f.alphabet).with_conditions(f.conditions)
        if count % 2:
            return linear.add([self._empty_word, self._concat(f, self._powers_below(f, count - 1))])
        upper_half = linear.add([self._empty_word, self._power(f, count // 2)])
        return self._concat(upper_half, self._powers_below(f, count // 2))


_STEP = 10  # what a matrix costs besides its entries
_SHORT_WEIGHT = 64  # bits


def _bulk(f: Representation) -> int:
    """Its size, in short weights."""
    size = f.field.size
    lengths = [size(x) // _SHORT_WEIGHT for x in f.weights()]
    return f.n_states + _STEP * len(f.transitions) + len(lengths) + sum(lengths)


def _path(steps: Sequence[Sequence[Symbol]], field: Field) -> Representation:
    """One letter from each list in turn."""
    arcs: dict[Symbol, list[Entry]] = {}
    for i, letters in enumerate(steps):
        for a in letters:
            arcs.setdefault(a, []).append((i, i + 1, field.one))
    last = len(steps)
    return from_entries(last + 1, [(0, field.one)], arcs, [(last, 0, field.one)], field=field)
