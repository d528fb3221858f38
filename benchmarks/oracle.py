"""How fast the oracle is, how often it is right, and what it finds in scikit-splearn."""

import contextlib
import io
from functools import partial

import numpy as np

import exactwfa as ew
from benchmarks import implementations as code
from benchmarks import models
from benchmarks.timing import best, heading, row, seconds
from exactwfa import testing


def oracle_speed():
    heading("The oracle", "Job", "Time")
    rng = np.random.default_rng(0)
    for k in (2, 26):
        arrays = models.random_signed(50, k)
        words = [tuple(rng.integers(0, k, rng.integers(0, 61)).tolist()) for _ in range(1000)]
        values = [code.left_to_right(*arrays, word) for word in words]
        elapsed, _ = best(
            lambda f, values=values, words=words: testing.assert_close(values, f, words),
            lambda arrays=arrays: ew.WFA.from_floats(*arrays),
        )
        row(f"`assert_close`, 50 states, {k} letters, 1,000 words of up to 60", seconds(elapsed))
    hmm, word = models.hmm(45, 20), tuple(rng.integers(0, 20, 1000).tolist())
    forward = partial(code.log_of_scales, *hmm)
    for name, words in (("one word of 1,000 symbols", [word]), ("the default words", None)):
        elapsed, _ = best(lambda _, x=words: testing.assert_close(forward, hmm, x, log=True))
        row(f"`assert_close`, HMM of 45 states, {name}", seconds(elapsed))
    for check, function in (
        (testing.check_evaluator, code.left_to_right),
        (testing.check_minimizer, code.orthogonal_minimizer),
        (testing.check_learner, code.spectral),
    ):
        row(f"`{check.__name__}`", seconds(best(lambda _, c=check, f=function: c(f))[0]))
    initial, transitions, final = arrays = models.random_signed(100, 2)
    q = np.linalg.qr(rng.normal(size=(100, 100)))[0]
    rotated = initial @ q, q.T @ transitions @ q, q.T @ final
    for name, length in (("all words", None), ("up to length 12", 12)):
        elapsed, _ = best(lambda _, n=length: float(ew.l2_distance(rotated, arrays, max_length=n)))
        row(f"`l2_distance`, 100 states in two bases, {name}", seconds(elapsed))
    words = ew.words_up_to(range(2), 5)
    block = ew.hankel(ew.WFA.from_floats(*models.random_signed(30, 2)), words, words)
    row(
        "`numerical_rank`, 63 x 63 of rank 30",
        seconds(best(lambda _: testing.numerical_rank(block))[0]),
    )


def _verdict(check, function, **options):
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            check(function, **options)
    except AssertionError as error:
        return " ".join(str(error).partition("\n\nTo reproduce")[0].splitlines()[:2])
    return "passes"


def oracle_score():
    heading("The oracle's score", "Implementation", "Cases", "Verdict")
    caught = sum(_verdict(check, f, **options) != "passes" for _, check, f, options in code.FAULTY)
    row(f"{len(code.FAULTY)} faulty ones", "default", f"{caught} caught")
    for check, functions in (
        (testing.check_evaluator, code.EVALUATORS),
        (testing.check_minimizer, code.MINIMIZERS),
        (testing.check_learner, code.LEARNERS),
    ):
        for function in functions:
            row(function.__name__, "2,000", _verdict(check, function, cases=2000, seed=2))


def oracle_on_splearn():
    from benchmarks import peers

    splearn = peers.splearn()

    def automaton(initial, transitions, final):
        return splearn.Automaton(len(transitions), len(initial), initial, final, list(transitions))

    def arrays(model):
        return model.initial, np.array(model.transitions), model.final

    def evaluate(initial, transitions, final, word):
        return automaton(initial, transitions, final).val(word)

    def minimize(*given):
        return arrays(automaton(*given).minimisation(1e-9))

    def learn(flat, shifted, rank):
        return arrays(splearn.Hankel(lhankel=[flat, *shifted]).to_automaton(rank, mode_quiet=True))

    heading("The oracle on scikit-splearn", "Method", "Level", "Verdict")
    row("`Automaton.val`", "default", _verdict(testing.check_evaluator, evaluate))
    for level in ("default", "hard"):
        row("`minimisation(1e-9)`", level, _verdict(testing.check_minimizer, minimize, level=level))
        row("`Hankel.to_automaton`", level, _verdict(testing.check_learner, learn, level=level))


TABLES = [oracle_speed, oracle_score, oracle_on_splearn]
