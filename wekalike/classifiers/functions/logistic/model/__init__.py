"""The fitted model that the logistic learners share, and the ways to read it."""
