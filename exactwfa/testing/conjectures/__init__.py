"""The search for counterexamples to claims."""
