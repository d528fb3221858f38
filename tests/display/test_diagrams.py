from xml.etree import ElementTree

import pytest

import exactwfa as ew
from tests.cases import dense, powers
from tests.pages import AWKWARD_SMALL, SYMBOLS, needs


@needs("dot")
def test_symbols_stay_text():
    text = "".join(ElementTree.fromstring(ew.draw(AWKWARD_SMALL)).itertext())
    assert all(symbol.replace("\n", "\\n") + " | 2" in text for symbol in SYMBOLS)


@needs("dot")
@pytest.mark.parametrize(("format", "signature"), [("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_binary_formats(format, signature):
    assert ew.draw(powers(2), format).startswith(signature)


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
