"""What every classifier and filter promises. Each check's docstring is shown beside its name."""

import json
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from wekalike.base.exhibits import Chart, Exhibit, facts_in
from wekalike.base.meta import MetaClassifier
from wekalike.base.options import Option
from wekalike.base.scheme import from_spec
from wekalike.conformance import samples
from wekalike.conformance.subject import Failed, Skipped, Snapshot, Subject, case
from wekalike.data.storage import Sparse
from wekalike.io.models.file import check_savable, load, save
from wekalike.runtime.errors import DataError, OptionError, SchemeError
from wekalike.runtime.text import listing

# Iterative learners stop at slightly different points when their sums are taken in another order.
_OPTIMUM_TOLERANCE = 1e-4


def options(subject: Subject) -> None:
    """Options survive getOptions, setOptions and makeCopy."""
    for variant in _variants(subject.scheme):
        with case(f"the options {' '.join(variant.getOptions()) or 'at their defaults'}"):
            parsed = type(variant)()
            parsed.setOptions(variant.getOptions())
            for twin in (parsed, from_spec(variant.spec()), variant.makeCopy()):
                for name, option in variant.declared.items():
                    given, got = (option.tokens(getattr(scheme, name)) for scheme in (variant, twin))
                    if given != got or _simple_value(variant, option) != _simple_value(twin, option):
                        raise Failed(
                            f"{name} was {getattr(variant, name)!r}, but came back as {getattr(twin, name)!r}"
                        )
    model = subject.trained(subject.split()[0])
    if model.getOptions() != subject.new_model().getOptions():
        raise Failed(f"training changed the options to {' '.join(model.getOptions())}")


def _simple_value(scheme: Any, option: Option[Any]) -> Any:
    """Return an option's value if it has a flag and can be compared with ==, and else None."""
    value = getattr(scheme, option.name)
    return value if option.flag and isinstance(value, int | float | str) else None


def _variants(scheme: Any) -> Iterator[Any]:
    """Yield the scheme, and copies that each have one option changed."""
    yield scheme
    for name, option in scheme.declared.items():
        value = getattr(scheme, name)
        nearby = [value + 1, value - 1, value / 3] if isinstance(value, int | float) else []
        for other in [not value] if isinstance(value, bool) else [*nearby, *option.choices]:
            variant = scheme.makeCopy()
            try:
                setattr(variant, name, other)
            except OptionError:
                continue
            yield variant


def declared_data(subject: Subject) -> None:
    """Every kind of data in the capabilities is taken."""
    taken, data = subject.capabilities, subject.data
    cases = {"ordinary data": data}
    if taken.missing_values:
        cases["missing values"] = samples.with_gaps(data)
    if taken.missing_class:
        cases["rows that lack a class"] = samples.changed(data, slice(0, None, 7), data.classIndex(), np.nan)
    if subject.own_data is None:
        target, labels = data.classAttribute().kind, data.numClasses() if data.numClasses() > 1 else 3
        kinds = list(dict.fromkeys(attribute.kind for attribute in data.enumerateAttributes()))
        cases |= {f"{kind} attributes": samples.example([kind], target, labels) for kind in taken.attributes}
        cases |= {f"a {kind} class": samples.example(kinds, kind, labels) for kind in taken.classes or ()}
    for description, variant in cases.items():
        # An option that points at one attribute, as a formula does, need not fit attributes of another kind.
        with case(description), suppress(*[OptionError] if description.endswith("attributes") else []):
            # What a wrapper takes also depends on its parts, which refuse the rest themselves.
            if variant is data or not subject.scheme.parts() or subject.takes(variant):
                subject.result(*subject.split(variant))


def data_unchanged(subject: Subject) -> None:
    """Training and use leave the data as it was."""
    taken, variants = subject.capabilities, [subject.data]
    gappy = samples.with_gaps(subject.data) if taken.missing_values else subject.data
    gappy = samples.changed(gappy, 0, gappy.classIndex(), np.nan) if taken.missing_class else gappy
    with suppress(Exception):  # A failure on this data is for declared-data to report.
        subject.result(*subject.split(gappy))
        variants.append(gappy)
    for train, test in map(subject.split, variants):
        before = Snapshot.of(train), Snapshot.of(test)
        model = subject.trained(train)
        before[0].expect(Snapshot.of(train), "training changed the data; work on data.copy()")
        for use in (subject.batch, subject.row_by_row):
            use(model, test)
            before[1].expect(Snapshot.of(test), "the test rows were changed; work on a copy")


