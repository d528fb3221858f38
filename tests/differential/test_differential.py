import pytest
from hypothesis import settings

from tests.differential.checks import SHARES, run_case
from tests.differential.draws import RATIONAL

CHECKS = {
    f"{f.__name__}-{family}-{field}": (family, f, field)
    for (field, family), listed in SHARES.items()
    for f in listed
}


@pytest.mark.parametrize("name", CHECKS)
def test_against_the_naive_implementation(name):
    family, function, field = CHECKS[name]
    count = settings().max_examples * (2 + SHARES[field, family].count(function)) // 4
    for number in range(count if field == RATIONAL else count // 6):
        if error := run_case(number, family, function, field)[2]:
            raise error
