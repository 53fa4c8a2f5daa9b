"""The figures that describe a set of predictions: statistics, curves, calibration, and their text."""
