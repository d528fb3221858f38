"""The errors that plain code makes in a given precision. They are estimates, and never proofs."""
