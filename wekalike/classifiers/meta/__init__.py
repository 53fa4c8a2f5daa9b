"""Classifiers that are built from other classifiers."""
