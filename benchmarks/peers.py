"""The same automata as ratser and Sage want them."""

import numpy as np
from ratser import ratser
from sage.all__sagemath_combinat import RecognizableSeriesSpace, RegularSequenceRing
from sage.all__sagemath_modules import QQ, matrix, vector

from benchmarks.inputs import flint_matrix


def _sage(values):
    return [QQ((x.numerator, x.denominator)) for x in values]


def as_ratser(initial, matrices, final):
    return ratser(
        flint_matrix([initial]),
        dict(enumerate(map(flint_matrix, matrices))),
        flint_matrix([final]).transpose(),
    )


def as_sage(initial, matrices, final):
    space = RecognizableSeriesSpace(QQ, list(range(len(matrices))))
    mu = [matrix(QQ, list(map(_sage, rows))) for rows in matrices]
    return space(mu, vector(QQ, _sage(initial)), vector(QQ, _sage(final)))


def sage_guess(sequence, terms):
    return RegularSequenceRing(2, QQ).guess(sequence, n_verify=terms).dimension()


def splearn():
    """scikit-splearn, with the name that NumPy 2 removed put back."""
    np.float_ = np.float64
    import splearn

    return splearn
