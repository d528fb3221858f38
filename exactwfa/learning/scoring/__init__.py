"""Following words through a model in floating point, and measuring its fit."""
