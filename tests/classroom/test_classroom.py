import json
import re
import shutil
import subprocess
from fractions import Fraction
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
import sympy
from hypothesis import given
from markdown_it import MarkdownIt

import exactwfa as ew
from exactwfa.classroom.exercises import KINDS
from exactwfa.compression import FixedPointQuantizer, LogQuantizer, UniformQuantizer
from proofs_checks import naive
from tests.cases import automata, dense, invertible, powers, redundant_automata

SYMBOLS = [
    '<script>"x"',
    "a&amp;b",
    "\\N\\",
    "}$%#_^~{",
    "[*|`]",
    "\\input{x}",
    "two\nlines",
    "é",
    "ნ",
]
AWKWARD = ew.WFA([1, 0], {symbol: [["-1/2", 1], [0, 1]] for symbol in SYMBOLS[:8]}, [0, 1])
AWKWARD_SMALL = ew.WFA([1], {symbol: [[2]] for symbol in SYMBOLS}, [1])


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def parsed(markup):
    """The tags and the text of some HTML."""
    tags, text, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), text.append
    parser.feed(markup)
    return tags, "".join(text)


@given(redundant_automata())
def test_the_steps_of_a_minimization_arrive_at_a_minimal_automaton(f):
    document = ew.explain(f)
    assert document.result.n_states == naive.rank(f)
    assert naive.first_nonzero_word(document.result - f) is None
    assert (
        document.text().count("becomes")
        == len(naive.reachable([f.initial], f.transitions)) + f.rank()
    )
    assert ew.explain(ew.hankel(f, *ew.complete_basis(f))).result == f


@given(automata(outputs=[None]), automata(outputs=[None]))
def test_the_steps_of_an_equivalence_find_the_first_difference(f, g):
    found = ew.explain(f, g).result
    assert (found and found.word) == naive.first_nonzero_word(f - g)
    assert "Equivalent: " in ew.explain(f, f.minimize()).text()


def test_dependencies_are_shown_with_the_users_numbers():
    fibonacci = ew.from_recurrence([1, "-2/3"], [0, 1])
    assert "= -2/3 u(\\e) + u(a)" in ew.explain(fibonacci).text()
    assert "(p + 1) u(\\e)" in ew.explain(powers(sympy.Symbol("p") + 1)).text()
    text = ew.explain({"a": 7, "b": 3}, UniformQuantizer(2)).text()
    assert re.search(r"a +7/10 +5/8 +5/8 +0\.114449", text)
    assert "inf" in ew.explain({"a": 99, "b": 1}, FixedPointQuantizer(2)).text()


def test_symbols_stay_text_in_html_and_markdown():
    document = ew.explain(AWKWARD_SMALL)
    rendered = MarkdownIt("commonmark").enable("table").render(document.markdown())
    block = ew.hankel(AWKWARD_SMALL, [()], [(symbol,) for symbol in SYMBOLS])
    for markup in (document.html(), rendered, block._repr_html_()):
        tags, text = parsed(markup)
        assert tags <= {
            "h3",
            "h4",
            "p",
            "span",
            "mark",
            "table",
            "thead",
            "tbody",
            "tr",
            "th",
            "td",
        }
        assert all(symbol.replace("\n", "\\n") in text for symbol in SYMBOLS)
    assert (
        "script"
        not in parsed(ew.counterexample(AWKWARD_SMALL, ew.WFA([1], {}, [1]))._repr_html_())[0]
    )


@needs("dot")
def test_symbols_stay_text_in_diagrams():
    text = "".join(ElementTree.fromstring(AWKWARD_SMALL._repr_html_()).itertext())
    assert all(symbol.replace("\n", "\\n") + ": 2" in text for symbol in SYMBOLS)


