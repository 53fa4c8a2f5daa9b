"""Support vector machines: Weka's SMO.

`smo` is the learner and `model` is what it learns. `training` fits a machine for each pair of classes with
the optimiser in `solver`, on `vectors` that one of the `kernel_functions` compares.
"""
