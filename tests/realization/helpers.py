"""What the tests of Hankel blocks and of their realization share."""

from hypothesis import strategies as st

word_lists = st.lists(st.text("ab", max_size=3), max_size=5)
