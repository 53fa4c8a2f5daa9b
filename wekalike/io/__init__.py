"""Data files, model files and PMML."""
