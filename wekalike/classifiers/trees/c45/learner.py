"""What J48 and PART share outside the kernels: options, training rows and the text of leaves."""

import math
from typing import NamedTuple

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.options import Option
from wekalike.classifiers.trees.c45.columns import LEAST_GAP
from wekalike.classifiers.trees.c45.problem import SplitProblem, SplitSettings, problem_of
from wekalike.classifiers.trees.c45.subsets import Subset
from wekalike.classifiers.trees.engine.measures import TOLERANCE, running_best
from wekalike.classifiers.trees.engine.nodes import AT_MOST
from wekalike.classifiers.trees.engine.printing import Style
from wekalike.classifiers.trees.engine.trees import Trees
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.sampling.stratification import fold_bounds, stratified_order
from wekalike.java.numbers import java_double, trimmed
from wekalike.java.random import Random
from wekalike.runtime.errors import CapabilityError, OptionError

UNDERLINE = "-" * 18
# With fewer positions in the sorted columns, training is over before anyone looks for a progress bar.
_LONG_WORK = 10_000
_FLAGS = "-L -O -U -S -R -B -A -J -doNotMakeSplitPointActualValue -N -Q -C -M"
_FLAG_ORDER = {flag: place for place, flag in enumerate(_FLAGS.split())}


class C45Training(NamedTuple):
    """The data of one training. The subsets are at node 0, and have no positions."""

    problem: SplitProblem
    growing: Subset
    held_out: Subset  # empty without reduced-error pruning

    @property
    def is_long(self) -> bool:
        """Whether the work needs a progress bar and Ctrl-C."""
        return bool(self.problem.table.starts[-1] >= _LONG_WORK)


class C45Classifier(Classifier):
    """A learner that chooses and prunes tests as C4.5 does."""

    capabilities = Capabilities(attributes=("numeric", "nominal", "date"))
    skipped_checks = (("weights", "as in Weka, a cut needs a least number of rows, whatever their weight"),)

    unpruned = Option(False, "-U", "Do not prune.")
    confidence = Option(
        0.25, "-C", "The confidence level for pruning. Smaller prunes more.", above=0, below=1
    )
    min_weight = Option(
        2, "-M", "A split needs two branches with at least this many rows, by weight.", minimum=0
    )
    reduced_error_pruning = Option(False, "-R", "Prune on held-out rows, and not by the confidence level.")
    folds = Option(3, "-N", "With -R, hold out one of this many parts of the rows.", minimum=2)
    seed = Option(1, "-Q", "With -R, the seed that shuffles the rows.")
    follows_outer_seed = False  # As in Weka, since the seed only counts with -R.
    binary_splits = Option(False, "-B", "Test one label against the rest, and not each on its own branch.")
    mdl_correction = Option(True, "-J", "Do not lower a numeric attribute's gain for its number of cuts.")
    actual_thresholds = Option(
        True, "-doNotMakeSplitPointActualValue", "Cut midway between values, and not at a training value."
    )

    def getOptions(self) -> list[str]:
        """Follow Weka's order, and leave out the defaults that the way of pruning does not use."""
        unused, tokens = self._unused_options(), []
        for option in sorted(
            self.declared.values(), key=lambda each: _FLAG_ORDER.get(each.flag or "", math.inf)
        ):
            value = getattr(self, option.name)
            if option.name not in unused or value != option.default:
                tokens += option.tokens(value)
        return tokens

    def _unused_options(self) -> dict[str, str]:
        """Return each option that the others leave without effect, and the reason."""
        unused = {}
        if self.reduced_error_pruning:
            unused["confidence"] = "-R prunes on held-out rows"
        else:
            unused |= dict.fromkeys(["folds", "seed"], "it is only for -R")
        if self.unpruned:
            unused |= dict.fromkeys(["confidence", "reduced_error_pruning"], "-U does not prune")
        return unused

    def _training(self, data: Instances, *, shuffle: bool) -> C45Training:
        """Check the options and sort the data. ``shuffle`` mixes the rows before some are held out."""
        for name, reason in self._unused_options().items():
            if getattr(self, name) != (option := self.declared[name]).default:
                raise OptionError(
                    f"{self.title()}: {name} ({option.flag}) would have no effect, because {reason}. "
                    "Leave it out."
                )
        classes = data.class_values()
        growing = np.flatnonzero(~np.isnan(classes))
        held_out = growing[:0]
        if self.reduced_error_pruning:
            if len(growing) < self.folds:
                raise CapabilityError(
                    f"{self.title()} -R cannot cut {len(growing)} training rows into {self.folds} parts. "
                    "Lower -N, or leave -R out."
                )
            random = Random(self.seed)
            if shuffle:
                growing = growing[random.permutation(len(growing))]
            dealt = growing[stratified_order(classes[growing], self.folds)]
            last = fold_bounds(len(dealt), self.folds, self.folds - 1)
            growing, held_out = dealt[random.permutation(last.start)], dealt[last]
        settings = SplitSettings(
            float(self.min_weight), self.binary_splits, self.mdl_correction, self.actual_thresholds
        )
        subsets = (
            Subset(0, rows.astype(np.int32), data.weights[rows], np.empty(0, np.uint32))
            for rows in (growing, held_out)
        )
        return C45Training(problem_of(data, settings), *subsets)

    def _needs_all_digits(self, problem: SplitProblem, trees: Trees) -> bool:
        """Tell whether to write thresholds in full: Weka does under -B, and tiny units need it."""
        least_gaps = problem.table.least_gaps[trees.column[trees.test == AT_MOST]]
        return self.binary_splits or bool((least_gaps < LEAST_GAP).any())


def style_of(trees: Trees, header: Header, all_digits: bool) -> Style:
    """Return C4.5's style. A leaf shows its class, its weight, and any weight of other classes."""

    def leaf(node: int) -> str:
        chosen = running_best(trees.nodes.values[trees.informed(node)])
        weight = float(trees.weight[node])
        errors = weight - float(trees.values[node, chosen])
        amounts = [weight, errors] if errors > TOLERANCE else [weight]
        rounded = (java_double(math.floor(100 * amount + 0.5) / 100) for amount in amounts)
        return f"{header.class_attribute.value(chosen)} ({'/'.join(rounded)})"

    return Style(java_double if all_digits else lambda threshold: trimmed(threshold, 6), leaf)
