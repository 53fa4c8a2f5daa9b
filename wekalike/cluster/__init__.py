"""Training, testing and experiments on Dask. Nothing outside this package imports Dask."""

from wekalike.runtime.lazy import exports

_HOMES = {"PartitionedInstances": ".partitioned", "connect": ".connection", "read": ".reading"}
__all__ = sorted(_HOMES)
__getattr__, __dir__ = exports(__name__, _HOMES)
