"""The wrapper that tries every setting in a grid, and keeps the best."""

import functools
import itertools
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.exhibits import Exhibit, Facts, ModelTable
from wekalike.base.guards import data_checks
from wekalike.base.guards.preparation import Data
from wekalike.base.lookup import registry
from wekalike.base.meta import Wrapper, require_members
from wekalike.base.options import Option
from wekalike.base.records import record, require, require_indices, require_shape
from wekalike.base.scheme import SchemeOption
from wekalike.base.tokens import joinOptions
from wekalike.classifiers.meta.members import map_if_safe, training_members
from wekalike.classifiers.meta.tuning.axes import (
    MOST_SETTINGS,
    Axis,
    GridOption,
    RangesOption,
    WekaRange,
    grid_axis,
    set_from_text,
)
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.evaluation.baseline import prior_of
from wekalike.evaluation.figures.metrics import Metric, parse_metric
from wekalike.evaluation.folds import Fold, inner_folds
from wekalike.evaluation.predictions import Predictions, predict
from wekalike.java.random import Random
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError, WekalikeError

if TYPE_CHECKING:
    import pandas as pd


class _MetricOption(Option[str | None]):
    def convert(self, value: Any) -> str | None:
        parse_metric(str(super().convert(value)))
        return str(value)


@record("tuned-model", version=1)
@dataclass(frozen=True)
class TunedModel:
    """Every setting that was tried, its score in the inner folds, and the winner trained on all rows."""

    paths: list[str]
    settings: list[list[str]]  # each has a value for each of the paths
    metric: str
    scores: Floats
    best: int
    description: list[str]  # a line of the printed model for each range or list of values
    classifier: Classifier

    def check(self, header: Header) -> None:
        """Require a score for each setting, and a classifier of this class."""
        require_members([self.classifier], header.class_attribute)
        require_shape(self.scores, [len(self.settings)], "scores")
        require_indices(self.best, len(self.settings), "best")
        require(all(len(setting) == len(self.paths) for setting in self.settings), "a setting is incomplete")


