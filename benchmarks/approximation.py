"""Norms, distances, singular values, approximation, linear systems and recurrences."""

import json
import random
from fractions import Fraction
from functools import partial

import scipy.io
import scipy.signal
import scipy.sparse
import sympy

import exactwfa as ew
from benchmarks import models
from benchmarks.timing import DATA, best, heading, row, seconds, times
from exactwfa.learning import SpectralLearner
from exactwfa.systems import LinearSystem


def _pautomac(number):
    return ew.load(DATA / "pautomac" / f"{number}.pautomac_model.txt")


def _dense(n, k, seed=0):
    return ew.WFA.from_floats(*models.random_signed(n, k, seed))


def _chain(n, step):
    """Left to right, with loops of 9/10 on one letter and steps on another."""
    arcs = [(i, "a", i, Fraction(9, 10)) for i in range(n)]
    arcs += [(i, step, i + 1, Fraction(1, 10)) for i in range(n - 1)]
    return ew.WFA.from_arcs({0: 1}, arcs, {n - 1: Fraction(1, 10)})


def _learned():
    words = ew.load_words(DATA / "ud-upos" / "en_ewt.upos.txt")
    return SpectralLearner(50).fit(words).model_


def _from_rounded(f):
    return float(ew.l2_distance(f, f.to_numpy()))


def _time(name, job, prepare):
    elapsed, result = best(job, prepare)
    row(name, seconds(elapsed), result)


def norms():
    heading("Norms and distances", "Job", "Time", "Result")
    learned = _learned()
    for name, prepare in {
        "PAutomaC 3": lambda: _pautomac(3),
        f"a model of {learned.n_states} states learned from en_ewt": learned.trim,
        "50 dense states on 4 letters": lambda: _dense(50, 4),
    }.items():
        _time(f"`norm` of {name}", lambda f: float(f.norm()), prepare)
    for n in 40, 60:
        for step, letters in ("a", "one letter"), ("b", "two letters"):
            name = f"`l2_distance` of a chain of {n} states on {letters} from its rounding"
            _time(name, _from_rounded, _chain(n, step).trim)
    _time(
        "`l2_distance` between two models of 128 dense states",
        lambda pair: float(ew.l2_distance(*pair)),
        lambda: (_dense(128, 2), _dense(128, 2, seed=1)),
    )
    _time(
        "`l2_distance` of 128 dense states from their rounding to 6 decimals",
        lambda pair: float(ew.l2_distance(*pair)),
        lambda: (f := _dense(128, 2), tuple(x.round(6) for x in f.to_numpy())),
    )


def learning_from_queries():
    heading("Learning from queries", "Target", "Time", "States")
    for name, prepare in {
        "a float64 HMM of 30 states": lambda: ew.WFA.from_floats(*models.hmm(30, 4)),
        "a DFA of rank 129": lambda: _dfa(129),
    }.items():
        _time(name, lambda f: ew.learn_from_queries(f).automaton.n_states, prepare)


