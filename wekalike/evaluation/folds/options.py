"""The options that name the group and the time, which every interface that makes folds shares."""

from wekalike.base.options import Option

GROUP = Option[str | None](
    None,
    "-group",
    "Keep the rows with one value of this column in one fold. It is not an input.",
    metavar="COLUMN",
)
TIME = Option[str | None](
    None,
    "-time",
    "Train on earlier rows and test on later ones, by this column. It is not an input.",
    metavar="COLUMN",
)
