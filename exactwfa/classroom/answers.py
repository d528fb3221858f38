"""Reading what students type. An answer fits one of these forms from end to end, or is not read.

What is not read raises `InputError` with a sentence for the student.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import prod

from exactwfa.arithmetic.lists import items
from exactwfa.arithmetic.weights import Scalar, parse_rational, to_scalar
from exactwfa.automata.wfa import WFA
from exactwfa.classroom.answer_text import IS, LONGEST_ANSWER, typed, without_lead_in
from exactwfa.classroom.phrases import counted
from exactwfa.errors import InputError
from exactwfa.kernels.words import to_word, word_text
from exactwfa.linalg.field import DEFAULT_FIELD
from exactwfa.types import Word

_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six")
_NUMBER = r"[-+]?(?:\d+/\d+|\d*\.\d+|\d+)"
_FUNCTION = r"(?:f|the function|the automaton)"

# The names of what each kind of problem asks for. Of two that start alike, the longer is first.
_HANKEL = r"(?:f|h(?:_f)?|the hankel matrix)"
_RANK = (
    rf"(?:it|{_FUNCTION}) (?:has(?: rank)?|needs)"
    rf"|(?:(?:minimal )?rank|rk|r)(?: of {_FUNCTION}|(?: of |[ _]){_HANKEL}| ?\({_HANKEL}\))?"
    r"|(?:least |min |minimal |minimum )?(?:number of )?states|n|dim(?:ension)?"
)
_JOINT_RANK = rf"joint rank(?: of the tasks)?|{_RANK}"
_F_OF_WORD = r"f(?: ?\([wx]\))?"
_PRODUCT = r"(?:\u03b1|\\?alpha)\^?(?:t|\\top|\u22a4) ?a\^\{?w\}? ?(?:\u03c9|\\?omega)"
_DISTRIBUTION = r"q(?: ?\(w\))?(?! ?\([ab])|(?:quantized )?(?:distribution|probabilities|values)"
_AUTOMATON = (
    r"(?:(?:minimal|minimized|reduced) )?(?:automaton|wfa|realization)(?: for f)?(?: has)?"
    r"|minimized|[fm]"
)

_THEY = r"(?:they|f and g|(?:the |both )?(?:two )?(?:automata|functions))"
_THEY_ARE = rf"(?:{_THEY} are |they're )?"
_EQUAL = r"(?:equivalent|equiv|equal|(?:the )?same)(?: functions?| automata)?"
_AGREEMENT = rf"(?:yes(?:[,.:]? they are)?|true|{_THEY_ARE}{_EQUAL}|f ?==? ?g)"
_ASSENT = rf"{_AGREEMENT}(?:(?:[,.:;]| -)? {_AGREEMENT}| \({_AGREEMENT}\))?"
_UNEQUAL = rf"{_THEY_ARE}(?:(?:not |non-?|in){_EQUAL}|different)|they aren't {_EQUAL}|f ?!= ?g"
_DENIAL = rf"(?:(?:no|false|{_UNEQUAL})(?:[,.:;]| -)? ?)*"
_SINCE = r"(?:(?:since|because|as|(?:e\.g\.|for example)[,:]?) )?"
_LATE_DENIAL = rf"(?:[,.;] (?:so )?(?:{_UNEQUAL})| \((?:{_UNEQUAL})\))?"
_WITNESS_IS = (
    rf"(?:(?:{_THEY} )?differs? )?(?:on|at|for) (?:the word |w ?= ?)?"
    rf"|(?:an? |the )?(?:(?:counterexample|witness|example)(?: word)?|word|answer|w){IS}(?:w ?= ?)?"
)
_EMPTY_WORD = (
    r"\\e|\\?(?:var)?epsilon|eps|\\?lambda|(?:the )?empty(?: word| string)?|[\u03b5\u03bb]"
)
_LISTED_WORD = r"\[[ab](?:, ?[ab])*\]"
_WORD = rf"(?P<word>{_EMPTY_WORD}|{_LISTED_WORD}|[ab(][ab()^{{}}\d ]*?)"
_LETTERS = r"(?:[ab]|\([ab]+\))(?:[ab^{}\d ]|\([ab]+\))*"
_VALUE_OF_WORD = rf"\bf(?:_a)? ?\( ?[\"']?({_EMPTY_WORD}|{_LETTERS})[\"']?\)"
_LEFT = f"(?P<left>{_NUMBER})"
_RIGHT = f"(?P<right>{_NUMBER})"
_WITNESSES = (
    rf"(?:{_WITNESS_IS})?(?P<quote>[\"']?){_WORD}(?P=quote)"
    rf"(?: is (?:a|the) (?:counterexample|witness)|: {_LEFT} (?:and|against|vs\.?|!=) {_RIGHT})?",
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
_STATED_SIZE = r"(?:with )?(\d+) states?[,.:;]? |(?:n|rank|states) ?[=:] ?(\d+)[,.;]? "


def automaton_form(n_outputs: int) -> str:
    """An example of how to type an automaton."""
    return f"initial = (1, 0); a = ((1, 1), (0, 1)); b = ((1, 0), (0, 1)); {final_form(n_outputs)}"


def final_form(n_outputs: int) -> str:
    rows = tuple(tuple(range(state, 2 * n_outputs, 2)) for state in range(2))
    return f"final = {typed_value(rows if n_outputs > 1 else (0, 1))}"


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
    if word is None:
        text = without_lead_in(typed(answer), _JOINT_RANK if is_joint else _RANK)
        ending = "(?: states?(?: (?:is|are) needed)?)?"
    else:
        text = _stated_value(answer, word)
        ending = ""
    for n, name in enumerate(_NUMBER_WORDS):
        text = re.sub(rf"\b{name}\b", str(n), text)
    last = rf"(?P<bracket>\()?(?P<last>{_NUMBER})(?(bracket)\))"
    form = rf"(?P<steps>(?:[-+*/.()\d =]*=)?) ?{last}{ending}"
    found = re.fullmatch(form, text)
    if not found:
        raise InputError("give one number")
    number = parse_rational(found["last"])
    if any(_calculated(step) != number for step in found["steps"].split("=")[:-1]):
        raise InputError(f"the calculation does not come to {found['last']}")
    return number


def _stated_value(answer: str, word: str) -> str:
    """What the answer gives as the value of the word. It must not speak of another word."""
    text = typed(answer)
    for named in re.findall(_VALUE_OF_WORD, text):
        other = _spelled_out(named)
        if other != tuple(word):
            raise InputError(f"the problem asks about {word}, and not about {word_text(other)}")
    text = re.sub(_VALUE_OF_WORD, "f(w)", text)
    text = re.sub(rf"\b{word}\b", "w", text)
    of_word = rf"(?: (?:of|on|for) (?:(?:the word )?w|the word|the function|{_F_OF_WORD}))?"
    subject = rf"(?:values?|outputs?|weight){of_word}|{_F_OF_WORD}|{_PRODUCT}|w"
    return without_lead_in(text, subject)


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
        numbers = _numbers(_stated_value(answer, word))
    else:
        numbers = list(map(_number, items(answer)))
    if len(numbers) != n_outputs:
        raise InputError(_wrong_count(len(numbers), n_outputs, "output"))
    return numbers


def read_numbers(answer: object, names: Sequence[str]) -> list[Scalar]:
    """One for each name: in order, or each after its name, as in "q(ab) = 1/4"."""
    if isinstance(answer, str):
        text = without_lead_in(typed(answer), _DISTRIBUTION)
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
    literals = re.findall(_NUMBER, typed(answer)) if isinstance(answer, str) else []
    return next((x for x in reversed(literals) if parse_rational(x) == number), str(number))


def read_witness(answer: object) -> tuple[Word | None, list[Scalar]]:
    """A word on which f and g are said to differ, and their values if the answer states them.

    The word is None if they are called equivalent.
    """
    if not isinstance(answer, str):
        return to_word(answer), []
    # Without its brackets, [a, b] could be two words.
    text = re.sub(_LISTED_WORD, lambda listed: re.sub("[, ]", "", listed[0]), typed(answer))
    text = without_lead_in(text)
    if re.fullmatch(_ASSENT, text):
        return None, []
    for form in _WITNESSES:
        bracketed = rf"(?P<bracket>\()?{_SINCE}(?:{form})(?(bracket)\))"
        found = re.fullmatch(_DENIAL + bracketed + _LATE_DENIAL, text)
        if found:
            values = [found.groupdict().get(side) for side in ("left", "right")]
            return _spelled_out(found["word"]), [parse_rational(x) for x in values if x]
    raise InputError("write 'equivalent', or one word of a's and b's on which they differ")


def _spelled_out(word: str) -> Word:
    if re.fullmatch(_EMPTY_WORD, word):
        return ()
    word = re.sub(r"(?<![ab)])\b([ab]) (?=[ab]\b)", r"\1", word.strip("[] "))
    for base in (r"([ab])", r"\(([ab]+)\)"):
        word = re.sub(base + r"\^\{?(\d\d?)\}? ?", lambda power: power[1] * int(power[2]), word)
    found = re.fullmatch(r"([ab]*)|\(([ab]+)\)", word)
    if not found or len(word) > LONGEST_ANSWER:
        raise InputError(f"write one word of at most {LONGEST_ANSWER:,} a's and b's")
    return tuple(found[2] or found[1])


def read_automaton(answer: object, n_outputs: int = 1) -> WFA:
    """The initial weights, the matrices of a and b row by row, and the final weights."""
    if isinstance(answer, WFA):
        return answer
    advice = f"write the automaton as in {automaton_form(n_outputs)}"
    if not isinstance(answer, str):
        raise InputError(advice)
    text = without_lead_in(typed(answer), _AUTOMATON)
    size = re.match(_STATED_SIZE, text)
    if size:
        text = text[size.end() :]
    names = [_name_of_part(x) for x in re.finditer(_PART, text)]
    before, *texts = re.split(_PART, text)[::4]  # the pattern has three groups
    if before.strip("{([ ") or sorted(names) != ["a", "b", "final", "initial"]:
        raise InputError(advice)
    parts = dict(zip(names, texts, strict=True))
    initial = _vector(parts["initial"])
    n = len(initial)
    if size and int(size[1] or size[2]) != n:
        raise InputError(f"it has {counted(n, 'initial weight')}, but another number of states")
    final = _vector(parts["final"]) if n_outputs == 1 else _final_rows(parts["final"], n_outputs)
    if not 0 < n == len(final):
        each = "one final weight" if n_outputs == 1 else "one row of final weights"
        raise InputError(f"give one initial weight and {each} for each state")
    return WFA(initial, {x: _matrix(parts[x], n) for x in "ab"}, final)


def _vector(text: str) -> list[Scalar]:
    """Transposing changes no vector. After a matrix it is not read."""
    return _numbers(re.sub(rf"(?<=[)\]]){_TRANSPOSED}", "", text))


def _rows(text: str) -> list[list[Scalar]]:
    """A semicolon ends a row, unless one stands between all numbers, in the place of commas."""
    gaps = re.split(_NUMBER, text)[1:-1]
    if all(";" in gap for gap in gaps):
        text = text.replace(";", ",")
    return [_numbers(row) for row in re.split(r"[;|\\]|(?<=\d) ?[)\]}]", text)]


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
