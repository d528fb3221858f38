from types import SimpleNamespace

import numpy as np
import pytest
import scipy.linalg
import scipy.signal
import scipy.sparse
import sympy
from sympy.abc import s, z

import exactwfa as ew
from exactwfa.systems import LinearSystem


@pytest.mark.parametrize(
    ("b", "a"), [([1, 2, 3, 4], [2, -1]), ([0, 0, 1], [1, 0, 0, 0.5]), ([3], [2])]
)
def test_a_filter_responds_as_lfilter_does(b, a):
    found = LinearSystem.from_filter(b, a).impulse_response().evaluate(["a" * k for k in range(9)])
    assert found == list(scipy.signal.lfilter(b, a, np.eye(9)[0]))


@pytest.mark.parametrize("form", ["to_tf", "to_ss", "to_zpk"])
@pytest.mark.parametrize("dt", [None, 0.1])
def test_each_form_of_a_system_in_scipy_is_read(form, dt):
    zpk = [-1], [-0.5 + 0.25j, -0.5 - 0.25j], 3
    given = scipy.signal.lti(*zpk) if dt is None else scipy.signal.dlti(*zpk, dt=dt)
    expected = 3 * (s + 1) / (s**2 + s + sympy.Rational(5, 16))
    found = LinearSystem.from_lti(getattr(given, form)(), floats="binary")
    assert found == LinearSystem.from_transfer_function(expected, s, continuous=dt is None)


def test_a_transfer_matrix_in_the_layout_of_python_control():
    given = SimpleNamespace(num=[[[1], [2, 0]]], den=[[[1, 1], [1, 3]]], dt=0)
    expected = [[1 / (s + 1), 2 * s / (s + 3)]]
    assert LinearSystem.from_lti(given) == LinearSystem.from_transfer_function(
        expected, s, continuous=True
    )


def test_the_variable_is_known_by_its_name():
    system = LinearSystem.from_transfer_function(
        1 / (s - 1), sympy.Symbol("s", real=True), continuous=True
    )
    assert (system.order(), system.is_stable()) == (1, False)
    with pytest.raises(ew.InputError, match="not in s"):
        LinearSystem.from_transfer_function(1 / (z - 2), s, continuous=False)


def test_sparse_matrices_of_scipy():
    assert LinearSystem(scipy.sparse.csr_matrix(np.diag([1, 2])), [1, 1], [1, 1]).order() == 2


@pytest.mark.parametrize(
    "given",
    [
        scipy.signal.lti([1, -1], [1, 0, -1]),
        scipy.signal.lti([1], [1, -1], 1),
        scipy.signal.dlti([1, -2], [1, -2, 0]),
        SimpleNamespace(num=[[[1], [1, -1]]], den=[[[1, 1], [1, 0, -1]]], dt=0),
    ],
)
def test_an_unstable_pole_is_kept_though_a_zero_cancels_it(given):
    system = LinearSystem.from_lti(given)
    assert (system.is_stable(), system.minimize().is_stable()) == (False, True)


@pytest.mark.parametrize("parts", [([1], [1, 2]), ([], [-2], 1), ([[-2]], [[1]], [[1]], [[0]])])
def test_a_dlti_is_discrete_without_a_sampling_time(parts):
    system = LinearSystem.from_lti(scipy.signal.dlti(*parts, dt=None))
    assert (system.continuous, system.is_stable()) == (False, False)


def test_an_open_kind_of_time_is_asked_for_and_a_known_one_is_not_overruled():
    given = SimpleNamespace(num=[[[1]]], den=[[[1, 2]]], dt=None)
    with pytest.raises(ew.InputError, match="continuous=True or continuous=False"):
        LinearSystem.from_lti(given)
    for continuous in False, True:
        assert LinearSystem.from_lti(given, continuous=continuous).is_stable() == continuous
    with pytest.raises(ew.InputError, match="is in discrete time"):
        LinearSystem.from_lti(scipy.signal.dlti([1], [1, 2]), continuous=True)
