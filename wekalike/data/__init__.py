"""Data sets: attributes, rows, their storage and summaries."""
