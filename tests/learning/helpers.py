"""What the tests of learning share."""

import exactwfa as ew

TARGET = ew.WFA(
    [1, 0], {"a": [["1/10", "6/10"], [0, 0]], "b": [[0, 0], ["1/2", "1/5"]]}, ["3/10", "3/10"]
)


STATISTICS = ["string", "prefix", "suffix", "substring"]
