import pytest

import exactwfa as ew
from tests.cases import dense


def test_a_large_automaton_is_refused():
    with pytest.raises(ew.LimitError):
        ew.explain(dense(60, 0))
