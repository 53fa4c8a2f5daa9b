"""Ways to look at a trained tree: as dot text, as a diagram, as rules, and along the path of a row."""
