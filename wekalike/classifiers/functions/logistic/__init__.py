"""The logistic learners and the fitted model that they share."""
