"""Schemes that judge single attributes, or subsets of them."""
