"""Pictures of a trained classifier. Each draws on ``ax``, or on a new figure, and returns the axes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.classifiers.functions.logistic.learner import LogisticLearner
from wekalike.data.header import Column, Header
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.data.storage import Dense
from wekalike.data.summary import summarize
from wekalike.report.drawing import GREY, axes_or_new, colour, legend, marker, plain
from wekalike.report.evaluation_plots import MOST_LABELS
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import CapabilityError, OptionError, import_extra
from wekalike.runtime.threads import row_blocks

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MOST_DOTS = 800
_MOST_CANDIDATES = 2000
_GRID_CELLS = 30_000_000


def logistic_in(model: Any) -> LogisticLearner | None:
    """Return the trained logistic learner that is this model, or that this model wraps."""
    while isinstance(model, Classifier) and not isinstance(model, LogisticLearner):
        model = getattr(model, "model", None)
    return model if isinstance(model, LogisticLearner) else None


def _logistic(model: Classifier) -> LogisticLearner:
    model.trained_header()
    if (learner := logistic_in(model)) is None:
        raise CapabilityError(f"this plot is for the logistic learners, and {model.title()} is none")
    return learner


def plot_loss(model: Classifier, ax: Axes | None = None) -> Axes:
    """Draw a logistic learner's objective after each update, and where and why it stopped."""
    learner = _logistic(model)
    history = learner.loss_history
    ax = axes_or_new(ax, "Training loss", "Update", "Objective")
    ax.plot(history, color=colour(0), marker="." if len(history) < 60 else "")
    stop = ax.plot([len(history) - 1] * len(history[-1:]), history[-1:], "o", color=colour(1))
    ax.locator_params(axis="x", integer=True)
    legend(ax, stop, [plain(f"stopped by {learner.stop_reason} at {learner.iterations}", 50)], "upper right")
    return ax


def strongest_terms(model: Classifier, data: Instances | None, count: int) -> pd.DataFrame:
    """Return the rows of the inference table with the largest effects, and the ``unit`` of each effect.

    The unit is a numeric attribute's standard deviation, if ``data`` tells it, and otherwise 1.
    """
    learner = _logistic(model)
    table, units = learner.inference().table, {}
    if data is not None and learner is model:
        deviations = np.sqrt(summarize(data).variance())
        units = {
            data.header.names[at]: deviations[at] for at in data.header.inputs("numeric", "date").tolist()
        }
    table = table[table["term"] != "Intercept"]
    table = table.assign(unit=table["term"].map(units).astype(float).fillna(1.0))
    # Where there are intervals, a wide one takes away from an effect.
    margin = (table["upper"] - table["coefficient"]).fillna(0)
    strength = (table["coefficient"].abs() - margin) * table["unit"]
    return table.loc[strength.nlargest(count).index]


def plot_coefficients(
    model: Classifier, data: Instances | None = None, count: int = 15, ax: Axes | None = None
) -> Axes:
    """Draw a logistic learner's strongest coefficients, with 95% intervals unless those are withheld.

    With ``data``, a numeric attribute's is drawn per standard deviation, so that they can be compared.
    """
    table = strongest_terms(model, data, count)
    ax = axes_or_new(ax, "Coefficients", "Log odds")
    values, lower, upper = (table[name] * table["unit"] for name in ("coefficient", "lower", "upper"))
    order = np.argsort(np.argsort(values.to_numpy(), kind="stable"))
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.hlines(order, lower, upper, colour(0))
    ax.scatter(values, order, 24, colour(0), zorder=3)
    has_two = model.trained_header().class_attribute.numValues() == 2
    if has_two and len(table):
        ax.set_xlabel(plain(f"Log odds of {table['class'].iloc[0]}", 40))
    names = [
        ("" if has_two else f"{plain(label, 20)}: ") + plain(term, 36) + " (per SD)" * (unit != 1)
        for label, term, unit in zip(table["class"], table["term"], table["unit"], strict=True)
    ]
    ax.set_yticks(order, names, fontsize="small")
    ax.grid(axis="y", alpha=0.2)
    return ax


def boundary_columns(header: Header, attributes: Sequence[Column]) -> list[int]:
    """Return the positions of two numeric attributes, or say why these will not do."""
    chosen = [header.position(column) for column in attributes]
    if len(chosen) != 2 or chosen[0] == chosen[1] or not np.isin(chosen, header.inputs("numeric")).all():
        names = ", ".join(repr(header.names[at]) for at in chosen)
        raise OptionError(f"a decision boundary needs two different numeric attributes, not {names}")
    return chosen


