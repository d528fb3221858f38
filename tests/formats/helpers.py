"""Stored files, and automata with symbols that are awkward to write."""

from pathlib import Path

from hypothesis import strategies as st

STORED = Path(__file__).parent / "version_1"


awkward = st.one_of(
    st.integers(-2, 11),
    st.sampled_from(
        ["\\e", "e", "$", "<eps>", "a b", "//", "#", "'", '"', "\\", "->", "-", "^", "01"]
    ),
    st.text(st.characters(codec="utf-8"), min_size=1, max_size=2),
)


@st.composite
def relabelled(draw, source):
    f = draw(source)
    return f.rename({symbol: draw(awkward) for symbol in f.alphabet})
