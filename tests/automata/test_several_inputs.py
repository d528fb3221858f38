"""With a matrix of initial weights, row i of each value is the value of input i alone."""

import json
import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import exactwfa as ew
from exactwfa import verifier
from proofs_checks import naive
from tests.cases import automata, dense, invertible, matrices, matrices_of, sparse

WORDS = naive.words("ab", 3)


@st.composite
def with_inputs(draw, inputs=(1, 2, 3)):
    f = draw(automata(alphabet="ab", outputs=[2]))
    m = draw(st.sampled_from(inputs))
    if not f.n_states:
        return ew.WFA.zero("ab", 2, m)
    return ew.WFA(draw(matrices(m, f.n_states)), f.transitions, f.final)


def alone(f):
    return [ew.WFA(row, f.transitions, np.reshape(f.final, (-1, f.n_outputs))) for row in f.initial]


def naive_value(f, word):
    return tuple(tuple(naive.value(g, word)) for g in alone(f))


def naive_rank(f):
    rows = [[x for v in WORDS for x in naive.value(g, u + v)] for g in alone(f) for u in WORDS]
    return naive.matrix_rank(rows)


SMALL = dense(3, 0, outputs=2, weight=lambda rng: Fraction(rng.randint(-9, 9), 30))
PLANT = ew.WFA([[1, 0, 2], [0, -1, 1]], SMALL.transitions, SMALL.final)


def test_two_equal_channels_need_two_states():
    f = ew.WFA([[1, 0], [0, 1]], {"a": [[-1, 0], [0, -1]]}, [[1, 0], [0, 1]])
    assert f("a") == ((-1, 0), (0, -1))
    assert f.rank() == 2
    assert ew.joint_rank(alone(f)) == 1


@given(with_inputs())
def test_values(f):
    assert f.evaluate(WORDS) == [naive_value(f, word) for word in WORDS]


def test_values_of_a_sparse_automaton():
    g = sparse(40, 0)
    f = ew.WFA(np.eye(40, dtype=int)[[0, 35]], g.transitions, g.final)
    words = naive.words("ab", 4)
    assert f.evaluate(words) == [naive_value(f, word) for word in words]


@given(with_inputs())
def test_minimization(engine, f):
    g = f.minimize()
    assert g.n_states == naive_rank(f)
    assert all(naive_value(g, word) == naive_value(f, word) for word in WORDS)


@given(with_inputs(), st.integers(0, 9))
def test_equal_functions_have_one_canonical_form_and_hash(f, seed):
    g = (f + f - f).change_basis(invertible(3 * f.n_states, seed))
    assert f == g == f.canonical()
    assert hash(f) == hash(g)
    assert matrices_of(f.canonical()) == matrices_of(g.canonical())


@given(with_inputs([2]), with_inputs([2]))
def test_the_least_counterexample_may_belong_to_any_input(engine, f, g):
    words = naive.words("ab", 4)
    least = next((word for word in words if naive_value(f, word) != naive_value(g, word)), None)
    found = ew.counterexample(f, g)
    assert (f == g) == (found is None)
    assert least is None or found.word == least


@given(with_inputs(), st.booleans())
def test_realization(f, is_black_box):
    block = ew.hankel(f.__call__ if is_black_box else f, *ew.complete_basis(f), "ab")
    assert block["", ""] == naive_value(f, ())
    assert block.rank() == len(block.basis()[0]) == f.rank()
    assert ew.realize(block) == f
    assert ew.realize(block).is_matrix_valued


def test_the_advice_for_a_block_that_is_too_small_leads_to_the_function():
    sides = {"prefix": [()], "suffix": [()]}
    for _ in range(9):
        try:
            g = ew.realize(ew.hankel(PLANT, *sides.values()))
        except ew.IncompleteBasisError as error:
            sides[error.side].append(error.word)
    assert g == PLANT


@given(with_inputs())
def test_certificates(f):
    proof = json.loads(json.dumps(ew.certificate(f)))
    assert proof["version"] == 2
    assert f"fewer than {naive_rank(f)} states" in verifier.verify(proof)[1]


def test_a_certificate_cannot_drop_an_input():
    proof = ew.certificate(PLANT + PLANT)
    result = proof["steps"][-1]["result"]
    result["inputs"], result["initial"] = 1, result["initial"][:1]
    with pytest.raises(verifier.Rejected, match="inputs"):
        verifier.verify(proof)


