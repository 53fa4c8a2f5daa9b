"""Principal component analysis.

With Z the centred inputs (rows × m) and w the row weights, the axes are the unit eigenvectors of the scatter
matrix Zᵀ·diag(w)·Z (m × m), by falling eigenvalue. A row's components are z·axes.
"""

from dataclasses import dataclass

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.base.records import record, require, require_shape
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header, claimed
from wekalike.data.instances import Instances
from wekalike.data.statistics.summary import summarize
from wekalike.data.storage import Dense, Sparse, Store, make_csr
from wekalike.filters.attribute.nominal_to_binary import NominalToBinary
from wekalike.filters.attribute.replace_missing import ReplaceMissingValues
from wekalike.filters.attribute.scaling import Center, Standardize
from wekalike.filters.column_filter import learn_chain
from wekalike.filters.column_map import ColumnMap
from wekalike.filters.derived.appending import extended
from wekalike.filters.mapping import map_store, unseen_cells
from wekalike.java.numbers import trimmed
from wekalike.runtime.arrays import Csr, Floats, Ints
from wekalike.runtime.errors import CapabilityError

# The most cells in the matrix that is decomposed (1.2 GB).
MAX_CELLS = 150_000_000
# Up to this width the scatter matrix is cheap, however few the rows.
_NARROW = 1000
# Rounding leaves a sum of shares this far from its true value.
_SHARE_TOLERANCE = 1e-12


@record("principal-axes", version=1)
@dataclass(frozen=True)
class PrincipalAxes:
    """The m centred ``inputs``, and k ``axes`` (m × k) with their ``shares`` of the variance.

    The output's ``header`` has the columns that are no inputs, the k components, and then the class.
    """

    header: Header
    inputs: ColumnMap
    axes: Floats
    shares: Floats

    def check(self, header: Header) -> None:
        """Require the axes to lead from the input's ``header`` to the output's."""
        self.inputs.check(header)
        require_shape(self.shares, [len(self.header) - len(header) + len(header.inputs())], "shares")
        require_shape(self.axes, [len(self.inputs.source), len(self.shares)], "axes")
        require(np.isfinite(self.axes).all(), "an axis is not finite")

    def components(self, data: Instances) -> Floats:
        """Return the components of each row, as rows × k."""
        centred = map_store(self.inputs, data.store)
        if isinstance(centred, Sparse):
            stored, background = _apart_from_background(centred)
            components: Floats = stored @ self.axes + background @ self.axes
        else:
            components = centred.matrix @ self.axes
        # An unseen label was filled in like a gap, with the commonest label. It should count as the mean, 0.
        rows, columns = unseen_cells(data.store, data.header.inputs("nominal"))
        for column in np.unique(columns).tolist():
            filled = self.inputs.cells(np.full(len(data.header), np.nan))
            components[rows[columns == column]] -= (filled * (self.inputs.source == column)) @ self.axes
        return components


class PrincipalComponents(Filter):
    """Replaces the inputs with their leading principal components, and puts the class last.

    Gaps are filled with the mean or mode, labels become indicators, and each column is standardised. A
    component is named by its largest loadings. Unlike in Weka, the largest is always positive, rows may have
    weights, and ids and ignored columns are kept, in front.

    >>> import wekalike
    >>> iris, pca = wekalike.read("datasets/iris.arff"), PrincipalComponents(names=2)
    >>> pca.setInputFormat(iris)
    >>> pca.process(iris).header.names
    ['0.581petallength+0.566petalwidth...', '0.926sepalwidth+0.372sepallength...', 'class']
    >>> pca.explained_variance().round(2).tolist()
    [0.73, 0.23]
    """

    capabilities = Capabilities(attributes=("numeric", "nominal", "date"), classes=None, minimum_rows=2)

    variance = Option(0.95, "-R", "Keep components until they hold this share of the variance.", minimum=0)
    names = Option(5, "-A", "The most attributes in a component's name; -1 is all.", minimum=-1)
    max_components = Option(-1, "-M", "The most components to keep; -1 is no limit.", minimum=-1)
    center_only = Option(False, "-C", "Centre the columns without scaling them: use their covariances.")

    learned: PrincipalAxes

    def learn(self, data: Instances) -> None:
        """Find the axes."""
        steps = [ReplaceMissingValues(), NominalToBinary(), Center() if self.center_only else Standardize()]
        joint, summary = learn_chain(steps, summarize(data))
        columns = joint.header.inputs()
        inputs = joint.select(columns)
        varying = np.flatnonzero((summary.varies() & (summary.deviation > 0))[columns])
        if not len(varying):
            raise CapabilityError("PrincipalComponents needs an input that varies, but the data has none.")
        centred = map_store(inputs, data.store)
        if len(varying) < len(columns):
            centred = centred.take_columns(varying)
        eigenvalues, eigenvectors = _decomposed(centred, data.weights)
        shares = eigenvalues / eigenvalues.sum()
        count = self._count(shares)
        axes = np.zeros((len(columns), count))
        axes[varying] = _oriented(eigenvectors[:, :count])
        names = [inputs.header.names[at] for at in varying.tolist()]
        titles = [self._title(axis, names) for axis in axes[varying].T]
        self.learned = PrincipalAxes(_output_header(data.header, titles), inputs, axes, shares[:count])

    def _count(self, shares: Floats) -> int:
        """Return how many components to keep. Those with no variance hold only rounding errors, and go."""
        count = 1 + int(shares.cumsum().searchsorted(min(self.variance, 1) - _SHARE_TOLERANCE))
        return min(count, self.max_components if self.max_components > 0 else count, len(shares))

    def _title(self, axis: Floats, names: list[str]) -> str:
        largest = np.argsort(-_sizes(axis), kind="stable")[: self.names if self.names > 0 else None].tolist()
        # Weka pads a positive loading to five characters, and leaves a negative one as it is.
        terms = [
            (f"-{trimmed(-axis[at], 3)}" if axis[at] < 0 else f"+{trimmed(abs(axis[at]), 3):5}") + names[at]
            for at in largest
        ]
        return "".join(terms).removeprefix("+") + "..." * (len(largest) < len(axis))

    def apply(self, data: Instances) -> Instances:
        """Project the rows. The output is dense."""
        cells = self.learned.components(data)
        before, after = (data.store.take_columns(columns).dense() for columns in _passed_columns(data.header))
        return data.derive(self.learned.header, Dense(np.concatenate([before, cells, after], axis=1)))

    def explained_variance(self) -> Floats:
        """Return each kept component's share of the variance."""
        self.getOutputFormat()
        return self.learned.shares.copy()

    def loadings(self) -> dict[str, Floats]:
        """Return, for each input or indicator by name, its loading on each kept component."""
        self.getOutputFormat()
        return dict(zip(self.learned.inputs.header.names, self.learned.axes.copy(), strict=True))

    def relation_suffix(self) -> str:
        """Name the result as Weka does."""
        return "_principal components" + super().relation_suffix()


