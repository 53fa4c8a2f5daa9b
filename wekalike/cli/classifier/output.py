"""What a classifier's command prints and writes."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from wekalike.base.classifier import Classifier
from wekalike.base.costs import table_text
from wekalike.base.tokens import joinOptions
from wekalike.cli.classifier.flags import ClassifierFlags
from wekalike.cli.console import note
from wekalike.data.instances import Instances
from wekalike.evaluation.outcome import Outcome, Test
from wekalike.evaluation.predictions import Data
from wekalike.evaluation.statistics import label_position
from wekalike.io import formats
from wekalike.java.numbers import trimmed
from wekalike.runtime.errors import OptionError
from wekalike.runtime.files import replacing

if TYPE_CHECKING:
    from wekalike.cli.classifier.prediction_lists import PredictionList

_PLACES = {"training": "training data", "test": "test data", "split": "test split"}


class Output:
    """The outputs that the flags ask for."""

    def __init__(self, flags: ClassifierFlags):
        self.flags = flags
        self.lister = _lister(flags)
        if flags.cluster is not None and self.lister and self.lister.attributes != "0":
            raise OptionError("with -cluster, attribute values stay on the workers: use -p 0 -row-numbers")
        # Whether the model and the statistics are printed, as text or as JSON.
        self.is_report = flags.json or not (self.lister or flags.margins)
        files = (flags.save, flags.pmml, flags.html)
        self.needs_the_model = (self.is_report and not flags.no_model) or any(files)
        self.needs_a_test = any(
            [self.lister, flags.margins, flags.predictions, flags.threshold_file, flags.html]
        )

    def check_model(self, model: Classifier) -> None:
        """Raise now if the model could not be written after training."""
        flags = self.flags
        if flags.save is not None:
            from wekalike.io.models.file import check_savable

            check_savable(model)
        if flags.pmml is not None:
            from wekalike.io.pmml import check_exportable

            check_exportable(model)

    def check_data(self, data: Data, as_read: Data) -> None:
        """Raise now if the outputs do not suit the data to test on, matched to the model and as read."""
        flags, header = self.flags, data.header
        if flags.html is not None:
            from wekalike.report.pages import check_page

            check_page(flags.html, data, flags.boundary)
        if self.lister:
            self.lister.columns(as_read.header)
        if (flags.threshold_file or flags.margins) and not header.class_attribute.isNominal():
            raise OptionError(f"{'-r' if flags.margins else '-threshold-file'} needs a nominal class")
        if flags.threshold_file is not None:
            label_position(header, flags.threshold_label or 0)
        for path in filter(None, (flags.threshold_file, flags.predictions)):
            formats.format_of(path)

    def save(self, model: Classifier) -> None:
        """Write the model's files. This comes before the tests, so that a failed one loses no training."""
        if self.flags.save is not None:
            from wekalike.io.models.file import save

            save(model, self.flags.save)
        if self.flags.pmml is not None:
            from wekalike.io.pmml import write_pmml

            write_pmml(model, self.flags.pmml)

    def write(self, outcome: Outcome) -> None:
        """Write the files that come from the tests, and then print, since a reader may stop listening."""
        flags = self.flags
        if outcome.tests:
            self._write_files(outcome.model, outcome.tests[-1])
        if flags.json:
            from wekalike.report.json_view import document

            columns = self.lister.columns(outcome.tests[-1].data.header) if self.lister else None
            print(document(outcome, not flags.no_model, columns))
        else:
            sys.stdout.writelines(self._text(outcome))
        sys.stdout.flush()
        if self.is_report:
            self._add_notes(outcome)

    def _write_files(self, model: Classifier, test: Test) -> None:
        flags, evaluation = self.flags, test.evaluation
        if flags.threshold_file is not None:
            formats.write(evaluation.threshold_curve(flags.threshold_label or 0), flags.threshold_file)
        if flags.predictions is not None:
            frame = evaluation.predictions()
            frame["row"] += 1
            formats.write(Instances.from_pandas(frame, "actual", name="predictions"), flags.predictions)
        if self.lister and self.lister.file is not None:
            with replacing(self.lister.file) as stream:
                stream.writelines(text.encode() for text in self.lister.text(evaluation, test.data))
                stream.write(b"\n")
        if flags.html is not None:
            from wekalike.report.pages import write_classifier_page

            write_classifier_page(flags.html, model, evaluation, test.data, flags.boundary)

    def _text(self, outcome: Outcome) -> Iterator[str]:
        flags = self.flags
        if self.is_report and not flags.no_model:
            if flags.scheme_tokens:
                yield f"\nOptions: {joinOptions(flags.scheme_tokens)} \n"
            yield f"\n=== Classifier model (full training set) ===\n\n{outcome.model.toString()}\n"
            yield f"\nTime taken to build model: {trimmed(outcome.training_seconds, 2)} seconds\n"
        if outcome.tests and (costs := outcome.tests[-1].evaluation.costs) is not None:
            yield f"\n=== Evaluation Cost Matrix ===\n\n{table_text(costs)}"
        for test in outcome.tests:
            if self.lister:
                place = f"on {_PLACES[test.kind]}" if test.kind in _PLACES else "under cross-validation"
                yield f"\n\n=== Predictions {place} ===\n\n"
                if not self.lister.suppress:
                    yield from self.lister.text(test.evaluation, test.data)
            elif flags.margins:
                yield test.evaluation.toCumulativeMarginDistributionString()
            else:
                yield from self._test_text(test)
        yield "\n"

    def _test_text(self, test: Test) -> Iterator[str]:
        """Yield one test's report. Scripts already allow for a time line to vary, so the labels go there."""
        evaluation, seconds = test.evaluation, f"{trimmed(test.seconds, 2)} seconds"
        if self.flags.fold_models:
            for number, model in enumerate(evaluation.models, 1):
                part = "split" if test.kind == "split" else f"fold {number}"
                yield f"\n=== Classifier model (training {part}) ===\n\n{model.toString()}"
            yield "\n" * (test.kind == "split")
        if test.kind == "cross_validation":
            last = evaluation.batches[-1]
            folds = f"{last.run} runs of " * (last.run > 1) + f"{last.fold} folds"
            label = f" (figures are pooled over {folds})"
            yield f"\nTime taken to perform cross-validation: {seconds}{label}\n\n\n"
        else:
            label = " (optimistic: the model has seen these rows)" * (test.kind == "training")
            yield f"\nTime taken to test model on {_PLACES[test.kind]}: {seconds}{label}\n\n"
        yield evaluation.report(self.flags.complexity, per_class=not self.flags.no_per_class)

    def _add_notes(self, outcome: Outcome) -> None:
        if not outcome.tests:
            return
        evaluation = outcome.tests[-1].evaluation
        if not evaluation.numInstances():
            note("no test row has a class, so there is nothing to score. -p 0 lists the predictions.")
        elif evaluation.missingClass():
            note("rows with no class are left out of every figure, the ROC and PRC areas included.")
        if evaluation.costs is not None and outcome.model.title() != "CostSensitiveClassifier":
            note("-m prices the predictions, and does not change them. CostSensitiveClassifier does that.")


def _lister(flags: ClassifierFlags) -> PredictionList | None:
    if flags.attributes is None and flags.classifications is None:
        return None
    from wekalike.cli.classifier.prediction_lists import PlainText, list_from_spec

    if flags.classifications is not None:
        return list_from_spec(flags.classifications)
    return PlainText(
        attributes=flags.attributes, distribution=flags.distribution, row_numbers=flags.row_numbers
    )
