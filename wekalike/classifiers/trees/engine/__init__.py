"""What every tree learner shares.

`nodes` and `trees` hold a tree while it grows and once it is stored. `cells` and `ranks` give kernels the
data, `routing` sends rows down a split, and `measures` scores it. `predicting` and `printing` serve the
trained model, through the base class in `learner`. Nothing here recurses, so depth is no limit.
"""
