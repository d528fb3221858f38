"""Vcsn's daut format: `context = "lal_char(ab), qmp"`, and then lines like `0 -> 1 <1/2>a, b`."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Hashable, Iterator
from functools import cache, partial

from exactwfa.automata.representation import Representation
from exactwfa.automata.words import Symbol, Word, letter_range, require_known, to_symbol
from exactwfa.errors import FormatError, InputError, brief, on_line
from exactwfa.formats.named_states import NamedStates
from exactwfa.formats.text_files import naming_lines, numbered_lines
from exactwfa.limits import Allowance
from exactwfa.linalg.weights import ONE, Scalar, parse_rational

_CONTEXT = re.compile(r'(?:vcsn_)?(?:context|ctx)\s*+=\s*+("?)(.*?)\1(?:(?<!\s)\s*+//.*)?')
_LABELSET = re.compile(r"([a-z_<]+)>*(?:\((.*)\))?>*+\s*+(?:,|->|→)\s*(\S+)")
_STATE = r'"(?:[^"\\]|\\.)*"|(?:\\.|-(?!>)|[\w.$])++'
_LINE = re.compile(rf"({_STATE})\s*+(?:(?:->)?\s*+({_STATE})\s*+(.*?))?(?:(?<!\\)(?://|#).*)?")
_CHARACTER = r"\\x[0-9a-fA-F]{2}|\\[^exz]"
_LETTER = rf"'(?:{_CHARACTER}|[^'\\])+'|{_CHARACTER}|[^\s,<>\[\]'\"\\|ε⟨⟩]"
_LETTER_OR_RANGE = re.compile(rf"({_LETTER})(?:-({_LETTER}))?|[\s,]|(.)")
_TERM = re.compile(
    rf"\s*(?:<([^<>]*)>)?\s*(?:(\\e)|\[((?:{_LETTER})+)\]|((?:{_LETTER})*+))\s*(,|$)"
)
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_NUMBERS = ("q", "qmp", "z", "r")
_ASK = "to count the accepting paths of each word, use weights='plain' or --weights plain"


def looks_like(lines: list[str]) -> bool:
    return any(_CONTEXT.fullmatch(x) or ("->" in x and _LINE.fullmatch(x)) for x in lines)


def read(text: str, weights: str | None) -> Representation:
    lines = [(n, line) for n, line in numbered_lines(text) if not line.startswith(("//", "#"))]
    if not lines:
        raise FormatError("the file is empty")
    alphabet, has_words = None, False
    if context := _CONTEXT.fullmatch(lines[0][1]):
        with on_line(lines.pop(0)[0]):
            alphabet, has_words = _read_context(context[2], bool(context[1]), weights)
    graph = NamedStates(alphabet or ())
    read_label = cache(partial(_labels, alphabet and dict.fromkeys(alphabet), has_words))
    read_entry, state = cache(lambda entry: list(_terms(entry, read_label))), cache(_state)
    has_weights, allowance = False, Allowance(text, "arcs from classes")
    with naming_lines(lines) as each:
        for line in each:
            if not (parts := _LINE.fullmatch(line)):
                raise InputError(f"expected a line like 0 -> 1 <1/2>a, got {brief(line)}")
            if parts[2] is None:
                graph.states[_state(parts[1])] = None
                continue
            has_weights = has_weights or "<" in parts[3].replace("\\<", "")
            terms = read_entry(parts[3].rstrip())
            allowance.spend(len(terms))
            source, target = state(parts[1]), state(parts[2])
            for word, weight in terms:
                _add(graph, source, word, target, weight)
    if not (context or has_weights or weights == "plain"):
        cause = "with no context and no weights, Vcsn reads this as Boolean"
        raise FormatError(f'{cause}; {_ASK}, or add context = "lal, qmp"', lines[0][0])
    return graph.automaton()


def _read_context(
    text: str, is_quoted: bool, weights: str | None
) -> tuple[list[Symbol] | None, bool]:
    """The alphabet, if the context fixes one, and whether labels may be words."""
    parts = _LABELSET.fullmatch(text.replace("\\\\", "\\") if is_quoted else text)
    if not parts or not parts[1].startswith(
        ("lal", "lan", "law", "letterset", "nullable", "wordset")
    ):
        raise InputError(f'expected a context like "lal_char(ab), qmp", got {brief(text)}')
    if parts[3] == "b" and weights != "plain":
        raise InputError(f"this automaton is Boolean; {_ASK}")
    if parts[3] not in (*_NUMBERS, "b"):
        raise InputError(f"the weights {brief(parts[3])} are not numbers with + and *, like qmp")
    return _letters(parts[2]) if parts[2] else None, parts[1].startswith(("law", "wordset"))


def _letters(text: str) -> list[Symbol]:
    """The contents of a class or an alphabet, such as `abx-z`."""
    letters: list[Symbol] = []
    for first, last, stray in _LETTER_OR_RANGE.findall(text):
        if stray:
            raise InputError(f"unexpected {stray!r} among the letters {brief(text)}")
        if last:
            letters += letter_range(_unquoted(first), _unquoted(last))
        elif first:
            letters.append(_unquoted(first))
    return list(dict.fromkeys(map(to_symbol, letters)))


def _unquoted(letter: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[0][1:]
        return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)

    return re.sub(_CHARACTER, character, letter[1:-1] if letter.startswith("'") else letter)


def _terms(
    entry: str, read_label: Callable[..., list[Word | None]]
) -> Iterator[tuple[Word | None, Scalar]]:
    """Each label with its weight; None where the label is missing."""
    entry = entry[1:-1] if len(entry) > 1 and entry[0] == entry[-1] == '"' else entry
    place, has_more = 0, True
    while has_more:
        if not (term := _TERM.match(entry, place)):
            raise InputError(f"expected labels like <1/2>a, b, got {brief(entry[place:])}")
        weight = ONE if term[1] is None else parse_rational(term[1])
        for word in read_label(*term.group(2, 3, 4)):
            yield word, weight
        place, has_more = term.end(), bool(term[5])


def _labels(
    alphabet: Collection[Symbol] | None,
    has_words: bool,
    empty: str | None,
    letter_class: str | None,
    spelled: str | None,
) -> list[Word | None]:
    words: list[Word | None]
    if letter_class:
        words = [(a,) for a in _class(letter_class, alphabet)]
    else:
        word = tuple(to_symbol(_unquoted(x)) for x in re.findall(_LETTER, spelled or ""))
        if len(word) > 1 and not has_words:
            raise InputError(
                f"the label {brief(spelled)} is not one letter: put a long symbol in '...'"
            )
        words = [word if word or empty else None]
    if alphabet is not None:
        require_known(filter(None, words), alphabet)
    return words


def _class(text: str, alphabet: Collection[Symbol] | None) -> list[Symbol]:
    if not text.startswith("^"):
        return _letters(text)
    if alphabet is None:
        raise InputError("a negated class needs a context that lists the alphabet")
    excluded = set(_letters(text[1:]))
    return [a for a in alphabet if a not in excluded]


def _state(name: str) -> Hashable:
    if not name.isdigit():
        name = re.sub(r"\\(.)", r"\1", name[1:-1] if name.startswith('"') else name)
    return to_symbol(name)


def _add(
    graph: NamedStates, source: Hashable, word: Word | None, target: Hashable, weight: Scalar
) -> None:
    if "$" not in (source, target):
        if word is None:
            raise InputError("this arc has no label; the empty word is \\e")
        graph.add_path(source, word, target, weight)
    elif word or source == target:
        raise InputError("$ joins one state, and takes only a weight such as <1/2>")
    elif source == "$":
        graph.initial.append((target, weight))
    else:
        graph.final.append((source, weight))


def write(f: Representation) -> str:
    labels = {symbol: _label(str(symbol)) for symbol in f.alphabet}
    letters = "".join(labels.values())
    labelset = f"letterset<string_letters({letters})>" if "'" in letters else f"lal_char({letters})"
    lines = [f'context = "{labelset}, qmp"', *map(str, range(f.n_states))]
    lines += [f"$ -> {j} {_factor(x)}" for _, j, x in sorted(f.initial.entries())]
    entries: dict[tuple[int, int], list[str]] = {}
    for symbol, matrix in f.transitions.items():
        for i, j, x in matrix.entries():
            entries.setdefault((i, j), []).append(_factor(x) + labels[symbol])
    lines += [f"{i} -> {j} {', '.join(terms)}" for (i, j), terms in sorted(entries.items())]
    lines += [f"{i} -> $ {_factor(x)}" for i, _, x in sorted(f.final.entries())]
    return "".join(line.rstrip() + "\n" for line in lines)


def _factor(weight: Scalar) -> str:
    return "" if weight == 1 else f"<{weight}>"


def _label(symbol: str) -> str:
    """Hexadecimal escapes, because Vcsn cuts comments and quotes before it reads a label."""
    escaped = re.sub(r"[^\w\x80-\U0010ffff]", lambda c: f"\\x{ord(c[0]):02x}", symbol)
    return escaped if len(symbol) == 1 and symbol.isascii() else f"'{escaped}'"