class CVParameterSelection(Wrapper):
    """Chooses a classifier's options by cross-validating every combination on the training rows.

    The setting with the best pooled score wins, the first on a tie, and is trained on all the rows. In a
    cross-validation or experiment the choice is made anew inside each training fold, so the test is fair.

    -P takes Weka's ranges and gives Weka's choice, except that rounding never loses a range's last value.
    -grid, -metric and row weights are additions.

    >>> import wekalike
    >>> model = CVParameterSelection(classifier="Logistic", grid={"ridge": "log(0.1, 1000, 3)"}, metric="auc")
    >>> model.buildClassifier(wekalike.read("datasets/ionosphere.arff"))
    >>> model.choices()
    {'ridge': '10.0'}
    """

    ranges = RangesOption(
        [],
        "-P",
        'A flag to tune, its lowest and highest value, and the number of steps: "C 0.1 0.5 5". A fifth word '
        "R rounds the values. Give it once for each flag.",
        metavar="RANGE",
    )
    grid = GridOption(
        {},
        "-grid",
        'An option to tune, by name, and its values: "k=1,3,5", "k=linear(1,9,5)" or '
        '"classifier.ridge=log(0.01,100,5)". Give it once for each option.',
        metavar="NAME=VALUES",
    )
    metric = _MetricOption(
        None,
        "-metric",
        "What to optimise, such as auc or F_measure:yes. Default: accuracy or, for a number, rmse.",
        metavar="NAME",
    )
    folds = Option(10, "-X", "The number of inner folds.", minimum=2)
    seed = Option(1, "-S", "The seed of the inner folds.")
    classifier = SchemeOption[Classifier](
        "ZeroR", "-W", "The classifier.", role="classifier", takes_rest=True
    )

    capabilities = Capabilities(classes=("nominal", "numeric", "date"))

    learned: TunedModel

    def check_whole_data(self, data: Data) -> Data:
        """Refuse a grid that does not suit the classifier before any fold is trained."""
        axes = self._axes({"A": len(data.header), "I": len(data)})
        first = [axis.values[0] for axis in axes]
        self._candidate(axes, first)
        return data

    def buildClassifier(self, data: Instances) -> None:
        """Score every setting on the same inner folds, and train the best."""
        data, metric = data.labelled(), Metric(self.metric, data.header)
        folds = self._inner_folds(data) if self.ranges or self.grid else []
        sizes = {"A": len(data.header), "I": len(folds[0].train) if folds else len(data)}
        axes = self._axes(sizes)
        settings = [list(setting) for setting in itertools.product(*(axis.values for axis in axes))]
        candidates = [self._candidate(axes, setting) for setting in settings]
        scores = self._cross_validate(candidates, data, folds, metric) if axes else np.array([math.nan])
        if axes and np.isnan(scores).all():
            trust.warn("tuning", f"{metric.name} is undefined for every setting, so the first was taken.")
        best = int(np.argmax(np.where(np.isnan(scores), -np.inf, metric.direction * scores)))
        description = [WekaRange.parse(text).description(sizes) for text in self.ranges]
        description += [
            f"Cross-validation Parameter: '{axis.path}' took the values {', '.join(axis.values)}"
            for axis in axes[len(self.ranges) :]
        ]
        paths, winner = [axis.path for axis in axes], self.train_child(candidates[best], data)
        self.learned = TunedModel(paths, settings, metric.name, scores, best, description, winner)

    def _axes(self, sizes: dict[str, int]) -> list[Axis]:
        axes = [WekaRange.parse(text).axis(self.classifier, sizes) for text in self.ranges]
        axes += [grid_axis(self.classifier, path, values) for path, values in self.grid.items()]
        if len({axis.path for axis in axes}) < len(axes):
            raise OptionError("CVParameterSelection is told to tune one option twice. Leave one out.")
        if (count := math.prod(len(axis.values) for axis in axes)) > MOST_SETTINGS:
            raise OptionError(
                f"the grid has {count:,} settings, and CVParameterSelection tries at most {MOST_SETTINGS:,}. "
                "Give fewer values."
            )
        return axes

    def _candidate(self, axes: Sequence[Axis], setting: Sequence[str]) -> Classifier:
        """Return an untrained copy of the classifier with one value of each axis."""
        candidate = self.classifier.makeCopy()
        # A nested scheme is put in place before its own options are set.
        for axis, value in sorted(zip(axes, setting, strict=True), key=lambda pair: pair[0].path.count(".")):
            set_from_text(candidate, axis.path, value)
        return candidate

    def _inner_folds(self, data: Instances) -> list[Fold]:
        """Return the folds. Weka shuffles each training set with a new generator whose seed is always 1."""
        folds = list(inner_folds(data, self.folds, self.seed, shuffle_training=False))
        if data.fold_keys is not None:
            return folds
        tests = [fold.test for fold in folds]
        others = (np.concatenate(tests[:at] + tests[at + 1 :]) for at in range(len(tests)))
        return [
            Fold(rows[Random(1).permutation(len(rows))], test)
            for rows, test in zip(others, tests, strict=True)
        ]

    def _cross_validate(
        self, candidates: Sequence[Classifier], data: Instances, folds: Sequence[Fold], metric: Metric
    ) -> Floats:
        scores = []
        # The winner will give its own reasons for doubt, and those of the losers do not matter.
        with trust.collecting(), training_members("Tuning", len(candidates)) as advance:
            for candidate in candidates:
                test = functools.partial(self._test, candidate, data)
                scores.append(metric.score(map_if_safe([candidate], test, folds)))
                advance(1)
        return np.array(scores)

    def _test(self, candidate: Classifier, data: Instances, fold: Fold) -> Predictions:
        train = data.take(fold.train)
        try:
            with data_checks.training_fold():
                return predict(self.train_child(candidate, train), data.take(fold.test), prior_of(train))
        except WekalikeError as error:
            error.add_note(f"This happened while CVParameterSelection tried {candidate.spec()}.")
            raise

    def trained_classifier(self) -> Classifier:
        """Return the winner, trained on all rows."""
        return self.learned.classifier

    def follows_part(self) -> bool:
        """Keep a tuned option that counts at prediction, such as a threshold, from being set back."""
        winner = self.learned.classifier
        return not any(winner.option_at(path)[1].at_prediction for path in self.learned.paths)

    def choices(self) -> dict[str, str]:
        """Return the text of the value that won, for each tuned option."""
        self.trained_header()
        return dict(zip(self.learned.paths, self.learned.settings[self.learned.best], strict=True))

    def scores(self) -> "pd.DataFrame":
        """Return every setting with its score in the inner folds, and whether it was chosen.

        The winner's score flatters it, since it was chosen for that score. Test the whole wrapper instead.
        """
        import pandas as pd

        self.trained_header()
        tuned = self.learned
        table = pd.DataFrame(tuned.settings, columns=tuned.paths)
        for path in tuned.paths:
            with suppress(ValueError):
                table[path] = pd.to_numeric(table[path])
        return table.assign(**{tuned.metric: tuned.scores}, chosen=table.index == tuned.best)

    def why_no_inference(self) -> str | None:
        """Standard errors take no account of a search."""
        return "its options were chosen on the same rows" if self.learned.paths else None

    def exhibits(self) -> list[Exhibit]:
        """Add the table of all settings to the winner's exhibits."""
        inner, tuned = super().exhibits(), self.learned
        if not tuned.paths:
            return inner
        rows: list[list[str | float]] = [
            [*setting, score, "chosen" * (at == tuned.best)]
            for at, (setting, score) in enumerate(zip(tuned.settings, tuned.scores.tolist(), strict=True))
        ]
        note = "These scores chose the winner, so they flatter it. The test's figures do not."
        table = ModelTable("Settings tried", [*tuned.paths, tuned.metric, ""], rows, [note])
        return [table, Facts({"choices": self.choices()}), *inner]

    def toString(self) -> str:
        """Show what was tried, the options that won with the tuned ones first, and the model."""
        tuned, model = self.learned, self.model
        lines = [
            "Cross-validated Parameter selection.",
            f"Classifier: {registry.full_name(type(model))}",
            *tuned.description,
        ]
        if self.grid or self.metric:
            chosen = ", ".join(f"{path}={value}" for path, value in self.choices().items())
            lines.append(f"Chosen by {tuned.metric}: {chosen or 'nothing'}")
        return "\n".join(
            [*lines, f"Classifier Options: {joinOptions(self._winning_options())}", "", str(model)]
        )

    def _winning_options(self) -> list[str]:
        """Return the winner's options, with those that -P tuned moved to the front."""
        model, tuned, others = self.model, [], self.model.getOptions()
        for name, text in list(self.choices().items())[: len(self.ranges)]:
            option = model.declared[name]
            tuned += [str(option.flag), text]
            if option.tokens(getattr(model, name)) and option.flag in others:
                at = others.index(str(option.flag))
                del others[at : at + 2]
        return tuned + others