def _dfa(n):
    rng = random.Random(0)
    moves = {(i, "a"): (i + 1) % n for i in range(n)} | {
        (i, "b"): rng.randrange(n) for i in range(n)
    }
    return ew.from_dfa(0, moves, rng.sample(range(n), n // 2))


def _approximated(f):
    result = ew.approximate(f, states=f.rank() // 2)
    return f"{result.automaton.n_states} of {f.rank()} states, error {result.error:.3g}"


def approximation():
    heading("Approximation with half the states", "Model", "Time", "Result")
    numbers = [int(path.name.split(".")[0]) for path in (DATA / "pautomac").glob("*_model.txt")]
    timed = {i: best(_approximated, lambda i=i: _pautomac(i), budget=0) for i in numbers}
    ranked = sorted(timed, key=timed.get)
    for name, i in ("median", ranked[len(ranked) // 2]), ("slowest", ranked[-1]):
        row(f"the {name} of {len(ranked)} PAutomaC targets: {i}", seconds(timed[i][0]), timed[i][1])
    _time("200 dense states on 2 letters", _approximated, lambda: _dense(200, 2))


def _heat(n):
    """A rod in n pieces. Its singular values fall by about a decade with each state."""
    a = [[{0: -2, 1: 1}.get(abs(i - j), 0) * n**2 for j in range(n)] for i in range(n)]
    heated, measured = ([int(i == place) for i in range(n)] for place in (0, 2 * n // 3))
    return LinearSystem(a, heated, measured, continuous=True)


def _system(name):
    if name != "cd_player":
        given = json.loads((DATA / "systems" / f"{name}.json").read_text())
        return LinearSystem(*(given[key] for key in "ABC"), continuous=True)
    given = scipy.io.loadmat(DATA / "systems" / "cd_player.mat")
    arrays = (scipy.sparse.coo_array(given[key]).toarray() for key in "ABC")
    return LinearSystem(*arrays, continuous=True, floats="binary")


def systems():
    heading("Linear systems", "Job", "Time", "Result")
    _time("the order of the B767", LinearSystem.order, lambda: _system("b767_flutter"))
    for name in "j100_jet_engine", "cd_player":
        _time(
            f"all singular values of {name}",
            lambda system: f"down to {system.singular_values()[-1]}",
            lambda name=name: _system(name),
        )
        _time(
            f"{name} with 10 states",
            lambda system: f"H2 error {system.approximate(10).error:.3g}",
            lambda name=name: _system(name),
        )
    for n in 50, 100, 150:
        _time(
            f"a heat equation of order {n} with 5 states",
            lambda system: f"H2 error {system.approximate(5).error:.3g}",
            partial(_heat, n),
        )


def _filter(b, a):
    return LinearSystem.from_filter(b, a, floats="binary")


def _with_values(prepare):
    model = prepare()
    float(model.singular_values()[-1])
    return model


def hankel_norm():
    columns = "Model", "States", "Time after the singular values", "Error", "Above the least"
    heading("The best approximation in the Hankel norm", *columns)
    elliptic = scipy.signal.ellip(10, 0.1, 80, 0.05)
    for name, prepare, sizes in [
        ("an elliptic filter of order 10", partial(_filter, *elliptic), [5]),
        ("a filter with 41 taps", partial(_filter, scipy.signal.firwin(41, 0.3), [1]), [15]),
        ("50 dense states on one letter", partial(_dense, 50, 1), [10, 25]),
        ("drum_boiler", partial(_system, "drum_boiler"), [4]),
        ("j100_jet_engine", partial(_system, "j100_jet_engine"), [10]),
        ("cd_player", partial(_system, "cd_player"), [10, 20, 40, 60]),
    ]:
        model = _with_values(prepare)
        approximate = ew.approximate if isinstance(model, ew.WFA) else LinearSystem.approximate
        for k in sizes:
            job = partial(approximate, states=k, norm="hankel")
            elapsed, result = best(job, lambda model=model: model, budget=0)
            excess = result.error.upper / model.singular_values()[k].lower - 1
            row(name, k, seconds(elapsed), f"{result.error:.6g}", f"{float(excess):.0e}")


def recurrences():
    heading("Finding a recurrence", "Order", "Terms", "Time", "sympy", "Ratio")
    for order, count in (4, 1000), (10, 200), (20, 200), (30, 100):
        rng = random.Random(order)
        weights, terms = ([rng.randint(1, 3) for _ in range(order)] for _ in range(2))
        while len(terms) < count:
            terms.append(sum(c * x for c, x in zip(weights, reversed(terms), strict=False)))
        ours, found = best(ew.guess_recurrence, terms.copy)
        sequence = sympy.SeqPer(tuple(terms), (sympy.Symbol("n"), 0, count))
        theirs, answer = best(sequence.find_linear_recurrence, lambda count=count: count)
        assert list(found.coefficients) == answer
        row(order, count, seconds(ours), seconds(theirs), times(theirs / ours))


TABLES = [norms, learning_from_queries, approximation, systems, hankel_norm, recurrences]
