"""The Hessian and its approximations, by which the automatic step divides the gradient.

Shapes use n for rows, k for scored classes and d for columns, the last of which is the intercept's column
of ones. Weights, gradients and directions are k × d.
"""
