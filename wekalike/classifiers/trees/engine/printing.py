"""The printer of all trees: one line per branch, indented by depth. Each learner gives it a `Style`."""

from collections.abc import Callable
from typing import NamedTuple

from wekalike.classifiers.trees.engine.nodes import AT_MOST, BELOW, BY_LABEL, IS_LABEL, LEAF
from wekalike.classifiers.trees.engine.trees import Trees
from wekalike.data.header import Header

_INDENT = "|   "
OPERATORS = {BELOW: ("<", ">="), AT_MOST: ("<=", ">"), IS_LABEL: ("=", "!=")}


class Style(NamedTuple):
    """How a learner writes its trees."""

    threshold: Callable[[float], str]
    leaf: Callable[[int], str]  # the text of the leaf with this node number, such as "yes (3.0/1.0)"
    before_leaf: str = ": "


def branch_text(trees: Trees, header: Header, style: Style, node: int, branch: int) -> str:
    """Return what a branch of ``node`` asks of its attribute, such as ``<= 75`` or ``= sunny``."""
    test, threshold = int(trees.test[node]), float(trees.threshold[node])
    labels = header.attributes[trees.column[node]].labels
    if test == BY_LABEL:
        return f"= {labels[branch]}"
    if branch == 2:
        return "is missing"
    operand = labels[int(threshold)] if test == IS_LABEL else style.threshold(threshold)
    return f"{OPERATORS[test][branch]} {operand}"


def condition_text(trees: Trees, header: Header, style: Style, node: int, branch: int) -> str:
    """Return `branch_text` after the attribute's name, such as ``humidity <= 75``."""
    return f"{header.names[trees.column[node]]} {branch_text(trees, header, style, node, branch)}"


def tree_text(trees: Trees, header: Header, style: Style, tree: int = 0) -> str:
    """Return a tree as Weka prints it. A line break comes before each branch, and none before a lone leaf."""
    parts = []
    for node, parent, branch, depth in trees.walk(tree):
        if depth:
            parts.append(f"\n{_INDENT * (depth - 1)}{condition_text(trees, header, style, parent, branch)}")
        if trees.test[node] == LEAF:
            parts.append(style.before_leaf + style.leaf(node))
    return "".join(parts)
