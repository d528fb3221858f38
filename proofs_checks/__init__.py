"""The ledger of claims, the formal proofs, and naive references for tests and benchmarks."""
