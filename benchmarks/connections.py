"""Loops, poles, zeros and distances of linear systems."""

import scipy.signal

import exactwfa as ew
from benchmarks.approximation import _system
from benchmarks.timing import best, heading, row, seconds
from exactwfa.systems import LinearSystem

FILTERS = {
    "Butterworth, order 20": scipy.signal.butter(20, 0.05, output="sos"),
    "elliptic, order 20": scipy.signal.ellip(20, 0.5, 80, 0.2, output="sos"),
}
PLANTS = ["j100_jet_engine", "b767_flutter", "cd_player"]


def _build(name):
    if name in FILTERS:
        return LinearSystem.from_sections(FILTERS[name], floats="binary")
    return _system(name)


def _loop_poles(system):
    outputs, inputs = system.to_numpy()[3].shape
    gain = [[int(i == j) for j in range(outputs)] for i in range(inputs)]
    return list(map(complex, system.feedback(gain).poles()))


def _distance(system):
    try:
        return float(ew.l2_distance(system, system * "0.99"))
    except ew.DivergenceError:
        return None


JOBS = {
    "Poles": lambda system: list(map(complex, system.poles())),
    "Zeros": lambda system: list(map(complex, system.zeros())),
    "Poles of a loop": _loop_poles,
    "`l2_distance`, or its refusal": _distance,
}


def connections():
    heading("Connected systems", "System", *JOBS)
    for name in [*FILTERS, *PLANTS]:
        timings = [best(job, lambda name=name: _build(name))[0] for job in JOBS.values()]
        row(name, *map(seconds, timings))


TABLES = [connections]
