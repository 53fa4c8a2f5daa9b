"""What data a classifier or filter takes."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from wekalike.data.attribute import Kind
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.runtime.errors import CapabilityError, SchemeError

ALL_KINDS: tuple[Kind, ...] = ("numeric", "nominal", "date", "string", "relational")
_NOMINAL: tuple[Kind, ...] = ("nominal",)

_INPUT_REMEDIES = {
    "numeric": "Discretize or NumericToNominal",
    "nominal": "NominalToBinary",
    "date": "Discretize or Remove",
    "string": "StringToWordVector, StringToNominal or Remove",
    "relational": "Remove",
}
_CLASS_REMEDIES = {
    "numeric": ", or convert it with NumericToNominal",
    "string": ", or convert it with StringToNominal",
}


@dataclass(frozen=True)
class Capabilities:
    """The data that a scheme takes. Anything else is refused before training.

    ``attributes`` and ``classes`` list the kinds taken as inputs and as the class; ``classes=None``
    means that any class or none will do. ``weights=False`` refuses rows whose weight is not 1.
    ``maximum_labels=2`` suits a learner for two classes.

    ``missing_values`` says whether training inputs may be missing, and ``missing_class`` whether the class
    may be. ``minimum_rows`` is the fewest training rows that must have a class.
    """

    attributes: Collection[Kind] = ALL_KINDS
    classes: Collection[Kind] | None = _NOMINAL
    missing_values: bool = True
    missing_class: bool = True
    weights: bool = True
    minimum_rows: int = 1
    maximum_labels: int | None = None

    def __post_init__(self) -> None:
        for field in ("attributes", "classes"):
            kinds = getattr(self, field)
            if isinstance(kinds, str) or not set(kinds or ()) <= set(ALL_KINDS):
                raise SchemeError(f"Capabilities: {field} must be a list out of {ALL_KINDS}, not {kinds!r}")

    def test_header(self, header: Header, scheme: str) -> None:
        """Raise a `CapabilityError` if the attributes in ``header`` do not suit the ``scheme`` named."""
        if self.classes is not None:
            if header.class_index < 0:
                raise CapabilityError(f"{scheme} needs a class attribute: pass -c, or call setClassIndex")
            target = header.class_attribute
            if target.kind not in self.classes:
                raise CapabilityError(
                    f"{scheme} needs a {' or '.join(self.classes)} class, but {target.name()!r} is "
                    f"{target.kind}. Choose another class with -c or setClassIndex"
                    f"{_CLASS_REMEDIES.get(target.kind, '')}.{_only_candidate(header, self.classes)}"
                )
            if self.maximum_labels is not None and target.numValues() > self.maximum_labels:
                raise CapabilityError(
                    f"{scheme} takes at most {self.maximum_labels} classes, but {target.name()!r} has "
                    f"{target.numValues()} labels. Merge some labels, or choose another scheme."
                )
        refused = [kind for kind in ALL_KINDS if kind not in self.attributes]
        if refused and len(found := header.inputs(*refused)):
            attribute = header.attributes[found[0]]
            raise CapabilityError(
                f"{scheme} cannot take the {attribute.kind} attribute {attribute.name()!r}. "
                f"Put the filter {_INPUT_REMEDIES[attribute.kind]} before it."
            )

    def testWithFail(self, data: Instances, scheme: str = "This scheme") -> None:
        """Raise a `CapabilityError`, naming the attribute and a remedy, if ``data`` does not suit.

        ``scheme`` is the name to use in the message.
        """
        self.test_header(data.header, scheme)
        self.test_rows(data, scheme)
        usable = len(data)
        if self.classes is not None:
            usable = _labelled(data, slice(1000))  # That is nearly always enough.
            usable = usable if usable >= self.minimum_rows else _labelled(data, slice(None))
        if usable < self.minimum_rows:
            which = "" if self.classes is None else f" with a known class ({data.classAttribute().name()!r})"
            raise CapabilityError(
                f"{scheme} needs at least {self.minimum_rows} training row{'s' * (self.minimum_rows > 1)}"
                f"{which}, but the data has {usable}."
            )

    def test_rows(self, data: Instances, scheme: str, first_row: int = 0) -> None:
        """Raise a `CapabilityError` for a value or weight in ``data`` that does not suit the ``scheme``.

        If the data is part of a larger set, ``first_row`` is where it starts, so that the message gives the
        right row number.
        """
        if not self.missing_values:
            gaps = np.setdiff1d(data.store.missing_columns(), data.classIndex())
            if len(gaps):
                raise CapabilityError(
                    f"{scheme} cannot take missing values, and {data.header.names[gaps[0]]!r} has some. "
                    "Put the filter ReplaceMissingValues before it."
                )
        if not self.missing_class and data.classIndex() >= 0 and np.isnan(data.class_values()).any():
            raise CapabilityError(
                f"{scheme} cannot take rows that lack the class {data.classAttribute().name()!r}. "
                "Remove them first, with deleteWithMissingClass."
            )
        sound = (data.weights >= 0) & (data.weights < np.inf) if self.weights else data.weights == 1
        if not sound.all():
            row = int(sound.argmin())
            rule = "needs finite row weights of 0 or more" if self.weights else "cannot use row weights"
            raise CapabilityError(
                f"{scheme} {rule}, but row {first_row + row + 1} has weight {data.weights[row]:g}. "
                f"Change the weights{'' if self.weights else ' to 1, or choose a scheme that uses them'}."
            )


def _only_candidate(header: Header, kinds: Collection[Kind]) -> str:
    """Point to the one attribute that could be the class, as after StringToWordVector."""
    found = header.inputs(*kinds)
    return f" Only {header.names[found[0]]!r} would do: -c {found[0] + 1}." if len(found) == 1 else ""


def _labelled(data: Instances, rows: slice) -> int:
    return int(np.count_nonzero(~np.isnan(data.store.block(rows).column(data.classIndex()))))
