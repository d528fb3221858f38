"""The code of packed files, and the models of bin numbers that they hold."""
