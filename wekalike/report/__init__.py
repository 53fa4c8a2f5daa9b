"""JSON and HTML views, and plots."""
