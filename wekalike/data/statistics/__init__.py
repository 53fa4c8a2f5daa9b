"""Figures that describe the attributes of a data set."""
