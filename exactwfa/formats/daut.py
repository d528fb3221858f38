r"""Vcsn's daut format, with lines like `0 -> 1 <1/2>a, b`, and its DOT, which says the same.

Labels may be letters, \e, classes and words. We write the weight set `qmp`, since Vcsn's `q`
overflows at 32 bits. A file with no context line is taken as rational if it has weights.

DOT is read as Vcsn prints it: with a `vcsn_context`, and one state or arc on each line. In the
contexts that Vcsn prints, `char_letters(...)` and `[...]`, a space, a comma or a quote is a letter.
"""

import re
from collections.abc import Collection
from functools import cache, lru_cache, partial

from exactwfa.arithmetic.weights import ONE, Scalar, parse_rational
from exactwfa.errors import FormatError, InputError, brief, on_line
from exactwfa.formats.named_states import NamedStates
from exactwfa.formats.text_files import naming_lines, numbered_lines
from exactwfa.kernels.representation import Representation
from exactwfa.kernels.words import letter_range, require_known, to_symbol
from exactwfa.limits import Allowance
from exactwfa.types import Symbol, Word

_CONTEXT = re.compile(r'(?:vcsn_)?(?:context|ctx)\s*+=\s*+("?)(.*?)\1(?:(?<!\s)\s*+//.*)?')
_LABELSET = re.compile(  # lal_char(ab), q or letterset<char_letters(ab)>, q or [ab]? → q
    r"(?:((?:la[lnw]|letterset|nullable|wordset)[a-z_<]*+)>*(?:\((.*)\))?>*+"
    r"|[\[{](.*?)(?:\.\.\.)?[\]}]([?*]?))\s*+(?:,|->|→|_)\s*(\S+)"
)
_STATE = r'"(?:[^"\\]|\\.)*"|(?:\\.|-(?!>)|[\w.$])++'
_LINE = re.compile(rf"({_STATE})\s*+(?:(?:->)?\s*+({_STATE})\s*+(.*?))?(?:(?<!\\)(?://|#).*)?")
_CHARACTER = r"\\x[0-9a-fA-F]{2}|\\[^exz]"
_LETTER = rf"'(?:{_CHARACTER}|[^'\\])+'|{_CHARACTER}|[^\s,<>\[\]'\"\\|ε⟨⟩]"
_LETTER_OR_RANGE = re.compile(rf"({_LETTER})(?:-({_LETTER}))?|[\s,]|(.)")
_TERM = re.compile(
    rf"\s*(?:<([^<>]*)>)?\s*(?:(\\e)|\[((?:{_LETTER})+)\]|((?:{_LETTER})*+))\s*(,|$)"
)
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_NUMBERS = ("q", "qmp", "z", "r", "\u211a", "\u211amp", "\u2124", "\u211d")  # also double-struck
_DOT_CONTEXT = re.compile(r'vcsn_context\s*=\s*"(.*)";?')
_DOT_LAYOUT = re.compile(r"digraph( \w+)?\s*\{?|[{}]?|(node|edge)\s*\[.*\];?|rankdir.*|//.*")
_DOT_LINE = re.compile(r"(\w+)(?:\s*->\s*(\w+))?\s*(?:\[(.*)\])?;?")
_DOT_LABEL = re.compile(r'\blabel\s*=\s*(?:"((?:[^"\\]|\\.)*)"|(\w+))')
_ASK = "to count the accepting paths of each word, use weights='plain' or --weights plain"

Term = tuple[Word | None, Scalar]


def looks_like(lines: list[str]) -> bool:
    return any(_CONTEXT.fullmatch(x) or ("->" in x and _LINE.fullmatch(x)) for x in lines)


def looks_like_dot(lines: list[str]) -> bool:
    return any(line.startswith("digraph") for line in lines[:5])


def from_dot(text: str) -> str:
    """The same automaton in daut, line for line. States such as I0 and F1 stand for `$`."""
    if "vcsn_context" not in text or len(re.findall(r"(?m)^\s*}\s*$|{\s*$", text)) % 2:
        raise FormatError("this DOT file has no vcsn_context, as Vcsn's have, or is cut short")
    with naming_lines(enumerate(map(str.strip, text.split("\n")), 1)) as each:
        return "\n".join(_daut_line(line) for line in each)


def _daut_line(line: str) -> str:
    unescaped = partial(re.sub, r'\\([\\"])', r"\1")
    context = _DOT_CONTEXT.fullmatch(line)
    if context:
        return f"context = {unescaped(context[1])}"
    if _DOT_LAYOUT.fullmatch(line):
        return ""
    parts = _DOT_LINE.fullmatch(line)
    if not parts or "style = dashed" in line:
        raise InputError(f"expected a state or an arc, and none that is lazy; got {brief(line)}")
    source, target = ("$" if x and x[0] in "IF" else x for x in parts.group(1, 2))
    if target is None:
        return source.strip("$")
    label = _DOT_LABEL.search(parts[3] or "")
    entry = unescaped(label[1] or label[2] or "") if label else ""
    return f"{source} -> {target} " + re.sub(r"(?<!\\)#", r"\\#", entry)


