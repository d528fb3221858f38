"""Linear attention: a state of K by V numbers that decays, is written to, and is read."""
