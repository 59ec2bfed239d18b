"""Fitting networks to a file: choosing rows and columns, comparing methods, and saved models."""
