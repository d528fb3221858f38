"""References for an automaton's words, the words worth testing, and whether they cover it."""
