"""The logistic learners. Start with gradient_descent.py, whose `buildClassifier` shows every step.

``training/`` filters the rows and checks the finished fit. ``model/`` holds the weights, and turns them
into predictions, odds ratios and text. ``analysis/`` adds the tests and effects that a paper reports. The
objective and the descent itself are in `wekalike.optim`.
"""
