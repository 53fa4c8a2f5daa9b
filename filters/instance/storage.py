"""Filters that change no value: at most, they change how the rows are stored."""

from wekalike.base.filter import Filter
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense, Sparse


class AllFilter(Filter):
    """Passes the data on unchanged. Weka's option strings use it to mean "no filter".

    >>> import wekalike
    >>> iris, unchanged = wekalike.read("datasets/iris.arff"), AllFilter()
    >>> unchanged.setInputFormat(iris)
    >>> len(unchanged.process(iris))
    150
    """

    keeps_columns = True

    def apply(self, data: Instances) -> Instances:
        """Return the rows."""
        return data


class NonSparseToSparse(Filter):
    """Stores only the cells that are not 0, so that an ARFF file gets sparse rows.

    >>> import wekalike
    >>> iris, sparse = wekalike.read("datasets/iris.arff"), NonSparseToSparse()
    >>> sparse.setInputFormat(iris)
    >>> sparse.process(iris).is_sparse
    True
    """

    keeps_columns = True

    def apply(self, data: Instances) -> Instances:
        """Store the same cells sparsely."""
        return data if data.is_sparse else data.derive(store=Sparse(data.store.csr()))


class SparseToNonSparse(Filter):
    """Stores every cell, so that an ARFF file gets full rows.

    >>> import wekalike
    >>> iris, dense = wekalike.read("datasets/iris.arff"), SparseToNonSparse()
    >>> dense.setInputFormat(iris)
    >>> dense.process(iris).is_sparse
    False
    """

    keeps_columns = True

    def apply(self, data: Instances) -> Instances:
        """Store the same cells densely."""
        return data.derive(store=Dense(data.store.dense()))
