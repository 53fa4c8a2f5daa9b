"""The steps around the descent: filtering the training rows before it, and checking the fit after it."""
