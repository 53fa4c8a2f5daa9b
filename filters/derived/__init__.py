"""Filters that compute new attributes from several others."""
