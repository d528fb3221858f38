import pytest
import sympy
from hypothesis import given

import exactwfa as ew
from proofs_checks import naive
from tests.cases import automata, dense, powers
from tests.realization.helpers import word_lists


def both_blocks(f, prefixes, suffixes):
    """The block of the automaton, and that of a callable with its values."""
    return ew.hankel(f, prefixes, suffixes), ew.hankel(f.__call__, prefixes, suffixes, "ab")


@given(automata(alphabet="ab", outputs=[2]), word_lists, word_lists)
def test_blocks_hold_the_values(f, prefixes, suffixes):
    for block in both_blocks(f, prefixes, suffixes):
        for middle, table in (("", block.flatten()), ("b", block.shifted("b"))):
            assert table == tuple(
                tuple(naive.value(f, u + middle + v)[i] for i in (0, 1) for v in suffixes)
                for u in prefixes
            )
        if prefixes and suffixes:
            assert block.tensor()[-1][1][0] == f(prefixes[-1] + suffixes[0])[1]


@given(automata(alphabet="ab", outputs=[2]), word_lists, word_lists)
def test_the_basis_of_a_block_gives_a_minor_of_its_rank(f, prefixes, suffixes):
    for block in both_blocks(f, prefixes, suffixes):
        assert block.rank() == naive.matrix_rank(block.flatten())
        rows, columns = block.basis()
        assert len(rows) == len(columns) == block.rank()
        minor = [[block[u, v][i] for v, i in columns] for u in rows]
        assert naive.matrix_rank(minor) == block.rank()


@given(automata(alphabet="ab", outputs=[2]), word_lists, word_lists)
def test_the_factors_of_a_block_multiply_to_it(f, prefixes, suffixes):
    for block in both_blocks(f, prefixes, suffixes):
        if block.rank():
            left, right = map(sympy.Matrix, block.factorize())
            assert left.cols == block.rank()
            assert left * right == sympy.Matrix(block.flatten())


@given(automata(outputs=[3]))
def test_a_basis_that_is_complete_for_each_output(f):
    basis = ew.complete_basis(f, per_output=True)
    for g in (f, *map(f.component, range(3))):
        assert ew.hankel(g, *basis).rank() == naive.rank(g)


def test_a_block_and_its_shifts_become_float_arrays():
    f, words = dense(14, 0), ew.words_up_to("ab", 5)
    block = ew.hankel(f, words, words)
    flat, shifts = block.to_numpy()
    assert (flat[1, 2], shifts[1, 1, 2]) == (float(f("ab")), float(f("abb")))


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: ew.hankel(len, [""], ["a"]), "alphabet"),
        (lambda: ew.hankel(len, [""], ["b"], "a"), "'b'"),
        (lambda: ew.hankel(powers(2), "aa", [""]), "list of words"),
        (lambda: ew.hankel({"": 1}, [""], ["a"], "a"), "no value for the word a"),
        (lambda: ew.hankel(lambda w: 0.1, [""], [""], "a"), r"value on \\e: the float"),
        (lambda: ew.hankel(lambda w: (1,) * (len(w) + 1), [""], ["", "a"], "a"), "outputs"),
    ],
)
def test_a_block_that_cannot_be_filled_is_refused(misuse, message):
    with pytest.raises(ew.InputError, match=message):
        misuse()
