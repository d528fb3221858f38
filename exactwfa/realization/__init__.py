"""From values to automata: Hankel blocks, the Fliess construction, learning from queries."""
