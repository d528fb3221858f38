"""Reading what students type. An answer fits one of these forms from end to end, or is not read.

What is not read raises `InputError` with a sentence for the student.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from math import prod

from exactwfa.arithmetic.lists import items
from exactwfa.arithmetic.weights import Scalar, parse_rational, to_scalar
from exactwfa.automata.wfa import WFA
from exactwfa.classroom.phrases import counted
from exactwfa.errors import InputError
from exactwfa.kernels.words import to_word
from exactwfa.linalg.field import DEFAULT_FIELD
from exactwfa.types import Word

_LONGEST_ANSWER = 2_000
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six")
_NUMBER = r"[-+]?(?:\d+/\d+|\d*\.\d+|\d+)"
_IS = r"(?: is:? | ?[=:] ?| )"
_FUNCTION = r"(?:f|the function|the automaton)"
_RANK = rf"r|rank(?: of {_FUNCTION}| ?\([fh]\))?"

_THEY_ARE = r"(?:(?:they|f and g|the (?:two )?(?:automata|functions)) are |they're )?"
_EQUAL = r"(?:equivalent|equiv|equal|(?:the )?same)"
_ASSENT = rf"yes|true|(?:yes[,.:]? )?(?:{_THEY_ARE}{_EQUAL}|f ?==? ?g)"
_UNEQUAL = rf"{_THEY_ARE}(?:(?:not |non-?|in){_EQUAL}|different)|they aren't {_EQUAL}|f ?!= ?g"
_DENIAL = rf"(?:(?:no|false|{_UNEQUAL})(?:[,.:;]| -)? ?)*(?:(?:since|because|as|e\.g\.,?) )?"
_WITNESS_IS = (
    r"(?:(?:they |f and g )?differ )?(?:on|at|for) (?:the word |w ?= ?)?"
    rf"|(?:an? |the )?(?:counterexample|witness|word|answer|w){_IS}"
)
_EMPTY_WORD = (
    r"\\e|\\?(?:var)?epsilon|eps|\\?lambda|(?:the )?empty(?: word| string)?|[\u03b5\u03bb]"
)
_WORD = rf"(?P<word>{_EMPTY_WORD}|\[[ab](?:, ?[ab])*\]|[ab(][ab()^{{}}\d ]*?)"
_LEFT = f"(?P<left>{_NUMBER})"
_RIGHT = f"(?P<right>{_NUMBER})"
_WITNESSES = (
    rf"(?:{_WITNESS_IS})?(?P<quote>[\"']?){_WORD}(?P=quote)"
    rf"(?: is a (?:counterexample|witness)|: {_LEFT} (?:and|against|vs\.?|!=) {_RIGHT})?",
    rf"f\({_WORD}\) ?!= ?g\((?P=word)\)",
    rf"f\({_WORD}\) ?= ?{_LEFT}(?:[,;] ?|,? (?:and|but|!=) )g\((?P=word)\) ?= ?{_RIGHT}",
    rf"f\({_WORD}\) ?= ?{_LEFT} ?!= ?{_RIGHT} ?= ?g\((?P=word)\)",
)

_TRANSPOSED = r"(?:\^?(?:t|\{t\}|\\top|\{\\top\}|\u22a4)|')"
_PART = (
    rf"[\"']?\\?(?:(initial|init|start|alpha|beta|gamma|[\u03b1-\u03b3]){_TRANSPOSED}?"
    r"|(final|end|omega|psi|xi|[\u03be\u03c8\u03c9])"
    r"|(?:[a-z][\^_]?[({]?)?([ab])[)}]?)[\"']? ?[=:]"
)
_SPELLINGS = {
    r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}": r"\1/\2",
    r"\$": "",
    r"[\u2212\u2013]": "-",
    r"[\u2018\u2019]": "'",
    r"[\u201c\u201d]": '"',
    r"\u2260|=/=|\\neq?\b": "!=",
    r"[\u00b7\u00d7\u22c5]|\\cdot|\\times": "*",
    r"\s+": " ",
    r" ?[/\u2044] ?": "/",
    r"- (?=\d)": "-",
    r"^ |(?:\.|(?<!\d)!+)? ?$": "",
}


def automaton_form(n_outputs: int) -> str:
    """An example of how to type an automaton."""
    return f"initial = (1, 0); a = ((1, 1), (0, 1)); b = ((1, 0), (0, 1)); {final_form(n_outputs)}"


def final_form(n_outputs: int) -> str:
    rows = tuple(tuple(range(state, 2 * n_outputs, 2)) for state in range(2))
    return f"final = {typed_value(rows if n_outputs > 1 else (0, 1))}"


def _typed(text: str) -> str:
    """In lower case, with plain signs and single spaces, and without the full stop."""
    if len(text) > _LONGEST_ANSWER:
        raise InputError(f"it is longer than {_LONGEST_ANSWER:,} characters")
    text = re.sub("[\u00b2\u00b3\u00b9\u2070-\u2089]+", r"^\g<0>", text)  # 3² is not 32
    text = re.sub(r"(?<=\d)(?=[\u00bc-\u00be\u2150-\u215e])", " ", text)  # 1½ is not 11/2
    text = unicodedata.normalize("NFKC", text).casefold()
    for spelling, plain in _SPELLINGS.items():
        text = re.sub(spelling, plain, text)
    return text


def _numbers(text: str) -> list[Scalar]:
    """Numbers, with nothing but brackets and separators among them."""
    text = re.sub(rf"([\"'])({_NUMBER})\1", r" \2 ", text)
    parts = re.findall(r"[^ ,;&|\\()\[\]{}]+", re.sub(r"\band\b", " ", text))
    if not all(re.fullmatch(_NUMBER, part) for part in parts):
        raise InputError("it holds something that is not a whole number, a fraction or a decimal")
    return list(map(parse_rational, parts))


def _number(answer: object) -> Scalar:
    """One that was given in Python. No exercise has roots or complex numbers."""
    number = to_scalar(answer)
    DEFAULT_FIELD.narrowed_to([number]).require_real("this exercise")
    return number


def read_number(answer: object, word: str | None = None, *, is_joint: bool = False) -> Scalar:
    """The value of f on the word, or without a word its rank. A calculation must add up."""
    if not isinstance(answer, str):
        return _number(answer)
    text = _typed(answer)
    for n, name in enumerate(_NUMBER_WORDS):
        text = re.sub(rf"\b{name}\b", str(n), text)
    subject = _RANK if word is None else rf"value|(?:value of )?f ?\((?:{word}|w)\)"
    if is_joint:
        subject += "|(?:their )?joint rank(?: of the tasks)?"
    opening = rf"(?:so,? )?(?:the |its )?(?:answer|result|it|{subject}){_IS}|= ?"
    ending = ""
    if word is None:
        opening += rf"|(?:it|{_FUNCTION}) has rank "
        ending = "(?: states?)?"
    last = rf"(?P<bracket>\()?(?P<last>{_NUMBER})(?(bracket)\))"
    form = rf"(?:{opening})?(?P<steps>(?:[-+*/.()\d =]*=)?) ?{last}{ending}"
    found = re.fullmatch(form, text)
    if not found:
        raise InputError("give one number")
    number = parse_rational(found["last"])
    if any(_calculated(step) != number for step in found["steps"].split("=")[:-1]):
        raise InputError(f"the calculation does not come to {found['last']}")
    return number


def _calculated(text: str) -> Scalar:
    """A sum of products of numbers, each of which may stand in brackets."""
    factor = rf" ?(?:{_NUMBER}|\({_NUMBER}\)) ?"
    terms = re.split(r"(?<=[\d)]) ?(?=[-+])", text)
    total = to_scalar(0)
    for term in terms:
        found = re.fullmatch(rf" ?([-+]?+)({factor}(?:\*{factor})*+)", term)
        if not found:
            raise InputError("give one number")
        factors = map(parse_rational, re.findall(_NUMBER, found[2]))
        total += prod(factors, start=to_scalar(-1 if found[1] == "-" else 1))
    return total


def read_outputs(answer: object, word: str, n_outputs: int) -> list[Scalar]:
    """The value of f on the word, as one number for each output."""
    if isinstance(answer, str):
        subject = rf"answer|result|it|values?|outputs?|(?:value of )?f ?\((?:{word}|w)\)"
        text = re.sub(
            rf"^(?:(?:so,? )?(?:the )?(?:{subject})(?: are |{_IS})|= ?)", "", _typed(answer)
        )
        numbers = _numbers(text)
    else:
        numbers = list(map(_number, items(answer)))
    if len(numbers) != n_outputs:
        raise InputError(_wrong_count(len(numbers), n_outputs, "output"))
    return numbers


def read_numbers(answer: object, names: Sequence[str]) -> list[Scalar]:
    """One for each name: in order, or each after its name, as in "q(ab) = 1/4"."""
    if isinstance(answer, str):
        text = re.sub(rf"^(?:the )?(?:answer|q){_IS}(?!\([ab])", "", _typed(answer))
        before, *labelled = re.split(r"(?:q ?\( ?)?\b([ab]+) ?\)? ?[=:]", text)
        numbers = _numbers(before)
        if labelled:
            parts = dict(zip(labelled[::2], map(_numbers, labelled[1::2]), strict=True))
            is_one_each = all(len(part) == 1 for part in parts.values())
            if numbers or sorted(labelled[::2]) != sorted(names) or not is_one_each:
                raise InputError(f"give one number for each of {', '.join(names)}")
            numbers = [parts[name][0] for name in names]
    else:
        numbers = list(map(_number, items(answer)))
    if len(numbers) != len(names):
        raise InputError(_wrong_count(len(numbers), len(names), "word"))
    return numbers


def _wrong_count(given: int, needed: int, noun: str) -> str:
    return f"it has {counted(given, 'number')}, but {needed} are needed, one for each {noun}"


def as_typed(number: Scalar, answer: object) -> str:
    """A number that was read from the answer, in the form that it has there: 0.25 or 2/8."""
    literals = re.findall(_NUMBER, _typed(answer)) if isinstance(answer, str) else []
    return next((x for x in reversed(literals) if parse_rational(x) == number), str(number))


def read_witness(answer: object) -> tuple[Word | None, list[Scalar]]:
    """A word on which f and g are said to differ, and their values if the answer states them.

    The word is None if they are called equivalent.
    """
    if not isinstance(answer, str):
        return to_word(answer), []
    text = _typed(answer)
    if re.fullmatch(_ASSENT, text):
        return None, []
    for form in _WITNESSES:
        found = re.fullmatch(_DENIAL + form, text)
        if found:
            values = [found.groupdict().get(side) for side in ("left", "right")]
            return _spelled_out(found["word"]), [parse_rational(x) for x in values if x]
    raise InputError("write 'equivalent', or one word of a's and b's on which they differ")


def _spelled_out(word: str) -> Word:
    if re.fullmatch(_EMPTY_WORD, word):
        return ()
    word = re.sub(r"(?<![ab)])\b([ab]),? (?=[ab]\b)", r"\1", word.strip("[] ")).replace(",", "")
    for base in (r"([ab])", r"\(([ab]+)\)"):
        word = re.sub(base + r"\^\{?(\d\d?)\}? ?", lambda power: power[1] * int(power[2]), word)
    found = re.fullmatch(r"([ab]*)|\(([ab]+)\)", word)
    if not found or len(word) > _LONGEST_ANSWER:
        raise InputError(f"write one word of at most {_LONGEST_ANSWER:,} a's and b's")
    return tuple(found[2] or found[1])


def read_automaton(answer: object, n_outputs: int = 1) -> WFA:
    """The initial weights, the matrices of a and b row by row, and the final weights."""
    if isinstance(answer, WFA):
        return answer
    advice = f"write the automaton as in {automaton_form(n_outputs)}"
    if not isinstance(answer, str):
        raise InputError(advice)
    text = _typed(answer)
    names = [_name_of_part(x) for x in re.finditer(_PART, text)]
    before, *texts = re.split(_PART, text)[::4]  # the pattern has three groups
    if before.strip("{([ ") or sorted(names) != ["a", "b", "final", "initial"]:
        raise InputError(advice)
    parts = dict(zip(names, texts, strict=True))
    initial = _vector(parts["initial"])
    n = len(initial)
    final = _vector(parts["final"]) if n_outputs == 1 else _final_rows(parts["final"], n_outputs)
    if not 0 < n == len(final):
        each = "one final weight" if n_outputs == 1 else "one row of final weights"
        raise InputError(f"give one initial weight and {each} for each state")
    return WFA(initial, {x: _matrix(parts[x], n) for x in "ab"}, final)


def _vector(text: str) -> list[Scalar]:
    """Transposing changes no vector. After a matrix it is not read."""
    return _numbers(re.sub(rf"(?<=[)\]]){_TRANSPOSED}", "", text))


def _rows(text: str) -> list[list[Scalar]]:
    return [_numbers(row) for row in re.split(r"[;|\\]|(?<=\d)[)\]}]", text)]


def _final_rows(text: str, n_outputs: int) -> list[list[Scalar]]:
    """The rows must be marked off, since a list of numbers could also go output by output."""
    rows = list(filter(None, _rows(text)))
    if any(len(row) != n_outputs for row in rows):
        raise InputError(f"give each state a row of {n_outputs} final weights, in brackets")
    return rows


def _matrix(text: str, n: int) -> list[list[Scalar]]:
    """Rows that are marked off must be whole."""
    rows = _rows(text)
    entries = [x for row in rows for x in row]
    if len(entries) != n * n or any(len(row) % n for row in rows):
        raise InputError(f"{n} initial weights need {n} rows of {n} weights in each matrix")
    return [entries[i * n : (i + 1) * n] for i in range(n)]


def typed_value(x: object) -> str:
    """A number, or nested tuples of numbers."""
    return f"({', '.join(map(typed_value, x))})" if isinstance(x, tuple) else str(x)


def typed_automaton(f: WFA) -> str:
    """The text that `read_automaton` reads."""
    parts = {"initial": f.initial, **f.transitions, "final": f.final}
    return "; ".join(f"{name} = {typed_value(part)}" for name, part in parts.items())


def _name_of_part(match: re.Match[str]) -> str:
    initial, final, letter = match.groups()
    if initial:
        return "initial"
    return "final" if final else letter
