"""Filters that change, add or remove attributes."""
