"""The claims of the poster and the slides, and a few others, each with a check that computes its verdict."""

from proofs_checks import (
    approximation,
    automata,
    certificates,
    coding,
    perturbation,
    quantization,
    tables,
)
from proofs_checks.ledger import CLAIMS

__all__ = [
    "CLAIMS",
    "approximation",
    "automata",
    "certificates",
    "coding",
    "perturbation",
    "quantization",
    "tables",
]
