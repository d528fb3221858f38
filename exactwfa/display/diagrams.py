"""State diagrams, as files and in notebooks."""

from __future__ import annotations

from base64 import b64encode
from contextlib import suppress
from typing import Literal, overload

from exactwfa.automata.wfa import WFA, checked
from exactwfa.display.layout import clearest_graph, graph, rendered
from exactwfa.display.tikz import tikz
from exactwfa.display.views import automaton_view
from exactwfa.errors import InputError, require_choice
from exactwfa.limits import MAX_DRAWN_ARCS, require_at_most

DIAGRAMS = ("svg", "pdf", "png", "dot", "tikz")
# A larger diagram is too crowded to read in a notebook.
_MOST_STATES_INLINE = 20
_MOST_ARCS_INLINE = 40


@overload
def draw(f: WFA, format: Literal["svg", "dot", "tikz"] = "svg") -> str: ...
@overload
def draw(f: WFA, format: Literal["pdf", "png"]) -> bytes: ...
@overload
def draw(f: WFA, format: str) -> str | bytes: ...
def draw(f: WFA, format: str = "svg") -> str | bytes:
    """Draw the state diagram of an automaton.

    An arc is labelled ``symbol | weight``. A fraction with a numerator or denominator of more than
    four digits is rounded, and marked with ≈. A modulus is written below the diagram.
    A diagram is easy to read up to about 40 arcs. Beyond that, choose SVG or PDF and zoom in.

    Parameters
    ----------
    f : WFA
    format : {"svg", "pdf", "png", "tikz", "dot"}
        All but "dot" need Graphviz. TikZ comes as a whole LaTeX file.

    Returns
    -------
    str, or bytes for "pdf" and "png"
        The content of the file.

    Raises
    ------
    InputError
        If Graphviz is needed and not installed.
    LimitError
        If there are more than 500 states or arcs.

    Examples
    --------
    >>> "a | 1/2" in draw(WFA.from_expression("(<1/2>a)*"), "dot")
    True
    """
    require_choice(format, DIAGRAMS, "format of a diagram")
    require_at_most(MAX_DRAWN_ARCS, max(checked(f).n_states, f.n_arcs), "states or arcs to draw")
    if format == "tikz":
        return tikz(f.representation)
    if format == "dot":  # which needs no Graphviz
        return str(graph(f.representation).source)
    diagram = clearest_graph(f.representation)
    if format == "png":
        diagram.attr(dpi="150", size="40,40")  # in inches, so that no picture exhausts the memory
    content = rendered(diagram, format)
    return content.decode() if format == "svg" else content


def notebook_bundle(f: WFA) -> dict[str, str]:
    """A diagram if the automaton is small and Graphviz is there; otherwise its matrices."""
    if 0 < f.n_states <= _MOST_STATES_INLINE and f.n_arcs <= _MOST_ARCS_INLINE:
        with suppress(InputError):
            # Jupyter hides the SVG in a notebook that the reader has not run or trusted.
            png = rendered(clearest_graph(f.representation), "png")
            return {"image/svg+xml": draw(f), "image/png": b64encode(png).decode()}
    return {"text/markdown": automaton_view(f).markdown()}
