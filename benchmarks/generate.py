"""Data as awkward as real data: correlated, skewed and offset columns, rare labels, Zipf words.

Every generator takes its shape and seed. `cached_arff` keeps files under benchmarks/data.
"""

from pathlib import Path

import numpy as np
from scipy import sparse

import wekalike
from wekalike import Attribute, Instances

FOLDER = Path(__file__).parent / "data"


def _classes(scores, rng, positives=None):
    """Draw labels from a softmax of the scores, scaled so that the classes overlap."""
    scores = (scores - scores.mean(axis=0)) / scores.std(axis=0) * 1.3
    noisy = scores + rng.gumbel(size=scores.shape)
    if positives is None:
        return noisy.argmax(axis=1)
    lead = noisy[:, 1] - noisy[:, 0]
    return lead > np.quantile(lead, 1 - positives)


def _class_attribute(classes):
    return Attribute("class", [f"c{k}" for k in range(classes)])


def _numbers(rows, columns, rng, correlation):
    """Return awkward columns, and the standardised values behind them."""
    factors = rng.standard_normal((rows, 5)) @ rng.standard_normal((5, columns)) / 5**0.5
    plain = correlation**0.5 * factors + (1 - correlation) ** 0.5 * rng.standard_normal((rows, columns))
    plain[:, ::4] = np.exp(plain[:, ::4] * 0.7)
    scales = 10 ** rng.uniform(-1, 3, columns)
    return (plain + rng.uniform(-5, 20, columns)) * scales, plain


def _codes(rows, labels, rng):
    """Return label positions with Zipf frequencies, so that the last labels are rare."""
    chances = 1 / np.arange(1, labels + 1) ** 1.3
    return rng.choice(labels, rows, p=chances / chances.sum())


def table(
    rows, numeric, labels=(), classes=2, seed=0, *, correlation=0.5, positives=None, missing=0.0,
    weighted=False, sort=False, digits=None,
):  # fmt: skip
    """Return ``numeric`` columns, one nominal attribute per entry of ``labels``, and the class."""
    rng = np.random.default_rng(seed)
    cells = np.empty((rows, numeric + len(labels) + 1))
    cells[:, :numeric], plain = _numbers(rows, numeric, rng, correlation)
    if digits:
        unit = 10 ** (digits - 1 - np.floor(np.log10(abs(cells[:, :numeric]).mean(axis=0))))
        cells[:, :numeric] = np.round(cells[:, :numeric] * unit) / unit
    scores = plain @ rng.standard_normal((numeric, classes))
    for column, count in enumerate(labels, numeric):
        codes = _codes(rows, count, rng)
        if column > numeric and column % 3 == 0:  # Some attributes partly follow the one before.
            codes = np.where(rng.random(rows) < 0.4, cells[:, column - 1].astype(int) % count, codes)
        cells[:, column] = codes
        scores += rng.standard_normal((count, classes))[codes]
    cells[:, -1] = _classes(scores, rng, positives)
    if missing:
        cells[:, :-1][rng.random((rows, cells.shape[1] - 1)) < missing] = np.nan
    if sort:
        cells = cells[np.argsort(cells[:, -1], kind="stable")]
    attributes = [Attribute(f"x{j}") for j in range(numeric)]
    attributes += [Attribute(f"n{j}", [f"v{v}" for v in range(count)]) for j, count in enumerate(labels)]
    weights = rng.integers(1, 9, rows) / 4 if weighted else None
    return Instances.from_numpy(
        cells, [*attributes, _class_attribute(classes)], target="class", weights=weights
    )


def words(rows, columns, per_row, classes=2, seed=0):
    """Return sparse word counts with Zipf frequencies, about ``per_row`` distinct words a row."""
    rng = np.random.default_rng(seed)
    chances = 1 / (np.arange(columns) + 10.0)
    drawn = int(per_row * 1.07)
    found = rng.choice(columns, rows * drawn, p=chances / chances.sum()).astype(np.int32)
    starts = np.arange(rows + 1, dtype=np.int32) * drawn
    counts = sparse.csr_array((np.ones(len(found)), found, starts), shape=(rows, columns))
    counts.sum_duplicates()
    effects = rng.standard_normal((columns, classes)) * (rng.random((columns, 1)) < 0.1)
    target = sparse.csr_array(_classes(counts @ effects, rng)[:, None].astype(float))
    attributes = [*(Attribute(f"w{j}") for j in range(columns)), _class_attribute(classes)]
    return Instances.from_numpy(sparse.hstack([counts, target], format="csr"), attributes, target="class")


def mixed(rows, seed=0, **shape):
    """Return 30 numeric and 8 nominal attributes and a class: about 144 MB of ARFF for 500,000 rows."""
    return table(rows, 30, (2, 3, 4, 5, 8, 12, 20, 40), seed=seed, digits=7, **shape)


def mixed_file(scale, seed):
    """Return the path of `mixed` data with 500,000 × ``scale`` rows."""
    rows = round(500_000 * scale)
    return cached_arff(f"mixed-{rows}-{seed}", lambda: mixed(rows, seed))


def cached_arff(name, make):
    """Return the path of benchmarks/data/NAME.arff, writing ``make()`` there if it is absent."""
    path = FOLDER / f"{name}.arff"
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        wekalike.write(make(), path)
    return path