def telling_columns(data: Instances) -> list[int]:
    """Return up to two numeric attributes: those whose variance the class explains best."""
    data = _sample(data.labelled(), 5000)
    classes, strengths = data.class_values().astype(np.intp), {}
    candidates = data.header.inputs("numeric")[:_MOST_CANDIDATES]
    for column, cells in zip(candidates.tolist(), data.store.columns(candidates), strict=True):
        known = np.isfinite(cells)
        if known.any() and np.ptp(cells[known]) > 0:
            centred = cells[known] - cells[known].mean()
            sums, counts = np.bincount(classes[known], centred), np.bincount(classes[known])
            strengths[column] = (sums**2 / np.maximum(counts, 1)).sum() / (centred @ centred)
    return sorted(strengths, key=lambda column: -strengths[column])[:2]


def plot_boundary(
    model: Classifier, data: Instances, attributes: Sequence[Column] | None = None, ax: Axes | None = None
) -> Axes:
    """Colour the plane of two numeric attributes by the predicted class, and draw some rows on it.

    Every other attribute is held at its mean or mode. By default the two are those that best tell the
    classes apart.
    """
    data = match(data, model.trained_header())
    chosen = telling_columns(data) if attributes is None else attributes
    if not data.classAttribute().isNominal() or (attributes is None and len(chosen) < 2):
        raise CapabilityError(
            "a decision boundary needs a nominal class, and two numeric attributes that vary"
        )
    x, y = boundary_columns(data.header, chosen)
    ax = axes_or_new(ax, "Decision boundary", data.header.names[x], data.header.names[y])
    extent = (*_span(data.store.column(x)), *_span(data.store.column(y)))
    ax.imshow(
        _regions(model, data, x, y, extent),
        extent=extent,
        origin="lower",
        aspect="auto",
        interpolation="none",
    )
    shown, labels = _sample(data, _MOST_DOTS), data.classAttribute().labels
    classes, across, up = shown.class_values(), shown.store.column(x), shown.store.column(y)
    dots, names = [], []
    for label in np.unique(classes[~np.isnan(classes)]).astype(int).tolist():
        look: dict[str, Any] = {"color": colour(label), "marker": marker(label), "mec": "white", "mew": 0.4}
        dots += ax.plot(across[classes == label], up[classes == label], linestyle="", markersize=4, **look)
        names.append(plain(labels[label], 24))
    legend(ax, dots[:MOST_LABELS], names[:MOST_LABELS], "best")
    return ax


def _sample(data: Instances, most: int) -> Instances:
    return (
        data
        if len(data) <= most
        else data.take(np.random.default_rng(1).choice(len(data), most, replace=False))
    )


def _span(cells: Floats) -> tuple[float, float]:
    known = cells[np.isfinite(cells)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    margin = (high - low) / 25 or max(1.0, abs(low) / 25)
    return low - margin, high + margin


def _regions(model: Classifier, data: Instances, x: int, y: int, extent: tuple[float, ...]) -> Floats:
    """Return an image of the predictions, in which a surer one has a stronger colour."""
    side = int(np.clip(math.sqrt(_GRID_CELLS / data.numAttributes()), 30, 200))
    steps = (np.arange(side) + 0.5) / side
    across, up = np.meshgrid(*(low + steps * (high - low) for low, high in (extent[:2], extent[2:])))
    usual = summarize(data).mean_or_mode().astype(float)
    usual[[data.classIndex(), *data.pools]] = math.nan
    parts = []
    for rows in row_blocks(side**2, len(usual), 5_000_000):
        cells = np.tile(usual, (rows.stop - rows.start, 1))
        cells[:, x], cells[:, y] = across.ravel()[rows], up.ravel()[rows]
        parts.append(
            model.distributionsForInstances(data.derive(store=Dense(cells), weights=np.ones(len(cells))))
        )
    distributions = np.concatenate(parts)
    predicted = np.nan_to_num(model.decide(distributions), nan=-1).astype(np.intp)
    names = [*map(colour, range(data.numClasses())), "white"]
    inks = import_extra("matplotlib.colors", "plot").to_rgba_array(names)[predicted, :3]
    strength = 0.05 + 0.25 * distributions.max(axis=1, keepdims=True)
    return (1 - strength * (1 - inks)).reshape(side, side, 3)  # type: ignore[no-any-return]
