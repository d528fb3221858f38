"""The algorithms on automata. Each takes and returns plain records."""
