"""Filters that choose, reorder or reweight rows."""
