import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest

import exactwfa as ew
from tests.cases import dense, powers
from tests.pages import AWKWARD, AWKWARD_SMALL, SYMBOLS, compiled, needs


def test_a_symbol_never_stands_alone_on_an_arc():
    assert 'label=" 0 | 1 "' in ew.draw(ew.WFA([1], [[[1]]], [1]), "dot")


def test_a_rounded_weight_is_marked():
    assert "a | ≈0.333 " in ew.draw(powers(Fraction(10**9 + 1, 3 * 10**9)), "dot")


@needs("dot")
def test_symbols_stay_text():
    text = "".join(ElementTree.fromstring(ew.draw(AWKWARD_SMALL)).itertext())
    assert all(symbol.replace("\n", "\\n") + " | 2" in text for symbol in SYMBOLS)


@needs("dot")
@pytest.mark.parametrize(("format", "signature"), [("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_binary_formats(format, signature):
    assert ew.draw(powers(2), format).startswith(signature)


@needs("dot")
def test_no_two_labels_of_three_dense_states_meet():
    places = re.findall(r"\\node at \((.*),(.*?)\) ", ew.draw(dense(3, 0), "tikz"))
    points = [complex(float(x), float(y)) for x, y in places]
    assert len(points) == 15
    assert min(abs(p - q) for i, p in enumerate(points) for q in points[:i]) > 20


@needs("dot")
@needs("pdflatex")
@pytest.mark.parametrize(
    "f",
    [ew.stack([AWKWARD, AWKWARD_SMALL]), ew.WFA.zero(), ew.WFA.from_expression("a{200}")],
    ids=["symbols", "no states", "wider than TeX allows"],
)
def test_the_tikz_compiles_to_one_page(tmp_path, f):
    assert "(1 page" in compiled(ew.draw(f, "tikz"), tmp_path)


@needs("dot")
def test_a_notebook_gets_a_picture():
    assert set(powers(2)._repr_mimebundle_()) == {"image/svg+xml", "image/png"}


def test_without_graphviz_a_notebook_gets_matrices(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert r"\begin{array}" in powers(2)._repr_mimebundle_()["text/markdown"]


def test_without_graphviz_the_message_names_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ew.InputError, match="Graphviz"):
        ew.draw(powers(2))


def test_a_large_automaton_is_refused():
    with pytest.raises(ew.LimitError):
        ew.draw(dense(60, 0))
