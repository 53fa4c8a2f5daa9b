"""Choosing the options of a classifier by cross-validation on its training rows."""
