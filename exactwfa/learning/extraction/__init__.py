"""An automaton from a black box that answers in floating point."""
