import re

import pytest
import sympy

import exactwfa as ew
from exactwfa.display import views
from exactwfa.display.blocks import Formulas, Table
from tests.cases import dense

WORDS = ["", "a", "b", "ab"]
TASKS = [ew.count("a", "ab"), 3 * ew.count("b", "ab") + 2 * ew.length("ab")]


def numbers(text):
    return list(map(sympy.Rational, re.findall(r"[-\d/]+", text)))


def tables(document):
    return [block for block in document.blocks if isinstance(block, Table)]


def printed(document):
    """Each matrix by its name, and the other formulas, read back from the plain text."""
    matrices = {}
    others = []
    for item in (
        x for block in document.blocks if isinstance(block, Formulas) for x in block.items
    ):
        rows = re.findall(r" \[([-\d/ ]+)\]", item.text)
        if rows:
            name = re.search(r"(?m)^(\S[^=:\n]*)(?: =|:)", item.text)[1]
            matrices[name] = sympy.Matrix([list(map(sympy.Rational, x.split())) for x in rows])
        else:
            others.append(item.text)
    return matrices, others


@pytest.mark.parametrize("modulus", [None, 2, 5])
@pytest.mark.parametrize("f", [TASKS[1], ew.stack(TASKS), ew.exercise("rank", 4).automaton])
def test_the_printed_products_of_step_3_are_right(f, modulus):
    def is_zero(x):
        return all((entry % modulus if modulus else entry) == 0 for entry in x)

    f = f.mod(modulus) if modulus else f
    words = [*WORDS, "aa", "ba", "bb"]
    block = ew.hankel(f, words, words)
    document = ew.explain(block)
    m, others = printed(document)
    identity = sympy.eye(f.rank())
    assert is_zero(m["P"] * m["S"] - m["H"])
    assert is_zero(m["P^+"] * m["P"] - identity)
    assert is_zero(m["S"] * m["S^+"] - identity)
    assert is_zero(m["M"] * m["M^-1"] - identity)
    for x in "ab":
        assert is_zero(m["P^+"] * m[f"H^{x}"] - m[f"P^+ H^{x}"])
        assert is_zero(m[f"P^+ H^{x}"] * m["S^+"] - m[f"A^{x}"])
        assert is_zero(m["P"] * m[f"A^{x}"] * m["S"] - m[f"H^{x}"])
    combined = " ".join(text for text in others if "·" in text or text.endswith("="))
    target, terms = combined.split(" = ")
    pairs = [term.split("·") for term in terms.split(" + ")]
    coefficients = sympy.Matrix([[numbers(x)[0] for x, _ in pairs]])
    assert sympy.Matrix([numbers(row) for _, row in pairs]) == m["S"]
    assert is_zero(coefficients * m["S"] - sympy.Matrix([numbers(target)]))
    for x, state, prefix, shifted, _, weights in tables(document)[1].rows[1:]:
        place = views.row_names(block).index(prefix)
        assert numbers(shifted.text) == list(m[f"H^{x.text}"].row(place))
        assert numbers(weights.text) == list(m[f"A^{x.text}"].row(int(state.text[2:])))
    assert document.result == f


@pytest.mark.parametrize("modulus", [None, 2])
def test_a_block_of_rank_0_needs_no_inverse(modulus):
    document = ew.explain(ew.hankel(ew.WFA.zero("ab", 2, modulus=modulus), WORDS, WORDS))
    assert document.result.n_states == 0
    assert "has no states" in document.text()
    assert "Step 3" not in document.text()


def test_working_that_no_page_could_hold_is_left_out():
    f = dense(12, 0)
    document = ew.explain(ew.hankel(f, *ew.complete_basis(f)))
    assert document.result == f
    assert "S^+ are too long to show" in document.text()
    assert "too long to follow by hand" in document.text()


def test_a_function_without_letters_has_only_initial_and_final_weights():
    document = ew.explain(ew.hankel(ew.WFA([2], {}, [3]), [""], [""]))
    assert document.result("") == 6
    assert "P^+" not in printed(document)[0]


def test_each_entry_of_the_question_is_the_value_that_its_labels_name():
    task = ew.exercise("realize-outputs", 1)
    [shown] = [block for block in task.problem.blocks if isinstance(block, Formulas)]
    for middle, item in zip(["", "a", "b"], shown.items, strict=True):
        header, *lines = item.text.replace("\\e", "_").split("\n")
        columns = re.findall(r"([ab_]+)\[(\d)\]", header)
        assert (len(lines), len(columns)) == (4, 4)
        for line in lines:
            u, entries = re.search(r"([ab_]+) \[(.*)\]", line).groups()
            values = [task.automaton((u + middle + v).replace("_", ""))[int(i)] for v, i in columns]
            assert numbers(entries) == values


@pytest.mark.parametrize("seed", range(4))
def test_the_check_shows_how_its_word_splits(seed):
    text = " ".join(ew.exercise("realize", seed).solution.text().split())
    form = r"H\^(.) in the row (\S+) and the column (\S+) is .* the word (.*) = (\w+), on which"
    x, u, v, split, whole = re.search(form, text.partition("Check.")[2]).groups()
    assert split.replace(" ", "").split("·") == [u, x, v]
    assert whole == (u + x + v).replace("\\e", "")
