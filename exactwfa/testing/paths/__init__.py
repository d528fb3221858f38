"""The value of a product of matrices, whether it is given as a word or as a chain."""