def read(text: str, weights: str | None) -> Representation:
    lines = [(n, line) for n, line in numbered_lines(text) if not line.startswith(("//", "#"))]
    if not lines:
        raise FormatError("the file is empty")
    alphabet = None
    has_words = False
    context = _CONTEXT.fullmatch(lines[0][1])
    if context:
        with on_line(lines.pop(0)[0]):
            spelled = context[2].replace("\\\\", "\\") if context[1] else context[2]
            alphabet, has_words = _read_context(spelled, weights)
    graph = NamedStates(alphabet or ())
    state = cache(_state)
    read_entry = cache(partial(_terms, set(alphabet) if alphabet else None, has_words))
    has_weights = False
    allowance = Allowance(text, "arcs from classes")
    with naming_lines(lines) as each:
        for line in each:
            parts = _LINE.fullmatch(line)
            if not parts:
                raise InputError(f"expected a line like 0 -> 1 <1/2>a, got {brief(line)}")
            if parts[2] is None:
                graph.states[_state(parts[1])] = None
                continue
            has_weights = has_weights or "<" in parts[3].replace("\\<", "")
            terms = read_entry(re.sub(r"(?<!\\)\\$", r"\\ ", parts[3].rstrip()))  # may end in `\ `
            allowance.spend(len(terms))
            for word, weight in terms:
                _add(graph, state(parts[1]), state(parts[2]), word, weight)
    if not (context or has_weights or weights == "plain"):
        cause = "with no context and no weights, Vcsn reads this as Boolean"
        raise FormatError(f'{cause}; {_ASK}, or add context = "lal, qmp"', lines[0][0])
    return graph.automaton()


def _read_context(text: str, weights: str | None) -> tuple[list[Symbol] | None, bool]:
    """The alphabet, if the context fixes one, and whether labels may be words."""
    parts = _LABELSET.fullmatch(text)
    if not parts or "\u00d7 [" in text:  # a product of alphabets
        raise InputError(f'expected a context like "lal_char(ab), qmp", got {brief(text)}')
    kind, listed, bracketed, star, weightset = parts.groups("")
    if weightset in ("b", "\U0001d539"):
        if weights != "plain":
            raise InputError(f"this automaton is Boolean; {_ASK}")
    elif weightset not in _NUMBERS:
        raise InputError(f"the weights {brief(weightset)} are not numbers with + and *, like qmp")
    letters = listed or bracketed
    if kind.endswith("char_letters") or not (kind or "'" in letters):  # printed with no escapes
        letters = re.sub(r"(\\.|\w-\w)|(\W|ε)", lambda x: x[1] or "\\" + x[2], letters)
    return _letters(letters) or None, kind.startswith(("law", "wordset")) or star == "*"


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


@lru_cache(maxsize=1024)  # a file repeats a few labels many times
def _word(spelled: str) -> Word:
    return tuple(to_symbol(_unquoted(x)) for x in re.findall(_LETTER, spelled))


def _terms(alphabet: Collection[Symbol] | None, has_words: bool, entry: str) -> list[Term]:
    """Each label with its weight. The label is None where it is missing."""
    entry = entry[1:-1] if len(entry) > 1 and entry[0] == entry[-1] == '"' else entry
    terms: list[Term] = []
    place = 0
    comma = ","
    while comma:
        term = _TERM.match(entry, place)
        if not term:
            raise InputError(f"expected labels like <1/2>a, b, got {brief(entry[place:])}")
        factor, empty, letter_class, spelled, comma = term.groups("")
        place = term.end()
        word = _word(spelled)
        if len(word) > 1 and not has_words:
            raise InputError(f"the label {brief(spelled)} is not one letter: put it in '...'")
        words = [(a,) for a in _class(letter_class, alphabet)] if letter_class else [word]
        if alphabet is not None and not all(a in alphabet for x in words for a in x):
            require_known(words, alphabet)
        weight = ONE if term[1] is None else parse_rational(factor)
        terms += [(x if x or empty else None, weight) for x in words]
    return terms


def _class(text: str, alphabet: Collection[Symbol] | None) -> list[Symbol]:
    if not text.startswith("^"):
        return _letters(text)
    if alphabet is None:
        raise InputError("a negated class needs a context that lists the alphabet")
    return list(set(alphabet).difference(_letters(text[1:])))


def _state(name: str) -> Symbol:
    if not name.isdigit():
        name = re.sub(r"\\(.)", r"\1", name[1:-1] if name.startswith('"') else name)
    return to_symbol(name)


def _add(graph: NamedStates, source: Symbol, target: Symbol, word: Word | None, x: Scalar) -> None:
    if "$" not in (source, target):
        if word is None:
            raise InputError("this arc has no label; the empty word is \\e")
        graph.add_path(source, word, target, x)
    elif word or source == target:
        raise InputError("$ joins one state, and takes only a weight such as <1/2>")
    elif source == "$":
        graph.initial.append((target, x))
    else:
        graph.final.append((source, x))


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
