"""The claims of the poster and the slides, each with a check that computes its verdict."""

from proofs_checks import automata, coding, perturbation, quantization, tables
from proofs_checks.ledger import CLAIMS

__all__ = ["CLAIMS", "automata", "coding", "perturbation", "quantization", "tables"]
