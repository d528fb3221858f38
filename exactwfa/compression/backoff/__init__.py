"""The states of a back-off model as distributions, how often each is used, and divergences."""
