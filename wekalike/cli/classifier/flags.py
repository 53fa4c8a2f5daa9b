"""The flags that every classifier's command takes."""

from __future__ import annotations

from typing import Any, ClassVar

from wekalike.base.classifier import Classifier
from wekalike.base.options import Option, OptionHandler, parse_flags
from wekalike.cli.console import note
from wekalike.cli.files import InputFile, OutputFile
from wekalike.cli.reading import ReadingFlags
from wekalike.evaluation.folds.options import GROUP, TIME
from wekalike.evaluation.importance import USUAL_REPEATS
from wekalike.runtime.errors import OptionError


def _text(flag: str, metavar: str, help: str) -> Option[str | None]:
    return Option[str | None](None, flag, help, metavar=metavar)


# Two flags that cannot go together, and why.
_EXCLUSIVE = [
    ("-x", "-split-percentage", "they are two ways to test"),
    ("-x", "-T", "a test file takes the place of cross-validation"),
    ("-split-percentage", "-T", "a test file takes the place of a split"),
    ("-no-cv", "-T", "a test file already takes the place of cross-validation"),
    ("-runs", "-T", "only cross-validation is repeated"),
    ("-runs", "-split-percentage", "only cross-validation is repeated here; an experiment repeats splits"),
    ("-cluster", "-jobs", "jobs are processes on this machine"),
    ("-cluster", "-html", "the page needs attribute values, and those stay on the workers"),
    ("-cluster", "-reasons", "reasons need attribute values, and those stay on the workers"),
    ("-l", "-t", "a loaded model is already trained"),
    ("-l", "-k", "the entropies need the training data"),
    ("-p", "-classifications", "both list the predictions"),
    ("-p", "-threshold-file", "a list of predictions takes the place of all statistics"),
    ("-classifications", "-threshold-file", "a list of predictions takes the place of all statistics"),
    *(
        ("-g", other, "each takes the place of the report")
        for other in ("-p", "-classifications", "-r", "-json")
    ),
    ("-r", "-p", "each takes the place of the report"),
    ("-r", "-classifications", "each takes the place of the report"),
    ("-r", "-json", "each takes the place of the report"),
    ("-json", "-classifications", "-json -p 0 gives the predictions as JSON"),
    ("-permutation-importance", "-no-cv", "importance is measured on rows that the model has not seen"),
    ("-permutation-importance", "-cluster", "it needs attribute values, and those stay on the workers"),
    *(
        ("-permutation-importance", other, "importance is part of the report, which that replaces")
        for other in ("-p", "-classifications", "-r", "-g")
    ),
]
# A flag, and one that it needs.
_NEEDS = [
    ("-preserve-order", "-split-percentage"),
    ("-group", "-t"),
    ("-time", "-t"),
    ("-distribution", "-p"),
    ("-row-numbers", "-p"),
    ("-boundary", "-html"),
    ("-reasons", "-predictions"),
    ("-submission", "-T"),
    ("-submission-label", "-submission"),
    ("-importance-metric", "-permutation-importance"),
    ("-importance-repeats", "-permutation-importance"),
]


