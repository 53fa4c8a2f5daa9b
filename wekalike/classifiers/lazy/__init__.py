"""Learners that keep their training rows, and do their work when they predict."""
