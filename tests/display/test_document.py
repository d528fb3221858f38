import pytest

import exactwfa as ew
from tests.cases import powers


def test_without_pdflatex_the_message_offers_other_formats(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ew.InputError, match=r"\.html"):
        ew.explain(powers(2)).pdf()
