"""The class that users hold."""

from __future__ import annotations

from exactwfa.ngrams.tables import Tables
from exactwfa.types import FilePath


class BackoffModel:
    """A back-off n-gram model of any order."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables  # internal

    @staticmethod
    def load(path: FilePath) -> BackoffModel:
        """Read an ARPA file."""
        from exactwfa.formats import arpa

        return BackoffModel(arpa.read(path))