@given(with_inputs())
def test_round_trips(tmp_path, f):
    ew.save(f, path := tmp_path / "model.json")
    assert json.loads(path.read_text())["version"] == 2
    for g in ew.load(path), pickle.loads(pickle.dumps(f)), eval(repr(f), vars(ew).copy()):
        assert matrices_of(g) == matrices_of(f)
        assert g("") == f("")


def test_one_input_stays_at_version_1(tmp_path):
    ew.save(SMALL, path := tmp_path / "model.json")
    assert json.loads(path.read_text())["version"] == ew.certificate(SMALL)["version"] == 1


def test_version_1_has_no_matrix_of_initial_weights(file):
    model = {"initial": [[1], [2]], "transitions": {}, "final": [3]}
    assert ew.load(file(json.dumps(model), "a.json"))("") == ((3,), (6,))
    with pytest.raises(ew.FormatError, match="needs version 2"):
        ew.load(file(json.dumps(model | {"version": 1}), "a.json"))


BY = ew.WFA.from_expression("a + <2>ab")
TRANSFORMS = {
    "sum": lambda f: 3 * f - f,
    "hadamard": lambda f: f.hadamard(f),
    "scalar factor": lambda f: BY.hadamard(f),
    "reverse": lambda f: f.reverse(),
    "trim": lambda f: f.trim(),
    "stack": lambda f: ew.stack([f, f]),
    "rename": lambda f: f.rename({"b": None}),
    "left word": lambda f: f.left_quotient("ab"),
    "right word": lambda f: f.right_quotient("ab"),
    "left function": lambda f: f.left_quotient(BY),
    "right function": lambda f: f.right_quotient(BY),
    "substrings": lambda f: f.substring_version(),
    "component": lambda f: f.component(1),
    "subs": lambda f: (f * sympy.Symbol("p")).subs(p=2),
}


@pytest.mark.parametrize("transform", TRANSFORMS.values(), ids=TRANSFORMS)
def test_operations_act_on_each_input(transform):
    result = transform(PLANT)
    assert [result.select_input(i) for i in range(2)] == list(map(transform, alone(PLANT)))


@pytest.mark.parametrize(
    "value",
    [
        lambda f: f.total(),
        lambda f: f.total_of_length(3),
        lambda f: f.expected_length(),
        lambda f: f.generating_function(),
        lambda f: f.features("ab"),
    ],
)
def test_sums_have_a_row_for_each_input(value):
    assert value(PLANT) == tuple(map(value, alone(PLANT)))


def test_norms_add_up_over_the_inputs():
    square = sum(g.inner(g) for g in alone(PLANT))
    assert PLANT.inner(PLANT) == square
    for norm in PLANT.norm(), ew.l2_distance(PLANT + PLANT - PLANT, ew.WFA.zero("ab", 2, 2)):
        assert norm.lower**2 <= square <= norm.upper**2


def test_a_negative_value_of_the_second_input_is_found():
    f = ew.WFA([[1, 0], [0, 1]], {"a": [[1, 0], [0, -1]]}, [1, 1])
    assert f.find_negative(3) == ("a",)
    assert not ew.WFA([[1], [1]], {}, [1]).is_probabilistic()


COLUMN = ew.WFA([[1], [2]], {"a": [["1/2"]]}, ["1/4"])


@pytest.mark.parametrize(
    "job",
    [
        COLUMN.star,
        lambda: ew.explain(COLUMN),
        COLUMN.normalize,
        COLUMN.to_expression,
        lambda: COLUMN.sample(1),
        lambda: COLUMN.concat(BY),
        lambda: BY.concat(COLUMN),
        lambda: BY.shuffle(COLUMN),
        lambda: BY.left_quotient(COLUMN),
        lambda: BY + COLUMN,
        lambda: BY.inner(COLUMN),
        lambda: ew.stack([BY, COLUMN]),
        lambda: ew.counterexample(BY, COLUMN),
    ],
)
def test_an_operation_without_a_meaning_says_so(job):
    with pytest.raises(ew.InputError, match="input"):
        job()


def test_npz_keeps_the_inputs(tmp_path):
    ew.save(COLUMN, path := tmp_path / "model.npz")
    assert ew.load(path) == COLUMN


def test_the_commands_print_matrices(run):
    ew.save(COLUMN, "model.json")
    assert run("eval", "model.json", "a")[1] == "1/8\t1/4\n"
    assert json.loads(run("eval", "model.json", "a", "--json")[1])[0]["value"] == [["1/8"], ["1/4"]]
    assert json.loads(run("total", "model.json", "--float", "--json")[1])["rounded"] == [
        ["0.5"],
        ["1"],
    ]
    assert "inputs      2" in run("info", "model.json")[1]
