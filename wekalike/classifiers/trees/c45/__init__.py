"""Quinlan's C4.5, which J48 and PART share.

`columns` sorts the training data once, and `problem` joins it with the options. At each node, `search`
chooses a test from the `scores` of the attributes, and `subsets` divides the rows. `growing` and `pruning`
make a tree of that. `learner` has the options and the text of both learners.
"""
