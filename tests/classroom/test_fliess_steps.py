import re

import pytest
import sympy

import exactwfa as ew
from exactwfa.display.blocks import Formulas
from tests.cases import dense

WORDS = ["", "a", "b", "ab"]
TASKS = [ew.count("a", "ab"), 3 * ew.count("b", "ab") + 2 * ew.length("ab")]


def printed(document):
    """Each matrix by its name, and the other formulas, read back from the plain text."""
    matrices = {}
    others = []
    for item in (
        x for block in document.blocks if isinstance(block, Formulas) for x in block.items
    ):
        rows = re.findall(r"\[([-\d/ ]+)\]", item.text)
        if rows:
            name = re.search(r"(?m)^(\S[^=]*) =", item.text)[1]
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
    document = ew.explain(ew.hankel(f, words, words))
    m, others = printed(document)
    identity = sympy.eye(f.rank())
    assert is_zero(m["P"] * m["S"] - m["H"])
    assert is_zero(m["L"] * m["P"] - identity)
    assert is_zero(m["S"] * m["R"] - identity)
    assert is_zero(m["M"] * m["M^-1"] - identity)
    for x in "ab":
        assert is_zero(m["L"] * m[f"H^{x}"] - m[f"L H^{x}"])
        assert is_zero(m[f"L H^{x}"] * m["R"] - m[f"A^{x}"])
        assert is_zero(m["P"] * m[f"A^{x}"] * m["S"] - m[f"H^{x}"])
    sums = [text.split(" = ") for text in others if "·" in text]
    assert len(sums) == f.rank()
    for terms, total in sums:
        pairs = (re.findall(r"[-\d/]+", term) for term in terms.split(" + "))
        value = sum(sympy.Rational(x) * sympy.Rational(y) for x, y in pairs)
        assert is_zero([value - sympy.Rational(total)])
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
    assert "R are too long to show" in document.text()
    assert "too long to follow by hand" in document.text()


def test_a_function_without_letters_has_only_initial_and_final_weights():
    document = ew.explain(ew.hankel(ew.WFA([2], {}, [3]), [""], [""]))
    assert document.result("") == 6
    assert "L" not in printed(document)[0]
