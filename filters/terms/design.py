"""The columns that a formula's terms come to, once its levels and knots have been learned."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekalike.base.records import RecordError, record, require, require_indices, require_shape
from wekalike.data.attribute import Attribute
from wekalike.data.cells import UNSEEN
from wekalike.data.header import Header, claimed
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense
from wekalike.filters.derived.expressions import Expression
from wekalike.filters.terms.formula import MAX_TERMS, Factor, Formula, Term, parse_formula
from wekalike.filters.terms.splines import natural_basis
from wekalike.runtime import trust
from wekalike.runtime.arrays import Bools, Floats
from wekalike.runtime.errors import OptionError
from wekalike.runtime.text import rounded


@record("term-design", version=1)
@dataclass(frozen=True)
class TermDesign:
    """The formula ``text`` on the attributes of ``source``, and what its factors learned, by name.

    The output has each term's columns, and then the class and the columns that are no inputs. A nominal term
    stays one nominal attribute. In a product it has an indicator for each level but the reference level, or
    for every level if the formula lacks the product of the other factors.
    """

    source: Header
    text: str
    levels: dict[str, Floats]  # the cells that had training rows, with the reference level first
    knots: dict[str, Floats]

    def check(self, header: Header) -> None:
        """Require a formula that suits ``header``, with levels and knots for its factors."""
        require(self.source == header, "the terms are for other attributes")
        try:
            for factor in self.formula.factors:
                self._check_factor(factor)
            require(len(self.header), "the terms have no columns")
        except OptionError as error:
            raise RecordError(str(error)) from None

    def _check_factor(self, factor: Factor) -> None:
        if factor.kind == "spline":
            knots = self.knots.get(factor.name, np.empty(0))
            require_shape(knots, (factor.degree + 1,), "knots")
            require((np.diff(knots) > 0).all(), "the knots do not rise")
        elif factor.kind == "labels":
            require(factor.name in self.levels, "a factor has no levels")
            require_shape(self.levels[factor.name], (None,), "levels")
            attribute = self.source.attribute(factor.columns[0])
            if not attribute.isNumeric():
                require_indices(self.levels[factor.name], attribute.numValues(), "levels")

    @cached_property
    def formula(self) -> Formula:
        """The parsed text."""
        return parse_formula(self.text, self.source)

    @cached_property
    def _passed_on(self) -> list[int]:
        return [*self.source.left_out(), *([self.source.class_index] if self.source.class_index >= 0 else [])]

    @cached_property
    def _attributes_by_term(self) -> list[list[Attribute]]:
        terms = self.formula.terms
        width = sum(
            math.prod(len(self._names(factor, term)) for factor in term) for term in terms if term[1:]
        )
        if width > MAX_TERMS:
            raise OptionError(f"the products make {width:,} columns, but the limit is {MAX_TERMS:,}")
        taken = {self.source.names[at] for at in self._passed_on}
        return [[each.copy(claimed(each.name(), taken)) for each in self._attributes(term)] for term in terms]

    @cached_property
    def header(self) -> Header:
        """The output's attributes."""
        attributes = [
            *itertools.chain(*self._attributes_by_term),
            *map(self.source.attribute, self._passed_on),
        ]
        class_index = len(attributes) - 1 if self.source.class_index >= 0 else -1
        return Header(attributes, class_index).with_guessed(self.source.guessed)

    @cached_property
    def term_of(self) -> dict[str, Term]:
        """The term that each output column belongs to, by the column's name."""
        pairs = zip(self.formula.terms, self._attributes_by_term, strict=True)
        return {attribute.name(): term for term, attributes in pairs for attribute in attributes}

    def labels(self, factor: Factor) -> list[str]:
        """Return the levels of a nominal ``factor`` as text."""
        attribute = self.source.attribute(factor.columns[0])
        return [level_text(attribute, cell) for cell in self.levels[factor.name].tolist()]

    def _attributes(self, term: Term) -> list[Attribute]:
        first = term[0]
        if len(term) == 1 and first.kind == "labels":
            return [Attribute(first.name, self.labels(first))]
        if len(term) == 1 and first.kind == "number" and first.expression is None:
            return [self.source.attribute(first.columns[0])]  # A date stays a date.
        names = itertools.product(*(self._names(factor, term) for factor in term))
        return [Attribute(":".join(parts)) for parts in names]

    def _names(self, factor: Factor, term: Term) -> list[str]:
        """Name the columns that ``factor`` brings to ``term``."""
        if factor.kind == "labels":
            return [
                f"{factor.name}={label}" for label in self.labels(factor)[self._first_level(factor, term) :]
            ]
        if factor.kind == "spline":
            first, *others = (rounded(knot, 4) for knot in self.knots[factor.name].tolist())
            return [f"{factor.name}[{knot} vs {first}]" for knot in others]
        if factor.kind == "poly":
            base = factor.argument if factor.argument in self.source.positions else f"({factor.argument})"
            return [factor.argument, *(f"{base}^{power}" for power in range(2, factor.degree + 1))]
        return [factor.name]

    @cached_property
    def _factor_sets(self) -> set[frozenset[Factor]]:
        return {frozenset(), *map(frozenset, self.formula.terms)}

    def _first_level(self, factor: Factor, term: Term) -> int:
        """Return 1 if another term stands for the reference level of ``factor`` in ``term``, and else 0."""
        return int(frozenset(term) - {factor} in self._factor_sets)

    def apply(self, data: Instances) -> Instances:
        """Return the output for rows on `source`. A term is missing wherever one of its factors is."""
        values = {factor: self._values(factor, data) for factor in self.formula.factors}
        parts = [self._cells(term, values) for term in self.formula.terms]
        parts += [data.attributeToDoubleArray(column)[None] for column in self._passed_on]
        cells = np.concatenate(parts) if parts else np.empty((0, len(data)))
        return data.derive(self.header, Dense(np.ascontiguousarray(cells.T)))

    def _values(self, factor: Factor, data: Instances) -> Floats:
        """Return a factor's columns × rows. A nominal one has a single column, of positions in its levels."""
        values, is_undefined = factor_values(factor, data)
        if is_undefined.any():
            trust.warn(
                "undefined terms",
                f"{factor.argument} has no finite value in {is_undefined.sum():,} of {len(data):,} rows, "
                f"first in row {is_undefined.argmax() + 1}. It counts as missing there.",
            )
            values = np.where(is_undefined, np.nan, values)
        if factor.kind == "spline":
            return natural_basis(values, self.knots[factor.name])
        if factor.kind == "poly":
            return np.cumprod(np.broadcast_to(values, (factor.degree, len(values))), axis=0, dtype=np.float64)
        if factor.kind == "labels":
            return _positions(values, self.levels[factor.name])[None]
        return values[None]

    def _cells(self, term: Term, values: dict[Factor, Floats]) -> Floats:
        if len(term) == 1:
            return values[term[0]]
        rows = values[term[0]].shape[1]
        product = np.ones((1, rows))
        for factor in term:
            columns = values[factor]
            if factor.kind == "labels":
                levels = np.arange(self._first_level(factor, term), len(self.levels[factor.name]))
                columns = np.where(np.isnan(columns), np.nan, columns == levels[:, None])
            product = (product[:, None] * columns).reshape(len(product) * len(columns), rows)
        return product


def _positions(cells: Floats, levels: Floats) -> Floats:
    """Return each cell's position in ``levels``. A gap stays one, and any other value is unseen."""
    others = np.where(np.isnan(cells), cells, UNSEEN)
    if not len(levels):
        return others
    order = levels.argsort()
    nearest = order[levels[order][:-1].searchsorted(cells)]
    return np.where(levels[nearest] == cells, nearest, others)


def factor_values(factor: Factor, data: Instances) -> tuple[Floats, Bools]:
    """Return what ``factor`` is made from in each row, and mark where it is undefined, as log(0) is."""
    if factor.expression is None:
        return data.attributeToDoubleArray(factor.columns[0]), np.zeros(len(data), dtype=bool)
    values = Expression(factor.expression).evaluate(data)
    is_undefined = ~np.isfinite(values)
    if is_undefined.any():
        for column in factor.columns:
            is_undefined &= ~np.isnan(data.attributeToDoubleArray(column))
    return values, is_undefined


def level_text(attribute: Attribute, cell: float) -> str:
    """Return the label that a ``cell`` of a nominal attribute stands for, or a number as it is typed."""
    return attribute.labels[int(cell)] if attribute.isNominal() else repr(cell).removesuffix(".0")
