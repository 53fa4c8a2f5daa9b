"""Weka's functions.Logistic."""

import math

from wekalike.base.options import Option
from wekalike.classifiers.functions.logistic import printing
from wekalike.classifiers.functions.logistic.penalised import PenalisedLearner, ridge_option
from wekalike.filters.attribute.nominal_to_binary import NominalToBinary
from wekalike.filters.attribute.remove import RemoveUseless
from wekalike.filters.attribute.replace_missing import ReplaceMissingValues
from wekalike.filters.attribute.scaling import Center, Standardize
from wekalike.filters.column_filter import ColumnFilter
from wekalike.java.numbers import java_double, trimmed
from wekalike.optim import Descent, LineSearch, SmallDecrease
from wekalike.optim.curvature.metric import Method


class Logistic(PenalisedLearner):
    """Weka's multinomial logistic regression with a ridge, run to the optimum.

    ReplaceMissingValues, RemoveUseless, NominalToBinary and Standardize come first, so indicators are
    standardised too. The objective is summed log loss + ridge·Σb² + l1·Σ|b|, with free intercepts. The
    coefficients are log odds against the last label. Unlike Weka, it warns of separation, and of
    stopping at max_iterations.
    """

    _reference = "last"
    _remedy = "Raise max_iterations (-M), or set it to -1."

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

    def _filters(self) -> list[ColumnFilter]:
        scaling = Standardize() if self.standardize else Center()
        return [ReplaceMissingValues(), RemoveUseless(), NominalToBinary(), scaling]

    def _descent(self) -> Descent:
        method = "quasi-newton" if self.conjugate_gradient and self.method == "auto" else self.method
        limit = math.inf if self.max_iterations < 0 else self.max_iterations
        return Descent(LineSearch(method), SmallDecrease(1e-11), limit)

    def _description(self) -> str:
        def write(value: float) -> str:
            return java_double(value) if value > 1e10 else trimmed(value, self.num_decimal_places)

        model = self.linear_model
        lasso = f" and L1 penalty of {java_double(self.l1)}" if self.l1 else ""
        title = f"Logistic Regression with ridge parameter of {java_double(self.fitted_ridge)}{lasso}\n"
        return (
            title
            + printing.coefficient_tables(model, write)
            + f"\n{printing.meaning(model)}\n" * (model.reference < 0)
        )
