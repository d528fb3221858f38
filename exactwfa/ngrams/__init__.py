"""Back-off n-gram models, as ARPA files hold them."""

from exactwfa.ngrams.model import BackoffModel

__all__ = ["BackoffModel"]
