"""Functions whose sums converge."""

from fractions import Fraction

from hypothesis import strategies as st

import exactwfa as ew
from tests.cases import weights

languages = st.dictionaries(st.text("ab", max_size=4), weights.map(Fraction), max_size=6)


COIN = ew.WFA([1], {"a": [["1/2"]], "b": [["1/4"]]}, ["1/4"])
