"""How RandomTree, RandomForest and REPTree grow: each node takes the split with the greatest gain.

`growing` drives the work, in the arrays of `workspace`. At each node, `search` tries attributes: `entries`
lists the node's rows by an attribute's rank, and `cuts` finds the best place to cut that list.
"""
