"""Weka's way of working, in Python, with no JVM."""

from wekalike.core.lazy import exports
from wekalike.core.version import VERSION as __version__  # noqa: F401

_HOMES = {
    "Attribute": ".core.attribute",
    "Capabilities": ".core.capabilities",
    "CapabilityError": ".core.errors",
    "Classifier": ".classifiers.classifier",
    "DataError": ".core.errors",
    "Evaluation": ".evaluation.evaluation",
    "Filter": ".filters.filter",
    "Instance": ".core.instance",
    "Instances": ".core.instances",
    "Option": ".core.options",
    "OptionError": ".core.errors",
    "Random": ".core.randomness",
    "SchemeError": ".core.errors",
    "TrustWarning": ".core.trust",
    "WekalikeError": ".core.errors",
    "load": ".io.model_file",
    "read": ".io.formats",
    "runClassifier": ".cli.classify",
    "save": ".io.model_file",
    "storable": ".core.storable",
    "Experiment": ".experiment.experiment",
    "compare": ".report.comparison",
    "write": ".io.formats",
}
__all__ = sorted(_HOMES)
__getattr__, __dir__ = exports(__name__, _HOMES)
