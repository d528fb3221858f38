"""Reading what students type. What cannot be read raises `InputError` with a sentence for them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from exactwfa.arithmetic.weights import Scalar, parse_rational, to_scalar
from exactwfa.automata.wfa import WFA
from exactwfa.errors import InputError
from exactwfa.kernels.construct import items
from exactwfa.kernels.words import to_word
from exactwfa.types import Word

_LONGEST_ANSWER = 2_000
_NUMBER = r"[-+]?(?:\d+\s*/\s*\d+|\d*\.\d+|\d+)"
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six")
_FILLER = (
    r"\b(?:the|an|it|its|they|are|is|has|so|and|of|on|for|with|at|answer|value|rank|states?|"
    r"functions?|automat(?:on|a)|word|counterexample|witness|example|e\.g|[fgrw])\b"
)
_DENIAL = (
    r"\b(?:not?|aren.t|false)\b(?:[- ]+(?:equivalent|equal))?|\b(?:in|non-?)equivalent"
    r"|[!~\u00ac]\s*(?:equivalent|equal)|differ\w*|\u2260|!=|=/="
)
_INITIAL = "initial|init|start|alpha|beta|gamma|[\u03b1-\u03b3]"
_FINAL = "final|end|omega|psi|xi|[\u03be\u03c8\u03c9]"
AUTOMATON_FORM = "initial = (1, 0); a = ((1, 1), (0, 1)); b = ((1, 0), (0, 1)); final = (0, 1)"


def _typed(text: str) -> str:
    """In lower case, with plain signs, and without the full stop."""
    if len(text) > _LONGEST_ANSWER:
        raise InputError(f"it is longer than {_LONGEST_ANSWER:,} characters")
    text = re.sub("[\u00b2\u00b3\u2074-\u2079]+", r"^\g<0>", text)  # raised digits
    text = re.sub(r"(?<=\d)(?=[\u00bc-\u00be\u2150-\u215e])", " ", text)  # 1½ is not 11/2
    text = unicodedata.normalize("NFKC", text).casefold().replace("\N{FRACTION SLASH}", "/")
    text = re.sub(r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}", r"\1/\2", text)
    text = re.sub(r"[\u2212\u2013]", "-", text.replace("$", "")).strip().rstrip(".!")
    return re.sub(r"- +(?=\d)", "-", text)


def _numbers(text: str) -> list[Scalar]:
    """Numbers, with nothing but brackets and separators among them."""
    if re.search(r"[^\s,;&|\\()\[\]{}\"']", re.sub(_NUMBER, " ", text)):
        raise InputError("it holds something that is not a whole number, a fraction or a decimal")
    return list(map(parse_rational, re.findall(_NUMBER, text)))


def read_number(answer: object) -> Scalar:
    """Of a calculation such as "f(ab) = 2 + 3 = 5", the last part counts."""
    if not isinstance(answer, str):
        return to_scalar(answer)
    text = re.sub(r"f\([ab]*\)", "", _typed(answer))
    if re.search(r"\bor\b|=/=|\d\s*[,;]\s*(?:rank|r)\s*=", text):
        raise InputError("give one number")
    text = re.sub(_FILLER, " ", re.split("(?<![<>!])=|:", text)[-1])
    for n, name in enumerate(_NUMBER_WORDS):
        text = re.sub(rf"\b{name}\b", str(n), text)
    if len(numbers := _numbers(text)) != 1:
        raise InputError("give one number")
    return numbers[0]


def read_numbers(answer: object, names: Sequence[str]) -> list[Scalar]:
    """One for each name: in order, or each after its name, as in "q(ab) = 1/4"."""
    if isinstance(answer, str):
        before, *labelled = re.split(r"(?:q\s*\(\s*)?([ab]+)\s*\)?\s*[=:]", _typed(answer))
        parts = dict(zip(labelled[::2], labelled[1::2], strict=True))
        if labelled and (sorted(labelled[::2]) != sorted(names) or re.search(r"\d", before)):
            raise InputError(f"give one number for each of {', '.join(names)}")
        text = " ".join(parts[name] for name in names) if labelled else before.rpartition("=")[2]
        numbers = _numbers(re.sub(_FILLER, " ", text))
    else:
        numbers = list(map(to_scalar, items(answer)))
    if len(numbers) != len(names):
        raise InputError(f"give {len(names)} numbers, such as 1/4, and not {len(numbers)}")
    return numbers


def read_witness(answer: object) -> Word | None:
    """A word on which two automata are said to differ, or None if they are called equivalent."""
    if not isinstance(answer, str):
        return to_word(answer)
    text = re.sub(r"\ba (?=word|counterexample|witness)", "", _typed(answer))
    for base in (r"([ab])", r"\(([ab]+)\)"):
        text = re.sub(base + r"\^\{?(\d\d?)\}?", lambda power: power[1] * int(power[2]), text)
    is_unclear = re.search(r"\^|\b[ab] (?:and|or) [ab]\b|\b(?:same|equal) (?:rank|states)", text)
    text, denials = re.subn(_DENIAL, " ", text)
    text = re.sub(r"\\e\b|\\?(?:var)?epsilon|\beps\b|\\?lambda|empty|[\u03b5\u03bb]", " E ", text)
    text, assents = re.subn(r"\b(?:yes|true|equivalent|equiv|equal|same)\b|f\s*==?\s*g", " ", text)
    tokens = re.findall(r"[^\W\d_]+", re.sub(_FILLER, " ", text))
    if all(token in ("a", "b") for token in tokens):  # a word spelled with spaces or commas
        tokens = ["".join(tokens)] if tokens else []
    if assents and not (denials or tokens or is_unclear):
        return None
    if assents or is_unclear or len(set(tokens)) != 1 or not re.fullmatch("[ab]+|E", tokens[0]):
        raise InputError("write 'equivalent', or one word of a's and b's on which they differ")
    return () if tokens[0] == "E" else tuple(tokens[0])


def read_automaton(answer: object) -> WFA:
    """The initial weights, the matrices of a and b row by row, and the final weights."""
    if isinstance(answer, WFA):
        return answer
    advice = f"write the automaton as in {AUTOMATON_FORM}"
    if not isinstance(answer, str):
        raise InputError(advice)
    text = re.sub(r"\^\{?(?:t|\\top)\b\}?|\u22a4", "", _typed(answer))
    label = rf"\\?(?:({_INITIAL})t?|({_FINAL})|(?:[a-z][\^_]?[({{]?)?([ab])[)}}]?)[\"']?\s*[=:]"
    found = list(re.finditer(label, text))
    names = ["initial" if x[1] else "final" if x[2] else x[3] for x in found]
    order = ["initial", "a", "b", "final"]
    if sorted(names) != sorted(order):
        raise InputError(advice)
    texts = dict(zip(names, re.split(label, text)[4::4], strict=True))  # the label has three groups
    initial, a, b, final = (_numbers(texts[name]) for name in order)
    n = len(initial)
    if (len(a), len(b), len(final)) != (n * n, n * n, n):
        raise InputError(f"{n} initial weights need {n * n} in each matrix, and {n} final weights")
    rows = {x: [m[i * n : (i + 1) * n] for i in range(n)] for x, m in (("a", a), ("b", b))}
    return WFA(initial, rows, final)


def typed_automaton(f: WFA) -> str:
    """The text that `read_automaton` reads."""

    def typed(x: object) -> str:
        return f"({', '.join(map(typed, x))})" if isinstance(x, tuple) else str(x)

    parts = {"initial": f.initial, **f.transitions, "final": f.final}
    return "; ".join(f"{name} = {typed(part)}" for name, part in parts.items())
