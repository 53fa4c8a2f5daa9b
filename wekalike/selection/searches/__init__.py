"""Schemes that use an evaluator to choose attributes."""