class ClassifierFlags(OptionHandler):
    """What to train and test on, and what to print."""

    # Courses written for Weka 3.6 ask with -i for the per-class table, which is now always printed.
    idle_flags: ClassVar[dict[str, int]] = {"-i": 0}

    train = InputFile[str | None](
        None, "-t", "The training data: ARFF, CSV, Parquet, Excel, SPSS and more, or - for standard input."
    )
    test = InputFile[str | None](
        None, "-T", "Test on this file instead of cross-validating. Columns are matched by name."
    )
    target = _text("-c", "COLUMN", "The class: a name, a number from 1, first or last. Default: last.")
    folds = Option[Any](
        None,
        "-x",
        "The number of folds, 10 by default; loo leaves one row out.",
        kind=int,
        minimum=2,
        choices=["loo"],
    )
    seed = Option(1, "-s", "The seed that shuffles the rows for folds or a split.")
    runs = Option[int | None](
        None,
        "-runs",
        "Cross-validate this often, with the following seeds, and pool the predictions.",
        kind=int,
        minimum=1,
    )
    split = Option[float | None](
        None,
        "-split-percentage",
        "Train on this percentage of the rows, and test on the rest.",
        kind=float,
        above=0,
        below=100,
    )
    preserve_order = Option(False, "-preserve-order", "Split without shuffling.")
    group, time = GROUP, TIME
    no_cv = Option(False, "-no-cv", "Do not cross-validate.")
    jobs = Option[int | None](
        None,
        "-jobs",
        "Processes for the folds. By default, one per core where that pays.",
        kind=int,
        minimum=1,
    )
    cluster = _text(
        "-cluster",
        "ADDRESS",
        "Read, train and test on Dask: a scheduler's address, or local. -t and -T may be globs.",
    )
    save = OutputFile[str | None](None, "-d", "Save the model.")
    load = InputFile[str | None](None, "-l", "Load a saved model instead of training one.")
    pmml = OutputFile[str | None](None, "-pmml", "Export a logistic model, a tree or a forest as PMML.")
    table = OutputFile[str | None](
        None,
        "-odds-table",
        "Write a logistic model's odds ratios as a paper's table: .txt, .md, .tex or .csv.",
    )
    forest = OutputFile[str | None](None, "-forest-plot", "Draw those odds ratios: .png, .svg or .pdf.")
    costs = InputFile[str | None](
        None, "-m", "A cost matrix to price the predictions with. It does not change them."
    )
    no_model = Option(False, "-o", "Do not print the model.")
    no_training_statistics = Option(False, "-v", "Do not print the statistics of the training data.")
    no_per_class = Option(False, "-do-not-output-per-class-statistics", "Do not print the per-class table.")
    complexity = Option(False, "-k", "Also print the entropies and the information score.")
    toggle = _text(
        "-toggle",
        "LIST",
        "Switch figures on or off, such as Coverage,MCC. Probabilities adds the Brier score, calibration "
        "and an interval for the ROC area.",
    )
    fold_models = Option(
        False, "-output-models-for-training-splits", "Print the model of each fold or split."
    )
    importance = Option(
        False,
        "-permutation-importance",
        "Also show how much worse the test rows are predicted when each attribute is shuffled.",
    )
    importance_metric = _text(
        "-importance-metric", "NAME", "The figure that worsens, such as auc. Default: accuracy, or rmse."
    )
    importance_repeats = Option(USUAL_REPEATS, "-importance-repeats", "The number of shuffles.", minimum=1)
    graph = Option(False, "-g", "Print only the tree, in the dot language of Graphviz.")
    margins = Option(False, "-r", "Print only the cumulative margin distribution.")
    attributes = _text("-p", "RANGE", "Print only the predictions, with these attributes; 0 for none.")
    distribution = Option(False, "-distribution", "With -p: print every label's probability.")
    row_numbers = Option(False, "-row-numbers", "With -p: print each row's number in the file, and its fold.")
    classifications = _text(
        "-classifications",
        "SPEC",
        "Print only the predictions, through PlainText, CSV or Null. They take -p RANGE, -distribution, "
        "-row-numbers, -decimals N, -file FILE and -suppress; CSV takes -use-tab.",
    )
    predictions = OutputFile[str | None](
        None, "-predictions", "Write the predictions as a data file, with ids, row, fold and probabilities."
    )
    reasons = Option[int | None](
        None,
        "-reasons",
        "With -predictions: add each row's N main reasons.",
        kind=int,
        minimum=1,
        metavar="N",
    )
    submission = OutputFile[str | None](
        None, "-submission", "With -T: write just the ids and the predicted class, as competitions ask."
    )
    submission_label = _text(
        "-submission-label", "LABEL", "With -submission: write this label's probability instead."
    )
    threshold_file = OutputFile[str | None](
        None, "-threshold-file", "Write the counts and rates at each threshold."
    )
    threshold_label = _text("-threshold-label", "LABEL", "The label of that curve. Default: the first.")
    json = Option(False, "-json", "Print every figure as JSON, at full precision, instead of the report.")
    html = OutputFile[str | None](None, "-html", "Write the report with its charts as one page.")
    boundary = _text("-boundary", "A,B", "With -html: the two numeric attributes of the decision boundary.")
    force_batch = Option(
        False, "-force-batch-training", "Train an updateable classifier on all rows at once."
    )
    no_predictions = Option(False, "-no-predictions", "Accepted from Weka's scripts. It changes nothing.")

    # The part of the command line that was meant for the classifier.
    scheme_tokens: list[str]

    @classmethod
    def title(cls) -> str:
        """Return the name used in messages."""
        return "the command line"

    def check(self) -> None:
        """Refuse flags that contradict each other, and say which ones have no effect."""
        given = {
            option.flag for name, option in self.declared.items() if getattr(self, name) != option.default
        }
        for one, other, reason in _EXCLUSIVE:
            if {one, other} <= given:
                raise OptionError(f"{one} cannot go with {other}: {reason}. Leave one out.")
        for flag, needed in _NEEDS:
            if flag in given and needed not in given:
                raise OptionError(f"{flag} needs {needed}")
        if self.train == self.test == "-":
            raise OptionError("-t and -T cannot both read standard input")
        if self.load is not None and self.test is None:
            needing_data = given - {
                "-l",
                "-d",
                "-pmml",
                "-odds-table",
                "-forest-plot",
                "-json",
                "-g",
                "-o",
                "-v",
            }
            if needing_data:
                raise OptionError(f"-l needs a test file for {min(map(str, needing_data))}: add -T FILE")
        if self.no_cv and (idle := given & {"-x", "-runs", "-split-percentage"}):
            note(f"{min(map(str, idle))} has no effect beside -no-cv.")
        if self.threshold_label is not None and self.threshold_file is None:
            note("-threshold-label has no effect without -threshold-file.")


