"""The picture of a decision tree, which needs no plotting library.

`layout` turns a `TreeDiagram` into `shapes`. `svg` writes those for pages and notebooks, and
`wekalike.report.plot_tree` draws the same ones with matplotlib.
"""
