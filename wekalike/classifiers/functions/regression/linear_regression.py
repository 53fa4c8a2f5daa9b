"""Linear regression, with Weka's attribute selection."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.exhibits import Exhibit
from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.classifiers.explanations import contribution_table
from wekalike.classifiers.functions.effects import RegressionTerms, original_terms
from wekalike.classifiers.functions.regression import fitting, printing
from wekalike.classifiers.functions.regression.analysis import analyse
from wekalike.classifiers.functions.regression.design import Design
from wekalike.classifiers.functions.regression.model import RegressionModel
from wekalike.data.instances import Instance, Instances
from wekalike.runtime import progress, trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import CapabilityError
from wekalike.runtime.text import listing

if TYPE_CHECKING:
    import pandas as pd

M5, NO_SELECTION, GREEDY = 0, 1, 2


class LinearRegression(Classifier):
    """Predicts a number as a weighted sum of the attributes, and drops those that do not help.

    It minimises Σ w·(y − ŷ)² + ridge·Σ β², where β applies to standardised columns. A nominal attribute's
    labels are ranked by their mean class, and each step up that ranking is a 0/1 column. A missing value,
    or a label that training never saw, counts as its column's mean.

    While a column's standardised coefficient is above 1.5 in size, that column is dropped as collinear.
    Selection then drops columns for as long as Akaike's criterion falls. As in Weka, selection ignores row
    weights. For plain least squares, use -S 1 -C. Unlike Weka, it warns when it drops a collinear column.

    >>> import wekalike
    >>> cpu = wekalike.read("datasets/cpu.arff")
    >>> model = LinearRegression()
    >>> model.buildClassifier(cpu)
    >>> round(model.classifyInstance(cpu.instance(0)), 2), model.dropped_columns()
    (335.42, {'CHMIN': 'not selected'})
    """

    capabilities = Capabilities(attributes=("numeric", "nominal", "date"), classes=("numeric", "date"))
    extremes_matter = True
    order_matters = False
    # Weka's QR decomposition is another way to the same coefficients.
    idle_flags: ClassVar[dict[str, int]] = {**Classifier.idle_flags, "-use-qr": 0}

    selection = Option(
        M5,
        "-S",
        "How to drop columns: 0 the weakest first (M5), 1 not at all, 2 the most useless first (greedy).",
        minimum=M5,
        maximum=GREEDY,
    )
    keep_collinear = Option(False, "-C", "Keep the columns that look collinear.")
    ridge = Option(1e-8, "-R", "The penalty on the squares of the standardised coefficients.", minimum=0)
    minimal = Option(False, "-minimal", "Print one line in place of the model.")
    additional_stats = Option(
        False, "-additional-stats", "Add standard errors, t values, R² and F. Rows may not have weights."
    )

    learned: RegressionModel

    def buildClassifier(self, data: Instances) -> None:
        """Fit all the columns that vary, and then drop some."""
        data = data.labelled()
        is_weighted = bool((data.weights != 1).any())
        if self.additional_stats and is_weighted:
            raise CapabilityError(
                "LinearRegression gives additional_stats (-additional-stats) only for rows without weights. "
                "Leave out that option, or the weights."
            )
        design = Design.of(data)
        products = design.products(data.weights if is_weighted else None)
        deviations, target = design.deviations, design.target
        varying = np.flatnonzero((deviations > 0) & (deviations[target] > 0))
        varying = varying[varying != target]

        with progress.task("Selecting columns") as advance:
            fit = fitting.RidgeFit.of(products, target, self.ridge, varying)
            if not self.keep_collinear:
                fit = fitting.without_collinear(fit, advance)
            candidates = fit.kept
            if self.selection != NO_SELECTION:
                unweighted = design.products(None) if is_weighted else products
                fit = fitting.selected(fit, unweighted, len(data), self.selection == GREEDY, advance)

        self.learned = RegressionModel(
            data.header,
            design.columns,
            design.means,
            deviations,
            fit.kept,
            coefficients=fit.coefficients * deviations[target] / deviations[fit.kept],
            collinear=varying[np.isin(varying, candidates, invert=True)],
            analysis=analyse(design, fit) if self.additional_stats else None,
        )
        self._warn(len(data), len(candidates))

    def _warn(self, rows: int, candidates: int) -> None:
        if names := [self.learned.names[column] for column in self.learned.collinear]:
            trust.warn(
                "collinear columns",
                f"LinearRegression dropped {listing(names)} as collinear, for a standardised coefficient "
                f"above {fitting.MAX_STRENGTH}. That can cost accuracy; -C keeps such columns.",
            )
        if candidates and rows <= candidates + 1 and (self.selection != NO_SELECTION or self.ridge < 1e-3):
            trust.warn(
                "more columns than rows",
                f"LinearRegression has only {rows:,} rows for {candidates:,} columns, too few to tell "
                "which matter. Use fewer attributes, or a ridge without selection: -S 1 -C -R 10.",
            )

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Return rows × 1 predictions."""
        return self.learned.predictions(data.store)[:, None]

    def _model(self) -> RegressionModel:
        self.trained_header()
        return self.learned

    def coefficients(self) -> pd.DataFrame:
        """Return a row for each column in the model, and last the intercept.

        The table has term, coefficient (in the data's own units) and standardized (in standard deviations
        of the column and of the class). With ``additional_stats`` it also has std_error and t.
        """
        import pandas as pd

        return pd.DataFrame(printing.term_columns(self._model()))

    def dropped_columns(self) -> dict[str, str]:
        """Return the columns that the model lacks, each with "constant", "collinear" or "not selected"."""
        return self._model().dropped()

    def explain(self, instance: Instance | Instances | pd.DataFrame) -> pd.DataFrame:
        """Return each attribute's share of a row's prediction.

        The baseline is the prediction for the average training row, and the contributions add up to this
        row's. ``instance`` may also be a data set or a DataFrame, which gives one long table with a ``row``
        column.
        """
        model = self._model()
        data = self.matched(instance.as_instances() if isinstance(instance, Instance) else instance)
        baselines = np.full(len(data), model.baseline)
        inputs = data.header.inputs()
        table = contribution_table(
            data, baselines, lambda _, cells: model.shares(cells)[:, inputs], "prediction"
        )
        return table.drop(columns="row") if isinstance(instance, Instance) else table

    def regression_terms(self, filters: Sequence[Filter] = ()) -> RegressionTerms:
        """Return the model by original attribute and label, for export.

        ``filters`` are trained filters that the data passed through before it reached this learner.
        """
        model = self._model()
        effects, constant = model.effects()
        return original_terms(effects, {model.names[model.target]: constant}, filters)

    def exhibits(self) -> list[Exhibit]:
        """Return the coefficients and the dropped columns."""
        return printing.model_exhibits(self._model())

    def toString(self) -> str:
        """Write the formula as Weka does."""
        return "Linear Regression: Model built." if self.minimal else printing.model_text(self._model())
