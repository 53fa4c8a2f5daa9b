"""Times wekalike beside its real peers. Run ``python -m benchmarks -h``."""
