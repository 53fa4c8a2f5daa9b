"""The filter that turns a formula into columns."""

import numpy as np

from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.filters.terms.design import TermDesign, factor_values, level_text
from wekalike.filters.terms.formula import Factor, Formula, parse_formula
from wekalike.filters.terms.options import ReferenceLevelsOption
from wekalike.filters.terms.splines import quantile_knots
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import CapabilityError, OptionError, suggestion
from wekalike.runtime.text import listing

MAX_NUMBERED_LEVELS = 1000


class ModelTerms(Filter):
    """Replaces the inputs with the terms of a formula, such as age + spline(bmi, 4) + smoke*ui.

    a:b is a product, and a*b is a + b + a:b. x^2 is a power. A dot stands for every input, and a minus
    removes a term. The functions are log, log2, log10, sqrt, exp, abs, I(arithmetic), poly(x, degree),
    factor(x) for numbers that are labels, and spline(x, columns), a natural cubic spline with knots at
    quantiles of the first batch. A name with spaces or signs goes in quotes. Weka has no such filter.

    >>> import wekalike
    >>> weather = wekalike.read("datasets/weather.numeric.arff")
    >>> terms = ModelTerms(terms="log(humidity) * windy", reference_levels={"windy": "FALSE"})
    >>> terms.setInputFormat(weather)
    >>> terms.process(weather).header.names
    ['log(humidity)', 'windy', 'log(humidity):windy=TRUE', 'play']
    """

    terms = Option(".", "-terms", "The formula.", metavar="FORMULA")
    reference_levels = ReferenceLevelsOption()

    learned: TermDesign

    def formula(self, header: Header) -> Formula:
        """Return the terms, as they read on the attributes of ``header``."""
        formula = parse_formula(self.terms, header)
        for attribute in map(header.attribute, formula.columns):
            if attribute.role in ("id", "ignored"):
                raise OptionError(
                    f"the terms use {attribute.name()!r}, which is set aside as an id, a group, a time, the "
                    "weights or an ignored column. Take it out of the terms, or do not set it aside."
                )
            if not (attribute.isNumeric() or attribute.isNominal()):
                raise CapabilityError(
                    f"the terms use {attribute.name()!r}, which is {attribute.kind}. A term needs numbers or "
                    "labels: read text as labels with -as-nominal."
                )
        return formula

    def taken_up(self, header: Header) -> list[int]:
        """Take up the columns that a reader guessed to be no inputs, but that the formula uses."""
        return sorted(set(self.formula(header).columns) & set(header.left_out()))

    def unused_inputs(self, header: Header) -> list[int]:
        """Return the inputs that no term reads."""
        return sorted(set(header.inputs().tolist()) - set(self.formula(header).columns))

    def learn(self, data: Instances) -> None:
        """Find the levels that have rows, and place the knots."""
        factors = self.formula(data.header).factors
        self._check_references(data.header, factors)
        levels, knots = {}, {}
        for factor in factors:
            values, is_undefined = factor_values(factor, data)
            if is_undefined.any():
                raise CapabilityError(
                    f"the term {factor.argument} has no finite value in {is_undefined.sum():,} of "
                    f"{len(data):,} training rows. A logarithm needs numbers above 0: correct those rows, or "
                    "shift the numbers, as in log(x + 1)."
                )
            counts = np.isfinite(values) & (data.weights > 0)
            if factor.kind == "labels":
                levels[factor.name] = self._levels(factor, data.header, np.unique(values[counts]))
            elif factor.kind == "spline":
                knots[factor.name] = quantile_knots(values[counts], data.weights[counts], factor.degree + 1)
                if (found := len(knots[factor.name])) <= factor.degree:
                    raise CapabilityError(
                        f"{factor.name} needs {factor.degree + 1} different values, but the training rows "
                        f"have {found}. Ask for fewer columns."
                    )
        self.learned = TermDesign(data.header, self.terms, levels, knots)

    def _check_references(self, header: Header, factors: list[Factor]) -> None:
        nominal = [factor.name for factor in factors if factor.kind == "labels"]
        for name in self.reference_levels or ():
            if name not in nominal:
                is_number = name in header.positions and header.attribute(name).isNumeric()
                advice = f" Write factor({name}) in the terms." if is_number else suggestion(name, nominal)
                raise OptionError(f"{name!r} is no nominal term, so it has no reference level.{advice}")

    def _levels(self, factor: Factor, header: Header, cells: Floats) -> Floats:
        """Return the ``cells`` that have rows, with the chosen reference level first."""
        attribute, wanted = (
            header.attribute(factor.columns[0]),
            (self.reference_levels or {}).get(factor.name),
        )
        if attribute.isNumeric() and len(cells) > MAX_NUMBERED_LEVELS:
            raise CapabilityError(
                f"factor({factor.name}) has {len(cells):,} levels, but the limit is {MAX_NUMBERED_LEVELS:,}"
            )
        if wanted is None:
            return cells
        labels = [level_text(attribute, cell) for cell in cells.tolist()]
        if wanted in labels:
            return np.append(cells[labels.index(wanted)], np.delete(cells, labels.index(wanted)))
        if wanted not in attribute.labels:
            raise OptionError(
                f"the reference level {wanted!r} is not a label of {factor.name!r}: use {listing(labels)}"
            )
        trust.warn(
            "reference level",
            f"No training row has {factor.name}={wanted}, so the reference level is the first with rows.",
        )
        return cells

    def apply(self, data: Instances) -> Instances:
        """Compute the terms for each row."""
        return self.learned.apply(data)
