"""A tree in the dot language of Graphviz, as Weka writes it."""

from typing import NamedTuple

from wekalike.classifiers.trees.engine.nodes import LEAF
from wekalike.classifiers.trees.engine.printing import Style, branch_text
from wekalike.classifiers.trees.engine.trees import Trees
from wekalike.classifiers.trees.views.outlines import numbering
from wekalike.data.header import Header
from wekalike.java.quoting import backslashed


class DotForm(NamedTuple):
    """The templates of a graph's parts. ``{count}`` is a node's number from 1."""

    opening: str
    test: str
    branch: str
    leaf: str
    closing: str


J48_FORM = DotForm(
    "digraph J48Tree {",
    '[label="{text}" ]',
    '[label="{text}"]',
    '[label="{text}" shape=box style=filled ]',
    "}",
)
RANDOM_TREE_FORM = DotForm(
    "digraph RandomTree {\nedge [style=bold]",
    '[label="{count}: {text}"]',
    '[label=" {text}"]',
    '[label="{count} : {text}" shape=box]',
    "\n}",
)
REP_TREE_FORM = RANDOM_TREE_FORM._replace(
    opening="digraph Tree {\nedge [style=bold]", leaf='[label="{count} : {text}"shape=box]'
)
# For the learners that have no graph in Weka.
PLAIN_FORM = J48_FORM._replace(opening="digraph Tree {")


def dot_text(trees: Trees, header: Header, style: Style, form: DotForm, tree: int = 0) -> str:
    """Return one tree. Its nodes are N0, N1, ..., also where Weka names them by their addresses in memory."""
    lines, numbers = [form.opening], numbering(trees, tree)
    for node, parent, branch, depth in trees.walk(tree):
        number = numbers[node]
        if depth:
            asked = branch_text(trees, header, style, parent, branch)
            lines.append(f"N{numbers[parent]}->N{number} {form.branch.format(text=backslashed(asked))}")
        is_leaf = trees.test[node] == LEAF
        template, text = (
            (form.leaf, style.leaf(node)) if is_leaf else (form.test, header.names[trees.column[node]])
        )
        lines.append(f"N{number} {template.format(count=number + 1, text=backslashed(text))}")
    return "\n".join([*lines, form.closing, ""])
