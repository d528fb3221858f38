"""What the tests of several commands share."""

TWICE = "(<1/2>a)* + (<1/2>a)*"
