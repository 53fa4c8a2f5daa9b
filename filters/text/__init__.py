"""Filters that turn text into numbers."""
