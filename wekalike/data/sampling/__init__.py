"""Choosing rows as Weka does: into stratified folds, and in proportion to their weights."""