def _passed_columns(header: Header) -> tuple[Ints, Ints]:
    """Return the positions of the columns that go before the components, and of the class."""
    target = [header.class_index] if header.class_index >= 0 else []
    return np.array(header.left_out(), dtype=np.intp), np.array(target, dtype=np.intp)


def _output_header(header: Header, titles: list[str]) -> Header:
    before, after = _passed_columns(header)
    taken = set(header.names)
    components = [Attribute(claimed(title, taken)) for title in titles]
    output = extended(header.select(before), [*components, *map(header.attribute, after.tolist())])
    return output.with_class(len(output) - 1) if len(after) else output


def _decomposed(centred: Store, weights: Floats) -> tuple[Floats, Floats]:
    """Return the scatter matrix's eigenvalues, falling, and its eigenvectors as columns."""
    rows, width = centred.shape
    is_wide = width > max(rows, _NARROW)
    if width * (rows if is_wide else width) > MAX_CELLS:
        raise CapabilityError(
            f"PrincipalComponents cannot take {rows:,} rows of {width:,} columns, counting one per label: it "
            f"would decompose more than {MAX_CELLS:,} cells. Remove attributes first, such as those with "
            "many labels."
        )
    with np.errstate(over="ignore", invalid="ignore"):
        matrix = centred.dense() * np.sqrt(weights)[:, None] if is_wide else _scatter(centred, weights)
        if not 0 < (np.square(matrix).sum() if is_wide else matrix.trace()) < np.inf:
            raise CapabilityError("PrincipalComponents cannot square values of this size. Leave out -C.")
    if is_wide:  # The singular vectors of the rows are the same axes, without an m × m matrix.
        _, singular_values, axes = np.linalg.svd(matrix, full_matrices=False)
        return singular_values**2, axes.T
    eigenvalues, eigenvectors = np.linalg.eigh(matrix)
    return np.maximum(eigenvalues[::-1], 0), eigenvectors[:, ::-1]


def _oriented(axes: Floats) -> Floats:
    """Make each axis's largest loading positive. The solver's signs change with rounding, as Weka's do."""
    largest = axes[_sizes(axes).argmax(axis=0), np.arange(axes.shape[1])]
    return np.where(largest < 0, -axes, axes)


def _sizes(loadings: Floats) -> Floats:
    """Return the loadings' sizes, rounded so that those that should be equal are."""
    return abs(loadings).round(9)


def _scatter(centred: Store, weights: Floats) -> Floats:
    """Return Zᵀ·diag(w)·Z."""
    if isinstance(centred, Dense):
        rows = centred.matrix if (weights == 1).all() else centred.matrix * np.sqrt(weights)[:, None]
        return rows.T @ rows
    # Z = S + 1·bᵀ has the mean 0, so S has the mean −b, and Zᵀ·W·Z = Sᵀ·W·S − Σw·b·bᵀ.
    stored, background = _apart_from_background(centred)
    scatter: Floats = (stored.T @ stored.multiply(weights[:, None]).tocsr()).toarray()
    scatter -= weights.sum() * np.outer(background, background)
    return scatter


def _apart_from_background(store: Sparse) -> tuple[Csr, Floats]:
    """Return an ordinary sparse matrix S and a row b, such that the cells are S + 1·bᵀ."""
    # A column that is stored in full needs no background, and a large one would cancel its digits.
    background = np.where(store.full_columns(), 0, store.background)
    stored = store.stored
    values = stored.data - background[stored.indices]
    return make_csr(values, stored.indices, stored.indptr, store.shape[1]), background
