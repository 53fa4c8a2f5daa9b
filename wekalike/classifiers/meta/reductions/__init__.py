"""Classifiers that turn a class with many labels into several simpler problems."""
