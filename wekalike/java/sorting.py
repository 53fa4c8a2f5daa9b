"""The order in which Weka lists equal values."""

from collections.abc import Sequence


def unstable_order(values: Sequence[float]) -> list[int]:
    """Return the positions of ``values``, rising, with equal values in the order that Weka gives them.

    This is Sedgewick's quicksort with the median of three, and no other sort for short stretches.
    No value may be NaN.

    >>> unstable_order([0] * 8)
    [0, 5, 4, 3, 2, 1, 6, 7]
    """
    order = list(range(len(values)))

    def swap(a: int, b: int) -> None:
        order[a], order[b] = order[b], order[a]

    waiting = [(0, len(order) - 1)]
    while waiting:
        first, last = waiting.pop()
        middle = (first + last) // 2
        for a, b in ((first, middle), (first, last), (middle, last)):
            if a < b and values[order[a]] > values[order[b]]:
                swap(a, b)
        if last - first < 3:
            continue
        swap(middle, last - 1)
        pivot, rising, falling = values[order[last - 1]], first, last - 1
        while rising < falling:
            rising, falling = rising + 1, falling - 1
            while values[order[rising]] < pivot:
                rising += 1
            while values[order[falling]] > pivot:
                falling -= 1
            if rising < falling:
                swap(rising, falling)
        swap(rising, last - 1)
        waiting += [(first, rising - 1), (rising + 1, last)]
    return order
