"""Folds, Evaluation and curves."""
