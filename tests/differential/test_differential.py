import pytest
from hypothesis import settings

from tests.differential.checks import SHARES, run_case

CHECKS = {
    f"{f.__name__}-{family}": (family, f) for family, listed in SHARES.items() for f in listed
}


@pytest.mark.parametrize("name", CHECKS)
def test_against_the_naive_implementation(name):
    family, function = CHECKS[name]
    for number in range(settings().max_examples * (2 + SHARES[family].count(function)) // 4):
        if error := run_case(number, family, function)[2]:
            raise error
