import pytest

import exactwfa as ew


@pytest.fixture
def proquants(data):
    return ew.load_counts(data / "hungarian" / "lemma_count.tab", separator="#")
