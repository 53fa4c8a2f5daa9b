"""Pearson's correlation between one attribute and all others, of any kind.

A nominal attribute stands for one 0/1 indicator per label. The correlation of two attributes is the sum of
the sizes of their columns' correlations, each multiplied by a share of the rows.
"""

from typing import Any

import numpy as np

from wekalike.data.cells import codes_of
from wekalike.data.instances import Instances
from wekalike.data.statistics.moments import per_weight
from wekalike.data.statistics.summary import summarize
from wekalike.data.statistics.tallies import ClassWeights
from wekalike.data.storage import Dense, make_csr
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError
from wekalike.selection.evaluators.contingency import CodedColumns, label_coder


class Correlations:
    """The inputs and the class of ``data``, ready to be correlated with rows that count by ``weights``.

    A missing value counts as its attribute's mean or mode in ``data``. With ``missing_is_label``, a nominal
    one is a label instead. ``deviations`` holds each attribute's population deviation; for a nominal one
    with the label shares p, that is √Σ p²(1 − p).
    """

    def __init__(self, data: Instances, weights: Floats, missing_is_label: bool = False):
        header, summary = data.header, summarize(data)
        used = np.append(header.inputs(), header.class_index)
        self._numeric, nominal = used[header.label_counts[used] == 0], used[header.label_counts[used] > 0]
        typical = summary.mean_or_mode()
        if len(infinite := self._numeric[~np.isfinite(typical[self._numeric])]):
            raise CapabilityError(
                f"{header.names[infinite[0]]!r} has an infinite value, so it has no correlation. "
                "Replace that value, or make it missing."
            )
        self._shares = per_weight(weights, weights.sum(keepdims=True))  # of each row

        coders = {at: label_coder(header.label_counts.item(at)) for at in nominal.tolist()}
        if not missing_is_label:
            coders = {at: (labels, _filling(typical[at])) for at, (labels, _) in coders.items()}
        self._labels = CodedColumns(data, coders)
        self._deviations = self._labels.summed([self._shares], _label_deviations)

        # Dense columns are centred, for precision. Sparse ones are only shifted so that their gaps are 0.
        store, fill = data.store.take_columns(self._numeric), typical[self._numeric]
        # Each is measured in a power of two near its deviation, so that squares cannot overflow.
        units = np.ldexp(1.0, np.frexp(summary.deviation[self._numeric])[1])
        self._numbers: Any
        if isinstance(store, Dense):
            self._numbers = store.matrix
            self._numbers -= fill
            self._numbers /= units
            if (summary.known_rows[self._numeric] < len(data)).any():
                self._numbers[np.isnan(self._numbers)] = 0
            squares = np.einsum("i,ij,ij->j", self._shares, self._numbers, self._numbers)
        else:
            stored = store.stored
            cells = np.where(np.isnan(stored.data), fill[stored.indices], stored.data)
            cells -= store.background[stored.indices]
            cells /= units[stored.indices]
            self._numbers = make_csr(cells, stored.indices, stored.indptr, len(fill))
            squares = self._shares @ self._numbers.power(2)
        self._means = self._shares @ self._numbers
        variances = np.maximum(squares - self._means**2, 0)
        self._deviations[self._numeric] = np.where(summary.varies()[self._numeric], np.sqrt(variances), 0)
        self.deviations = self._deviations.copy()
        self.deviations[self._numeric] *= units

    def of(self, column: int, *, joint_shares: bool, if_constant: float = 0.0) -> Floats:
        """Return the correlation of each attribute with this one. It has a sign only between two numbers.

        Two indicators count by the share of the rows that have both labels, with ``joint_shares``, and else
        by the product of their own shares. A constant column's correlation is taken as ``if_constant``.
        """
        if column in self._labels.coded:
            return self._of_labels(column, joint_shares, if_constant)
        return self._of_numbers(column, if_constant)

    def _of_numbers(self, column: int, if_constant: float) -> Floats:
        place = int(np.flatnonzero(self._numeric == column)[0])
        values = self._numbers @ (np.arange(len(self._numeric)) == place).astype(float)
        weighted = self._shares * (values - self._means[place])
        deviation = self._deviations[column]

        def of_indicators(shares: Floats, covariances: Floats) -> Floats:
            pearson = _pearson(covariances, _indicator_deviation(shares) * deviation, if_constant)
            return np.asarray((shares * abs(pearson)).sum(axis=1))

        results = self._labels.summed([self._shares, weighted], of_indicators)
        covariances = weighted @ self._numbers - weighted.sum() * self._means
        results[self._numeric] = _pearson(
            covariances, self._deviations[self._numeric] * deviation, if_constant
        )
        return results

    def _of_labels(self, column: int, joint_shares: bool, if_constant: float) -> Floats:
        own = self._labels.coded[column]
        codes = own.expanded(len(self._shares))

        def of_indicators(joint: Floats) -> Floats:
            others, owns = joint.sum(axis=2, keepdims=True), joint.sum(axis=1, keepdims=True)
            pearson = _between_indicators(joint, others, owns, if_constant)
            return np.asarray(((joint if joint_shares else others * owns) * abs(pearson)).sum(axis=(1, 2)))

        results = self._labels.against(codes, own.labels, self._shares, of_indicators, column)
        for label in np.unique(codes).tolist() if len(self._numeric) else ():
            share, pearson = self._with_indicator(np.flatnonzero(codes == label), if_constant)
            results[self._numeric] += share * abs(pearson)
        return results

    def _with_indicator(self, rows: Ints, if_constant: float) -> tuple[float, Floats]:
        """Return the share of these rows, and the correlation of their indicator with each number."""
        share = self._shares[rows].sum()
        covariances = self._shares[rows] @ self._numbers[rows] - share * self._means
        deviations = _indicator_deviation(share) * self._deviations[self._numeric]
        return share, _pearson(covariances, deviations, if_constant)

    def of_each_label(self, column: int, target: int) -> Floats:
        """Return the size of the correlation with ``target`` of each indicator of a nominal attribute."""
        own, row_count = self._labels.coded[column], len(self._shares)
        codes = own.expanded(row_count)
        if target not in self._labels.coded:
            place = np.flatnonzero(self._numeric == target)[0]
            rows_of_labels = (np.flatnonzero(codes == label) for label in range(own.labels))
            return abs(np.array([self._with_indicator(rows, 0.0)[1][place] for rows in rows_of_labels]))
        other = self._labels.coded[target]
        joint = ClassWeights(codes, other.expanded(row_count), self._shares).table((own.labels, other.labels))
        owns, others = joint.sum(axis=1, keepdims=True), joint.sum(axis=0)
        return np.asarray(abs(_between_indicators(joint, owns, others, 0.0)) @ others)


def _between_indicators(joint: Floats, first: Floats, second: Floats, if_constant: float) -> Floats:
    """Return the correlation of two indicators, from the shares of the rows that have both and each."""
    deviations = _indicator_deviation(first) * _indicator_deviation(second)
    return _pearson(joint - first * second, deviations, if_constant)


def _filling(mode: float) -> Any:
    return lambda cells: codes_of(np.where(np.isnan(cells), mode, cells))


def _label_deviations(shares: Floats) -> Floats:
    return np.asarray(np.sqrt((shares * _indicator_deviation(shares) ** 2).sum(axis=1)))


def _indicator_deviation(share: Floats) -> Floats:
    """Return √(p(1 − p)). A share that is 1 but for rounding belongs to a constant."""
    return np.sqrt(np.where(share > 1 - 1e-10, 0, share * (1 - share)))


def _pearson(covariances: Floats, deviations: Floats, if_constant: float) -> Floats:
    """Divide covariances by products of two deviations. What only rounding keeps from 0 becomes 0."""
    pearson = per_weight(np.asarray(covariances), deviations)
    return np.where(deviations > 0, np.where(abs(pearson) < 1e-13, 0, pearson), if_constant)