def builds_repeat(subject: Subject) -> None:
    """The same data gives the same model, whatever was learned before."""
    train, test = subject.split()
    first = subject.result(train, test)
    first.expect(subject.result(train, test), "two builds differ; draw random numbers from a seed option")
    model = subject.trained(train[len(train) // 3 :])
    subject.train(model, train)
    first.expect(subject.batch(model, test), "a second training kept something of the first")


def model_unchanged(subject: Subject) -> None:
    """Using or printing a model does not change it."""
    train, test = subject.split()
    model = subject.trained(train)
    first = subject.batch(model, test.copy())
    subject.batch(model, train[::-1])
    str(model)
    first.expect(subject.batch(model, test), "the same rows gave another result the second time")


def batch_and_single(subject: Subject) -> None:
    """A row gives the same result alone as in a batch."""
    train, test = subject.split()
    model = subject.trained(train)
    together = subject.batch(model, test.copy())
    together.expect(subject.row_by_row(model, test.copy()), "a batch and its single rows differ", 1e-9)


def class_unseen(subject: Subject) -> None:
    """A test row's result does not depend on its own class."""
    train, test = subject.split()
    model = subject.trained(train)
    blank = samples.changed(test, slice(None), test.classIndex(), np.nan)
    with case("the test rows' class hidden"):
        for use in (subject.batch, subject.row_by_row):
            shown, hidden = use(model, test.copy()), use(model, blank.copy())
            if not subject.is_classifier and shown.header.class_index >= 0:
                shown.numbers[:, shown.header.class_index] = hidden.numbers[:, shown.header.class_index]
            shown.expect(hidden, "the results change; leave the column classIndex() out")


def weights(subject: Subject) -> None:
    """A weight of 2 equals a repeated row."""
    if not subject.capabilities.weights:
        raise Skipped("its capabilities refuse row weights")
    train, test = subject.split()
    # Whole classes and ranges are doubled, so that ignoring the weights shows.
    doubled = (train.class_values() == train.class_values()[0]) | (np.arange(len(train)) % 4 == 1)
    repeated = train[np.repeat(np.arange(len(train)), 1 + doubled)]
    weighted = train.derive(weights=train.weights * (1 + doubled))
    if subject.scheme.parts() and not subject.takes(weighted):
        raise Skipped("one of its parts refuses row weights")
    subject.result(weighted, test).expect(
        subject.result(repeated, test),
        "weighted and repeated rows differ; use data.weights, or declare Capabilities(weights=False)",
        _OPTIMUM_TOLERANCE,
    )


def sparse_data(subject: Subject) -> None:
    """Sparse data gives the same result as dense data."""
    train, test = subject.split()
    sparse = [part.derive(store=Sparse(part.store.csr())) for part in (train, test)]
    subject.result(train, test).expect(subject.result(*sparse), "the results differ", _OPTIMUM_TOLERANCE)


def saved_model(subject: Subject) -> None:
    """A saved and loaded model gives exactly the same results."""
    try:
        check_savable(subject.scheme)
    except SchemeError as error:
        if all(getattr(scheme, "savable", True) for scheme in subject.scheme.family()):
            raise
        raise Skipped("it declares that its model is not data alone") from error
    train, test = subject.split()
    model = subject.trained(train)
    with tempfile.TemporaryDirectory() as folder:
        save(model, os.path.join(folder, "model"))
        loaded = load(os.path.join(folder, "model"), [type(scheme) for scheme in model.family()])
    subject.batch(model, test.copy()).expect(subject.batch(loaded, test), "the loaded model differs")
    if (loaded.getOptions(), str(loaded)) != (model.getOptions(), str(model)):
        raise Failed("the loaded model has other options, or prints differently")


def degenerate_data(subject: Subject) -> None:
    """Odd data gives a sound model or a DataError."""
    train, test = subject.split()
    with case("no test rows"):
        subject.result(train, test[:0])
    for description, odd in samples.degenerate(train, subject.capabilities):
        # An option, such as a range of attributes, may not fit the odd data.
        with case(description), suppress(DataError, OptionError):
            model = subject.trained(odd)
            subject.batch(model, test.select(odd.header.names))
            str(model)


def unseen_labels(subject: Subject) -> None:
    """A label that training never saw gives a result or a DataError."""
    train, test = subject.split()
    model = subject.trained(train)
    with case("a new label, which reaches the scheme as a missing value"), suppress(DataError):
        subject.batch(model, samples.with_new_labels(test))


def parts_untrained(subject: Subject) -> None:
    """A wrapper trains copies of its parts, and keeps them as its children."""
    model = subject.trained(subject.split()[0])
    for part in model.family()[1:]:
        if part.header is not None:
            raise Failed(f"the {part.title()} in its options was trained; train a makeCopy() of it")
    if isinstance(model, MetaClassifier) and model.classifier_parts() and not model.children():
        raise Failed("children() finds no trained scheme; keep them in a public attribute, or override it")


def exhibits(subject: Subject) -> None:
    """A model's exhibits are well formed, and leave it unchanged."""
    if not subject.is_classifier:
        return
    train, test = subject.split()
    model = subject.trained(train)
    before = subject.batch(model, test.copy())
    offered = model.exhibits()
    if not isinstance(offered, list) or not all(isinstance(exhibit, Exhibit) for exhibit in offered):
        raise Failed(f"exhibits() must return a list of wekalike.base.exhibits, not {offered!r:.80}")
    titles = [exhibit.title for exhibit in offered if isinstance(exhibit, Chart)]
    if len(set(titles)) < len(titles):
        raise Failed(f"two charts have the same title: {listing(titles)}")
    with case("its Facts written as JSON"):
        json.dumps(facts_in(offered), default=_array_as_list)
    before.expect(subject.batch(model, test), "exhibits() changed the model")


def _array_as_list(value: Any) -> Any:
    if not isinstance(value, np.ndarray | np.generic):
        raise Failed(f"{value!r:.80} is not text, a number, an array, a list or a dict")
    return value.tolist()


CHECKS: dict[str, Callable[[Subject], None]] = {
    check.__name__.replace("_", "-"): check
    for check in (
        options,
        declared_data,
        data_unchanged,
        builds_repeat,
        model_unchanged,
        batch_and_single,
        class_unseen,
        weights,
        sparse_data,
        saved_model,
        degenerate_data,
        unseen_labels,
        parts_untrained,
        exhibits,
    )
}
