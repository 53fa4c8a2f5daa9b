"""What a paper reports beside the coefficients.

A model keeps no training rows, so whatever needs them is worked out at the end of training, by analyst.py,
and kept in the records of results.py.
"""
