"""The options for selecting again in each fold, which the command line and the Explorer share."""

from wekalike.base.options import Option

FOLDS = Option[int | None](
    None, "-x", "Also select in each of so many folds, to show how steady the choice is.", kind=int, minimum=2
)
SEED = Option(1, "-n", "The seed of those folds.")
