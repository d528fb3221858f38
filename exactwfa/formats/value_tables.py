"""Tables of words and the exact values of a function on them."""

from exactwfa.arithmetic.weights import Scalar
from exactwfa.errors import InputError, brief
from exactwfa.formats.tables import Layout, Wanted, read_table
from exactwfa.formats.text_files import composed, in_file, naming_lines, read_text
from exactwfa.formats.weight_texts import weight_reader
from exactwfa.kernels.words import EMPTY_WORD, to_words
from exactwfa.linalg.field import DEFAULT_FIELD, Field
from exactwfa.types import FilePath, Word

_EMPTY_WORDS = ("", EMPTY_WORD, "\N{GREEK SMALL LETTER EPSILON}")


def load_value_table(
    path: FilePath, layout: Layout, field: Field = DEFAULT_FIELD
) -> dict[Word, list[Scalar]]:
    """Each word has one value, or one for each column after the first of `layout.columns`.

    If any word has a space, then spaces separate the symbols. Otherwise each character is one.
    """
    n_outputs = max(1, len(layout.columns or ()) - 1)
    with in_file(path):
        wanted = Wanted(
            1, n_outputs, is_word=lambda text: text in _EMPTY_WORDS[1:], may_be_algebraic=True
        )
        content = composed(read_text(path))
        rows = read_table(content, layout, wanted)
        read_weight = weight_reader(content, field)
        texts = ["" if cells[0] in _EMPTY_WORDS else cells[0] for _, cells in rows]
        has_spaces = any(" " in text for text in texts)
        words = to_words([text.split() for text in texts] if has_spaces else texts)
        table: dict[Word, list[Scalar]] = {}
        with naming_lines(rows) as each:
            for word, (text, *cells) in zip(words, each, strict=True):
                values = list(map(read_weight, cells))
                if table.setdefault(word, values) != values:
                    raise InputError(f"{brief(text)} already has another value")
    return table
