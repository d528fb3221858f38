"""Long products of a vector with one matrix after another."""
