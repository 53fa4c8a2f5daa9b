"""Classifiers that combine many members into one prediction."""
