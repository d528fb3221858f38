"""The one judge: the only code that calls a result right or wrong."""
