"""What all kinds of answer share: their spelling, and the words and brackets around them.

Only what cannot change the meaning is taken off. All that is left must then be read.
"""

import re
import unicodedata

from exactwfa.errors import InputError

LONGEST_ANSWER = 2_000
IS = r"(?: (?:is|are|equals)(?:: ?| )| ?[=:] ?| )"

_ANSWER = r"(?:final )?(?:answer|ans|results?|solution)|(?:here )?it"
_OPENING = r"(?:so|thus|hence|therefore|it's|i (?:get|got|think))[,:]? |(?:=>?|\u21d2) ?"
_ARTICLE = r"(?:(?:the|its|their|my|an?) )?"
_PAIRS = ("()", "[]", "{}", '""', "''", "``")
_SPELLINGS = {
    r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}": r"\1/\2",
    r"\\(?:boxed|text|mathrm|operatorname)\{([^{}]*)\}": r" \1 ",
    r"\$": "",
    r"^\*\*([^*]+)\*\*\.?$": r"\1",
    r"[\u2212\u2013]": "-",
    r"[\u2018\u2019]": "'",
    r"[\u201c\u201d]": '"',
    r"\u2260|=/=|\\neq?\b": "!=",
    r"[\u00b7\u00d7\u22c5]|\\cdot|\\times": "*",
    r"\s+": " ",
    r" ?[/\u2044] ?": "/",
    # In "Answer - 3", the sign may be a dash.
    r"(?<!answer )(?<!ans )(?<!result )(?<!solution )(?<!rank )(?<!value )- (?=\d)": "-",
}


def typed(text: str) -> str:
    """In lower case, with plain signs and single spaces, and without the full stop."""
    if len(text) > LONGEST_ANSWER:
        raise InputError(f"it is longer than {LONGEST_ANSWER:,} characters")
    text = re.sub("[\u00b2\u00b3\u00b9\u2070-\u2089]+", r"^\g<0>", text)  # 3² is not 32
    text = re.sub(r"(?<=\d)(?=[\u00bc-\u00be\u2150-\u215e])", " ", text)  # 1½ is not 11/2
    text = unicodedata.normalize("NFKC", text).casefold()
    for spelling, plain in _SPELLINGS.items():
        text = re.sub(spelling, plain, text)
    return _trimmed(text)


def _trimmed(text: str) -> str:
    """After a digit, ! may be a factorial, and several dots may stand for further digits."""
    return re.sub(r"(?:(?<!\.)[.,;]|(?<![\d!])!+)$", "", text.strip()).strip()


def without_lead_in(text: str, subject: str = "") -> str:
    """What typed text states, without openings such as "The answer is" or brackets around it all.

    `subject` is a pattern for further names of what the problem asks for, such as "rank".
    """
    name = f"{_ARTICLE}(?:{subject}|{_ANSWER})" if subject else f"{_ARTICLE}(?:{_ANSWER})"
    dashed = rf"{_ARTICLE}(?:{_ANSWER}) - (?=[a-z])"  # no minus stands before a letter
    lead_in = rf"^(?:{_OPENING}|{dashed}|{name}{IS})| is {name}$"
    while True:
        shorter = _unwrapped(re.sub(lead_in, "", text))
        if shorter == text:
            return text
        text = shorter


def _unwrapped(text: str) -> str:
    """Without one pair of brackets or quotes that holds all the rest."""
    if len(text) < 2 or text[0] + text[-1] not in _PAIRS:
        return text
    opening = text[0]
    closing = text[-1]
    inside = text[1:-1]
    depth = 0
    for character in inside:
        if character == closing:
            depth -= 1
        elif character == opening:
            depth += 1
        if depth < 0:
            return text
    return text if depth else _trimmed(inside)
