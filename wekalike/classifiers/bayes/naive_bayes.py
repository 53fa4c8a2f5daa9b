"""Naive Bayes, with Weka's estimators."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.options import Option
from wekalike.classifiers.bayes.counting import class_moments, class_summaries, label_weights, with_precision
from wekalike.classifiers.bayes.densities import KernelDensities, Normals, Rows
from wekalike.classifiers.bayes.model import BayesModel
from wekalike.classifiers.explanations import contribution_table, explained_labels
from wekalike.data.instances import Instance, Instances
from wekalike.data.statistics.priors import class_prior
from wekalike.filters.attribute.discretize import SupervisedDiscretize
from wekalike.java.numbers import java_double, trimmed
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError
from wekalike.runtime.text import column_widths, printable, table_lines

if TYPE_CHECKING:
    import pandas as pd


class BayesLearner(Classifier):
    """How NaiveBayes and NaiveBayesUpdateable predict and print."""

    capabilities = Capabilities(attributes=("numeric", "nominal", "date"), minimum_rows=0)
    order_matters = False

    kernel = Option(False, "-K", "Model each number with a kernel density, not one normal curve.")

    @property
    def _model(self) -> BayesModel:
        raise NotImplementedError

    def distributionForInstance(self, instance: Instance) -> Floats:
        """Multiply one row's factors."""
        if self._model.discretizer is not None or instance.dataset().is_sparse:
            return self._distributions(instance.as_instances()).ravel()
        return self._model.of_dense(instance.toDoubleArray()[None]).ravel()

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Multiply the factors, a block of rows at a time."""
        return self._distributions(data)

    def _distributions(self, data: Instances) -> Floats:
        return self._model.distributions(self._modelled(data).store)

    def _modelled(self, data: Instances) -> Instances:
        discretizer = self._model.discretizer
        return data if discretizer is None else discretizer.process(data)

    def explain(
        self, instance: Instance | Instances | pd.DataFrame, label: str | None = None
    ) -> pd.DataFrame:
        """Return each attribute's share of a row's log odds of ``label`` (default: the predicted one).

        With more than two classes, the odds are against the geometric mean of the other labels. The baseline
        is the prior's, and a missing value adds nothing. ``instance`` may also be a data set or a DataFrame,
        which gives one long table with a ``row`` column.
        """
        data = self.matched(instance.as_instances() if isinstance(instance, Instance) else instance)
        model, labels = self._model, explained_labels(self, data, label)
        table = contribution_table(
            self._modelled(data),
            model.prior_log_odds()[labels],
            lambda rows, cells: model.log_odds(cells, labels[rows]),
            "log odds",
            width=len(model.header) * len(model.prior),
        )
        return table.drop(columns="row") if isinstance(instance, Instance) else table

    def toString(self) -> str:
        """Tabulate each attribute's counts or curve by class, in Weka's layout."""
        model, header = self._model, self._model.header
        tables = {header.names[column]: _describe(model, column) for column in header.inputs().tolist()}
        heading = [
            ["Attribute", *header.class_attribute.labels],
            ["", *(f"({trimmed(share, 2)})" for share in model.prior)],
        ]
        body = [row for rows in tables.values() for row in rows]
        left = max([14, *(len(name) + 2 for name in tables), *(len(row[0]) + 4 for row in body)])
        class_widths = column_widths([*heading, *body])[1:]
        widths = [left, *[max(class_widths) + 1] * len(class_widths)]
        lines = ["Naive Bayes Classifier", ""]
        lines += table_lines([["", "Class"], *heading], widths=widths, gap="", strip=False)
        lines.append("=" * (sum(widths) + 1))
        for name, rows in tables.items():
            indented = [[f"  {label}", *texts] for label, *texts in rows]
            lines += [printable(name), *table_lines(indented, widths=[left + 1, *widths[1:]], gap=""), ""]
        return "\n".join(lines) + "\n"


class NaiveBayes(BayesLearner):
    """Multiplies the class prior by one factor per attribute, as if attributes were independent.

    A label's factor is (its weight in the class + 1) / (the class's known weight + labels). A number is
    rounded to the attribute's precision, the mean gap between its training values, and its factor is the
    normal probability of that step divided by the precision. Missing values and unseen labels are skipped.

    With -K, Weka sums only the nearer kernels, so its probabilities differ in about the third decimal.
    Unlike Weka, it skips a few wild values that lie over 1,000 times the others' range away, and warns.

    >>> import wekalike
    >>> weather = wekalike.read("datasets/weather.nominal.arff")
    >>> model = NaiveBayes()
    >>> model.buildClassifier(weather)
    >>> model.distributionForInstance(weather.instance(0)).round(3).tolist()
    [0.296, 0.704]
    """

    discretize = Option(False, "-D", "Cut numbers into intervals with SupervisedDiscretize.")

    learned: BayesModel

    def buildClassifier(self, data: Instances) -> None:
        """Count the labels and measure the numbers of each class."""
        if self.kernel and self.discretize:
            raise OptionError("NaiveBayes takes kernel (-K) or discretize (-D), but not both")
        data, discretizer = data.labelled(), None
        if self.discretize:
            discretizer = SupervisedDiscretize()
            discretizer.setInputFormat(data)
            data = discretizer.process(data)
        data, precision = with_precision(data)
        summaries = class_summaries(data, precision)
        numeric = data.header.inputs("numeric", "date")
        normals = Normals.of(class_moments(self.title(), summaries, precision), precision[numeric])
        self.learned = BayesModel(
            data.header,
            discretizer,
            prior=class_prior(data.class_values(), data.weights, data.numClasses()),
            counts=label_weights(summaries) + 1,
            densities=KernelDensities.of(data, numeric, normals.precision) if self.kernel else normals,
        )

    @property
    def _model(self) -> BayesModel:
        return self.learned


def _describe(model: BayesModel, column: int) -> Rows:
    """Return one attribute's rows of the printed model."""
    attribute, starts = model.header.attributes[column], model.header.label_starts
    if not attribute.isNominal():
        return model.densities.describe(model.density_of.item(column))
    counts = model.counts[starts[column] : starts[column + 1]]
    rows = zip([*attribute.labels, "[total]"], [*counts.tolist(), counts.sum(axis=0).tolist()], strict=True)
    return [[label, *(java_double(round(count, 4)) for count in row)] for label, row in rows]
