"""One module for each command except a classifier's. Each has a ``run`` that returns the exit status."""
