"""Naive Bayes for counts, such as those of words."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.exhibits import Exhibit, ModelTable
from wekalike.base.records import record, require, require_shape
from wekalike.data.cells import codes_of
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.statistics.priors import class_prior
from wekalike.data.storage import Dense, Store, make_csr, transposed
from wekalike.java.numbers import each_trimmed, trimmed
from wekalike.optim.losses import softmax
from wekalike.runtime.arrays import Csr, Floats, Ints
from wekalike.runtime.errors import CapabilityError, DataError
from wekalike.runtime.parallel.threads import BLOCK_CELLS, map_threads, row_blocks, sum_threads
from wekalike.runtime.text import printable

_TYPICAL_WORDS = 10  # per class, in the exhibit


@record("word-model", version=1)
@dataclass(frozen=True)
class WordModel:
    """P(class | row) ∝ prior(class) × Π chance(word, class) ^ (the word's count in the row)."""

    prior: Floats
    chances: Floats  # attributes × classes; 1 for the class attribute, which then has no effect

    def check(self, header: Header) -> None:
        """Require a positive chance for each attribute and class of ``header``."""
        require_shape(self.prior, [header.class_attribute.numValues()], "prior")
        require_shape(self.chances, [len(header), len(self.prior)], "chances")
        require((self.prior > 0).all() and (self.chances > 0).all(), "a probability is not positive")

    @cached_property
    def log_chances(self) -> Floats:
        """The logarithms of ``chances``."""
        return np.log(self.chances)

    def log_likelihoods(self, store: Store) -> Floats:
        """Return rows × classes sums of count × log chance. A missing count adds nothing."""
        counts = _matrix(store)
        with np.errstate(invalid="ignore", over="ignore"):
            sums: Floats = counts @ self.log_chances
            if np.isnan(sums).any():
                sums = _without_gaps(counts) @ self.log_chances
        return sums


class NaiveBayesMultinomial(Classifier):
    """Treats each row as a bag of words, drawn from its class's own word frequencies.

    The attributes are counts, which may be fractions, as StringToWordVector gives them. A word's chance in a
    class is (its count there + 1) / (all counts there + the number of words). The class prior is multiplied
    by that chance once for each use of the word. Training counts may not be negative or missing.

    Weka fails on a missing count in a test row. Here it counts as 0.

    >>> import wekalike
    >>> iris = wekalike.read("datasets/iris.arff")
    >>> model = NaiveBayesMultinomial()
    >>> model.buildClassifier(iris)
    >>> model.distributionForInstance(iris.instance(0)).round(2).tolist()
    [0.75, 0.16, 0.09]
    """

    capabilities = Capabilities(attributes=["numeric"], missing_values=False)
    order_matters = False

    learned: WordModel

    def buildClassifier(self, data: Instances) -> None:
        """Add up each word's counts by class."""
        data = data.labelled()
        class_values, class_count, store = data.class_values(), data.numClasses(), data.store
        classes = codes_of(class_values)

        def block_totals(rows: slice) -> Floats:
            counts = _matrix(store.block(rows))
            self._refuse_negatives(data.header, counts)
            return _class_totals(counts, classes[rows], data.weights[rows], class_count)

        # Adding a block's totals to the others must cost little beside the block's own work.
        block_cells = max(BLOCK_CELLS, 4 * store.shape[1] * class_count)
        blocks = row_blocks(len(data), store.cells_per_row, block_cells)
        totals: Floats = sum_threads(block_totals, blocks, operator.add)
        totals += 1
        totals[data.classIndex()] = 0
        if not np.isfinite(totals).all():
            name = data.header.names[np.isfinite(totals).all(axis=1).argmin()]
            raise CapabilityError(f"{self.title()} cannot take {name!r}: it has an infinite value.")
        chances = totals / np.maximum(totals.sum(axis=0), 1)
        chances[data.classIndex()] = 1
        self.learned = WordModel(class_prior(class_values, data.weights, class_count), chances)

    def _refuse_negatives(self, header: Header, counts: Floats | Csr) -> None:
        values = counts if isinstance(counts, np.ndarray) else counts.data
        if values.min(initial=0) < 0:
            at = int(values.argmin())
            column = at % len(header) if isinstance(counts, np.ndarray) else counts.indices[at]
            raise CapabilityError(
                f"{self.title()} takes counts, but {header.names[column]!r} has the value "
                f"{values.min():g}. Put the filter Normalize before it, or use NaiveBayes."
            )

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Add up the words' log chances, a block of rows at a time."""
        model, store = self.learned, data.store

        def block_distributions(rows: slice) -> Floats:
            sums = model.log_likelihoods(store.block(rows))
            if not np.isfinite(sums).all():
                row = store.block(rows).row(int(np.isfinite(sums).all(axis=1).argmin()))
                worst = np.nan_to_num(abs(row)).argmax()
                raise DataError(
                    f"cannot score a row in which {data.header.names[worst]!r} is {row[worst]:g}. "
                    "Replace that value, or make it missing."
                )
            return softmax(np.ascontiguousarray(sums.T) + np.log(model.prior)[:, None]).T

        return np.concatenate(map_threads(block_distributions, row_blocks(len(data), store.cells_per_row)))

    def exhibits(self) -> list[Exhibit]:
        """Return the words that point most clearly to each class."""
        header, model = self.trained_header(), self.learned
        words, labels = header.inputs(), header.class_attribute.labels
        if len(labels) < 2:
            return []
        chances = model.chances[words]
        elsewhere = (chances.sum(axis=1, keepdims=True) - chances) / (len(labels) - 1)
        with np.errstate(divide="ignore"):
            ratios = chances / elsewhere
        rows = [
            (label, header.names[words[word]], chances[word, at], ratios[word, at])
            for at, label in enumerate(labels)
            for word in np.argsort(-ratios[:, at], kind="stable")[:_TYPICAL_WORDS]
            if ratios[word, at] > 1
        ]
        note = "The ratio compares a word's chance in the class with its mean chance in the other classes."
        return [ModelTable("Typical words", ["Class", "Word", "Chance", "Ratio"], rows, [note])]

    def toString(self) -> str:
        """Tabulate the prior and each word's chances, in Weka's layout."""
        header, model = self.trained_header(), self.learned
        labels = [printable(label) for label in header.class_attribute.labels]
        lines = _heading("The independent probability of a class")
        lines += [f"{label}\t{trimmed(share, 2)}" for label, share in zip(labels, model.prior, strict=True)]
        lines += ["", *_heading("The probability of a word given the class"), "\t".join(["", *labels, ""])]
        for word in header.inputs().tolist():
            chances = each_trimmed(model.chances[word].tolist(), 2)
            lines.append("\t".join([printable(header.names[word]), *chances, ""]))
        return "\n".join(lines) + "\n"


def _heading(title: str) -> list[str]:
    return [title, "-" * len(title)]


def _matrix(store: Store) -> Floats | Csr:
    return store.matrix if isinstance(store, Dense) else store.csr()


def _without_gaps(counts: Floats | Csr) -> Floats | Csr:
    if isinstance(counts, np.ndarray):
        return np.where(np.isnan(counts), 0, counts)
    return make_csr(_without_gaps(counts.data), counts.indices, counts.indptr, counts.shape[1])


def _class_totals(counts: Floats | Csr, classes: Ints, weights: Floats, class_count: int) -> Floats:
    """Return attributes × classes sums of weight × count."""
    memberships = np.zeros((len(classes), class_count))
    memberships[np.arange(len(classes)), classes] = weights
    with np.errstate(invalid="ignore", over="ignore"):  # The caller refuses infinite values.
        totals: Floats = (counts.T if isinstance(counts, np.ndarray) else transposed(counts)) @ memberships
    return totals
