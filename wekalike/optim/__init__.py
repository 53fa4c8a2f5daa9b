"""Objectives and solvers. They see arrays, never Instances."""
