"""Weka's normalised distance between rows, and the exact search for nearest neighbours.

`distance` defines the distance, and `search` is the way in. It chooses among three ways to pass over rows
that are too far to matter: `kd_tree`, `products` and `inverted_index`. Each hands the other rows, with
their exact distances, to a `shortlist`, so the choice never changes the result.
"""

from wekalike.data.neighbours.distance import Distance
from wekalike.data.neighbours.search import NeighbourSearch
from wekalike.data.neighbours.shortlist import Neighbours

__all__ = ["Distance", "NeighbourSearch", "Neighbours"]
