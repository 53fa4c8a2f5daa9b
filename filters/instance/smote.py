"""The synthetic minority oversampling technique (Chawla, Bowyer, Hall and Kegelmeyer, 2002)."""

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.options import Option
from wekalike.base.ranges import RangeOption
from wekalike.data.attribute import Attribute
from wekalike.data.cells import codes_of
from wekalike.data.instances import Instances
from wekalike.data.neighbours import Distance, Neighbours, NeighbourSearch
from wekalike.data.storage import Dense, Sparse, Store, cell_rows, join_columns, join_rows
from wekalike.data.table import FoldKey, FoldKeys
from wekalike.filters.instance.training_rows import TrainingRowsFilter
from wekalike.java.random import Random
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError, OptionError
from wekalike.runtime.text import listing

MAX_NEW_CELLS = 1_000_000_000


class SMOTE(TrainingRowsFilter):
    """Adds synthetic rows of the smallest class to the first batch. Later batches pass unchanged.

    A new row lies at a random point on the line from a row of that class, its origin, to one of the origin's
    k nearest neighbours in the class. Each nominal input gets the commonest label among the origin and those
    k. Distances are IBk's, so no attribute counts more for its unit. A new row has no id, and takes its
    weight, strings and ignored columns from its origin. The flags are those of Weka's SMOTE package, but
    the random rows are not.

    >>> import wekalike
    >>> diabetes, smote = wekalike.read("datasets/diabetes.arff"), SMOTE(percent=50)
    >>> smote.setInputFormat(diabetes)
    >>> np.bincount(smote.process(diabetes).class_values().astype(int)).tolist()
    [500, 402]
    """

    capabilities = Capabilities()
    keeps_columns = False  # Every input has a say in the neighbours, and so in the other columns.

    label = RangeOption(
        "0", "-C", "The class to enlarge: a label, its position from 1, or 0 for the smallest."
    )
    neighbours = Option(5, "-K", "The number of nearest neighbours.", minimum=1, maximum=10_000)
    percent = Option(100.0, "-P", "The number of new rows, as a percentage of that class.", minimum=0)
    seed = Option(1, "-S", "The random seed.")

    def apply_first(self, data: Instances) -> Instances:
        """Put the new rows after the old ones."""
        classes = data.class_values()
        label = self._chosen_label(data.classAttribute(), classes[data.weights > 0])
        members = np.flatnonzero((classes == label) & (data.weights > 0))
        if len(members) < 2:
            # That can happen in one fold of a cross-validation, which should not stop the others.
            trust.warn(
                "smote",
                f"SMOTE added no rows: it needs two of the class {data.classAttribute().value(label)!r}, "
                f"which has {len(members)}. Choose another class with -C.",
            )
            return data
        if len(members) * self.percent / 100 * max(data.store.cells_per_row, 1) > MAX_NEW_CELLS:
            raise OptionError(f"SMOTE: percent (-P) asks for more than {MAX_NEW_CELLS:,} new values")
        minority, random = data.take(members), Random(self.seed)
        nearest = _nearest(Distance.of(data), minority.store, min(self.neighbours, len(members) - 1))
        origins = self._origins(len(members), random)
        partners = nearest[origins, random.draws(np.full(len(origins), nearest.shape[1]))]
        new_cells = _synthetic_cells(minority, nearest, origins, partners, random.doubles(len(origins)))
        result = data.derive(
            store=join_rows([data.store, new_cells]),
            weights=np.concatenate([data.weights, minority.weights[origins]]),
        )
        result.fold_keys = data.fold_keys and _with_new_keys(
            data.fold_keys, members[origins], members[partners]
        )
        return result

    def _chosen_label(self, target: Attribute, classes: Floats) -> int:
        """Read a number as Weka does, as a position, even where labels are numbers."""
        if self.label == "0":
            sizes = np.bincount(classes[~np.isnan(classes)].astype(np.intp))
            if not sizes.any():
                raise CapabilityError("SMOTE needs rows that have a class and a weight above 0.")
            return int(np.where(sizes > 0, sizes, np.inf).argmin())
        positions = {str(code + 1): code for code in range(target.numValues())}
        label = positions.get(self.label, target.indexOfValue(self.label))
        if label < 0:
            raise OptionError(
                f"SMOTE: label (-C) must be 0, a position from 1 to {target.numValues()}, or a label of "
                f"{target.name()!r} ({listing(target.labels)}), not {self.label!r}"
            )
        return label

    def _origins(self, count: int, random: Random) -> Ints:
        """Return each row once per whole 100%, and a random choice of the rows once more for the rest."""
        rounds, rest = divmod(int(count * self.percent / 100), count)
        uses = np.full(count, rounds)
        uses[random.permutation(count, rest)[count - rest :]] += 1
        return np.repeat(np.arange(count), uses)


