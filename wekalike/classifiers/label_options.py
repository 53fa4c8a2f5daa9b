"""The options that single out one label of the class. Both may be changed after training."""

from wekalike.base.options import Option


def positive_option(help: str) -> Option[str | None]:
    """Declare ``-positive``, the label of interest. ``help`` says what the classifier uses it for."""
    return Option[str | None](None, "-positive", help, metavar="LABEL", at_prediction=True)


def threshold_option(help: str) -> Option[float | None]:
    """Declare ``-threshold``, the probability above which the positive label is predicted."""
    return Option[float | None](
        None, "-threshold", help, kind=float, minimum=0, maximum=1, at_prediction=True
    )