def parse_command_line(classifier: Classifier, argv: list[str]) -> tuple[ClassifierFlags, ReadingFlags]:
    """Read a command line, setting those of the classifier's options that it names."""
    flags, reading = ClassifierFlags(), ReadingFlags()
    end = argv.index("--") if "--" in argv else len(argv)
    after = argv[end + 1 :]
    if "-t" not in argv[:end] and "-l" not in argv[:end]:
        if "-t" in after or "-l" in after:
            raise OptionError(
                "everything after -- goes to the -W classifier, so put -t and its like before it"
            )
        raise OptionError(
            "there is no training file: give -t FILE, or -l MODEL -T FILE. -h lists the options."
        )
    options = [option for option in classifier.declared.values() if option.flag]
    taken_over = {option.flag for option in options if option.overrides_command_flag}
    own = [*flags.declared.values(), *reading.declared.values()]
    scheme_tokens = _other_tokens(argv[:end], [option for option in own if option.flag not in taken_over])
    named = [option for option in options if option.flag in scheme_tokens or (option.takes_rest and after)]
    # Parsing resets the options that no flag names, but a script's classifier keeps its settings.
    kept = {option.name: getattr(classifier, option.name) for option in options if option not in named}
    parse_flags(argv, [flags, reading, classifier])
    vars(classifier).update(kept)
    flags.scheme_tokens = scheme_tokens + argv[end:]
    flags.check()
    if flags.load is not None and named:
        raise OptionError(
            f"{named[0].flag} cannot go with -l: a saved model keeps the options it was trained with"
        )
    return flags, reading


def _other_tokens(tokens: list[str], options: list[Option[Any]]) -> list[str]:
    """Return the tokens that are neither the flags of these options nor their values."""
    has_value = {option.flag: option.kind is not bool for option in options}
    others, remaining = [], iter(tokens)
    for token in remaining:
        if token not in has_value:
            others.append(token)
        elif has_value[token]:
            next(remaining, None)
    return [token for token in others if token]