def _nearest(distance: Distance, store: Store, k: int) -> Ints:
    """Return each row's k nearest other rows, as rows × k. Of equally near ones, the earlier come first."""

    def first_k(block: slice, found: Neighbours) -> Ints:
        return np.asarray(found.rows[found.starts[:-1, None] + np.arange(k)])

    themselves = np.arange(store.shape[0])
    return np.concatenate(NeighbourSearch(distance, store).map_blocks(first_k, store, k, themselves))


def _synthetic_cells(
    minority: Instances, nearest: Ints, origins: Ints, partners: Ints, steps: Floats
) -> Store:
    """Return the new rows. Each lies the share ``steps`` of the way from its origin to its partner."""
    header, store = minority.header, minority.store
    numeric = header.inputs("numeric")
    others = np.delete(np.arange(len(header)), numeric)
    dates, nominal = set(header.inputs("date").tolist()), set(header.inputs("nominal").tolist())
    ids = set(header.ids())
    cells = np.empty((len(origins), len(others)), order="F")
    for at, (column, values) in enumerate(zip(others.tolist(), store.columns(others), strict=True)):
        if column in dates:
            cells[:, at] = np.rint(_between(values[origins], values[partners], steps))
        elif column in nominal:
            cells[:, at] = _commonest(np.column_stack([values, values[nearest]]))[origins]
        else:
            cells[:, at] = np.nan if column in ids else values[origins]
    numbers = store.take_columns(numeric)
    between = _rows_between(numbers.take_rows(origins), numbers.take_rows(partners), steps)
    return join_columns([between, Dense(cells)]).take_columns(np.argsort(np.concatenate([numeric, others])))


def _between(start: Floats, end: Floats, steps: Floats) -> Floats:
    """Interpolate. A gap at the start stays a gap, and a gap at the end leaves the start as it is."""
    way = end - start
    way[np.isnan(way)] = 0
    return start + steps * way


def _rows_between(start: Store, end: Store, steps: Floats) -> Store:
    """As `_between`, for whole rows. Sparse rows stay sparse."""
    if isinstance(start, Dense):
        return Dense(_between(start.matrix, end.dense(), steps[:, None]))
    way = end.csr() - start.csr()
    way.data = _between(np.zeros(way.nnz), way.data, steps[cell_rows(way)])
    return Sparse(start.csr() + way)


def _commonest(voters: Floats) -> Floats:
    """Return the commonest known label in each row of ``voters``, or NaN. The earliest voter wins a tie."""
    codes = codes_of(voters) + 1  # A gap becomes 0.
    ballots = np.arange(len(codes))[:, None] * (codes.max() + 1) + codes
    _, places, counts = np.unique(ballots.ravel(), return_inverse=True, return_counts=True)
    votes = np.where(codes > 0, counts[places].reshape(codes.shape), 0)
    return np.asarray(voters[np.arange(len(voters)), votes.argmax(axis=1)])


def _with_new_keys(keys: FoldKeys, origins: Ints, partners: Ints) -> FoldKeys:
    """Give a new row its origin's group, and the later of its two times: only then could it be known."""
    group, time = keys
    if group:
        group = FoldKey(group.name, np.concatenate([group.codes, group.codes[origins]]))
    if time:
        later = np.maximum(time.codes[origins], time.codes[partners])
        time = FoldKey(time.name, np.concatenate([time.codes, later]))
    return FoldKeys(group, time)