def test_without_graphviz_there_are_matrices(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "table" in parsed(powers(2)._repr_html_())[0]
    with pytest.raises(ew.InputError, match="Graphviz"):
        ew.draw(powers(2))


@needs("pdflatex")
@pytest.mark.parametrize(
    "source",
    [
        lambda: ew.explain(AWKWARD + AWKWARD_SMALL).latex(),
        lambda: ew.explain(ew.hankel(AWKWARD, *ew.complete_basis(AWKWARD))).latex(),
        lambda: ew.explain(ew.WFA.zero(), AWKWARD).latex(),
        lambda: ew.explain(dict.fromkeys(SYMBOLS, 1), LogQuantizer(4)).latex(),
        lambda: ew.explain(dense(5, 0)).latex(),
        lambda: ew.draw(ew.stack([AWKWARD, AWKWARD_SMALL]), "tikz"),
    ],
)
def test_the_latex_compiles(file, tmp_path, source):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", file(source(), "page.tex")]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-600:]
    assert not re.search(rb"Overfull .hbox \(\d{3}", done.stdout)


def test_large_objects_are_summarized():
    words = ew.words_up_to("ab", 12)
    for thing in (
        dense(60, 0),
        ew.WFA.from_words(dict.fromkeys(words, 1)),
        ew.hankel(dense(3, 0), words, words),
    ):
        assert len(str(thing)) < 700
        assert len(thing._repr_html_()) < 1500
    assert "~0.333333" in str(powers(Fraction(10**5000 + 1, 3 * 10**5000)))
    for refused in (ew.explain, ew.draw):
        with pytest.raises(ew.LimitError):
            refused(dense(60, 0))


@pytest.mark.parametrize("seed", [*range(12), 42])
def test_exercises_are_seeded_friendly_and_checked(seed):
    tasks = {kind: ew.exercise(kind, seed) for kind in KINDS}
    for kind, task in tasks.items():
        assert repr(task) == repr(ew.exercise(kind, seed)) != repr(ew.exercise(kind, seed + 100))
        assert not re.search(r"\d{3}|\d/\d", repr(task))
    rank = tasks["rank"].solution.result.n_states
    assert [bool(tasks["rank"].check(x)) for x in (rank - 1, rank, str(rank))] == [
        False,
        True,
        True,
    ]
    for kind in ("minimize", "realize"):
        right, check = tasks[kind].solution.result, tasks[kind].check
        assert check(right.change_basis(invertible(right.n_states, seed)))
        assert "fewer" in check((right + right) / 2).message
        assert check(right + ew.WFA.from_words({"ba": 1})).word == ("b", "a")
    found, check = tasks["equiv"].solution.result, tasks["equiv"].check
    assert bool(check("equivalent")) == (found is None)
    assert not check("a")
    assert found is None or check(found.word)
    q = list(tasks["quantize"].solution.result.values())
    assert tasks["quantize"].check(", ".join(map(str, q)))
    assert not tasks["quantize"].check([*q[:3], 1])


def test_the_commands(run, file, tmp_path):
    assert 'label=" a: 1/2 "' in run("draw", "(<1/2>a)*")[1]
    assert (
        run("draw", "a*", "-o", "f.tex")[0]
        == run("explain", "minimize", "a*+a*", "-o", "f.md")[0]
        == 0
    )
    assert "tikzpicture" in (tmp_path / "f.tex").read_text()
    assert (tmp_path / "f.md").read_text().startswith("### ")
    assert "The rank is 2" in run("explain", "realize", "a*a*", "--length", 2)[1]
    assert (
        "Not equivalent" in json.loads(run("explain", "equiv", "a*", "a?", "--json")[1])["content"]
    )
    assert "KL(p, q)" in run("explain", "quantize", file("a 3\nb 1"))[1]
    assert run("explain", "equiv", "a*")[0] == run("draw", "a*", "-o", "f.png")[0] == 2
    ew.save(ew.exercise("realize", 3).solution.result, "mine.json")
    assert [
        run("exercise", "realize", "--seed", seed, "--check", "mine.json")[0] for seed in (3, 4)
    ] == [0, 1]
    assert "Step 2" in run("exercise", "rank", "--solution")[1]
