"""What a classifier's command prints and writes."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.base.meta import innermost
from wekalike.base.tokens import joinOptions
from wekalike.cli.classifier.flags import ClassifierFlags
from wekalike.cli.console import note
from wekalike.data.instances import Instances
from wekalike.data.ranges import columns_of
from wekalike.evaluation.figures.metrics import Metric
from wekalike.evaluation.figures.statistics import label_position
from wekalike.evaluation.importance import Importance
from wekalike.evaluation.predictions import Data
from wekalike.io import formats
from wekalike.io.endings import output_format_of
from wekalike.runtime.errors import DataError, OptionError
from wekalike.runtime.files import replacing
from wekalike.workflow import Job, Result, text
from wekalike.workflow.reasons import check_reasons

if TYPE_CHECKING:
    from wekalike.cli.classifier.prediction_lists import PredictionList


class Output:
    """The outputs that the flags ask for."""

    def __init__(self, flags: ClassifierFlags):
        self.flags = flags
        self.lister = _lister(flags)
        if flags.cluster is not None and self.lister and self.lister.attributes != "0":
            raise OptionError("with -cluster, attribute values stay on the workers: use -p 0 -row-numbers")
        # Whether the model and the statistics are printed, as text or as JSON.
        self.is_report = flags.json or not (self.lister or flags.margins or flags.graph)
        files = (flags.save, flags.pmml, flags.table, flags.forest, flags.html)
        self.needs_the_model = (self.is_report and not flags.no_model) or any(files) or flags.graph
        self._gives_predictions = bool(self.lister or flags.predictions or flags.submission)
        self._importance: Importance | None = None

    @property
    def needs_a_test(self) -> bool:
        """Whether anything that is asked for comes from a test. The graph alone does not."""
        flags = self.flags
        return not flags.graph or any([self._gives_predictions, flags.threshold_file, flags.html])

    def needs_training_statistics(self, job: Job) -> bool:
        """Tell whether to test on the training data: for the report, or for want of any other test."""
        flags = self.flags
        if self.is_report and not flags.no_training_statistics:
            return True
        return job.method is None and any(
            [self._gives_predictions, flags.margins, flags.threshold_file, flags.html]
        )

    def check_model(self, model: Classifier) -> None:
        """Raise now if the model could not be written after training."""
        flags = self.flags
        if flags.graph and not hasattr(innermost(model), "graph"):
            raise OptionError(
                f"-g prints a tree, and {innermost(model).title()} has none. Leave it out, or choose J48."
            )
        if flags.reasons:
            check_reasons(model, flags.reasons)
        if flags.save is not None:
            from wekalike.io.models.file import check_savable

            check_savable(model)
        if flags.pmml is not None:
            from wekalike.io.pmml import check_exportable

            check_exportable(model)
        if flags.table or flags.forest:
            from wekalike.report.odds_ratios import check_writable

            check_writable(model, flags.table, flags.forest)

    def check_data(self, job: Job) -> None:
        """Raise now if the outputs do not suit the job's data."""
        flags, header = self.flags, job.header
        data = job.training_data if job.test_data is None else job.test_data
        if data is None:
            return
        if job.test_data is not None:
            self._check_there_is_a_class(job.test_data, header.class_attribute.name())
        if flags.html is not None:
            from wekalike.report.pages import check_page

            check_page(flags.html, Instances.empty("", header), flags.boundary)
        if self.lister:
            self.lister.columns(data.header)
        if flags.importance:
            Metric(flags.importance_metric, header)
        if (flags.threshold_file or flags.margins) and not header.class_attribute.isNominal():
            raise OptionError(f"{'-r' if flags.margins else '-threshold-file'} needs a nominal class")
        if flags.threshold_file is not None:
            label_position(header, flags.threshold_label or 0)
        if flags.submission_label is not None:
            if not header.class_attribute.isNominal():
                raise OptionError("-submission-label needs a nominal class. Leave it out.")
            label_position(header, flags.submission_label)
        for path in filter(None, (flags.threshold_file, flags.predictions, flags.submission)):
            output_format_of(path)

    def _check_there_is_a_class(self, test: Data, name: str) -> None:
        """Refuse to score a test file in which no row has a class. It may still be predicted."""
        flags, has_column = self.flags, test.header.class_index >= 0
        if has_column and not np.isnan(test.class_values()).all():
            return
        # The rows of a cluster always have the column, even where their files do not.
        is_blank = has_column and flags.cluster is None
        if flags.threshold_file or flags.margins or (is_blank and not self._gives_predictions):
            raise DataError(
                f"no row has a value for the class {name!r}, so there is nothing to score. To predict these "
                "rows, ask for just -predictions FILE or -p 0.",
                flags.test,
            )

    def save(self, model: Classifier) -> None:
        """Write the model's files. This comes before the tests, so that a failed one loses no training."""
        if self.flags.save is not None:
            from wekalike.io.models.file import save

            save(model, self.flags.save)
        if self.flags.pmml is not None:
            from wekalike.io.pmml import write_pmml

            write_pmml(model, self.flags.pmml)
        if self.flags.table:
            from wekalike.report.odds_ratios import write_odds_ratios

            write_odds_ratios(model, self.flags.table)
        if self.flags.forest:
            from wekalike.report.odds_ratios import write_forest

            write_forest(model, self.flags.forest)

    def measure_importance(self, result: Result) -> None:
        """Work out the permutation importance, if it is asked for, for the page and the report."""
        flags = self.flags
        if flags.importance:
            self._importance = result.importance(
                flags.importance_metric, flags.importance_repeats, flags.seed
            )

    def write_files(self, result: Result) -> None:
        """Write the files that come from the fairest test."""
        if not result.tests:
            return
        flags, test, evaluation = self.flags, result.test, result.evaluation
        if flags.threshold_file is not None:
            formats.write(evaluation.threshold_curve(flags.threshold_label or 0), flags.threshold_file)
        if flags.predictions is not None:
            test.write_predictions(
                flags.predictions, result.reasons(flags.reasons) if flags.reasons else None
            )
        if flags.submission is not None:
            test.write_submission(flags.submission, flags.submission_label)
        if self.lister and self.lister.file is not None:
            with replacing(self.lister.file) as stream:
                stream.writelines(lines.encode() for lines in self.lister.text(evaluation, test.data))
                stream.write(b"\n")
        if flags.html is not None:
            from wekalike.report.pages import write_classifier_page

            charts = [] if self._importance is None else [self._importance.chart()]
            write_classifier_page(
                flags.html, result.model, evaluation, test.data, self._boundary(result), charts=charts
            )

    def _boundary(self, result: Result) -> str | None:
        """Return ``-boundary`` for the model, which lacks the unused columns that the user has counted."""
        boundary, header = self.flags.boundary, result.header
        if boundary is None or header.names == result.model.trained_header().names:
            return boundary
        return ",".join(header.names[column] for column in columns_of(boundary, header))

    def show(self, result: Result) -> None:
        """Print the report or what takes its place, and then the notes on how to read it."""
        if self.flags.json:
            from wekalike.report.json_view import document

            columns = self.lister.columns(result.test.data.header) if self.lister else None
            print(document(result, not self.flags.no_model, columns, self._importance))
        elif self.flags.graph:
            print(result.model.graph())  # type: ignore[attr-defined]
        else:
            sys.stdout.writelines(self._report(result) if self.is_report else self._instead_of_report(result))
            print()
        sys.stdout.flush()
        if self.is_report and result.tests:
            self._add_notes(result)

    def _report(self, result: Result) -> Iterator[str]:
        flags = self.flags
        if flags.scheme_tokens and not flags.no_model:
            yield f"\nOptions: {joinOptions(flags.scheme_tokens)} \n"
        yield result.report(
            model=not flags.no_model,
            complexity=flags.complexity,
            per_class=not flags.no_per_class,
            fold_models=flags.fold_models,
        )
        if self._importance is not None:
            yield f"\n\n{self._importance}"

    def _instead_of_report(self, result: Result) -> Iterator[str]:
        """Yield the list of predictions, or else the margins."""
        test = result.test
        yield text.cost_matrix(test.evaluation)
        if self.lister is None:
            yield test.evaluation.toCumulativeMarginDistributionString()
            return
        place = f"on {text.PLACES[test.kind]}" if test.kind in text.PLACES else "under cross-validation"
        yield f"\n\n=== Predictions {place} ===\n\n"
        if not self.lister.suppress:
            yield from self.lister.text(test.evaluation, test.data)

    def _add_notes(self, result: Result) -> None:
        evaluation = result.evaluation
        if not evaluation.numInstances():
            if not self._gives_predictions:
                note(
                    "no test row has a class, so there is nothing to score. -predictions FILE writes each "
                    "row's prediction, and -p 0 lists them."
                )
        elif evaluation.missingClass():
            areas = ", the ROC and PRC areas included" * evaluation.header.class_attribute.isNominal()
            note(f"rows with no class are left out of every figure{areas}.")
        if evaluation.costs is not None and result.model.title() != "CostSensitiveClassifier":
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
