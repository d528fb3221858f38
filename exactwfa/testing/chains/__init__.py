"""References for sequence models, with one class for each family."""
