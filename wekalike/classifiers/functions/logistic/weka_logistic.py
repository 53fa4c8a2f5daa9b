"""Weka's functions.Logistic."""

import math

from wekalike.base.options import Option
from wekalike.classifiers.functions.logistic.firth import FirthLearner
from wekalike.classifiers.functions.logistic.model import printing
from wekalike.classifiers.functions.logistic.penalised import ridge_option
from wekalike.classifiers.functions.logistic.training.diagnosis import WEAK_RIDGE
from wekalike.data.instances import Instances
from wekalike.filters.attribute.nominal_to_binary import NominalToBinary
from wekalike.filters.attribute.remove import RemoveUseless
from wekalike.filters.attribute.replace_missing import ReplaceMissingValues
from wekalike.filters.attribute.scaling import Center, Standardize
from wekalike.java.numbers import java_double
from wekalike.optim import Descent, ElasticNet, LineSearch, LogLoss, Objective, SmallDecrease
from wekalike.optim.curvature.schedule import Method


class Logistic(FirthLearner):
    """Weka's multinomial logistic regression with a ridge, run to the optimum.

    The data first goes through ReplaceMissingValues, RemoveUseless, NominalToBinary and Standardize, so the
    0/1 columns are standardised too. Training then minimises Σ log loss + ridge·Σb² + l1·Σ|b|, where b are
    the coefficients. The intercepts are not penalised. The printed table is Weka's, which compares each
    class with the last.

    Unlike Weka, it warns if some attributes separate the classes perfectly, and if training reaches the
    limit on iterations.

    >>> import wekalike
    >>> model = Logistic()
    >>> model.buildClassifier(wekalike.read("datasets/diabetes.arff"))
    >>> model.coefficients().loc[1, ["class", "term"]].tolist()
    ['tested_positive', 'plas']
    """

    follows_weka = True

    conjugate_gradient = Option(
        False, "-C", "Never form the Hessian: the same as the method 'quasi-newton'.", quiet=True
    )
    standardize = Option(
        True, "-S", "Do not standardise: the penalty falls on the raw coefficients.", quiet=True
    )
    ridge = ridge_option(1e-8)
    max_iterations = Option(-1, "-M", "Stop after this many updates; -1 for no limit.", minimum=-1)
    num_decimal_places = Option(
        4, "-num-decimal-places", "Decimals in the printed model.", minimum=0, maximum=20
    )
    method = Option[Method](
        "auto",
        "-method",
        "The solver; 'auto' chooses from the shape of the data.",
        choices=["auto", "newton", "quasi-newton"],
        quiet=True,
    )

    def buildClassifier(self, data: Instances) -> None:
        """Filter the rows that have a class, and run Newton's method or L-BFGS to the optimum."""
        scaling = Standardize() if self.standardize else Center()
        filters = [ReplaceMissingValues(), RemoveUseless(), NominalToBinary(), scaling]
        training = self._filtered_rows(data, self.filters or filters)

        if self.firth:
            ridge, start, objective = 0.0, None, self._firth_objective(training)
        else:
            ridge, start = self._chosen_ridge(training)
            penalty = self.penalty or ElasticNet(ridge, self.l1)
            objective = Objective(training.problem, penalty, self.loss or LogLoss())

        method = "quasi-newton" if self.conjugate_gradient and self.method == "auto" else self.method
        limit = math.inf if self.max_iterations < 0 else self.max_iterations
        solution = self._minimise(objective, Descent(LineSearch(method), SmallDecrease(1e-11), limit), start)

        remedy = "Raise max_iterations (-M), or set it to -1."
        self.learned = self._checked_fit(training, objective, solution, remedy, ridge=ridge)

    def toString(self) -> str:
        """Return Weka's table or, for a model that is meant to be read by term, that of `model_text`."""
        if self.positive is not None or self._wants_inference or self.firth or self._model_terms():
            return self.model_text()
        lasso = f" and L1 penalty of {java_double(self.l1)}" if self.l1 else ""
        title = f"Logistic Regression with ridge parameter of {java_double(self.fitted_ridge)}{lasso}\n"
        tables = printing.weka_tables(self.linear_model, self.num_decimal_places)
        # With a firm ridge the figures are Weka's own, and so is the text.
        names_separated = self.fitted_ridge <= WEAK_RIDGE
        notes = [*printing.weka_notes(self.linear_model, names_separated), *self._notes()]
        return printing.paragraphs(title + tables, printing.lines(notes))
